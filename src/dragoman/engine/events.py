"""What a run reports. The progress display, the session record and the publisher only listen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

from dragoman.errors import DragomanError, Failure
from dragoman.providers.model import Usage


class Result(StrEnum):
    TRANSLATED = "translated"
    """Its translation or its lockfile was written."""
    REMOVED = "removed"
    """Its source was deleted or renamed, so its translation went too."""
    KEPT = "kept"
    """It was left as it is, for a reason in its notes: it is unverified, or a person's and without a source."""
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """How one item ended. An item that was current already has none."""

    source: str
    target: str
    locale: str
    result: Result
    failure: Failure | None = None
    notes: Sequence[str] = ()
    """Sentences for the summary, such as that a person's wording went to the model as reference."""
    units_translated: int = 0
    units_reused: int = 0


@dataclass(frozen=True)
class Planned:
    """The run knows which items need a closer look. Sent once, before any other event."""

    items: int
    current: int
    """How many more are current, and left alone."""


@dataclass(frozen=True)
class Advanced:
    """The share of the planned work that is done, from 0 to 1."""

    share: float


@dataclass(frozen=True)
class Waiting:
    """Requests are held back."""

    reason: str
    seconds: float
    """0 if that is not known: until the next reply."""


@dataclass(frozen=True)
class Spent:
    """One reply's tokens."""

    model: str
    usage: Usage


@dataclass(frozen=True)
class Finished:
    outcome: Outcome
    changes: Mapping[str, bytes | None] = field(default_factory=dict)
    """The files that were written for it, lockfiles included, by path from the root. `None` is a deletion."""
    pairs: Sequence[tuple[str, str]] = ()
    """Each unit that was just translated, beside its translation. For a failed unit, beside the rejected reply."""


Event = Planned | Advanced | Waiting | Spent | Finished
Listener = Callable[[Event], None]
"""Called on the run's event loop, so it must not block."""


@dataclass
class Report:
    """The sum of a run's events. It can listen itself, which keeps the totals of a run that is cancelled."""

    planned: int = 0
    current: int = 0
    outcomes: list[Outcome] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)
    """By model."""
    stopped_by: DragomanError | None = None
    """Why the run ended early. A `Failure` of the kind `PROVIDER` means that it is worth running again later."""

    def __call__(self, event: Event) -> None:
        if isinstance(event, Planned):
            self.planned, self.current = event.items, event.current
        elif isinstance(event, Spent):
            self.usage[event.model] = self.usage.get(event.model, Usage()) + event.usage
        elif isinstance(event, Finished):
            self.outcomes.append(event.outcome)

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.result is Result.FAILED]

    @property
    def total_usage(self) -> Usage:
        return sum(self.usage.values(), Usage())

    @property
    def cost(self) -> Decimal | None:
        """In US dollars, or `None` if a model's price is not known."""
        from dragoman.providers.prices import price

        prices = [price(model, usage) for model, usage in self.usage.items()]
        return None if None in prices else sum((known for known in prices if known), Decimal())
