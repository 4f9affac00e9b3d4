"""Telling at once whether a worker on this machine is alive: the system frees its file lock however it dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection

from dragoman.errors import ConfigError
from dragoman.home import home
from dragoman.sessions import lifecycle
from dragoman.store.sessions import Session

DIED = "Its process ended without finishing the session."


@contextmanager
def present(token: str) -> Iterator[None]:
    """Enter this before the session starts, and leave it after its end is recorded."""
    try:
        with FileLock(_created(token)):
            yield
    finally:
        _path(token).unlink(missing_ok=True)


@contextmanager
def presence_to_inherit(token: str) -> Iterator[int]:
    """A locked descriptor for a child process, which thus holds the lock from before its first instruction."""
    import fcntl

    with _created(token).open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()


def died_here(session: Session) -> bool:
    """False for a worker that is alive, and for one that ran on another machine."""
    if not session.token or not _path(session.token).exists():
        return False
    try:
        with FileLock(_path(session.token), blocking=False):
            pass
    except Timeout:
        return False
    return True


def lose_if_gone(connection: Connection, running: Session, now: datetime) -> None:
    """No recovery worker serves the command line, so its commands look after the sessions of earlier ones."""
    if died_here(running):
        lifecycle.lose(connection, running, DIED, now)
    else:
        lifecycle.lose_if_silent(connection, running, now)


def locks_folder() -> Path:
    return home() / "workers" / "locks"


def _path(token: str) -> Path:
    return locks_folder() / token


def _created(token: str) -> Path:
    try:
        locks_folder().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        locks_folder().mkdir(exist_ok=True)
        _path(token).touch()
    except OSError as error:
        cause = f"Cannot write to {locks_folder()}: {error.strerror}."
        raise ConfigError(cause, "Set DRAGOMAN_HOME to a folder that you may write to.") from error
    return _path(token)
