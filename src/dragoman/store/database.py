"""The database: SQLite in Dragoman's home, or PostgreSQL. Quick to import; SQLAlchemy loads on first use."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dragoman.errors import ConfigError, DragomanError
from dragoman.home import home

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from sqlalchemy import Connection, Engine

T = TypeVar("T")

_SQLITE = "sqlite:///"
_POSTGRES = ("postgres://", "postgresql://", "postgresql+psycopg://")
_IF_DAMAGED = "Restore it from a backup, or move it away to start a new one. Finished translations do not depend on it."
_IF_UNWRITABLE = "Check that its disk has room and that you may write there, or set DRAGOMAN_HOME to another folder."


class DatabaseFault(DragomanError):
    """The database cannot be reached, read or written."""


class Database:
    """Safe to share between threads. It is created or migrated on first use."""

    patience: tuple[float, ...] = (0.1, 0.4, 1.5, 3)
    """The seconds between the attempts of `run_patiently`."""

    def __init__(self, url: str | None = None) -> None:
        self.url = url or os.environ.get("DRAGOMAN_DATABASE_URL", "").strip() or f"{_SQLITE}{home() / 'dragoman.db'}"
        """For a child process. It may hold a password, so it is never shown."""
        self.path = Path(self.url.removeprefix(_SQLITE)).absolute() if self.url.startswith(_SQLITE) else None
        """The SQLite file, or `None` for PostgreSQL."""
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._made_file = False

    @property
    def is_new(self) -> bool:
        """Whether it is known, without opening it, to hold nothing. A first run then need not wait for it."""
        return self._engine is None and self.path is not None and (self._made_file or not os.path.lexists(self.path))

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator["Connection"]:
        """Commits unless the block raises. On SQLite writers take turns, so a thread must not nest two.

        A broken constraint stays SQLAlchemy's `IntegrityError`. Other faults become a `DatabaseFault`.
        """
        self.make_file()
        with self._explained(), self._open().connect() as connection:
            connection.execution_options(read_only=read_only)
            with connection.begin():
                yield connection

    async def run(self, work: Callable[["Connection"], T], *, read_only: bool = False) -> T:
        """Do `work` in a transaction, off the event loop."""
        import asyncio

        def transact() -> T:
            with self.transaction(read_only=read_only) as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._threads, transact)

    async def run_patiently(self, work: Callable[["Connection"], T], *, read_only: bool = False) -> T:
        """`run`, for work that is safe to repeat. It rides out a brief fault in a database that worked before."""
        import asyncio

        for seconds in self.patience if self._engine else ():
            try:
                return await self.run(work, read_only=read_only)
            except DatabaseFault:
                await asyncio.sleep(seconds)
        return await self.run(work, read_only=read_only)

    def close(self) -> None:
        if self._engine:
            self._engine.dispose()

    @cached_property
    def _threads(self) -> "ThreadPoolExecutor":
        """Its own, so that a checkpoint never queues behind parsing or a validation command."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(4, thread_name_prefix="database")

    def make_file(self) -> None:
        """Private to its user, as SQLite then makes its journal."""
        if self._engine or not self.path:
            return
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
                self._made_file = True
        except OSError as error:
            raise self._fault(error.strerror or str(error)) from error

    def _open(self) -> "Engine":
        from dragoman.store.upgrade import upgrade

        with self._opening:
            if not self._engine:
                engine = self._create_engine()
                try:
                    upgrade(engine)
                except BaseException:
                    engine.dispose()
                    raise
                self._engine = engine
            return self._engine

    def _create_engine(self) -> "Engine":
        from dragoman.store import engines

        if self.path:
            return engines.sqlite_engine(self.path)
        if self.url.startswith(_POSTGRES):
            return engines.postgres_engine(self.url)
        raise ConfigError(
            "DRAGOMAN_DATABASE_URL does not name a PostgreSQL database.",
            "Set it to postgresql://USER:PASSWORD@HOST/NAME, or unset it to use SQLite.",
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with self._opening:  # Threads that import one package at once can each see half of it.
            from sqlalchemy import exc

            from dragoman.store import engines, upgrade  # noqa: F401
        try:
            yield
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise self._fault(engines.reason(error), damaged=engines.is_damage(error)) from error

    def _fault(self, reason: str, *, damaged: bool = False) -> DatabaseFault:
        if self.path:
            next_step = _IF_DAMAGED if damaged else _IF_UNWRITABLE
            return DatabaseFault(f"The database cannot be used: {reason}.", next_step, path=str(self.path))
        return DatabaseFault(
            f"The PostgreSQL database cannot be used: {reason}.",
            "Check the server and DRAGOMAN_DATABASE_URL, then try again.",
        )
