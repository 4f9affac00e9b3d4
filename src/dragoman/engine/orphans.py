"""Translations whose source was deleted or renamed, or now has another target."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from dragoman.config.items import format_of
from dragoman.config.listing import list_files
from dragoman.config.locales import normalise
from dragoman.config.model import Format, Item, Project, Settings
from dragoman.config.paths import lock_path, require_inside
from dragoman.engine import files
from dragoman.engine.lockfile import Lock, decode
from dragoman.engine.plan import Planner
from dragoman.errors import DragomanError
from dragoman.git import Git

_LEAST_OVERLAP = 0.5
# A unit that this many files share, such as "Usage", tells none of them apart.
_MOST_SHARERS = 16

_Kind = tuple[Format, str]


@dataclass(frozen=True, slots=True, eq=False)
class Orphan:
    item: Item
    """As it was, with default settings."""
    source_digest: str | None


@dataclass
class _Index:
    """Orphans by the units of their sources."""

    by_subject: defaultdict[str, list[Orphan]] = field(default_factory=lambda: defaultdict(list))
    sizes: dict[Orphan, int] = field(default_factory=dict)


@dataclass
class Orphans:
    project: Project
    strays: Sequence[str]
    claimed: set[str] = field(default_factory=set)
    _reserved: set[_Kind] = field(default_factory=set)
    _indexes: dict[_Kind, _Index] = field(default_factory=dict)

    @cached_property
    def all(self) -> list[Orphan]:
        """Those whose source is gone."""
        missing = [orphan for orphan in self._readable if not os.path.lexists(self.project.root / orphan.item.source)]
        elsewhere = self._not_checked_out() if missing else ()
        return [orphan for orphan in missing if not f"{orphan.item.source}/".startswith(elsewhere)]

    @cached_property
    def _readable(self) -> list[Orphan]:
        found = []
        for target in self.strays:
            # A lockfile that is damaged, or names a file that is none of ours, proves nothing.
            with suppress(ValueError, DragomanError, OSError):
                lock = self.lock(target)
                require_inside(self.project.root, target)
                if kind := format_of(lock.source):
                    item = Item(lock.source, target, kind, Settings("en", lock.locale))
                    found.append(Orphan(item, lock.seal and lock.seal.source))
        return found

    def _not_checked_out(self) -> tuple[str, ...]:
        """Files outside a sparse checkout, and submodules, each with a slash after it."""
        root = self.project.root
        staged = Git(root).paths("ls-files", "-z", "--stage") if (root / ".gitmodules").exists() else []
        submodules = [entry.partition("\t")[2] for entry in staged if entry.startswith("160000 ")]
        return tuple(f"{path}/" for path in (*list_files(root).sparse, *submodules))

    def lock(self, target: str) -> Lock:
        return decode(files.read(self.project.root, lock_path(target), limit=None) or b"")

    def predecessor(self, planner: Planner, source_digest: str) -> Orphan | None:
        """The orphan that a new item most likely is, under its old name."""
        item = planner.item
        clues = item.source, f"{source_digest}/{_name(item)}", source_digest
        exact = (orphan for clue in clues for orphan in self._by_clue.get((_kind(item), clue), ()))
        return next(self._free(exact), None) or self._most_alike(planner)

    def reserve_for(self, unreadable: Item) -> None:
        """A new source that cannot be read may be a renamed one, so what it could claim is not deleted yet."""
        if not os.path.lexists(self.project.root / lock_path(unreadable.target)):
            self._reserved.add(_kind(unreadable))

    def unclaimed(self) -> list[Orphan]:
        return [orphan for orphan in self._free(self.all) if _kind(orphan.item) not in self._reserved]

    def _free(self, orphans: Iterable[Orphan]) -> Iterator[Orphan]:
        return (orphan for orphan in orphans if orphan.item.target not in self.claimed)

    @cached_property
    def _by_clue(self) -> dict[tuple[_Kind, str], list[Orphan]]:
        """By the source's path and, if that is gone, by its hash with its name and without."""
        clues = [(orphan.item.source, orphan) for orphan in self._readable]
        for orphan in self.all:
            clues += (f"{orphan.source_digest}/{_name(orphan.item)}", orphan), (orphan.source_digest or "", orphan)
        index: dict[tuple[_Kind, str], list[Orphan]] = {}
        for clue, orphan in clues:
            index.setdefault((_kind(orphan.item), clue), []).append(orphan)
        return index

    def _most_alike(self, planner: Planner) -> Orphan | None:
        if not self.all:
            return None
        index, ours = self._index(planner), planner.subjects()
        sharers = [index.by_subject.get(subject, []) for subject in ours]
        votes = Counter(orphan for group in sharers if len(group) <= _MOST_SHARERS for orphan in self._free(group))
        ranked = sorted(votes, key=lambda orphan: (-votes[orphan], index.sizes[orphan], orphan.item.target))
        for orphan in ranked[:_MOST_SHARERS]:
            shared = ours & planner.recorded_subjects(self.lock(orphan.item.target).rows)
            if 2 * len(shared) >= _LEAST_OVERLAP * (len(ours) + index.sizes[orphan]):
                return orphan
        return None

    def _index(self, planner: Planner) -> _Index:
        kind = _kind(planner.item)
        if kind not in self._indexes:
            index = self._indexes[kind] = _Index()
            for orphan in self._free(orphan for orphan in self.all if _kind(orphan.item) == kind):
                with suppress(ValueError):
                    subjects = planner.recorded_subjects(self.lock(orphan.item.target).rows)
                    index.sizes[orphan] = len(subjects)
                    for subject in subjects:
                        index.by_subject[subject].append(orphan)
        return self._indexes[kind]


def _kind(item: Item) -> _Kind:
    return item.format, normalise(item.locale)


def _name(item: Item) -> str:
    return item.source.rpartition("/")[2]
