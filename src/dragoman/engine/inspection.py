"""The closer look at one item: read its three files, and plan what to translate. Nothing is written here."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from dragoman.config.locales import normalise
from dragoman.config.model import Item
from dragoman.config.paths import lock_path
from dragoman.engine import files, journal
from dragoman.engine.digests import file_digest
from dragoman.engine.events import Outcome, Result
from dragoman.engine.history import GitEvidence, History
from dragoman.engine.lockfile import Flag, Lock, Origin, Seal
from dragoman.engine.orphans import Orphan, Orphans
from dragoman.engine.plan import Assembled, Plan, Planner, Policy, Prior, Wording, conflict
from dragoman.engine.provenance import Provenance, Subject, adopted, readable, unverified
from dragoman.engine.scan import Scan, Task, drafter_of, has_outdated_drafts, is_chosen, maker_of, model_of
from dragoman.engine.sources import Sources, blaming
from dragoman.engine.worktree import Worktree
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import MAX_FILE_BYTES, Page
from dragoman.formats.registry import is_page
from dragoman.providers.names import is_draft

# A translation may take several times the bytes of its source.
MAX_OUTPUT_BYTES = 5 * MAX_FILE_BYTES
_MERGE_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Inspection:
    task: Task
    source_digest: str
    output: bytes | None
    """The translation as it was read."""
    lock_data: bytes | None
    plan: Plan | None = None
    """`None` if the translation is unverified."""
    prior: Prior | None = None
    renamed_from: Orphan | None = None
    orphan_output: bytes | None = None


class Inspector:
    def __init__(self, scan: Scan, worktree: Worktree) -> None:
        self._scan, self._options, self._root = scan, scan.options, scan.project.root
        self._sources = Sources(scan.project)
        self._history = History(self._root)
        self._provenance = Provenance(scan.project, self._history, worktree)
        self._pending = journal.read(self._root)
        self.orphans = Orphans(scan.project, scan.strays)

    def inspect(self, task: Task) -> Inspection:
        item = task.item
        try:
            source = self._source(task)
            planner = self._sources.planner(task, source)
        except Failure:
            self.orphans.reserve_for(item)
            raise
        with blaming(item.target):
            output, lock_data = self._read(item.target)
            found = Inspection(task, file_digest(source), output, lock_data)
            if self._options.force:
                return self._planned(found, planner)
            if lock_data is None:
                found = self._with_orphan(found, planner)
            if existing := output if output and output.strip() else found.orphan_output:
                subject = Subject(item, source, existing, planner, partial(self._sources.planner, task))
                found = replace(found, prior=self._prior(found, subject))
            return found if found.prior and Flag.UNVERIFIED in found.prior.lock.flags else self._planned(found, planner)

    def _with_orphan(self, found: Inspection, planner: Planner) -> Inspection:
        orphan = self.orphans.predecessor(planner, found.source_digest)
        output = files.read(self._root, orphan.item.target, MAX_OUTPUT_BYTES) if orphan else None
        # If both names have a translation, the new one is somebody's own work.
        if orphan is None or (found.output and output and found.output != output):
            return found
        self.orphans.claimed.add(orphan.item.target)
        return replace(found, renamed_from=orphan, orphan_output=output)

    def _source(self, task: Task) -> bytes:
        source = files.read(self._root, task.item.source)
        if source is None:
            raise Failure(FailureKind.SOURCE_READ, "The file is gone.", "Run again.", path=task.item.source)
        return source

    def _read(self, target: str) -> tuple[bytes | None, bytes | None]:
        """A translation and its lockfile, as they will be once a write that was cut short is dealt with."""
        output = files.read(self._root, target, MAX_OUTPUT_BYTES)
        lock_data = files.read(self._root, lock_path(target), limit=None)
        pending = self._pending
        if pending and pending.target == target and output is not None and file_digest(output) == pending.candidate:
            return (output, pending.lock) if pending.lock else (pending.previous, lock_data)
        return output, lock_data

    def _prior(self, found: Inspection, subject: Subject) -> Prior | None:
        item, orphan = subject.item, found.renamed_from
        if (marker := _MERGE_MARKER.search(subject.output)) and not _MERGE_MARKER.search(subject.source):
            line = subject.output.count(b"\n", 0, marker.start()) + 1
            raise conflict(item, "The file holds merge markers.", line, "Finish the merge and run again.")
        data = files.read(self._root, lock_path(orphan.item.target), limit=None) if orphan else found.lock_data
        lock = subject.sound(data)
        output_digest = file_digest(subject.output)
        if output_digest == found.source_digest and not (lock and lock.seal and lock.seal.output == output_digest):
            return None
        lock = self._provenance.after_checkout(subject, lock) if lock else self._rebuilt(found, subject)
        if lock and lock.merged:
            lock = self._provenance.after_merge(subject, lock)
        if lock and Flag.UNVERIFIED in lock.flags and self._options.adopt:
            lock = adopted(subject, strict=False)
        held_at = orphan.item.target if orphan and not found.output else item.target
        evidence = GitEvidence(self._history, subject.planner, subject.planner_of, (item.source, held_at))
        return Prior(subject.output, lock, evidence) if lock else None

    def _rebuilt(self, found: Inspection, subject: Subject) -> Lock | None:
        if lock := self._provenance.from_git(subject):
            return lock
        if found.lock_data is not None:
            return unverified(subject.item)
        if self._options.adopt:
            return adopted(subject, strict=False)
        return self._provenance.without_lockfile(subject)

    def _planned(self, found: Inspection, planner: Planner) -> Inspection:
        item, options, prior = found.task.item, self._options, found.prior
        policy = Policy(
            refresh=options.refresh,
            adopt=options.adopt,
            drafting=is_draft(model_of(item, options)),
            drafts_outdated=bool(prior and has_outdated_drafts(item, prior.lock, options)),
        )
        moved = {} if options.force or not is_page(item) else self._moved.get(normalise(item.locale), {})
        return replace(found, plan=planner.plan(prior, policy, moved))

    @cached_property
    def _moved(self) -> Mapping[str, Mapping[str, Wording]]:
        """By locale, what left one page. It is gathered before any page is written, for whichever page it went to."""
        orphans = [Task(orphan.item) for orphan in self.orphans.all if is_page(orphan.item)]
        tasks = [task for task in self._scan.tasks if is_page(task.item)]
        pages = Counter(normalise(task.item.locale) for task in (*tasks, *orphans))
        moved: defaultdict[str, dict[str, Wording]] = defaultdict(dict)
        for task in (*tasks, *orphans):
            locale = normalise(task.item.locale)
            with suppress(Failure, ValueError):
                lock = readable(files.read(self._root, lock_path(task.item.target), limit=None))
                if not lock or pages[locale] < 2:
                    continue
                source = files.read(self._root, task.item.source) or b""
                if lock.seal and lock.seal.source == file_digest(source):
                    continue
                if output := files.read(self._root, task.item.target, MAX_OUTPUT_BYTES):
                    moved[locale].update(self._sources.planner(task, source).departed(output, lock))
        return moved

    def require_translatable(self, found: Inspection, plan: Plan) -> None:
        """What must hold before an item's first request, or its first change."""
        item = found.task.item
        if isinstance(plan.document, Page):
            self._sources.links.require_working(item, plan.document)
        replaced = {need.replaces for need in plan.needs.values()}
        if is_draft(model_of(item, self._options)) and replaced & {Origin.MACHINE, Origin.PERSON}:
            next_step = "Use a model that makes no drafts, or `--force` to redo the whole file as a draft."
            raise conflict(item, "A draft would replace a real translation.", next_step=next_step)

    def lock_for(self, found: Inspection, plan: Plan, assembled: Assembled) -> Lock:
        item, options = found.task.item, self._options
        before = found.prior.lock if found.prior else unverified(item)
        makers = set(before.makers if Origin.MACHINE in plan.kept else ())
        drafters = set(before.drafters if Origin.DRAFT in plan.kept else ())
        drafting = is_draft(model_of(item, options))
        if (drafting and plan.needs) or (Origin.DRAFT in plan.kept and not drafters):
            drafters.add(drafter_of(item, options))
        if plan.needs and not drafting:
            makers.add(maker_of(item, options))
        seal = Seal(found.source_digest, found.task.settings_digest, file_digest(assembled.data))
        return Lock(
            item.source, item.locale, seal, frozenset(makers), frozenset(drafters), assembled.flags, assembled.rows
        )

    def deserted(self) -> Iterator[tuple[Outcome, bytes | None]]:
        """What becomes of each translation whose source was deleted, and its content. Ask after every `inspect`."""
        for orphan in self.orphans.unclaimed():
            names = orphan.item.source, orphan.item.target, orphan.item.locale
            if not is_chosen(self._options, *names):
                continue
            with suppress(Failure, ValueError):
                output = files.read(self._root, orphan.item.target, MAX_OUTPUT_BYTES)
                if output is None or self._is_machine_written(orphan.item, output):
                    yield Outcome(*names, Result.REMOVED), output
                    continue
            note = f"Its source {orphan.item.source} is gone, but a person worked on it. Delete it if it is not needed."
            yield Outcome(*names, Result.KEPT, notes=[note]), None

    def _is_machine_written(self, item: Item, output: bytes) -> bool:
        lock = self.orphans.lock(item.target)
        if lock.flags & {Flag.PERSON, Flag.UNVERIFIED}:
            return False
        if lock.seal and lock.seal.output == file_digest(output):
            return True
        # A formatter may have run over it. Only a page can be read without its source.
        source = b"" if is_page(item) else self._history.last_version(item.source)
        return source is not None and self._sources.planner(Task(item), source).is_machine_written(output, lock.rows)
