"""Hearing Ctrl-C and SIGTERM on the event loop."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def on_stop_signal(callback: Callable[[int], None]) -> Iterator[None]:
    """The callback is given the signal's number."""
    loop = asyncio.get_running_loop()
    with ExitStack() as stack:
        for number in signal.SIGINT, signal.SIGTERM:
            earlier = signal.signal(number, lambda received, _: loop.call_soon_threadsafe(callback, received))
            stack.callback(signal.signal, number, earlier)
        yield
