"""Translations that are paid for, kept until their file is finished. Quick to import, like `database`."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Self

from dragoman.errors import DragomanError
from dragoman.store.database import Database

if TYPE_CHECKING:
    from sqlalchemy import Connection

_BATCH_SECONDS = 0.03


@dataclass
class _Batch:
    """Discards come before saves."""

    discarded: set[str] = field(default_factory=set)
    saved: dict[str, dict[str, str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.discarded or self.saved)

    def __contains__(self, scope: str) -> bool:
        return scope in self.discarded or scope in self.saved


class Checkpoints:
    """Writes behind its caller, in batches. Once a write has failed for good, every call raises its error.

    As a context manager it flushes on exit, even when cancelled. It also sweeps the database, once.
    """

    def __init__(self, database: Database, *, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self._clock = clock
        self._waiting = _Batch()
        self._writing = _Batch()
        self._writer: asyncio.Task[None] | None = None
        self._fault: DragomanError | None = None
        self._swept = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self._swept and not self._fault:
            self._start_writer()
        try:
            await self.flush()
        except DragomanError:
            if not kind:  # An error that is already on its way says more.
                raise

    async def load(self, scope: str) -> dict[str, str]:
        if scope in self._waiting or scope in self._writing:
            await self.flush()
        self._raise_fault()
        if self._database.is_new:
            return {}
        return await self._database.run_patiently(partial(self._read, scope), read_only=True)

    def save(self, scope: str, translations: Mapping[str, str]) -> None:
        self._raise_fault()
        if translations:
            self._waiting.saved.setdefault(scope, {}).update(translations)
            self._start_writer()

    def discard(self, scope: str) -> None:
        self._waiting.saved.pop(scope, None)
        self._waiting.discarded.add(scope)
        self._start_writer()

    async def flush(self) -> None:
        """Wait until what was saved or discarded before this call is in the database."""
        for _ in (self._writing, self._waiting):
            if self._writer:
                await asyncio.shield(self._writer)
        self._raise_fault()

    def _raise_fault(self) -> None:
        if self._fault:
            raise self._fault

    def _start_writer(self) -> None:
        if not self._writer and not self._fault:
            self._writer = asyncio.create_task(self._write_batch())

    async def _write_batch(self) -> None:
        try:
            await asyncio.sleep(_BATCH_SECONDS)
            self._writing, self._waiting = self._waiting, _Batch()
            if self._writing.saved or not self._database.is_new:
                await self._database.run_patiently(partial(self._write, self._writing))
            self._swept = True
        except DragomanError as fault:
            self._fault = fault
        finally:
            self._writing, self._writer = _Batch(), None
        if self._waiting:
            self._start_writer()

    def _read(self, scope: str, connection: "Connection") -> dict[str, str]:
        from dragoman.store import checkpoint_rows

        return checkpoint_rows.read(connection, scope, self._clock())

    def _write(self, batch: _Batch, connection: "Connection") -> None:
        from dragoman.store import checkpoint_rows
        from dragoman.store.sweep import sweep

        if not self._swept:
            sweep(connection, self._clock())
        checkpoint_rows.delete(connection, batch.discarded)
        checkpoint_rows.write(connection, batch.saved, self._clock())
