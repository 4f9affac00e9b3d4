"""Writing a translation and its lockfile as one step, which a crash cannot cut in two."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from dragoman.config.paths import STATE_FOLDER, lock_path, require_inside
from dragoman.engine import files, journal
from dragoman.engine.digests import digest, file_digest
from dragoman.engine.journal import Pending
from dragoman.errors import Failure, FailureKind
from dragoman.home import home

Changes = dict[str, bytes | None]

_ATTRIBUTES_PATH = f"{STATE_FOLDER}/.gitattributes"
_ATTRIBUTES = (
    b"# Dragoman sorts out a lockfile that holds both sides of a merge.\n*.lock merge=union linguist-generated\n"
)


class Worktree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.state = home() / "worktrees" / digest(str(root.resolve()))
        """What this machine knows of this working tree."""

    def was_written_here(self, target: str) -> bool:
        return digest(target) in self._written

    @cached_property
    def _written(self) -> set[str]:
        return set((files.read(self.state, "written", limit=None) or b"").decode().split())

    def recover(self) -> None:
        """Deal with what a run that was killed left half done."""
        if pending := journal.read(self.root):
            for path in (pending.target, lock_path(pending.target)):
                require_inside(self.root, path)
                files.draft_of(self.root / path).unlink(missing_ok=True)
            current = files.read(self.root, pending.target, limit=None)
            if current is not None and file_digest(current) == pending.candidate:
                if pending.lock is None:
                    self._replace(pending.target, pending.previous)
                else:
                    self.record(pending.target, pending.lock)
        if (self.root / journal.PATH).exists():
            self._replace(journal.PATH, None)

    def _require_unchanged(self, path: str, expected: bytes | None) -> None:
        if files.read(self.root, path, limit=None) != expected:
            cause = "Someone changed the file while Dragoman was working on it, so it was left alone."
            raise Failure(FailureKind.CONFLICT, cause, "Run again.", path=path)

    @contextmanager
    def trial(self, target: str, before: bytes | None, candidate: bytes) -> Iterator[None]:
        """Let a candidate stand at its real path. Unless `install` keeps it meanwhile, what was there comes back."""
        self._require_unchanged(target, before)
        if candidate != before:
            self._replace(journal.PATH, Pending(target, file_digest(candidate), previous=before).encode())
        try:
            if candidate != before:
                self._replace(target, candidate)
            yield
        finally:
            if not files.read(self.root, target, limit=None) and candidate:
                self._replace(target, before)  # It was deleted or emptied, so this displaces nobody's text.
            self.recover()

    def set_aside(self, target: str, content: bytes) -> Path:
        """Keep a copy outside the working tree, and say where."""
        path = f"displaced/{file_digest(content)}/{Path(target).name}"
        files.replace(self.state, path, content)
        return self.state / path

    def install(self, target: str, before: bytes | None, output: bytes, lock: bytes) -> Changes:
        self._require_unchanged(target, before)
        self._replace(journal.PATH, Pending(target, file_digest(output), lock).encode())
        try:
            if output != before:
                self._replace(target, output)
            changes = self.record(target, lock)
        except OSError:
            if output != before and files.read(self.root, target, limit=None) == before:
                self._replace(journal.PATH, None)
            raise
        self._replace(journal.PATH, None)
        return {target: output, **changes}

    def record(self, target: str, lock: bytes) -> Changes:
        """Write a lockfile alone."""
        changes: Changes = {lock_path(target): lock}
        if not (self.root / _ATTRIBUTES_PATH).exists():
            changes[_ATTRIBUTES_PATH] = _ATTRIBUTES
        if not (self.root / lock_path(target)).exists():
            with (self.state / "written").open("a") as written:
                print(digest(target), file=written)
        for path, data in changes.items():
            self._replace(path, data)
        return changes

    def remove(self, target: str, before: bytes | None) -> Changes:
        self._require_unchanged(target, before)
        changes: Changes = {target: None, lock_path(target): None}
        for path in changes:
            self._replace(path, None)
        return changes

    def _replace(self, path: str, data: bytes | None) -> None:
        require_inside(self.root, path)
        files.replace(self.root, path, data)
