"""A server's worker: one assigned session, in a process of its own."""

import asyncio
import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, func, select

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.engine.options import CommandRunner, Options, Surroundings
from dragoman.errors import Failure, FailureKind
from dragoman.runners.assignment import Assignment
from dragoman.runners.sandbox import Sandbox
from dragoman.sessions import lifecycle
from dragoman.sessions.addresses import public_only
from dragoman.sessions.attempt import Attempt, Work
from dragoman.sessions.clock import now
from dragoman.sessions.policy import Ending
from dragoman.store.database import Database
from dragoman.store.projects import LONGEST_PAUSE, Arguments
from dragoman.store.sessions import Problem

TOLD_TO_LEAVE = Problem(None, "Its worker was told to stop, as at a restart or an eviction.", lifecycle.LOST_NEXT_STEP)


class WorkerDatabase(Database):
    """Names its session in each transaction. To a Job's role, PostgreSQL shows no row without that."""

    def __init__(self, assignment: Assignment, url: str | None = None) -> None:
        super().__init__(url)
        settings = {
            "dragoman.session": str(assignment.session_id),
            "dragoman.token": assignment.token,
            # If its machine vanishes, the checkpoints that it was writing must not stay locked.
            "idle_in_transaction_session_timeout": LONGEST_PAUSE,
        }
        self._settings = select(*(func.set_config(name, value, True) for name, value in settings.items()))

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[Connection]:
        with super().transaction(read_only=read_only) as connection:
            if not self.path:
                connection.execute(self._settings)
            yield connection


async def work_on(
    assignment: Assignment,
    database: Database,
    leaving: asyncio.Event,
    *,
    folder: Path | None = None,
    validator: CommandRunner | None = None,
    clock: Clock = REAL_CLOCK,
) -> None:
    """Set `leaving` to push the finished files and leave the rest to a continuation.

    `validator` runs commands in isolation of its own, in place of the sandbox.
    """
    session = await database.run(lambda it: lifecycle.start(it, assignment.session_id, assignment.token, now(clock)))
    if not session:
        return
    with ExitStack() as stack:
        run_command = validator or stack.enter_context(Sandbox(database))
        attempt = Attempt(session, _work(assignment, database, folder, run_command), clock=clock)
        stack.callback(asyncio.create_task(_interrupt_when(leaving, attempt)).cancel)
        await attempt.run()


async def _interrupt_when(leaving: asyncio.Event, attempt: Attempt) -> None:
    await leaving.wait()
    attempt.interrupt(Ending.WORKER_LOST, TOLD_TO_LEAVE)


def _work(assignment: Assignment, database: Database, folder: Path | None, run_command: CommandRunner) -> Work:
    surroundings = Surroundings(
        credentials=assignment.credential,
        database=database,
        account=str(assignment.account_id),
        project=str(assignment.project_id),
        run_command=run_command,
        address_guard=None if assignment.may_reach_private else public_only,
        scope_prefix=f"{assignment.project_id}/",
    )
    return Work(
        assignment.remote,
        Options(model=assignment.model),
        surroundings,
        allow_drafts=assignment.allow_drafts,
        folder=folder,
        approve_commands=partial(_approve, assignment, run_command),
        sample=True,
    )


async def _approve(assignment: Assignment, run_command: CommandRunner, commands: Sequence[Arguments]) -> None:
    allowed = {tuple(command) for command in assignment.allowed_commands}
    if refused := [f"`{shlex.join(command)}`" for command in commands if command not in allowed]:
        raise Failure(
            FailureKind.VALIDATION_COMMAND,
            f"The operator has not allowed this project to run the validation command {' or '.join(refused)}.",
            "Ask the server's operator to allow that exact command, then retry the session.",
        )
    if isinstance(run_command, Sandbox):
        await run_command.require()
