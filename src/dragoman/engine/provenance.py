"""Finding out which source an existing translation was made from, when its lockfile does not simply say."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from dragoman.config.model import Item, Project
from dragoman.config.paths import STATE_FOLDER, lock_path
from dragoman.engine.digests import file_digest
from dragoman.engine.history import INDEX, History
from dragoman.engine.lockfile import Flag, Lock, Seal, decode
from dragoman.engine.plan import Planner
from dragoman.engine.worktree import Worktree
from dragoman.errors import Failure

_VERSIONS_SEARCHED = 5


@dataclass(frozen=True)
class Subject:
    """An item whose translation exists."""

    item: Item
    source: bytes
    output: bytes
    planner: Planner
    planner_of: Callable[[bytes], Planner]

    def sound(self, data: bytes | None) -> Lock | None:
        """A lockfile, unless its header or one of its rows is damaged."""
        with suppress(ValueError):
            lock = decode(data or b"")
            self.planner.machine_prints(lock.rows)
            return lock
        return None


def readable(data: bytes | None) -> Lock | None:
    with suppress(ValueError):
        return decode(data or b"")
    return None


def unverified(item: Item) -> Lock:
    return Lock(item.source, item.locale, flags=frozenset([Flag.UNVERIFIED]))


class Provenance:
    def __init__(self, project: Project, history: History, worktree: Worktree) -> None:
        self._project, self._history, self._worktree = project, history, worktree
        # Taken now, before this run writes any lockfile.
        self._first_run = not (project.root / STATE_FOLDER).exists()
        self._begun = {} if self._first_run else self._first_lockfiles()

    def _first_lockfiles(self) -> dict[str, str]:
        """For each locale, a target that has a lockfile."""
        begun: dict[str, str] = {}
        for item in self._project.items:
            if item.locale not in begun and os.path.exists(f"{self._project.root}/{lock_path(item.target)}"):  # noqa: PTH110
                begun[item.locale] = item.target
        return begun

    def _is_new(self, locale: str) -> bool:
        """Whether this is a locale's first run, or goes on with one that began here and is not yet committed."""
        if target := self._begun.get(locale):
            committed = os.fsencode(lock_path(target)) in self._history.lockfiles
            return self._worktree.was_written_here(target) and not committed
        return bool(self._begun) or (self._first_run and not self._history.has_lockfiles)

    def after_checkout(self, subject: Subject, lock: Lock) -> Lock:
        """If git put back the committed translation but not its lockfile, the committed lockfile is the true one."""
        path, output = lock_path(subject.item.target), file_digest(subject.output)
        if (lock.seal and lock.seal.output == output) or os.fsencode(path) not in self._history.uncommitted_lockfiles:
            return lock
        committed = subject.sound(self._history.read("HEAD", path))
        return committed if committed and self._history.holds("HEAD", subject.item.target, subject.output) else lock

    def after_merge(self, subject: Subject, lock: Lock) -> Lock:
        """Both sides of a merge are best told apart by the files of that commit, before anyone changed them."""
        item, read = subject.item, self._history.read
        path = lock_path(item.target)
        for commit in self._history.commits(path, most=_VERSIONS_SEARCHED):
            if readable(read(commit, path)) != lock:
                continue
            source, output = read(commit, item.source), read(commit, item.target)
            with suppress(Failure):
                if source and output:
                    return replace(lock, rows=subject.planner_of(source).with_edits(output, lock), merged=False)
        return lock

    def from_git(self, subject: Subject) -> Lock | None:
        """A lost lockfile's last version. It is unverified if the translation may have been made after that."""
        if not self._history.has_lockfiles:
            return None
        path = lock_path(subject.item.target)
        revisions = [INDEX, *self._history.commits(path, most=_VERSIONS_SEARCHED)]
        lock = next(filter(None, (subject.sound(self._history.read(revision, path)) for revision in revisions)), None)
        if lock is None or lock.merged:
            return lock
        seal = lock.seal or Seal("", "", "")
        fits = seal.source == file_digest(subject.source) or seal.output == file_digest(subject.output)
        if fits or self._history.holds("HEAD", subject.item.target, subject.output):
            return lock
        return unverified(subject.item)

    def without_lockfile(self, subject: Subject) -> Lock | None:
        """Adopt a translation that has never had a lockfile. `None` if it is only a copy of its source."""
        item = subject.item
        if self._worktree.was_written_here(item.target):
            return unverified(item)
        if not self._history.holds("HEAD", item.target, subject.output):
            return adopted(subject, strict=True) if self._is_new(item.locale) else unverified(item)
        if self._history.is_shallow and not self._is_new(item.locale):
            return unverified(item)
        # The source may have moved on since the translation was last committed.
        commits = self._history.commits(item.target)
        then = self._history.read(commits[0], item.source) if commits else None
        if then is not None and file_digest(then) != file_digest(subject.source):
            with suppress(Failure):
                return adopted(replace(subject, source=then, planner=subject.planner_of(then)), strict=True)
        return adopted(subject, strict=True)


def adopted(subject: Subject, *, strict: bool) -> Lock | None:
    rows = subject.planner.adopt(subject.output, strict=strict)
    seal = Seal(file_digest(subject.source), "", "")
    return None if rows is None else Lock(subject.item.source, subject.item.locale, seal, rows=rows)
