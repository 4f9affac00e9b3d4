"""Runs that end early: what is kept, what is said, and what the next run pays for."""

import itertools
import signal
import subprocess
import sys

import pytest

from dragoman.engine import files
from dragoman.home import home
from dragoman.providers import pacer
from tests.support.programs import eventually
from tests.support.provider import BAD_KEY, NO_CREDIT, Respond, Say, accented, rate_limited
from tests.support.repository import DRAGOMAN


def write_pages(site, count):
    for number in range(count):
        site.write(f"docs/{number:02}.md", f"Page {number:02}.\n")


@pytest.mark.parametrize(("refusal", "status", "kind"), [(NO_CREDIT, 1, "credit"), (BAD_KEY, 2, "credentials")])
def test_exhausted_credit_and_a_rejected_key_stop_the_run_at_once(site, refusal, status, kind):
    write_pages(site, 20)
    site.provider.fault = lambda exchange: refusal if exchange.number >= 2 else None

    report = site.report("translate", "--concurrency", "1", status=status)

    assert report["stopped_by"]["kind"] == kind
    assert len(site.provider.requests) == 3 and report["counts"]["translated"] == 2


def test_a_file_whose_reply_is_under_way_at_a_stop_is_still_written(site):
    write_pages(site, 2)
    site.provider.first_token_seconds = 0.2
    site.provider.fault = lambda exchange: NO_CREDIT if exchange.number else None

    report = site.report("translate", status=1)

    assert report["counts"] == {"translated": 1, "failed": 1, "removed": 0, "kept": 0}


def test_after_an_outage_no_new_file_starts_and_the_next_run_pays_for_the_rest(site, quick_retries):
    write_pages(site, 20)
    site.provider.fault = lambda exchange: Respond(503) if exchange.number else None

    assert site.translate("--concurrency", "1", status=75) == ["Page 00."]

    assert len(site.provider.requests) == 1 + 8
    assert "Not finished: out/de/01.md." in site.printed and site.printed.count("8 attempts") == 1
    site.provider.fault = lambda exchange: None
    assert len(site.translate()) == 19


def test_a_file_that_only_waits_for_its_turn_has_not_started(site, quick_retries, monkeypatch):
    monkeypatch.setattr(pacer, "_OPENING_SECONDS", 60)
    write_pages(site, 64)
    site.provider.fault = lambda exchange: rate_limited(0)

    report = site.report("translate", status=75)

    assert report["counts"]["failed"] == len({exchange.units[0] for exchange in site.provider.requests}) < 64


def test_a_refused_model_is_a_configuration_error(site):
    write_pages(site, 1)
    site.provider.fault = lambda exchange: Respond(404, {"error": {"message": "No.", "code": "model_not_found"}})

    site.translate(status=2)

    assert "openai/simulated" in site.printed and len(site.provider.requests) == 1


@pytest.mark.parametrize("reply", [Say("", "content_filter"), Say('{"translations": ["a', "length")])
def test_a_model_that_never_answers_well_costs_a_bounded_number_of_requests(site, reply):
    site.write("docs/page.md", "".join(f"Step {number}.\n\n" for number in range(16)))
    site.provider.fault = lambda exchange: reply

    site.translate(status=1)

    assert len(site.provider.requests) <= 16 * 5 and "docs/page.md:" in site.printed and not site.exists("out")


def test_a_damaged_database_is_named_before_anything_is_paid_for(site):
    write_pages(site, 1)
    (home() / "dragoman.db").write_text("Not a database. " * 20)

    assert site.translate(status=1) == []
    assert "dragoman.db" in site.printed and "move it away" in site.printed


@pytest.mark.parametrize("validation", [{}, {"validation": ["true"]}])
def test_a_crash_at_any_write_loses_nothing_and_pays_nothing_twice(site, monkeypatch, validation):
    site.configure(**validation)
    site.write("docs/page.md", "Hello.\n")
    site.translate()
    site.write("out/de/page.md", "Von Hand.\n")

    for fatal in itertools.count():
        writes = itertools.count()

        def die(*arguments, fatal=fatal, writes=writes, replace=files.replace):
            if next(writes) >= fatal:
                raise OSError(28, "No space left on device")
            replace(*arguments)

        site.write("docs/page.md", f"{site.read('docs/page.md')}\nStep {fatal}.\n")
        expected = site.read("out/de/page.md") + accented(f"\nStep {fatal}.\n")
        with monkeypatch.context() as patch:
            patch.setattr(files, "replace", die)
            paid = site.translate(status=None)
        survived = "Stopped" not in site.printed

        assert paid + site.translate() == [f"Step {fatal}."]
        assert site.read("out/de/page.md") == expected
        site.assert_settled()
        if survived:
            assert fatal >= 4
            return


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_cooldown_even_in_a_background_job(site, blow):
    write_pages(site, 1)
    site.provider.fault = lambda exchange: rate_limited(300)
    command = ["sh", "-c", 'trap "" INT; exec "$0" translate', DRAGOMAN]
    with subprocess.Popen(command, cwd=site.root, stderr=subprocess.PIPE, text=True) as process:
        assert "rate limit" in next(line for line in process.stderr if "Waiting" in line)
        process.send_signal(blow)

        assert "Interrupted" in process.stderr.read() and process.wait() == 130


def test_a_closed_log_does_not_stop_the_run(site):
    write_pages(site, 1)
    site.provider.script = [rate_limited(0)]
    with site.start("translate") as process:
        process.stderr.close()
        process.stdout.read()

    assert site.exists("out/de/00.md")


@pytest.mark.parametrize("step", ["inspection.Inspector.inspect", "scan.scan"])
def test_ctrl_c_does_not_wait_for_a_long_parse(site, step):
    write_pages(site, 1)
    script = f"""
import pathlib, signal, threading
from dragoman.cli.main import main
from dragoman.engine import inspection, scan
{step} = lambda *_: (pathlib.Path("stuck").touch(), threading.Event().wait())
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
main()
"""
    with subprocess.Popen([sys.executable, "-c", script, "translate"], cwd=site.root) as process:
        eventually(lambda: site.exists("stuck"))
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130
        finally:
            process.kill()
