"""What `dragoman publish` shows while it runs, and when it ends."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from dragoman.cli.history import session_json
from dragoman.cli.progress import show_progress
from dragoman.cli.signals import on_stop_signal
from dragoman.cli.summary import exit_status, print_summary, summary_json
from dragoman.cli.terminal import complain, say, say_json
from dragoman.engine.events import Listener
from dragoman.publishing.model import BRANCH
from dragoman.sessions.attempt import Ended, Work
from dragoman.sessions.command_line import CommandLineRun
from dragoman.sessions.story import INTERRUPTED, Story
from dragoman.store.sessions import Session, SessionState


class TerminalDisplay:
    def running(self, session: Session) -> AbstractContextManager[Listener]:
        return show_progress()

    @contextmanager
    def waiting(self, session: Session, earlier: Ended | None) -> Iterator[Callable[[int], None]]:
        from rich.console import Console

        if earlier:
            stopped = earlier.session
            complain(f"Session {stopped.id} stopped: {stopped.failure and stopped.failure.cause}")
            complain(f"{stopped.continuation_verdict} Finished work is kept if you press Ctrl-C.")
        else:
            complain("Waiting for an earlier session of this repository to push its work and give way.")
        with Console(stderr=True).status("Waiting") as status:
            yield lambda seconds: status.update(
                f"Continuing in {seconds // 60}:{seconds % 60:02}" if seconds else "Waiting"
            )


def publish_and_report(work: Work, *, wait: bool, as_json: bool) -> int:
    """Returns the exit status."""
    signals: list[int] = []
    story = asyncio.run(_run(CommandLineRun(work, TerminalDisplay(), wait=wait), signals))
    if as_json:
        say_json(_json(story))
    else:
        _print(story)
    if story.error:
        raise story.error
    if story.interrupted:
        return 128 + (signals[0] if signals else signal.SIGINT)
    return 0 if story.gave_way else exit_status(story.report)


async def _run(run: CommandLineRun, signals: list[int]) -> Story:
    def interrupt(number: int) -> None:
        signals.append(number)
        run.interrupt()
        if len(signals) == 1 and run.at_work:
            with suppress(BrokenPipeError):  # The same Ctrl-C may have ended the `tee` that was reading.
                complain("Stopping, after pushing the finished files. Press Ctrl-C again to skip the push.")

    with on_stop_signal(interrupt):
        return await run.run()


def _json(story: Story) -> dict[str, object]:
    sessions = {session.id: session for session in [*(attempt.session for attempt in story.attempts), story.last]}
    return summary_json(story.report) | {
        "interrupted": story.interrupted,
        "branch": BRANCH,
        "pushed": story.pushed,
        "pull_request_url": story.pull_request_url,
        "notes": story.notes,
        "sessions": [session_json(session) for session in sessions.values()],
    }


def _print(story: Story) -> None:
    report = story.report
    if any(attempt.publication for attempt in story.attempts) or report.outcomes or report.usage:
        print_summary(report, cut_short=story.interrupted or story.gave_way)
    for note in story.notes:
        say(note)
    if story.pushed:
        say(f"Pushed {story.pushed[:8]} to {BRANCH}.")
    if story.pull_request_url:
        say(f"Pull request: {story.pull_request_url}")
    if not story.error:
        say(_last_word(story))


def _last_word(story: Story) -> str:
    last = story.last
    if story.interrupted:
        return f"Session {last.id} was interrupted. {INTERRUPTED.next_step}"
    if story.gave_way:
        return "This run gave way to a newer one, which finishes the work."
    if story.attempts[-1].continuation:
        return f"Session {last.id} was stopped. The next `dragoman publish` continues it."
    if last.state is SessionState.FAILED:
        return f"Session {last.id} failed. `dragoman sessions {last.id}` shows it again."
    return f"Session {last.id} {last.state}."
