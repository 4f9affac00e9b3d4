"""Sessions as processes on the server's own machine."""

import asyncio
import os
import shutil
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sqlalchemy import select

from dragoman.engine.validation import allowed_environment
from dragoman.errors import ConfigError, DragomanError
from dragoman.home import home
from dragoman.publishing.clone import remove_clone
from dragoman.runners.model import Alive, Gone, Presence
from dragoman.runners.sandbox import copies_folder
from dragoman.sessions.presence import DIED, died_here, locks_folder, presence_to_inherit
from dragoman.store.database import Database
from dragoman.store.queue import held_sessions
from dragoman.store.sessions import Session
from dragoman.store.tables.projects import projects

WORKER = (sys.executable, "-P", "-c", "from dragoman.cli.main import main; main()", "worker")
DEFAULT_WORKERS = 4
GRACE_SECONDS = 20
"""How long a worker that is told to stop has for pushing its finished files."""

_ABANDONED_SECONDS = 7 * 24 * 3600
_PASSED_ON = {
    *("DRAGOMAN_VALIDATION_ENV", "DRAGOMAN_VALIDATION_TIMEOUT", "DRAGOMAN_SANDBOX_PATHS"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "HF_HOME", "HF_ENDPOINT", "HF_HUB_OFFLINE"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
}


class LocalRunner:
    engine = None

    def __init__(self, database: Database, workers: int) -> None:
        self._database = database
        self._workers = workers
        self._processes: dict[int, Process] = {}
        self._endings: set[asyncio.Task[None]] = set()

    def vacancies(self) -> int:
        return self._workers - sum(process.returncode is None for process in self._processes.values())

    async def launch(self, session: Session, assignment: str) -> None:
        environment = worker_environment(os.environ) | {
            "DRAGOMAN_HOME": str(home()),
            "DRAGOMAN_DATABASE_URL": self._database.url,
        }
        arguments = [*WORKER, "--folder", str(_clones() / str(session.project_id))]
        assert session.token
        try:
            with presence_to_inherit(session.token) as lock:
                # In a process group of its own, so that Ctrl-C at the server does not break off its git commands.
                process = await asyncio.create_subprocess_exec(
                    *arguments, stdin=PIPE, env=environment, process_group=0, pass_fds=[lock]
                )
        except OSError as error:
            raise DragomanError(f"Cannot start a worker: {error}.", "Check the server, then retry.") from error
        self._processes[session.id] = process
        assert process.stdin
        process.stdin.write(assignment.encode())
        process.stdin.close()

    async def find(self, session: Session) -> Presence:
        if not (process := self._processes.get(session.id)):
            return Gone(DIED) if died_here(session) else None
        if (status := process.returncode) is None:
            return Alive()
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return Gone(f"Its process {how} without finishing the session.")

    async def stop(self, session: Session) -> None:
        self._stop(session.id)

    async def recover(self) -> None:
        """Remove what nothing will use again. That may be a worker that hangs, if another replica took its session."""
        launched = set(self._processes)
        held = await self._database.run(held_sessions, read_only=True)
        for session_id in launched - {session.id for session in held}:
            self._stop(session_id)
        await asyncio.to_thread(self._remove_leftovers)

    async def close(self) -> None:
        await asyncio.gather(*self._endings, *map(_end, self._processes.values()))

    def _stop(self, session_id: int) -> None:
        async def end_and_forget(process: Process) -> None:
            await _end(process)
            self._processes.pop(session_id, None)

        if process := self._processes.get(session_id):
            ending = asyncio.create_task(end_and_forget(process))
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)

    def _remove_leftovers(self) -> None:
        # Listed first, so that a project that is added meanwhile keeps its clone.
        clones = [folder for folder in _clones().glob("*") if folder.name.isdigit()]
        with self._database.transaction(read_only=True) as connection:
            existing = set(connection.scalars(select(projects.c.id)))
        for folder in clones:
            if int(folder.name) not in existing:
                remove_clone(folder)
        for folder in filter(_is_abandoned, copies_folder().glob("*")):
            shutil.rmtree(folder, ignore_errors=True)
        for lock in filter(_is_abandoned, locks_folder().glob("*")):
            lock.unlink(missing_ok=True)


@asynccontextmanager
async def open_local_runner(database: Database) -> AsyncIterator[LocalRunner]:
    """At the end its workers push what they have finished, and leave continuations for the next start."""
    workers = os.environ.get("DRAGOMAN_WORKERS", "").strip() or str(DEFAULT_WORKERS)
    if not workers.isdecimal():
        raise ConfigError(f"DRAGOMAN_WORKERS is {workers!r}.", "Set it to the number of sessions to run at once.")
    runner = LocalRunner(database, int(workers))
    try:
        yield runner
    finally:
        await runner.close()


def worker_environment(server: Mapping[str, str]) -> dict[str, str]:
    """What a validation command may have, and how to reach the network and PostgreSQL. No key and no token."""
    needed = {name: value for name, value in server.items() if name in _PASSED_ON or name.startswith("PG")}
    return allowed_environment(server) | needed


def _clones() -> Path:
    return home() / "workers" / "clones"


def _is_abandoned(path: Path) -> bool:
    try:
        return path.stat().st_mtime < time.time() - _ABANDONED_SECONDS
    except FileNotFoundError:
        return False


async def _end(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), GRACE_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()
