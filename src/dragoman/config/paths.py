"""Keeping paths inside the project. They are plain strings here, because there may be 100,000 of them."""

# ruff: noqa: PTH118, PTH206

import os
import posixpath
from pathlib import Path

from dragoman.errors import ConfigError

STATE_FOLDER = ".dragoman"


def lock_path(target: str) -> str:
    return f"{STATE_FOLDER}/{target}.lock"


def target_of(lockfile: str) -> str:
    return lockfile[len(STATE_FOLDER) + 1 :].removesuffix(".lock")


def folder_of(path: str) -> str:
    """The folder that holds `path`, or "" for the root."""
    return path.rpartition("/")[0]


def join(folder: str, path: str) -> str:
    """`path` as seen from the root, with `.` and `..` worked out. The root itself is ""."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def split_extension(path: str) -> tuple[str, str]:
    """`docs/a.b.md` gives `docs/a.b` and `md`."""
    stem, dot, extension = path.rpartition(".")
    return (stem, extension) if dot and "/" not in extension else (path, "")


def require_inside(root: Path, path: str | Path) -> None:
    """Raise `ConfigError` if `path` leaves `root` or enters `.git`, through a symbolic link too."""
    _resolve(os.path.realpath(root), os.fspath(path))


class Boundary:
    """Checks many paths as `require_inside` does, with one look at each folder."""

    def __init__(self, root: Path) -> None:
        self._root = os.path.realpath(root)
        self._folders: dict[str, tuple[str, frozenset[str]]] = {}

    def resolve(self, path: str) -> str:
        """Where a normalised `path` really is, as seen from the root."""
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._inspect(folder, path)
        real_folder, links = self._folders[folder]
        if name in links or name.startswith(".") or path.startswith("/"):
            return _resolve(self._root, path)
        return path if real_folder == folder else join(real_folder, name)

    def _inspect(self, folder: str, path: str) -> tuple[str, frozenset[str]]:
        real_folder = _resolve(self._root, folder, shown=path)
        try:
            with os.scandir(os.path.join(self._root, real_folder)) as entries:
                return real_folder, frozenset(entry.name for entry in entries if entry.is_symlink())
        except OSError:  # Not made yet, or not readable: whoever opens the file will say so.
            return real_folder, frozenset()


def _resolve(real_root: str, path: str, shown: str = "") -> str:
    shown = shown or path
    if "\0" in path:
        raise ConfigError(f"The path {shown!r} holds a null character.", "Remove it.")
    written = os.path.normpath(os.path.join(real_root, path))
    real = os.path.realpath(os.path.join(real_root, path))
    how = "" if real == written else " through a symbolic link"
    top = os.path.join(real_root, "")
    if real != real_root and not real.startswith(top):
        raise ConfigError(f"The path {shown} leaves the repository{how}.", "Use a path inside the repository.")
    names = real[len(top) :].split(os.sep)
    # Some file systems ignore case, and dots and spaces at the end of a name.
    if any(name.rstrip(". ").lower() == ".git" for name in (*names, *written.removeprefix(top).split(os.sep))):
        raise ConfigError(f"The path {shown} enters .git{how}.", "Use a path outside git's own folder.")
    return "/".join(names)
