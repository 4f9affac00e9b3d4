"""One attempt to get an item's needs translated: what is done so far, and how it ended."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from dragoman.config.model import Item
from dragoman.engine.digests import digest
from dragoman.engine.plan import Plan
from dragoman.engine.prompts import Prompter
from dragoman.engine.replies import text_of
from dragoman.engine.segments import cut_catalog, cut_page
from dragoman.engine.terms import BrokenTerm, terms_of
from dragoman.errors import DragomanError, Failure, FailureKind
from dragoman.formats.model import Passage, Rejected
from dragoman.formats.registry import is_page
from dragoman.providers.model import Request


@dataclass(eq=False)
class Job:
    item: Item
    plan: Plan
    wanted: Collection[int]
    """The numbers of the needs to translate."""
    complaint: str | None = None
    """Why the whole document was rejected, in a repair attempt."""
    repairs: int = 0
    on_translated: Callable[[Sequence[int]], None] = lambda numbers: None
    done: dict[int, str] = field(default_factory=dict)
    started: bool = False
    """Whether a request of its own has gone out."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    error: DragomanError | None = None
    rejected: tuple[str, str] | None = None
    """The unit that failed, and the last reply to it."""
    _latest: deque[str] = field(default_factory=lambda: deque(maxlen=8))
    _keys: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._prompter = Prompter(self.item, self.plan)
        settings = self.item.settings
        terms = [*sorted(settings.preserve), *map("=".join, sorted(settings.glossary.items()))]
        self.context = digest(settings.source_language, settings.locale, settings.guidance, *terms, length=32)

    def key(self, number: int) -> str:
        """Equal for units only if all that shapes their translation is."""
        if number not in self._keys:
            need = self.plan.needs[number]
            kind = need.unit.role if isinstance(need.unit, Passage) else self.item.format
            repair = f"{self.item.target} {self.repairs}" if self.repairs else ""
            parts = self.context, kind, need.unit.text, need.unit.note, need.previous or "", repair
            self._keys[number] = digest(*parts, length=32)
        return self._keys[number]

    def size(self, number: int) -> int:
        return len(self.plan.needs[number].unit.text.encode())

    def cut(self, numbers: Sequence[int], size: float) -> Iterator[Sequence[int]]:
        sizes = [self.size(number) for number in numbers]
        for part in cut_page(sizes, size) if is_page(self.item) else cut_catalog(sizes):
            yield numbers[part.start : part.stop]

    def request(self, numbers: Sequence[int], complaint: str | None = None, attempt: int = 0) -> Request:
        complaints = " ".join(filter(None, [self.complaint, complaint]))
        return self._prompter.request(numbers, reversed(self._latest), complaints, attempt + self.repairs)

    def check(self, number: int, reply: object) -> str:
        """A reply as it may be spliced, or `Rejected`."""
        unit = self.plan.needs[number].unit
        translation = self.plan.document.accept(unit, text_of(reply, unit.text))
        terms_of(self.item.settings).check(unit.text, translation)
        return translation

    def record(self, number: int, translation: str) -> None:
        self.done[number] = translation
        self._latest.append(translation)

    def reuse(self, number: int, translation: str | None) -> bool:
        """Record a translation from a checkpoint or from another file, if it passes here too."""
        if translation is None:
            return False
        try:
            self.record(number, self.check(number, translation))
        except Rejected:
            return False
        return True

    def advance(self, recorded: Sequence[int]) -> None:
        if recorded:
            self.on_translated(recorded)
        if len(self.done) == len(self.wanted):
            self.end()

    def end(self, error: DragomanError | None = None) -> None:
        """Only the first ending counts."""
        if not self.ended.is_set():
            self.error = error
            self.ended.set()

    async def result(self) -> dict[int, str]:
        await self.ended.wait()
        if self.error:
            raise self.error
        return self.done

    def failure(self, number: int, rejection: Rejected, sends: int) -> Failure:
        unit = self.plan.needs[number].unit
        if not is_page(self.item):
            kind = FailureKind.CATALOG
        else:
            kind = FailureKind.PRESERVED_CONTENT if isinstance(rejection, BrokenTerm) else FailureKind.MARKDOWN_UNIT
        excerpt = unit.text if len(unit.text) <= 60 else f"{unit.text[:60]}…"
        cause = f'The model gave no valid translation of "{excerpt}" in {sends} tries. {rejection}'
        next_step = "Run again, try another model, or simplify the source. The valid translations are saved."
        return Failure(kind, cause, next_step, path=self.item.source, line=unit.line or None)
