"""What git remembers of a project's files. Outside git, and before the first commit, that is nothing."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dragoman.config.paths import STATE_FOLDER, lock_path
from dragoman.engine.digests import file_digest
from dragoman.engine.plan import Planner
from dragoman.errors import Failure
from dragoman.git import Git

INDEX = ":0"
_COMMITS_SEARCHED = 30


class History:
    def __init__(self, root: Path) -> None:
        self._git = Git(root)
        self._in_git = (root / ".git").exists()

    def _ask(self, *arguments: str) -> bytes | None:
        done = self._git.attempt(*arguments) if self._in_git else None
        return done.stdout if done and not done.returncode else None

    def read(self, revision: str, path: str) -> bytes | None:
        return self._ask("cat-file", "blob", f"{revision}:{path}")

    def holds(self, revision: str, path: str, data: bytes) -> bool:
        held = self.read(revision, path)
        return held is not None and file_digest(held) == file_digest(data)

    def commits(self, path: str, *options: str, most: int = 1) -> list[str]:
        """The latest commits that changed a path."""
        log = self._ask("log", "--no-follow", "--no-show-signature", "--format=%H", f"-{most}", *options, "--", path)
        return (log or b"").decode().split()

    def last_version(self, path: str) -> bytes | None:
        """Of a file that was deleted."""
        revisions = [INDEX, "HEAD", *(f"{commit}^" for commit in self.commits(path))]
        return next(filter(None, (self.read(revision, path) for revision in revisions)), None)

    @cached_property
    def has_lockfiles(self) -> bool:
        return bool(self.lockfiles or self.commits(STATE_FOLDER))

    @cached_property
    def lockfiles(self) -> set[bytes]:
        """Those that are staged or committed."""
        return set((self._ask("ls-files", "-z", "--", STATE_FOLDER) or b"").split(b"\0")[:-1])

    @cached_property
    def uncommitted_lockfiles(self) -> set[bytes]:
        changed = self._ask("diff-index", "-z", "--name-only", "--diff-filter=M", "HEAD", "--", STATE_FOLDER)
        return set((changed or b"").split(b"\0"))

    @cached_property
    def is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == b"true\n"


class GitEvidence:
    """Answers a planner's questions about one item, and asks git only when it must."""

    def __init__(
        self, history: History, planner: Planner, planner_of: Callable[[bytes], Planner], paths: tuple[str, str]
    ) -> None:
        self._history, self._planner, self._planner_of = history, planner, planner_of
        self._source, self._target = paths

    def holds(self, output_print: str) -> bool:
        return output_print in self._held

    def committed_with(self, output_prints: Collection[str]) -> set[str]:
        found = [sources for sources, outputs in self._joint_changes if not outputs.isdisjoint(output_prints)]
        return found[0] if len(found) == 1 else set().union(*found)

    @cached_property
    def _held(self) -> set[str]:
        held: set[str] = set()
        for data in {self._history.read(revision, self._target) for revision in (INDEX, "HEAD")}:
            with suppress(Failure):
                held |= self._planner.prints(data) if data else set()
        return held

    @cached_property
    def _joint_changes(self) -> list[tuple[set[str], set[str]]]:
        """For each commit that changed both files, the pieces that it brought in or, in the target, took out."""
        sources, targets, locks = (
            self._history.commits(path, "--no-merges", "--diff-filter=M", most=_COMMITS_SEARCHED)
            for path in (self._source, self._target, lock_path(self._target))
        )
        changes = []
        for commit in set(sources) & set(targets):
            revisions = (commit, f"{commit}^")
            with suppress(Failure):
                after, before = (self._planner_of(self._history.read(at, self._source) or b"") for at in revisions)
                now, then = (self._planner.prints(self._history.read(at, self._target) or b"") for at in revisions)
                # What a run took out proves nothing of a person's later edit.
                changed = now - then if commit in locks else now ^ then
                changes.append((after.source_prints() - before.source_prints(), changed))
        return changes
