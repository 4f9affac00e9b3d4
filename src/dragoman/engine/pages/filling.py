"""For each slot of a page: keep its translation, take one from elsewhere, or ask the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from dragoman.config.model import Item
from dragoman.engine.lockfile import Origin
from dragoman.engine.pages.blocks import Block, Slot
from dragoman.engine.pages.precedent import Precedent, precedents
from dragoman.engine.pages.reconcile import Standing
from dragoman.engine.pages.rows import SlotMark, SourceMark
from dragoman.engine.pages.steps import Fill, Follow, Settled
from dragoman.engine.plan import Need, Plan, Policy, Verdict, Wording, conflict
from dragoman.formats.model import Page, Rejected


@dataclass
class Filler:
    """Fills in steps, and records in the plan what that takes."""

    item: Item
    page: Page
    plan: Plan
    policy: Policy
    settled: Settled
    moved: Mapping[str, Wording]
    used: set[Precedent] = field(default_factory=set)
    referenced: set[Precedent] = field(default_factory=set)
    """Those that only go to the model."""
    _own: dict[Standing, list[Precedent]] = field(default_factory=dict)
    _by_source: dict[str, Precedent] = field(default_factory=dict)
    _nested: dict[str, Wording] = field(default_factory=dict)

    def learn(self, standings: Sequence[Standing]) -> None:
        """Of several translations of one text, the one that is learnt last is reused elsewhere."""
        for standing in standings:
            self._own[standing] = precedents(standing)
            for precedent in self._own[standing]:
                self._by_source[precedent.source.text] = precedent
                if any(tag.nested for tag in precedent.source.tags):
                    self._nested |= {key: Wording(text, precedent.origin, "") for key, text in precedent.nested()}

    def displaced(self) -> list[Precedent]:
        """People's translations that will not be in the file any more."""
        every = (precedent for own in self._own.values() for precedent in own)
        return [precedent for precedent in every if precedent.origin is Origin.PERSON and precedent not in self.used]

    def fill(self, step: Follow, block: Block, mark: SourceMark) -> None:
        own = self._own[step.standing] if step.standing else []
        same_frame = False
        if step.standing:
            (was,), (output,) = step.standing.row
            same_frame = (was.layout, was.shape) == (mark.layout, mark.shape) or output.reframed
            if output.reframed and mark.shape not in (was.shape, output.shape):
                self._collide(step.standing.blocks[0], [mark.shape], [output.shape], "markup or code")
        for place, (slot, slot_mark) in enumerate(zip(block.slots, mark.slots, strict=True)):
            precedent = own[place] if own else None
            if precedent and precedent.edited and self._made_for(precedent, slot, slot_mark):
                self.used.add(precedent)
                step.fills.append(Fill(Origin.PERSON, precedent, reworded=False, in_place=True))
                continue
            if not precedent or precedent.source.text != slot_mark.text:
                precedent = self._by_source.get(slot_mark.text, precedent)
            in_place = same_frame and precedent is own[place]
            step.fills.append(self._fill(slot, slot_mark, precedent, in_place=in_place))

    def _made_for(self, precedent: Precedent, slot: Slot, mark: SlotMark) -> bool:
        changed = (precedent.source.text, precedent.source.tags) != (mark.text, mark.tags)
        return changed and self.settled([slot.digest], [precedent.slot.digest])

    def _collide(self, block: Block, sources: list[str], outputs: list[str], what: str) -> None:
        if not (self.policy.adopt or self.settled(sources, outputs)):
            raise conflict(self.item, f"A person changed {what} here, and the source has changed it too.", block.line)

    def _fill(self, slot: Slot, mark: SlotMark, precedent: Precedent | None, *, in_place: bool) -> Fill:
        if precedent and precedent.source.text == mark.text:
            verdict = self.policy.judge(precedent.origin, rules_changed=precedent.source.terms != mark.terms)
            if verdict is Verdict.KEEP and (fill := self._keep(slot, mark, precedent, in_place=in_place)):
                return fill
            self._ask(slot.index, precedent, remind=verdict is not Verdict.REDO)
            self._fill_nested(slot, mark, precedent, reuse=verdict is Verdict.KEEP)
            return Fill(self._new_origin(slot))
        if origin := self._take(slot.index, self.moved.get(mark.text), mark.terms):
            fill = Fill(origin)
        else:
            self._ask(slot.index, precedent, remind=not precedent or precedent.origin is not Origin.DRAFT)
            fill = Fill(self._new_origin(slot))
        if precedent:
            identities = [tag.identity for tag in mark.tags]
            for place in precedent.localised:
                if (identity := precedent.source.tags[place].identity) in identities:
                    fill.localised[identities.index(identity)] = precedent.slot.passage.tags[precedent.tags[place]]
        reuse = not precedent or precedent.source.terms == mark.terms or precedent.origin is Origin.PERSON
        if Origin.PERSON in self._fill_nested(slot, mark, precedent, reuse=reuse) or fill.localised:
            fill.origin = Origin.PERSON
        return fill

    def _keep(self, slot: Slot, mark: SlotMark, precedent: Precedent, *, in_place: bool) -> Fill | None:
        """`None` for a machine's translation that cannot be fitted to its changed markup."""
        changed = [place for place, tag in enumerate(mark.tags) if tag != precedent.source.tags[place]]
        wording = self._accepted(slot.index, precedent.wording)
        if wording is None and precedent.origin is not Origin.PERSON and (changed or not in_place):
            return None
        fill = Fill(precedent.origin, precedent, reworded=False, in_place=in_place)
        for place, identity in precedent.localised.items():
            if place in changed and identity != mark.tags[place].identity:
                self._collide(precedent.block, [slot.digest], [precedent.slot.digest], "a link or other markup")
            fill.localised[place] = precedent.slot.passage.tags[precedent.tags[place]]
        fill.stale_tags = [place for place in changed if place in precedent.tags and place not in fill.localised]
        if wording is not None:
            self.plan.known[slot.index] = wording
        if changed or not in_place:
            self._fill_nested(slot, mark, precedent, reuse=True, skip=set(fill.localised))
        else:
            self._recall_nested(slot, mark, precedent)
        self.used.add(precedent)
        if slot.passage.translatable:
            self.plan.kept.add(precedent.origin)
            self.plan.reused += 1
        return fill

    def _recall_nested(self, slot: Slot, mark: SlotMark, precedent: Precedent) -> None:
        recalled = dict(precedent.nested())
        for index, key, _ in _children(slot, mark):
            if wording := self._accepted(index, recalled.get(key)):
                self.plan.known[index] = wording

    def _fill_nested(
        self, slot: Slot, mark: SlotMark, precedent: Precedent | None, *, reuse: bool, skip: set[int] | None = None
    ) -> set[Origin]:
        """Returns whose translations were reused."""
        children = [child for child in _children(slot, mark) if child[2] not in (skip or ())]
        own = dict(precedent.nested()) if precedent and children else {}
        gone = [text for key, text in own.items() if key not in {key for _, key, _ in children}]
        origins = set()
        for index, key, _ in children:
            found = self._nested.get(key) or self.moved.get(key)
            if precedent and key in own:
                found = Wording(own[key], precedent.origin, "")
            if reuse and found and (origin := self._take(index, replace(found, terms=""), "")):
                origins.add(origin)
            elif self.page.units[index].translatable:
                previous = gone.pop(0) if gone else None
                replaces = precedent.origin if precedent and (previous or key in own) else None
                self.plan.needs[index] = Need(self.page.units[index], previous, replaces)
                if precedent and previous:
                    self.referenced.add(precedent)
        return origins

    def _take(self, index: int, found: Wording | None, terms: str) -> Origin | None:
        if not found or self.policy.judge(found.origin, rules_changed=found.terms != terms) is not Verdict.KEEP:
            return None
        if not self.page.units[index].translatable or (wording := self._accepted(index, found.text)) is None:
            return None
        self.plan.known[index] = wording
        self.plan.kept.add(found.origin)
        self.plan.reused += 1
        return found.origin

    def _ask(self, index: int, precedent: Precedent | None, *, remind: bool) -> None:
        passage = self.page.units[index]
        if not passage.translatable:
            return
        if precedent is None or precedent.slot.passage.translatable is False:
            self.plan.needs[index] = Need(passage)
            return
        previous = (precedent.wording or precedent.slot.passage.text) if remind else None
        self.plan.needs[index] = Need(passage, previous, precedent.origin)
        self.referenced.add(precedent)

    def _new_origin(self, slot: Slot) -> Origin:
        prose = slot.passage.translatable or any(slot.nested)
        return self.policy.origin if prose else Origin.MACHINE

    def _accepted(self, index: int, wording: str | None) -> str | None:
        passage = self.page.units[index]
        if wording is None or not passage.translatable:
            return None
        try:
            return self.page.accept(passage, wording)
        except Rejected:
            return None


def _children(slot: Slot, mark: SlotMark) -> list[tuple[int, str, int]]:
    """Each nested passage's index and hash, and the place of its tag."""
    return [
        (index, key, place)
        for place, (indexes, tag) in enumerate(zip(slot.nested, mark.tags, strict=True))
        for index, key in zip(indexes, tag.nested, strict=True)
    ]
