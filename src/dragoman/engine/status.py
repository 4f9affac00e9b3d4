"""The state of each item, with no model and no database."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from dragoman.config.model import Item, Project
from dragoman.engine.lockfile import Flag, Lock, Origin
from dragoman.engine.options import Options
from dragoman.engine.scan import Scan, Task, maker_of, scan
from dragoman.errors import Failure, FailureKind

if TYPE_CHECKING:
    from dragoman.engine.inspection import Inspection, Inspector
    from dragoman.engine.plan import Plan


class State(StrEnum):
    CURRENT = "current"
    STALE = "stale"
    MISSING = "missing"
    DRAFT = "draft"
    UNVERIFIED = "unverified"
    CONFLICT = "conflict"
    INVALID = "invalid"


@dataclass(frozen=True, slots=True)
class ItemStatus:
    item: Item
    state: State
    edited: bool = False
    """Some of the translation is a person's work."""
    detail: str = ""
    refreshable: bool = False
    """Some of it was made with another model or other guidance."""
    validated: bool = False
    """It is just as the validation command saw it."""


def survey(project: Project, options: Options) -> list[ItemStatus]:
    work = scan(project, replace(options, keep_drafts=True))
    statuses = [_sealed(item, lock, options) for item, lock in work.sealed]
    if work.tasks:
        from dragoman.engine.inspection import Inspector
        from dragoman.engine.worktree import Worktree

        inspector = Inspector(work, Worktree(project.root))
        statuses += (_inspected(work, inspector, task) for task in work.tasks)
    return sorted(statuses, key=lambda status: (status.item.locale, status.item.source))


def coverage(statuses: Iterable[ItemStatus]) -> dict[str, dict[str, int]]:
    """By locale, how many items are in each state, how many people edited, and the total."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for status in statuses:
        counts[status.item.locale].update([status.state.value, "total", *["edited"] * status.edited])
    names = [*(state.value for state in State), "edited", "total"]
    return {locale: {name: counted[name] for name in names} for locale, counted in counts.items()}


def _sealed(item: Item, lock: Lock, options: Options) -> ItemStatus:
    state = State.DRAFT if lock.drafters else State.CURRENT
    return ItemStatus(item, state, Flag.PERSON in lock.flags, "", _refreshable(item, lock, options), validated=True)


def _refreshable(item: Item, lock: Lock, options: Options) -> bool:
    return bool(lock.makers - {maker_of(item, options)})


def _inspected(work: Scan, inspector: "Inspector", task: Task) -> ItemStatus:
    from dragoman.engine.plan import UNVERIFIED
    from dragoman.formats.model import Rejected

    item = task.item
    if not (work.project.root / item.target).exists():
        return ItemStatus(item, State.MISSING)
    try:
        found = inspector.inspect(task)
        return (
            _planned(found, found.plan, work.options)
            if found.plan
            else ItemStatus(item, State.UNVERIFIED, detail=UNVERIFIED)
        )
    except Failure as failure:
        failure.path = failure.path or item.target
        conflicted = failure.kind is FailureKind.CONFLICT
        return ItemStatus(item, State.CONFLICT if conflicted else State.INVALID, conflicted, str(failure))
    except Rejected as rejection:
        return ItemStatus(item, State.INVALID, detail=str(rejection))


def _planned(found: "Inspection", plan: "Plan", options: Options) -> ItemStatus:
    item, prior = found.task.item, found.prior
    if plan.needs and not plan.reused and not any(need.replaces for need in plan.needs.values()):
        return ItemStatus(item, State.MISSING, detail="Nothing in it is translated.")
    edited = Origin.PERSON in plan.kept
    refreshable = bool(prior and _refreshable(item, prior.lock, options))
    if plan.needs:
        return ItemStatus(item, State.STALE, edited, f"Units to translate: {len(plan.needs)}.", refreshable)
    assembled = plan.assemble({})
    edited = Flag.PERSON in assembled.flags
    if plan.problems:
        return ItemStatus(item, State.INVALID, edited, " ".join(plan.problems), refreshable)
    if assembled.data != found.output:
        return ItemStatus(item, State.STALE, edited, "Its source changed, in a way that needs no model.", refreshable)
    return ItemStatus(item, State.DRAFT if Origin.DRAFT in plan.kept else State.CURRENT, edited, "", refreshable)
