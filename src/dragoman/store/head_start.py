"""Lets the process that finds no SQLite database send its first requests before SQLAlchemy has loaded.

Until then it cannot record a refusal, so it holds a lock, and other processes wait for that before they send.
"""

import asyncio
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from dragoman.store.database import Database

_POLL_SECONDS = 0.02
_LONGEST_WAIT_SECONDS = 30


class HeadStart:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = database.path and FileLock(f"{database.path}.lock", mode=0o600, blocking=False)

    def take(self) -> bool:
        if self._database.is_new and self._try_lock():
            self._database.make_file()
            if self._database.is_new:
                return True
            self.end()
        return False

    def end(self) -> None:
        if self._lock:
            self._lock.release()

    async def wait_for_others(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                while not self._try_lock():
                    await asyncio.sleep(_POLL_SECONDS)
                self.end()

    def _try_lock(self) -> bool:
        """Any other fault of the folder is the database's to report."""
        try:
            if self._lock:
                Path(self._lock.lock_file).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._lock.acquire()
        except OSError as error:
            return not isinstance(error, TimeoutError)
        return True
