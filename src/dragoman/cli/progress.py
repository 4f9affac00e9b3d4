"""Live progress, on standard error: a bar in a terminal, and a line now and then in a log."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dragoman.cli.terminal import complain, printable
from dragoman.engine.events import Advanced, Event, Finished, Listener, Planned, Spent, Waiting

_SECONDS_BETWEEN_LINES = 10


class _Tally:
    def __init__(self) -> None:
        self.share = 0.0
        self._files = self._finished = self._tokens = 0
        self._reason, self._wait_ends = "", 0.0

    def __call__(self, event: Event) -> None:
        if isinstance(event, Planned):
            self._files = event.items
        elif isinstance(event, Advanced):
            self.share = event.share
        elif isinstance(event, Spent):
            self._tokens += event.usage.input_tokens + event.usage.output_tokens
            if self._wait_ends == math.inf:
                self._wait_ends = 0
        elif isinstance(event, Finished):
            self._finished += 1
        elif (ends := time.monotonic() + (event.seconds or math.inf)) > self._wait_ends:
            self._reason, self._wait_ends = event.reason, ends

    def __str__(self) -> str:
        done = (
            f"{self.share:.0%}, {min(self._finished, self._files):,} of {self._files:,} files, {self._tokens:,} tokens"
        )
        wait = self._wait_ends - time.monotonic()
        how_long = "" if wait == math.inf else f" {max(wait, 1):.0f} s"
        return printable(f"{done}. Waiting{how_long}: {self._reason}" if wait > 0 else done)


@contextmanager
def show_progress() -> Iterator[Listener]:
    tally = _Tally()
    with (_bar if sys.stderr.isatty() else _log)(tally) as listener:
        yield listener


@contextmanager
def _bar(tally: _Tally) -> Iterator[Listener]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def draw() -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(total=1, completed=tally.share, width=24), Text(str(tally)))
        return row

    with Live(get_renderable=draw, console=Console(stderr=True), transient=True, refresh_per_second=8):
        yield tally


@contextmanager
def _log(tally: _Tally) -> Iterator[Listener]:
    last_line, last_reason = time.monotonic(), ""

    def listen(event: Event) -> None:
        nonlocal last_line, last_reason
        tally(event)
        reason = event.reason if isinstance(event, Waiting) else last_reason
        if reason != last_reason or time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line, last_reason = time.monotonic(), reason
            with suppress(OSError):  # A log that was closed is no reason to drop requests that are paid for.
                complain(str(tally))

    yield listen
