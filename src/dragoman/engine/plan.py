"""What pages and catalogs have in common when a source meets its earlier translation."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from dragoman.config.model import Item
from dragoman.engine.lockfile import Flag, Lock, Origin
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import Document, Unit

SETTLE = "Bring it up to date by hand and run `dragoman translate --adopt`, or redo the whole file with `--force`."
UNVERIFIED = (
    "It is unverified: no lockfile says which source it was made from. "
    "Accept it with `dragoman translate --adopt`, or redo it with `--force`."
)


@dataclass(frozen=True, slots=True)
class Need:
    """A unit that must go to the model."""

    unit: Unit
    previous: str | None = None
    """Its earlier translation, if the new one should stay close to that."""
    replaces: Origin | None = None


@dataclass(frozen=True, slots=True)
class Wording:
    """The translation of a unit that left its file, and may turn up in another."""

    text: str
    origin: Origin
    terms: str


class Verdict(Enum):
    KEEP = auto()
    REVISE = auto()
    """Translate again, close to the earlier wording."""
    REDO = auto()


@dataclass(frozen=True)
class Policy:
    refresh: bool = False
    adopt: bool = False
    drafting: bool = False
    """The model makes drafts."""
    drafts_outdated: bool = False
    """The item's drafts came from another model."""

    @property
    def origin(self) -> Origin:
        """Of what this run translates."""
        return Origin.DRAFT if self.drafting else Origin.MACHINE

    def judge(self, origin: Origin, *, rules_changed: bool) -> Verdict:
        """For a translation whose source text is unchanged, though its terms or its note may not be."""
        if origin is Origin.PERSON:
            return Verdict.KEEP
        if origin is Origin.DRAFT:
            return Verdict.REDO if self.refresh or self.drafts_outdated or rules_changed else Verdict.KEEP
        if self.refresh and not self.drafting:
            return Verdict.REDO
        return Verdict.REVISE if rules_changed else Verdict.KEEP


class Evidence(Protocol):
    """What git knows of an item. Pieces of text are named as `Planner.prints` names them."""

    def holds(self, output_print: str) -> bool:
        """Whether this piece of the translation is committed or staged."""

    def committed_with(self, output_prints: Collection[str]) -> set[str]:
        """The pieces of the source that came in by a commit which changed one of these pieces of the translation."""


@dataclass(frozen=True)
class Prior:
    """An existing translation, and the lockfile that says what it was made from."""

    output: bytes
    lock: Lock
    evidence: Evidence


@dataclass(frozen=True)
class Assembled:
    data: bytes
    rows: Sequence[str]
    flags: frozenset[Flag] = frozenset()


@dataclass(kw_only=True)
class Plan(ABC):
    """What must be translated for one item, and how the result joins what is kept. Units go by number."""

    document: Document
    needs: dict[int, Need] = field(default_factory=dict)
    known: dict[int, str] = field(default_factory=dict)
    """The translations that stay, for a request's context."""
    kept: set[Origin] = field(default_factory=set)
    """Whose work stays."""
    reused: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Checks that people's work fails."""

    @abstractmethod
    def assemble(self, translations: Mapping[int, str]) -> Assembled:
        """Build the file from a translation for each need. Raises `Unspliceable` or `Failure`."""


class Planner(ABC):
    """The rules of reuse for one source in one locale. Rows are a lockfile's; damaged ones raise `ValueError`."""

    item: Item

    @abstractmethod
    def plan(self, prior: Prior | None, policy: Policy, moved: Mapping[str, Wording]) -> Plan:
        """Raises a conflict if people's work is in the way. `moved` holds what `departed` gave for other files."""

    @abstractmethod
    def adopt(self, output: bytes, *, strict: bool) -> list[str] | None:
        """Rows that take a translation as a person's work for this source, or `None` if it is only a copy.

        If `strict`, one that does not line up with the source is a conflict.
        """

    @abstractmethod
    def source_prints(self) -> set[str]:
        """A hash for each piece of the source."""

    @abstractmethod
    def prints(self, output: bytes) -> set[str]:
        """A hash for each piece of a translation, which a formatter does not change."""

    @abstractmethod
    def machine_prints(self, rows: Sequence[str]) -> set[str]:
        """The `prints` of what no person wrote."""

    def is_machine_written(self, output: bytes, rows: Sequence[str]) -> bool:
        return self.prints(output) <= self.machine_prints(rows)

    @abstractmethod
    def subjects(self) -> set[str]:
        """A hash for each unit of the source, by which a renamed file is known again."""

    @abstractmethod
    def recorded_subjects(self, rows: Sequence[str]) -> set[str]:
        """The `subjects` of the source that the rows were made from."""

    @abstractmethod
    def with_edits(self, output: bytes, lock: Lock) -> list[str]:
        """The lock's rows that this translation bears out, with people's edits of those that fit this source."""

    def departed(self, output: bytes, lock: Lock) -> Iterator[tuple[str, Wording]]:
        """The translations, by source hash, of units that are no longer in this source."""
        return iter(())


def conflict(item: Item, cause: str, line: int | None = None, next_step: str = SETTLE) -> Failure:
    return Failure(FailureKind.CONFLICT, cause, next_step, path=item.target, line=line)


def not_held(item: Item, line: int) -> Failure:
    """A person's text may give way to a new translation only if they can get it back."""
    cause = "A person's text would be displaced, because its source changed, and git does not hold that text."
    next_step = "Commit it and run again. If it already suits the new source, run `dragoman translate --adopt`."
    return conflict(item, cause, line, next_step)


def displacement_notes(referenced: int, removed: int, fuzzy: int = 0) -> list[str]:
    """Tell the user whenever a person's text gives way."""
    notes = {
        "whose source changed went to the model as reference; git still holds it": referenced,
        "whose source is gone left the file; git still holds it": removed,
        "marked fuzzy went to the model as reference": fuzzy,
    }
    return [f"A person's wording of {count} unit{'s' * (count != 1)} {what}." for what, count in notes.items() if count]
