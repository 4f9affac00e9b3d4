"""A clock's time, as sessions record it."""

from datetime import UTC, datetime

from dragoman.clock import Clock


def now(clock: Clock) -> datetime:
    return datetime.fromtimestamp(clock.now(), UTC)
