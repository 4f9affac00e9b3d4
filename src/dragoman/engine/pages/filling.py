"""For each slot of a page: keep its translation, take one from elsewhere, or ask the model."""

from collections.abc import Collection
from dataclasses import dataclass

from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.blocks import Block, Slot
from dragoman.engine.pages.plan import PagePlan
from dragoman.engine.pages.precedent import Memory, Precedent
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.revision import Revision
from dragoman.engine.pages.rows import SlotMark, SourceMark, tag_digest
from dragoman.engine.pages.steps import Fill, Follow
from dragoman.engine.plan import Need, Verdict, Wording, conflict
from dragoman.formats.model import Rejected, Tag


@dataclass(frozen=True)
class Filler:
    """Decides each slot, and records in the plan what that takes."""

    revision: Revision
    plan: PagePlan
    memory: Memory

    def fills(self, step: Follow) -> list[Fill]:
        block, mark = self.revision.blocks[step.place], self.revision.marks[step.place]
        own = self.memory.own[step.standing] if step.standing else [None] * len(block.slots)
        same_frame = bool(step.standing and self._frame_stays(step.standing, mark))
        slots = zip(block.slots, mark.slots, own, strict=True)
        return [self._fill(slot, now, precedent, same_frame=same_frame) for slot, now, precedent in slots]

    def _frame_stays(self, standing: Standing, mark: SourceMark) -> bool:
        (was,), (output,), (block,) = *standing.row, standing.blocks
        if output.reframed and mark.shape not in (was.shape, output.shape):
            self._require_settled(block, mark.shape, output.shape, "markup or code")
        return output.reframed or (mark.shape, mark.layout) in ((was.shape, was.layout), (block.shape, block.layout))

    def _require_settled(self, block: Block, source: str, output: str, what: str) -> None:
        if not self.revision.settled([source], [output]):
            cause = f"A person changed {what} here, and the source has changed it too."
            raise conflict(self.revision.item, cause, block.line)

    def _fill(self, slot: Slot, mark: SlotMark, own: Precedent | None, *, same_frame: bool) -> Fill:
        if own and self._was_made_for(own, slot, mark):
            self._count(own)
            return Fill(Origin.PERSON, own, in_place=True)
        same = own if own and own.source.text == mark.text else self.memory.by_source.get(mark.text)
        if same is None:
            return self._renew(slot, mark, own)
        verdict = self.revision.policy.judge(same.origin, rules_changed=same.source.terms != mark.terms)
        if verdict is Verdict.KEEP and (fill := self._keep(slot, mark, same, in_place=same_frame and same is own)):
            return fill
        self._ask(slot, same, remind=verdict is not Verdict.REDO)
        self._fill_nested(slot, mark, same, reuse=verdict is Verdict.KEEP)
        return Fill(self._new_origin(slot))

    def _was_made_for(self, precedent: Precedent, slot: Slot, mark: SlotMark) -> bool:
        """Whether a person's edit already follows the change of its source."""
        if precedent.replaced is None or (precedent.source.text, precedent.source.tags) == (mark.text, mark.tags):
            return False
        return self.revision.settled([slot.digest], [precedent.slot.digest, *precedent.replaced])

    def _keep(self, slot: Slot, mark: SlotMark, precedent: Precedent, *, in_place: bool) -> Fill | None:
        """`None` for a machine's translation that cannot be fitted to its changed markup."""
        changed = [place for place, tag in enumerate(mark.tags) if tag != precedent.source.tags[place]]
        untouched = in_place and not changed
        if changed and _twins_parted(precedent.source, mark):
            if precedent.origin is not Origin.PERSON:
                return None
            self._require_settled(precedent.block, slot.digest, precedent.slot.digest, "the words around equal markup")
        if not (self._recall(slot.index, precedent.wording) or untouched or precedent.origin is Origin.PERSON):
            return None
        localised = precedent.localised
        if any(tag_digest(localised[place]) != mark.tags[place].identity for place in localised.keys() & changed):
            self._require_settled(precedent.block, slot.digest, precedent.slot.digest, "a link or other markup")
        if untouched:
            nested = dict(precedent.nested())
            for index, key in _children(slot, mark):
                self._recall(index, nested.get(key))
        else:
            self._fill_nested(slot, mark, precedent, reuse=True, skip=localised)
        self._count(precedent)
        stale = [place for place in changed if place in precedent.tags and place not in localised]
        return Fill(precedent.origin, precedent, in_place, stale, localised)

    def _renew(self, slot: Slot, mark: SlotMark, earlier: Precedent | None) -> Fill:
        """For a text that is new to this page. What a person did inside the earlier one's tags stays."""
        moved = self.memory.moved.get(mark.text)
        origin = self._take(slot.index, moved, rules_changed=moved.terms != mark.terms) if moved else None
        if origin is None:
            self._ask(slot, earlier, remind=not earlier or earlier.origin is not Origin.DRAFT)
        localised = _still_localised(earlier, mark) if earlier else {}
        reuse = not earlier or earlier.source.terms == mark.terms or earlier.origin is Origin.PERSON
        if Origin.PERSON in self._fill_nested(slot, mark, earlier, reuse=reuse) or localised:
            origin = Origin.PERSON
        return Fill(origin or self._new_origin(slot), localised=localised)

    def _fill_nested(
        self, slot: Slot, mark: SlotMark, precedent: Precedent | None, *, reuse: bool, skip: Collection[int] = ()
    ) -> set[Origin]:
        """Decide the passages in a slot's tags, but for those at `skip`. Returns whose translations were reused."""
        children = _children(slot, mark, skip)
        if not children:
            return set()
        own = {key: Wording(text, precedent.origin, "") for key, text in precedent.nested()} if precedent else {}
        present = {key for _, key in children}
        gone = (wording.text for key, wording in own.items() if key not in present)
        origins = set()
        for index, key in children:
            found = own.get(key) or self.memory.nested.get(key) or self.memory.moved.get(key)
            if reuse and found and (origin := self._take(index, found, rules_changed=False)):
                origins.add(origin)
            elif (passage := self.plan.page.units[index]).translatable:
                previous = next(gone, None)
                replaces = precedent.origin if precedent and (previous or key in own) else None
                self.plan.needs[index] = Need(passage, previous, replaces)
                self.memory.referenced.update([precedent] if precedent and previous else [])
        return origins

    def _take(self, index: int, found: Wording, *, rules_changed: bool) -> Origin | None:
        """Use a translation from elsewhere, if it may stay and fits here."""
        verdict = self.revision.policy.judge(found.origin, rules_changed=rules_changed)
        if verdict is not Verdict.KEEP or not self._recall(index, found.text):
            return None
        self.plan.kept.add(found.origin)
        self.plan.reused += 1
        return found.origin

    def _recall(self, index: int, wording: str | None) -> bool:
        """Make a wording the passage's translation, if it would be accepted from a model."""
        passage = self.plan.page.units[index]
        if wording is None or not passage.translatable:
            return False
        try:
            self.plan.known[index] = self.plan.page.accept(passage, wording)
        except Rejected:
            return False
        return True

    def _count(self, kept: Precedent) -> None:
        self.memory.used.add(kept)
        if kept.slot.passage.translatable:
            self.plan.kept.add(kept.origin)
            self.plan.reused += 1

    def _ask(self, slot: Slot, earlier: Precedent | None, *, remind: bool) -> None:
        if not slot.passage.translatable:
            return
        if earlier and earlier.slot.passage.translatable:
            previous = (earlier.wording or earlier.slot.passage.text) if remind else None
            self.plan.needs[slot.index] = Need(slot.passage, previous, earlier.origin)
            self.memory.referenced.add(earlier)
        else:
            self.plan.needs[slot.index] = Need(slot.passage)

    def _new_origin(self, slot: Slot) -> Origin:
        prose = slot.passage.translatable or any(slot.nested)
        return self.revision.policy.origin if prose else Origin.MACHINE


def _twins_parted(was: SlotMark, now: SlotMark) -> bool:
    """Whether equal tags changed in different ways. The translation may have swapped them unseen."""
    identities = [(old.identity, new.identity) for old, new in zip(was.tags, now.tags, strict=True)]
    return len(set(identities)) > len(dict(identities))


def _still_localised(earlier: Precedent, mark: SlotMark) -> dict[int, Tag]:
    """A person's markup for those of the earlier source's tags that the new one has too."""
    theirs = {earlier.source.tags[place].identity: tag for place, tag in earlier.localised.items()}
    return {place: theirs[tag.identity] for place, tag in enumerate(mark.tags) if tag.identity in theirs}


def _children(slot: Slot, mark: SlotMark, skip: Collection[int] = ()) -> list[tuple[int, str]]:
    """The index and hash of each passage in the slot's tags."""
    return [
        child
        for place, (indexes, tag) in enumerate(zip(slot.nested, mark.tags, strict=True))
        if indexes and place not in skip
        for child in zip(indexes, tag.nested, strict=True)
    ]
