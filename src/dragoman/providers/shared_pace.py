"""One process's copy of the pace that all on a credential share through the database."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from dragoman.providers.pacing import Pace, Ticket, grant
from dragoman.store.database import Database

if TYPE_CHECKING:
    from sqlalchemy import Connection

Change = Callable[[Pace], Pace]


class SharedPace:
    def __init__(self, database: Database, identity: str, clock: Callable[[], float]) -> None:
        self._database, self._identity, self._clock = database, identity, clock
        self._skew: float | None = None
        self.pace = Pace()
        self.unwritten: list[Change] = []

    def now(self) -> float:
        """By the database's clock, on which machines agree."""
        return self._clock() + (self._skew or 0)

    def change(self, change: Change) -> None:
        """It holds for this process at once, and for the others after the next `synchronise`."""
        if (changed := change(self.pace)) != self.pace:
            self.pace = changed
            self.unwritten.append(change)

    async def synchronise(self, *, take_slot: bool) -> Ticket | None:
        """Write this process's changes and read the others'. The ticket is for the slot, if one was due."""
        changes = self.unwritten.copy()
        work = partial(self._exchange, changes, take_slot)
        shared, ticket = await self._database.run_patiently(work, read_only=not (changes or take_slot))
        del self.unwritten[: len(changes)]
        self.pace = _applied(self.unwritten, shared)
        return ticket if self.now() >= self.pace.cooldown_until else None

    def _exchange(
        self, changes: Sequence[Change], take_slot: bool, connection: "Connection"
    ) -> tuple[Pace, Ticket | None]:
        from dragoman.store import pacing as records

        if self._skew is None:
            self._skew = records.clock_skew(connection)
        if changes or take_slot:
            records.lock(connection, self._identity)
        stored = Pace(**records.read(connection, self._identity, self.now()))
        pace = _applied(changes, stored)
        pace, ticket = grant(pace, self.now()) if take_slot else (pace, None)
        if pace != stored:
            records.write(connection, self._identity, asdict(pace))
        return pace, ticket


def _applied(changes: Sequence[Change], pace: Pace) -> Pace:
    for change in changes:
        pace = change(pace)
    return pace
