"""`dragoman publish` and `dragoman sessions`."""

import asyncio
import json
import signal
from contextlib import closing, contextmanager, nullcontext

import pytest
from click.testing import CliRunner

from dragoman.cli.main import dragoman
from dragoman.engine.options import Options, Surroundings
from dragoman.errors import DragomanError
from dragoman.providers.names import environment_credentials
from dragoman.publishing.origin import origin_of
from dragoman.sessions.attempt import Work
from dragoman.sessions.command_line import CommandLineRun
from dragoman.store.database import Database
from dragoman.store.sessions import find_sessions
from tests.support.programs import eventually
from tests.support.provider import NO_CREDIT, Hang, Respond, Say
from tests.support.sessions import PAGES, SkippingClock, on_slow_page, on_sqlite


def recorded():
    with closing(Database()) as database, database.transaction(read_only=True) as connection:
        return find_sessions(connection)[::-1]


def invoke(*arguments):
    return CliRunner().invoke(dragoman, arguments, catch_exceptions=False)


@pytest.fixture
def held(docs, provider):
    """A `publish` that has finished two files and waits for the third."""
    provider.fault = on_slow_page()
    with docs.start("publish") as process:
        eventually(lambda: process.poll() is not None or [session.items_finished for session in recorded()] == [2])
        provider.fault = lambda exchange: None
        yield process
        process.kill()


class Countdown:
    def __init__(self, on_second):
        self.waits, self.on_second = [], on_second

    def running(self, session):
        return nullcontext(lambda event: None)

    @contextmanager
    def waiting(self, session, earlier):
        self.waits.append(session.not_before - session.queued_at)
        yield self.on_second


def command_line_run(docs, database, display, clock):
    surroundings = Surroundings(environment_credentials, database, "account", "project")
    return CommandLineRun(Work(origin_of(docs.root), Options(), surroundings), display, clock=clock)


def test_publish_reports_its_session_and_sessions_shows_it_again(docs, provider):
    assert "No sessions yet" in invoke("sessions").output
    provider.fault = on_slow_page(Say("No."))
    summary = json.loads(docs.run("publish", "--json", status=1).stdout)
    assert summary["pushed"] == docs.commits()[0] and docs.published() == PAGES[:2]
    assert not docs.git("status", "--porcelain")
    [session] = json.loads(invoke("sessions", "--json").output)["sessions"]
    assert session == summary["sessions"][0] | {"project": docs.url} and "token" not in session
    assert "2 done, 1 failed" in invoke("sessions").output
    detail = invoke("sessions", "1").output
    assert "Not recorded." in detail and "failed     out/de/slow.md" in detail
    assert len(json.loads(invoke("sessions", "1", "--json").output)["items"]) == 3


def test_drafts_are_published_only_when_allowed(docs):
    assert "--allow-drafts" in docs.run("publish", "--model", "pseudo", status=2).stderr and not docs.published()
    assert "completed" in docs.run("publish", "--model", "pseudo", "--allow-drafts", "-l", "de,DE").stdout
    assert docs.published() == PAGES


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_pushes_the_finished_files_though_the_logs_reader_is_gone(held, docs, number):
    held.stderr.close()
    held.send_signal(number)
    assert held.wait() == 128 + number and "was interrupted" in held.stdout.read()
    assert docs.published() == PAGES[:2] and [session.state for session in recorded()] == ["failed"]


def test_an_interrupted_publish_does_not_call_its_files_current(docs, provider):
    provider.fault = lambda exchange: Hang()
    process = docs.start("publish")
    eventually(lambda: provider.requests)
    process.terminate()
    assert "Translated 0 files" in process.communicate()[0]


def test_sessions_does_not_show_a_killed_publish_as_running(held):
    assert "running" in invoke("sessions").output
    held.kill()
    held.wait()
    assert "process ended" in invoke("sessions", "1").output
    assert [session.state for session in recorded()] == ["failed", "queued"]


def test_after_a_kill_the_next_publish_goes_on_at_once(held, docs, monkeypatch):
    held.kill()
    held.wait()
    monkeypatch.chdir(docs.root)
    assert invoke("publish").exit_code == 0
    lost, continuation = recorded()
    assert "process ended" in lost.failure.cause and continuation.parent_id == lost.id
    assert docs.published() == PAGES and "└ 2" in invoke("sessions").output


def test_a_second_publish_takes_over_from_the_first(held, docs, provider, monkeypatch):
    monkeypatch.chdir(docs.root)
    assert invoke("publish").exit_code == 0
    assert held.wait() == 0 and "gave way" in held.stdout.read()
    assert [session.state for session in recorded()] == ["superseded", "completed"]
    assert docs.published() == PAGES and len(provider.units) == 3


def test_a_publish_for_other_locales_lets_the_first_go_on(held, docs):
    with docs.start("publish", "--locale", "fr") as second:
        try:
            eventually(lambda: [session.state for session in recorded()] == ["running", "running"])
        finally:
            second.terminate()
        printed = second.communicate()
    assert second.returncode == 128 + signal.SIGTERM and held.poll() is None, printed


def test_no_wait_exits_with_75_and_the_next_publish_is_its_continuation(docs, provider, no_backoff, monkeypatch):
    monkeypatch.chdir(docs.root)
    provider.fault = on_slow_page(Respond(503))
    stopped = invoke("publish", "--no-wait")
    assert stopped.exit_code == 75 and "The next `dragoman publish` continues it" in stopped.output
    assert docs.published() == PAGES[:2] and [session.state for session in recorded()] == ["failed", "queued"]
    provider.fault = lambda exchange: None
    assert invoke("publish", "--no-wait").exit_code == 0 and len(provider.units) == 3
    assert [(session.state, session.parent_id) for session in recorded()] == [("failed", None), ("completed", 1)]


@pytest.mark.parametrize(
    ("fault", "status", "kind"),
    [("credit", 1, "credit"), ("key", 2, "credentials"), ("remote", 1, "publication")],
)
def test_what_waiting_will_not_mend_has_its_exit_status(docs, provider, monkeypatch, fault, status, kind):
    monkeypatch.chdir(docs.root)
    provider.fault = lambda exchange: {"credit": NO_CREDIT, "key": Respond(401)}.get(fault)
    if fault == "remote":
        docs.git("-C", docs.url, "config", "receive.hideRefs", "refs/heads/dragoman")
    with pytest.raises((SystemExit, DragomanError)) as raised:
        dragoman(["publish"])
    assert (raised.value.code if raised.type is SystemExit else raised.value.exit_status) == status
    assert [session.failure.kind for session in recorded()] == [kind]


async def test_publish_waits_for_its_own_continuations(docs, provider, database, no_backoff):
    clock = SkippingClock()
    display = Countdown(clock.skip)
    provider.fault = lambda exchange: len(display.waits) < 2 and on_slow_page(Respond(503))(exchange)
    story = await command_line_run(docs, database, display, clock).run()
    assert [wait.total_seconds() for wait in display.waits] == [60, 120] and story.last.state == "completed"
    report = story.report
    assert (len(report.outcomes), report.failed, report.stopped_by) == (3, [], None)
    assert report.total_usage.output_tokens == provider.output_tokens and len(provider.units) == 3


@on_sqlite
async def test_ctrl_c_during_the_countdown_cancels_the_continuation(docs, provider, database, no_backoff):
    provider.fault = on_slow_page(Respond(503))
    run = command_line_run(docs, database, Countdown(lambda seconds: run.interrupt()), SkippingClock())
    story = await run.run()
    assert story.interrupted and (story.last.state, story.last.trigger) == ("cancelled", "provider")


@on_sqlite
async def test_a_continuation_that_a_second_publish_takes_up_is_run_once(docs, provider, database, no_backoff):
    provider.fault = on_slow_page(Respond(503))
    counting, clock = asyncio.Event(), SkippingClock()
    first = asyncio.create_task(command_line_run(docs, database, Countdown(lambda _: counting.set()), clock).run())
    await counting.wait()
    provider.fault = lambda exchange: None
    second = await command_line_run(docs, database, Countdown(None), clock).run()
    assert (second.last.state, second.last.parent_id, second.gave_way) == ("completed", 1, False)
    assert (await first).gave_way and len((await first).attempts) == 1 and len(provider.units) == 3
