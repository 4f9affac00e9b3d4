"""What git remembers of a project's files. Outside git, and before the first commit, that is nothing."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dragoman.config.paths import STATE_FOLDER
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

    @cached_property
    def has_lockfiles(self) -> bool:
        return bool(self.commits(STATE_FOLDER) or self._ask("ls-files", "--", STATE_FOLDER))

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

    def committed_together(self, source_prints: Collection[str], output_prints: Collection[str]) -> bool:
        return any(
            not sources.isdisjoint(source_prints) and not outputs.isdisjoint(output_prints)
            for sources, outputs in self._joint_changes
        )

    @cached_property
    def _held(self) -> set[str]:
        held: set[str] = set()
        for data in {self._history.read(revision, self._target) for revision in (INDEX, "HEAD")}:
            with suppress(Failure):
                held |= self._planner.prints(data) if data else set()
        return held

    @cached_property
    def _joint_changes(self) -> list[tuple[set[str], set[str]]]:
        """For each commit that changed both files, the pieces that it brought into each."""
        sources, targets = (
            self._history.commits(path, "--no-merges", "--diff-filter=M", most=_COMMITS_SEARCHED)
            for path in (self._source, self._target)
        )
        return [change for commit in targets if commit in sources for change in self._joint_change(commit)]

    def _joint_change(self, commit: str) -> Iterator[tuple[set[str], set[str]]]:
        revisions = (commit, f"{commit}^")
        with suppress(Failure):
            after, before = (self._planner_of(self._history.read(at, self._source) or b"") for at in revisions)
            now, then = (self._planner.prints(self._history.read(at, self._target) or b"") for at in revisions)
            yield after.source_prints() - before.source_prints(), now - then
