"""The commands as users meet them: arguments, messages and exit statuses."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from dragoman.cli.progress import show_progress
from dragoman.engine import files
from dragoman.engine.events import Waiting
from tests.support.programs import eventually
from tests.support.provider import Hang, accented, rate_limited
from tests.support.repository import DRAGOMAN


@pytest.fixture
def site(site):
    site.configure("de", "pt_BR")
    site.write("docs/a.md", "Page a.\n")
    site.write("docs/guide/b.md", "Page b.\n")
    return site


def written(site):
    return sorted(name for name in site.snapshot() if name.startswith("out/"))


@pytest.mark.parametrize(
    ("arguments", "targets"),
    [
        (["docs/guide"], ["out/de/guide/b.md", "out/pt_BR/guide/b.md"]),
        (["./docs/a.md", "--locale", "pt-br"], ["out/pt_BR/a.md"]),
        (["out/de"], ["out/de/a.md", "out/de/guide/b.md"]),
    ],
)
def test_paths_and_locales_choose_items(site, arguments, targets):
    site.translate(*arguments)

    assert written(site) == targets
    site.call("check", *arguments)
    site.call("check", status=1)


@pytest.mark.parametrize(
    "arguments", [["docs/absent.md"], ["../.."], ["--locale", "xx"], ["--model", "nobody/x"], ["--concurrency", "0"]]
)
def test_wrong_usage_exits_2_before_any_work(site, arguments):
    assert site.translate(*arguments, status=2) == []
    assert arguments[-1] in site.printed


def test_no_model_or_no_key_says_what_to_set(site, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "OPENAI_API_KEY" in site.run("translate", status=2).stderr

    site.edit("L10N.md", 'model: "openai/simulated"\n', "")
    site.call("translate", status=2)
    assert "--model" in site.printed


@pytest.mark.parametrize(
    ("content", "cause"), [(b"Fine.\n\nCaf\xe9\n", "docs/bad.md:3"), (b"a" * 20_000_001, "larger than 20 MB")], ids="ab"
)
def test_a_file_that_cannot_be_read_fails_alone(site, content, cause):
    site.write("docs/bad.md", content)

    site.translate(status=1)

    assert cause in site.printed and len(written(site)) == 4


def test_a_file_that_dragoman_did_not_write_needs_force(site):
    site.write("out/de/a.md", "# Etwas\n\nganz anderes\n")

    site.translate(status=1)
    assert site.read("out/de/a.md") == "# Etwas\n\nganz anderes\n"
    site.translate("--force")
    assert site.read("out/de/a.md") == accented("Page a.\n")


def test_text_from_a_repository_cannot_steer_the_terminal(site):
    site.write("docs/\x1b[2Jodd.md", b"\xff")

    site.translate(status=1)

    assert "odd.md" in site.printed and "\x1b" not in site.printed


def test_the_summary_counts_files_tokens_and_cost(site):
    site.translate("--model", "openai/gpt-4o")
    tokens = f"{site.provider.input_tokens:,} tokens in and {site.provider.output_tokens} out"
    assert "Translated 4 files" in site.printed and tokens in site.printed and "Cost: $0.00" in site.printed

    site.translate("--refresh")
    assert "Cost: unknown." in site.printed


def test_status_counts_each_state(site):
    site.translate("--locale", "de")
    site.edit("docs/a.md", "Page", "Sheet")
    site.write("out/de/guide/b.md", "Seite b.\n")

    counts = site.report("status")["coverage"]

    assert {state: count for state, count in counts["de"].items() if count} == {
        "current": 1, "stale": 1, "edited": 1, "total": 2
    }  # fmt: skip
    assert counts["pt_BR"]["missing"] == 2


def test_ctrl_c_keeps_finished_files_and_segments(site):
    site.configure("de")
    site.write("docs/a.md", "Quick.\n\n" + "A very slow one. " * 400)
    site.provider.fault = lambda exchange: Hang() if "slow" in exchange.units[0] else None
    process = site.start("translate")
    eventually(lambda: site.exists(".dragoman/out/de/guide/b.md.lock") and len(site.provider.served) == 2)

    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()

    assert process.returncode == 130 and "run again" in stderr and "Traceback" not in stderr
    site.provider.fault = lambda exchange: None
    assert len(site.translate()) == 1


def test_a_full_disk_stops_the_run_and_loses_nothing(site, monkeypatch):
    def full(root, path, data):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", full)
        paid = site.translate(status=1)

    assert "No space left on device" in site.printed
    assert len(paid + site.translate()) == 4


def test_two_runs_in_one_folder_pay_once(site):
    site.provider.first_token_seconds = 0.5
    processes = [site.start("translate") for _ in range(2)]

    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert len(site.provider.units) == 4


def test_a_terminal_shows_progress_and_the_reason_for_a_wait(site):
    site.provider.script = [rate_limited(60)]
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([DRAGOMAN, "translate"], cwd=site.root, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"Waiting" not in shown:
            more = os.read(ours, 65536)
            assert more, shown
            shown += more
        process.kill()
    os.close(ours)

    assert b"of 4 files" in shown


def test_a_log_shows_a_wait_of_unknown_length(capsys):
    with show_progress() as show:
        show(Waiting("The model is being downloaded.", 0))

    assert "Waiting: The model is being downloaded." in capsys.readouterr().err


def test_a_run_with_nothing_to_do_imports_nothing_slow(site):
    site.translate()
    command = [sys.executable, "-X", "importtime", DRAGOMAN, "translate"]

    imports = subprocess.run(command, cwd=site.root, capture_output=True, text=True, check=True).stderr

    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "dragoman.engine.scan" in modules
    assert not modules & {"asyncio", "aiohttp", "sqlalchemy", "pyromark", "rich", "babel", "genai_prices"}
