"""Telling at once whether a worker on this machine is alive: the system frees its file lock however it dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dragoman.errors import ConfigError
from dragoman.home import home
from dragoman.store.sessions import Session, SessionState

DIED = "Its process ended without finishing the session."


@contextmanager
def present(token: str) -> Iterator[None]:
    """Enter this before the session starts, and leave it after its end is recorded."""
    path = _path(token)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = FileLock(path).acquire()
    except OSError as error:
        cause = f"Cannot write to {path.parent}: {error.strerror}."
        raise ConfigError(cause, "Set DRAGOMAN_HOME to a folder that you may write to.") from error
    try:
        with held:
            yield
    finally:
        path.unlink(missing_ok=True)


def died_here(session: Session) -> bool:
    """False for a worker that is alive, and for one that ran on another machine."""
    if session.state is not SessionState.RUNNING or not session.token or not _path(session.token).exists():
        return False
    try:
        with FileLock(_path(session.token), blocking=False):
            pass
    except Timeout:
        return False
    _path(session.token).unlink(missing_ok=True)
    return True


def _path(token: str) -> Path:
    return home() / "workers" / f"{token}.lock"
