"""A clock's time, as sessions record it."""

from datetime import UTC, datetime

from dragoman.publishing.clock import Clock


def now(clock: Clock) -> datetime:
    return datetime.fromtimestamp(clock.now(), UTC)
