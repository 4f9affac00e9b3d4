"""The programs that read catalogs show the right message for each number."""

import gettext
import io
import json
import random
import re

import pytest

from dragoman.formats.model import Rejected
from tests.support.catalogs import js, msgfmt, po, run_consumers, translate, units

NUMBERS = (0, 1, 2, 5, 11, 21)
WORDS = {
    "de": {0: "Dateien", 1: "Datei", 2: "Dateien", 5: "Dateien", 11: "Dateien", 21: "Dateien"},
    "ja": dict.fromkeys(NUMBERS, "ファイル"),
    "ru": {0: "файлов", 1: "файл", 2: "файла", 5: "файлов", 11: "файлов", 21: "файл", 1.5: "файла"},
    "ar": {0: "لا ملفات", 1: "ملف واحد", 2: "ملفان", 3: "ملفات", 5: "ملفات", 11: "ملفًا", 21: "ملفًا", 100: "ملف"},
}
each_locale = pytest.mark.parametrize("locale", WORDS)


def speaker(locale, count):
    """A model that knows the word for the first example number, and leaves out the count where it may."""

    def model(unit):
        word = WORDS[locale][float(re.search(r"\d[\d.]*", unit.note)[0])]
        return word if "exactly" in unit.note else f"{count} {word}"

    return model


def expected(locale):
    single = {"de": (1,), "ar": (0, 1, 2)}.get(locale, ())
    return [WORDS[locale][n] if n in single else f"{n} {WORDS[locale][n]}" for n in NUMBERS]


@each_locale
def test_gettext(locale):
    catalog = po('#, python-format\nmsgid "One file"\nmsgid_plural "%(n)d files"\nmsgstr[0] ""\nmsgstr[1] ""\n')
    compiled = gettext.GNUTranslations(io.BytesIO(msgfmt(translate(catalog, locale, speaker(locale, "%(n)d")))))
    assert [compiled.ngettext("One file", "", n) % {"n": n} for n in NUMBERS] == expected(locale)


@each_locale
def test_i18next(locale):
    source = js({"file_one": "One file", "file_other": "{{count}} files"})
    catalog = json.loads(translate(source, locale, speaker(locale, "{{count}}")))
    jobs = [{"locale": locale, "catalog": catalog, "key": "file", "values": {"count": n}} for n in NUMBERS]
    assert run_consumers(jobs) == expected(locale)


@each_locale
def test_intl_messageformat(locale):
    source = js({"file": "{n, plural, one {One file} other {# files}}"})
    message = json.loads(translate(source, locale, speaker(locale, "#")))["file"]
    assert run_consumers([{"locale": locale, "message": message, "values": {"n": n}} for n in NUMBERS]) == expected(
        locale
    )


def test_i18next_ordinals():
    source = js(
        {
            f"place_ordinal_{form}": f"{{{{count}}}}{end}"
            for form, end in [("one", "st"), ("two", "nd"), ("other", "th")]
        }
    )
    catalog = json.loads(
        translate(source, "fr", lambda unit: "{{count}}" + ("er" if "exactly 1" in unit.note else "e"))
    )
    jobs = [
        {"locale": "fr", "catalog": catalog, "key": "place", "values": {"count": n, "ordinal": True}}
        for n in (1, 2, 21)
    ]
    assert run_consumers(jobs) == ["1er", "2e", "21e"]


def test_whole_sentences_show_what_the_source_shows():
    sources = [
        "{g, select, f {She} other {They}} gave {n, plural, =0 {none} one {# cat} other {# cats}} to <b>{who}</b>.",
        "Ticket #7 has {n, plural, one {# reply} other {# replies}}, '{'quoted'}' and '{who}' too",
        "{n, plural, one {# cat and {m, plural, one {# dog} other {# dogs}}} other {# {m, plural, other {# dogs}}}}",
        "{n, plural, offset:1 =0 {Nobody} one {# more {g, select, f {girl} other {child}}} other {# more, it''s true}}",
        "There {n, plural, one {is} other {are}} <b>{n, plural, one {# cat} other {# cats}}</b> now, says '<i>'",
        " ".join(f"{{{name}, selectordinal, one {{#st}} two {{#nd}} few {{#rd}} other {{#th}}}} and" for name in "nmk"),
    ]
    translated = json.loads(translate(js(sources), "en_GB", lambda unit: unit.text + "¡"))
    values = [{"n": n, "m": m, "k": 3, "g": g, "who": "Al"} for n in (0, 1, 2, 22) for m in (1, 5) for g in "fx"]
    before, after = (
        run_consumers([{"locale": "en", "message": message, "values": it} for message in messages for it in values])
        for messages in (sources, translated)
    )
    assert [text for text in after if "¡" not in text] == []
    assert [text.replace("¡", "") for text in after] == before


def test_a_translation_that_looks_like_icu_is_shown_as_it_is():
    dice = random.Random(1)
    catalog = js({"plain": "Hi {who}", "counted": "{n, plural, other {Hi {who}}}"})
    jobs, shown = [], []
    for _ in range(300):
        noise = ["".join(dice.choices(["'", "'", "{", "}", "#", "<", "<x", ">", "|", "l", " "], k=5)) for _ in "ab"]
        reply = "{who}".join(noise).strip()
        try:
            messages = json.loads(translate(catalog, "ja", lambda unit, reply=reply: reply))
        except Rejected:
            continue
        jobs += [{"locale": "ja", "message": it, "values": {"n": 3, "who": "Al"}} for it in messages.values()]
        shown += [reply.replace("{who}", "Al")] * 2
    assert len(shown) > 400
    assert run_consumers(jobs) == shown


FORMATS = {
    "c": ("%s has one", "%s has %d", ["%s", "%d", "%1$s", "%i"]),
    "python": ("One in %(dir)s", "%(n)d in %(dir)s", ["%(n)d", "%(dir)s", "%(n)s", "%s"]),
    "ruby": ("One", "%d of them", ["%d", "%{n}", "%<n>d"]),
    "php": ("%1$s: one", "%1$s: %2$d", ["%1$s", "%2$d", "%s"]),
    "javascript": ("One", "%d of them", ["%d", "%j"]),
    "lua": ("One", "%d of them", ["%d", "%q"]),
    "python-brace": ("One in {dir}", "{n} in {dir}", ["{n}", "{dir}", "{", "}", "{{", "}}"]),
    "csharp": ("One", "{0} of them", ["{0}", "{1}", "{", "}"]),
    "java": ("One", "{0} of them", ["{0}", "'", "''", "{", "}"]),
    "qt": ("One", "%1 of them", ["%1", "%2", "%L1"]),
    "sh": ("One", "$n of them", ["$n", "${n}", "$", "$m"]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_whatever_is_accepted_passes_msgfmt(name):
    singular, plural, pieces = FORMATS[name]
    entry = f'#, {name}-format\nmsgctxt "?"\nmsgid "{singular}"\nmsgid_plural "{plural}"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    catalog = po("\n".join(entry.replace("?", str(number)) for number in range(40)))
    dice = random.Random(name)

    def stubborn(unit):
        while True:
            try:
                return catalog.accept(
                    unit, "".join(dice.choices([*pieces, "%", "%%", " ", "a", "5"], k=dice.randint(1, 5)))
                )
            except Rejected:
                continue

    assert len(units(catalog, "ar")) == 240
    msgfmt(translate(catalog, "ar", stubborn))
