"""A Markdown or MDX page."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple, cast

from dragoman.config.model import Generator
from dragoman.errors import Failure
from dragoman.formats.markdown import frontmatter as metadata
from dragoman.formats.markdown import links, replies, writing
from dragoman.formats.markdown.anchors import pin_at, pins
from dragoman.formats.markdown.masking import mask
from dragoman.formats.markdown.parsing import Outline
from dragoman.formats.markdown.passages import PassageReader, Prose, without_quote_markers
from dragoman.formats.markdown.scanner import DROPPED
from dragoman.formats.markdown.verifying import Comparison
from dragoman.formats.model import Link, Page, Rejected, Unit, Unspliceable
from dragoman.formats.source import BOM, NEWLINE, Edit, decode, splice

_LONE_RETURN = re.compile(r"\r(?!\n)")


class _Site(NamedTuple):
    """Where a destination stands."""

    start: int
    end: int
    destination: str
    write: Callable[[str], str]


class MarkdownPage(Page):
    units: Sequence[Prose]

    def __init__(
        self, data: bytes, *, mdx: bool, frontmatter: metadata.Setting, generator: Generator | None = None
    ) -> None:
        """`generator` builds the site, and may read `.md` as MDX. It decides the form of an anchor."""
        self.text = decode(data)
        self._parse_like = partial(MarkdownPage, mdx=mdx, frontmatter=frontmatter, generator=generator)
        text = _normalised(self.text)
        self._front = metadata.FrontMatter(text)
        self._fields = self._front.prose(frontmatter)
        mdx = mdx or (generator == "docusaurus" and not self._front.declines_mdx)
        masked = mask(re.sub(r"[^\n]", " ", text[: self._front.end]) + text[self._front.end :], is_mdx=mdx)
        outline = Outline(text, masked)
        text = without_quote_markers(text, outline.runs)
        reader = PassageReader(self.text, text, masked.protected, metadata.passages_of(self._fields, text))
        for run in outline.runs:
            reader.read(run)
        self.units = reader.passages
        self._mdx = masked.mdx
        is_hugo = self._front.is_hugo or any(mark.name.startswith("{{") for mark in masked.marks)
        self._generator: Generator | None = generator or ("hugo" if is_hugo else None)
        self._structure = outline.blocks, reader.between
        self._destinations = [*reader.destinations, *outline.references.definitions.values()]

    def accept(self, unit: Unit, reply: str) -> str:
        return replies.accepted(cast(Prose, unit), reply)

    def render(self, translations: Mapping[int, str], anchors: Collection[str] = ()) -> "MarkdownPage":
        changed = {index: self._fitted(index, text) for index, text in translations.items()}
        changed = {index: text for index, text in sorted(changed.items()) if text != self.units[index].text}
        if not changed:
            return self
        pinned = pins(self.units, changed, anchors, self._generator) if anchors else {}
        page, misfits = self._attempt(changed, pinned, strict=())
        if page is None:
            page, misfits = self._attempt(changed, pinned, strict=set(misfits or changed))
        if page is None:
            index = next((index for index in misfits if index in changed), None)
            reason = "With its tags and punctuation in these places, the translation would change the page's structure."
            raise Unspliceable(reason, index)
        return page

    def _fitted(self, index: int, translation: str) -> str:
        """A translation that was accepted for other markup with the same text may need other spaces."""
        try:
            return replies.accepted(self.units[index], translation)
        except Rejected as rejection:
            raise Unspliceable(str(rejection), index) from None

    def _attempt(
        self, translations: Mapping[int, str], pinned: Mapping[int, str], strict: Collection[int]
    ) -> tuple["MarkdownPage | None", list[int]]:
        edits = self._edits(translations, strict)
        edits += (pin_at(self.text, self.units[index].end, pin) for index, pin in pinned.items())
        edits.sort()
        try:
            page = self._parse_like(splice(self.text, edits).encode())
        except Failure:
            return None, []
        comparison = Comparison(self.units, page.units, translations, edits)
        if comparison.misfits or len(page.units) != len(self.units) or not self._has_structure_of(page, pinned):
            return None, comparison.misfits
        page.units = comparison.aligned
        return page, []

    def _has_structure_of(self, page: "MarkdownPage", pinned: Mapping[int, str]) -> bool:
        (blocks, marks), (new_blocks, new_marks) = self._structure, page._structure
        added = sum(pin.count("<") + pin.count("{") for pin in pinned.values())
        return blocks == new_blocks and (len(marks) + added == len(new_marks) if added else marks == new_marks)

    def _edits(self, translations: Mapping[int, str], strict: Collection[int]) -> list[Edit]:
        edits: dict[int | None, list[Edit]] = defaultdict(list)
        # Nested passages first, because their parents' markup takes them in.
        for index in sorted(translations, key=lambda index: self.units[index].parent is None):
            passage, translation = self.units[index], translations[index]
            if index < len(self._fields):
                source = metadata.written(self._fields[index], writing.literally(passage, translation))
            else:
                nested = edits.pop(index, [])
                source = writing.write(self.text, passage, translation, nested, mdx=self._mdx, strict=index in strict)
            edits[passage.parent].append(Edit(passage.start, passage.end, source))
        return [edit for group in edits.values() for edit in group]

    def links(self) -> Sequence[Link]:
        found, line, counted = [], 1, 0
        for site in self._sites():
            line += len(NEWLINE.findall(self.text, counted, site.start))
            counted = site.start
            found.append(Link(site.destination, line))
        return found

    def relocated(self, move: Callable[[str], str]) -> "MarkdownPage":
        moves = ((site, move(site.destination)) for site in self._sites())
        edits = [Edit(site.start, site.end, site.write(new)) for site, new in moves if new != site.destination]
        return self._parse_like(splice(self.text, edits).encode()) if edits else self

    def _sites(self) -> list[_Site]:
        sites = [
            _Site(field.start, field.end, field.value, partial(_write_path, field)) for field in self._front.paths()
        ]
        for value in self._destinations:
            destination = links.destination_of(self.text, value)
            if links.is_address(destination):
                sites.append(_Site(value.start, value.end, destination, partial(links.written, value, destination)))
        return sorted(sites, key=lambda site: site.start)


def _write_path(field: metadata.Field, path: str) -> str:
    return field.write(links.explicitly_relative(path))


def _normalised(text: str) -> str:
    """With the same offsets, but nothing that rules and the parser would have to know about."""
    text = _LONE_RETURN.sub("\n", text).replace("\0", "\ufffd").replace("\v", " ").replace("\f", " ")
    return DROPPED + text[1:] if text.startswith(BOM) else text
