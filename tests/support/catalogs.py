"""Driving a catalog as the engine does, and reading its output with the programs that users run."""

import json
import subprocess
from textwrap import dedent

from dragoman.formats.gettext.catalog import GettextCatalog
from dragoman.formats.json.catalog import JsonCatalog
from dragoman.formats.variables import protected_spans
from dragoman.formats.yaml.catalog import YamlCatalog
from tests.support.programs import ROOT, missing, require

CONSUMERS = ROOT / "tests/consumers"


def block(text):
    return dedent(text).lstrip("\n")


def po(text):
    return GettextCatalog(block(text).encode(), "en")


def yml(text):
    return YamlCatalog(block(text).encode(), "en")


def js(content, *, arb=False):
    text = block(content) if isinstance(content, str) else json.dumps(content, indent=2)
    return JsonCatalog(text.encode(), "en", arb=arb)


def shout(unit):
    """Translate into capitals."""
    pieces, position = [], 0
    for start, end in protected_spans(unit.text):
        pieces += [unit.text[position:start].upper(), unit.text[start:end]]
        position = end
    return "".join(pieces) + unit.text[position:].upper()


def echo(unit):
    return unit.text


def units(catalog, locale="de"):
    return [unit for message in catalog.messages(locale) for unit in message.units]


def translate(catalog, locale="de", model=shout, existing=None, *, dropped=(), **options):
    """The output's text. All entries of `existing` count as people's, but for the keys in `dropped`."""
    output = _render(catalog, locale, model, None if existing is None else block(existing).encode(), dropped, options)
    assert _render(catalog, locale, model, output.data, (), {}).data == output.data, "a second run changed the file"
    return output.data.decode()


def _render(catalog, locale, model, data, dropped, options):
    existing = None if data is None else catalog.read(locale, data)
    entries = {key: entry for key, entry in existing.entries.items() if key not in dropped} if existing else {}
    translations = {
        message.key: entries.pop(message.key, None) or [catalog.accept(unit, model(unit)) for unit in message.units]
        for message in catalog.messages(locale)
    }
    return catalog.render(locale, translations, existing, retired=entries, **options)


def problems(catalog, locale, existing):
    entries = catalog.read(locale, block(existing).encode()).entries
    return [entry.problem for entry in entries.values() if entry.problem]


def msgfmt(text):
    """The compiled catalog, which must pass `msgfmt -c`."""
    run = subprocess.run([require("msgfmt"), "-c", "-o", "-", "-"], input=text.encode(), capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    return run.stdout


def run_consumers(jobs):
    """What i18next (a job with a `catalog`) or intl-messageformat (one with a `message`) shows for each job."""
    if not (CONSUMERS / "node_modules").is_dir():
        missing("the consumers are not installed; run npm install --no-package-lock --prefix tests/consumers")
    command = [require("node"), CONSUMERS / "render.js"]
    run = subprocess.run(command, input=json.dumps(jobs), capture_output=True, text=True, check=True)
    return json.loads(run.stdout.rstrip("\n").rpartition("\n")[2])
