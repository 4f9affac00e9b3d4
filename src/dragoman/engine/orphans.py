"""Translations whose source was deleted or renamed."""

from collections.abc import Iterator, Sequence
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
_MOST_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Orphan:
    item: Item
    """As it was, with default settings."""
    source_digest: str | None


@dataclass
class Orphans:
    project: Project
    strays: Sequence[str]
    claimed: set[str] = field(default_factory=set)

    @cached_property
    def all(self) -> list[Orphan]:
        missing = list(self._without_source())
        if not missing:
            return []
        elsewhere = self._not_checked_out()
        return [orphan for orphan in missing if not f"{orphan.item.source}/".startswith(elsewhere)]

    def _without_source(self) -> Iterator[Orphan]:
        root = self.project.root
        for target in self.strays:
            # A lockfile that is damaged, or names a file that is none of ours, proves nothing.
            with suppress(ValueError, DragomanError, OSError):
                lock = self.lock(target)
                require_inside(root, target)
                if (kind := format_of(lock.source)) and not (root / lock.source).exists():
                    item = Item(lock.source, target, kind, Settings("en", lock.locale))
                    yield Orphan(item, lock.seal and lock.seal.source)

    def _not_checked_out(self) -> tuple[str, ...]:
        """Files outside a sparse checkout, and submodules, each with a slash after it."""
        root = self.project.root
        staged = Git(root).paths("ls-files", "-z", "--stage") if (root / ".gitmodules").exists() else []
        submodules = [entry.partition("\t")[2] for entry in staged if entry.startswith("160000 ")]
        return tuple(f"{path}/" for path in (*list_files(root).sparse, *submodules))

    def lock(self, target: str) -> Lock:
        return decode(files.read(self.project.root, lock_path(target), limit=None) or b"")

    @cached_property
    def _by_kind(self) -> dict[tuple[Format, str, str | None], list[Orphan]]:
        """By format and locale, and by those with the hash of the source."""
        index: dict[tuple[Format, str, str | None], list[Orphan]] = {}
        for orphan in self.all:
            for source_digest in {None, orphan.source_digest}:
                index.setdefault((orphan.item.format, normalise(orphan.item.locale), source_digest), []).append(orphan)
        return index

    def predecessor(self, planner: Planner, source_digest: str) -> Orphan | None:
        """The orphan that a new item most likely is, under its old name."""
        item = planner.item
        kind, name = (item.format, normalise(item.locale)), item.source.rpartition("/")[2]

        def free(source_digest: str | None) -> list[Orphan]:
            found = self._by_kind.get((*kind, source_digest), [])
            unclaimed = (orphan for orphan in found if orphan.item.target not in self.claimed)
            return sorted(unclaimed, key=lambda orphan: orphan.item.source.rpartition("/")[2] != name)

        return next(iter(free(source_digest)), None) or self._most_alike(planner, free(None)[:_MOST_COMPARED])

    def _most_alike(self, planner: Planner, candidates: Sequence[Orphan]) -> Orphan | None:
        best, most = None, 0.0
        for orphan in candidates:
            with suppress(ValueError):
                overlap = planner.overlap(self.lock(orphan.item.target).rows)
                if overlap > most:
                    best, most = orphan, overlap
        return best if most >= _LEAST_OVERLAP else None
