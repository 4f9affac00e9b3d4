"""Asks remotes for their default branch's tip, and starts a session where it is new.

A webhook only makes a poll due. What its payload says is never believed, so its order and repeats do not matter.
"""

import asyncio
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.errors import DragomanError
from dragoman.publishing.access import default_tip
from dragoman.publishing.model import Tip
from dragoman.runners.assigning import is_trusted, remote_of
from dragoman.sessions import lifecycle
from dragoman.sessions.addresses import public_only
from dragoman.sessions.clock import now
from dragoman.store.database import Database
from dragoman.store.projects import StoredProject
from dragoman.store.queue import move_poll, projects_to_poll
from dragoman.store.vault import Vault

POLLS_AT_ONCE = 8
ANSWER_SECONDS = 30
RETRY = timedelta(seconds=60)
"""After a poll that failed, or whose replica died."""


class Poller:
    def __init__(self, database: Database, vault: Vault, clock: Clock = REAL_CLOCK) -> None:
        self._database = database
        self._vault = vault
        self._clock = clock

    async def poll_next(self) -> bool:
        """False if no project was due. Several calls may run at once, here and on other replicas."""
        due = partial(projects_to_poll, now=now(self._clock), limit=POLLS_AT_ONCE)
        for project in await self._database.run(due, read_only=True):
            held_until = now(self._clock) + RETRY
            if await self._database.run(
                partial(move_poll, project_id=project.id, expected=project.poll_at, to=held_until)
            ):
                answer = await self._ask(project)
                await self._database.run(partial(self._record, project, held_until, answer))
                return True
        return False

    async def _ask(self, project: StoredProject) -> Tip | DragomanError:
        try:
            remote, trusted = await self._database.run(
                lambda it: (remote_of(it, self._vault, project), is_trusted(it, project)), read_only=True
            )
            return await asyncio.wait_for(default_tip(remote, None if trusted else public_only), ANSWER_SECONDS)
        except TimeoutError:
            return DragomanError(f"The remote gave no answer in {ANSWER_SECONDS} seconds.", "Check its URL.")
        except DragomanError as error:
            return error

    def _record(
        self, project: StoredProject, held_until: datetime, answer: Tip | DragomanError, connection: Connection
    ) -> None:
        """If a webhook came meanwhile, this answer may be out of date, and the next poll is due already."""
        moment, seconds = now(self._clock), project.settings.poll_seconds
        if isinstance(answer, DragomanError):
            move_poll(connection, project.id, held_until, moment + RETRY, poll_error=str(answer))
            return
        next_poll = moment + timedelta(seconds=seconds) if seconds else None
        if move_poll(connection, project.id, held_until, next_poll, poll_error=None, default_branch=answer.branch):
            lifecycle.enqueue_commit(connection, project, answer.commit, moment)
