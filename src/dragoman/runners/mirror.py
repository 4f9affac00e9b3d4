"""A private copy of the working tree for validation commands, so that nothing they write reaches the worker."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dragoman.engine.options import Command
from dragoman.errors import Failure, FailureKind

Stamp = tuple[int, int, int, int]


class Mirror:
    """Copies only what changed on either side. Files that a command adds, such as its caches, stay for the next."""

    def __init__(self, copy: Path) -> None:
        self._copy = copy
        self._mirrored: dict[Path, tuple[Stamp | None, Stamp | None]] = {}

    def prepare(self, command: Command) -> Command:
        """The same command, in the copy. No process of an earlier command may be alive: it could swap in a link."""
        try:
            self._update(command.root)
        except OSError as error:
            raise Failure(
                FailureKind.VALIDATION_COMMAND,
                f"Cannot copy the repository for its validation command: {error}.",
                "Check that the server's disk has room, and that the command leaves its folder writable.",
            ) from error
        return relocated(command, self._copy)

    def _update(self, root: Path) -> None:
        self._copy.mkdir(parents=True, exist_ok=True)
        earlier, self._mirrored = self._mirrored, {}
        for name in _names(root, Path()):
            # git may remove a file of its own at any moment.
            with suppress(FileNotFoundError):
                source, copy = root / name, self._copy / name
                stamp = _stamp(source)
                if earlier.get(name) != (stamp, _stamp(copy)):
                    _copy(source, copy)
                self._mirrored[name] = stamp, _stamp(copy)
        for name in earlier.keys() - self._mirrored.keys():
            # Any other name lies below one of these, and its parent may have become a link.
            if name.parent == Path() or (name.parent in self._mirrored and _is_folder(self._copy / name.parent)):
                _remove(self._copy / name)


def relocated(command: Command, root: Path) -> Command:
    def moved(value: str) -> str:
        return str(root / Path(value).relative_to(command.root)) if Path(value).is_relative_to(command.root) else value

    environment = {name: moved(value) for name, value in command.environment.items()}
    return replace(command, folder=Path(moved(str(command.folder))), environment=environment, root=root)


def _names(root: Path, folder: Path) -> Iterator[Path]:
    """A folder comes before what it holds, so that it is a real folder in the copy by then."""
    with suppress(FileNotFoundError):
        for entry in list(os.scandir(root / folder)):
            yield folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                yield from _names(root, folder / entry.name)


def _stamp(path: Path) -> Stamp | None:
    try:
        found = path.lstat()
    except FileNotFoundError:
        return None
    return found.st_mode, found.st_ino, found.st_size, found.st_ctime_ns


def _is_folder(path: Path) -> bool:
    stamp = _stamp(path)
    return stamp is not None and stat.S_ISDIR(stamp[0])


def _copy(source: Path, copy: Path) -> None:
    if not _is_folder(source):
        _remove(copy)
        shutil.copy2(source, copy, follow_symlinks=False)
    elif not _is_folder(copy):
        _remove(copy)
        copy.mkdir()


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
