"""Dragoman's own clone of a project, which stays warm between runs. Its methods block, and reach no network."""

import asyncio
import hashlib
import os
import shutil
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

from filelock import FileLock, Timeout

from dragoman.engine.worktree import Worktree
from dragoman.errors import ConfigError
from dragoman.git import Git
from dragoman.home import home
from dragoman.publishing.transport import NO_SETTINGS

P = ParamSpec("P")
T = TypeVar("T")

NAME, EMAIL = "Dragoman", "dragoman@dragoman.invalid"
ORPHAN_GRACE = 2

# These outrank the user's settings, in the engine's git commands too.
_SETTINGS = f"""
[core]
    hooksPath = {os.devnull}
    excludesFile = {os.devnull}
    autocrlf = false
    fsmonitor = false
    sparseCheckout = false
    logAllRefUpdates = false
[gc]
    autoDetach = false
[maintenance]
    autoDetach = false
"""
# These outrank the repository's attributes, so that a file's bytes on disk are its bytes in git, and no merge driver
# hides a conflict by joining its two sides.
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding merge\n"


@dataclass(frozen=True)
class Commit:
    message: str
    time: float
    changes: Mapping[str, bytes | None] = field(default_factory=dict)
    """By path. `None` is a deletion."""
    merges: str | None = None
    """A second parent."""
    tree: str | None = None
    """What the changes apply to, if not to the first parent's tree."""


class Clone:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._git_folder = folder / ".git"
        self._attributes = self._git_folder / "info/attributes"
        self.committer = (os.environ.get("GIT_COMMITTER_NAME") or NAME, os.environ.get("GIT_COMMITTER_EMAIL") or EMAIL)
        # Run from a git hook, we inherit variables that point at the user's checkout.
        places = {"GIT_DIR": self._git_folder, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": self._git_folder / "index"}
        identity = {"GIT_AUTHOR_NAME": NAME, "GIT_AUTHOR_EMAIL": EMAIL}
        identity["GIT_COMMITTER_NAME"], identity["GIT_COMMITTER_EMAIL"] = self.committer
        self.git = Git(folder, {name: str(path) for name, path in places.items()} | identity | NO_SETTINGS)

    @property
    def exists(self) -> bool:
        return self._attributes.exists()

    def create(self, like_commit: str) -> None:
        """Start empty, with the hash function of the remote that has this commit."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(exist_ok=True)
        self.git.run("init", "-q", "--template=", f"--object-format={'sha1' if len(like_commit) == 40 else 'sha256'}")
        with (self._git_folder / "config").open("a") as settings:
            settings.write(_SETTINGS)
        # Last and at once, since it marks the clone as whole.
        self._attributes.parent.mkdir()
        (unfinished := self._git_folder / "attributes").write_text(_ATTRIBUTES)
        unfinished.rename(self._attributes)

    def remove_stale_locks(self) -> None:
        """Those of a git that was killed. One that outlived its killed parent gets a moment to finish."""
        for lock in (*self._git_folder.glob("*.lock"), *self._git_folder.glob("refs/**/*.lock")):
            with suppress(FileNotFoundError):
                while 0 <= time.time() - lock.stat().st_mtime < ORPHAN_GRACE:
                    time.sleep(0.05)
                lock.unlink()

    def discard_if_damaged(self) -> bool:
        """As by a power cut. The next look at the remote then clones anew."""
        damaged = self.exists and self.git.attempt("fsck", "--connectivity-only", "--no-dangling").returncode != 0
        if damaged:
            self._attributes.unlink()
        return damaged

    def refs(self) -> dict[str, str]:
        return dict(
            line.split(" ") for line in self.git.text("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        )

    def holds(self, commit: str, ancestor: str) -> bool:
        """Whether `ancestor` is in the history of `commit`. It need not be in the clone at all."""
        return (
            commit == ancestor or not self.git.attempt("merge-base", "--is-ancestor", "--", ancestor, commit).returncode
        )

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.attempt("merge-base", "--", one, other).stdout.decode().strip() or None

    def differences(self, one: str, other: str) -> list[str]:
        return self.git.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)

    def log(self, since: str, until: str, *paths: str) -> dict[str, bool]:
        """From each commit, oldest first, to whether it is Dragoman's. One that someone amended or rebased is not."""
        lines = self.git.text(
            "log", "--reverse", "--topo-order", "--format=%H %ae %ce", f"{since}..{until}", "--", *paths
        )
        return {line.split()[0]: line.endswith(f" {EMAIL} {self.committer[1]}") for line in lines.splitlines()}

    def changed_by_people(self, since: str, until: str) -> set[str]:
        commits = "".join(f"{commit}\n" for commit, is_ours in self.log(since, until).items() if not is_ours)
        how = ("--stdin", "--root", "--no-commit-id", "-c", "-r", "-z", "--name-only", "--no-renames")
        return set(self.git.text("diff-tree", *how, stdin=commits.encode()).split("\0")[:-1])

    def read(self, commit: str | None, path: str) -> bytes | None:
        if not commit:
            return None
        found = self.git.attempt("cat-file", "blob", f"{commit}:{path}")
        return None if found.returncode else found.stdout

    def check_out(self, commit: str) -> None:
        """Make the working tree exactly this commit, whatever an earlier run left in it."""
        self.git.run("checkout", "-q", "--force", "--detach", commit)
        self.git.run("clean", "-qffdx")
        # Or the engine would take a person's new translation for the one that it once wrote in that place.
        _forget(self.folder)

    def real_path(self, path: str) -> str:
        """As git knows it. The path that the engine wrote to may lead through a symbolic link."""
        return (self.folder / path).resolve().relative_to(self.folder).as_posix()

    def commit(self, parent: str, commits: Sequence[Commit]) -> str:
        """Write a chain of commits with one process, apart from the working tree. Equal input gives an equal hash."""
        stream = b"".join(
            part for number, commit in enumerate(commits, 1) for part in self._commands(commit, number, parent)
        )
        # The scratch branch is emptied again, so no ref changes.
        ending = f"get-mark :{len(commits)}\nreset refs/heads/scratch\n"
        return self.git.text("fast-import", "--quiet", stdin=stream + ending.encode())

    def _commands(self, commit: Commit, number: int, first_parent: str) -> Iterator[bytes]:
        when = f"{commit.time:.0f} +0000"
        yield os.fsencode(
            f"commit refs/heads/scratch\nmark :{number}\nauthor {NAME} <{EMAIL}> {when}\n"
            f"committer {self.committer[0]} <{self.committer[1]}> {when}\n"
        )
        yield _data(commit.message.encode())
        yield f"from {first_parent if number == 1 else f':{number - 1}'}\n".encode()
        if commit.merges:
            yield f"merge {commit.merges}\n".encode()
        if commit.tree:
            yield f'M 040000 {commit.tree} ""\n'.encode()
        for path, content in commit.changes.items():
            quoted = b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
            mode = b"100755" if os.access(self.folder / path, os.X_OK) else b"100644"
            yield b"D %s\n" % quoted if content is None else b"M %s inline %s\n%s" % (mode, quoted, _data(content))
        yield b"\n"


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def clone_folder(account: str, project: str) -> Path:
    return home() / "clones" / hashlib.sha256(os.fsencode(f"{account}\0{project}")).hexdigest()[:20]


def remove_clone(folder: Path) -> None:
    """Delete a clone, unless a run is using it."""
    with suppress(Timeout, FileNotFoundError), _lock(folder).acquire(blocking=False):
        _forget(folder)
        shutil.rmtree(folder)
        _mark(folder).unlink()


@asynccontextmanager
async def reserve(folder: Path) -> AsyncIterator[Clone]:
    """Wait until no other run uses the folder. The system frees the lock of a process that is killed."""
    lock = _lock(folder)
    while not _acquire(lock):
        await asyncio.sleep(0.1)
    try:
        _claim(folder)
        clone = Clone(folder.resolve())
        await in_thread(clone.remove_stale_locks)
        yield clone
    finally:
        lock.release()


def _claim(folder: Path) -> None:
    """A run overwrites all that is in the folder, so it must not be one that a person uses."""
    if not _mark(folder).exists() and any(folder.glob("*")):
        raise ConfigError(f"{folder} holds files, and is no clone of Dragoman's.", "Choose an empty folder.")
    _mark(folder).touch()


def _mark(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.dragoman")


def _forget(folder: Path) -> None:
    shutil.rmtree(Worktree(folder).state, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_name(f"{folder.name}.lock"), thread_local=False)


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    except OSError as error:
        raise ConfigError(
            f"Cannot keep a clone: {error}.", "Set DRAGOMAN_HOME to a folder that you may write to."
        ) from error
    return True


async def in_thread(function: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """Like `asyncio.to_thread`, but a cancelled caller waits for the thread, so that it never outlasts the lock."""
    work = asyncio.ensure_future(asyncio.to_thread(function, *arguments, **keywords))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        with suppress(Exception):
            await work
        raise
