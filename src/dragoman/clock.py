"""The time, in a form that tests can replace."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    now: Callable[[], float] = time.time
    sleep: Callable[[float], Coroutine[object, object, None]] = asyncio.sleep


REAL_CLOCK = Clock()
