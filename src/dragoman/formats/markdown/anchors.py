"""The anchors that site generators give to headings, and how a translated heading keeps one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from dragoman.config.model import Generator
from dragoman.formats.markdown.marks import kind_of
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.wire import pieces_of, tag_of
from dragoman.formats.source import Edit

_ATTRIBUTE_OPENERS = {"docusaurus": " \\{#", "hugo": " {#"}
_EXPLICIT = regex(r"(?:attributes|anchor|element):(?:.*?[ :])?(?:#|id=)([^\s]+)")
_ELEMENT = regex(r"html:\w+ (?:id|name)=(\S+)")
_CODE = regex(r"`+([^`]+)`|>([^<>]+)<")
_VITEPRESS_SEPARATORS = regex(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_CLOSING_HASHES = regex(r"[ \t]++#++")
_PLAIN_ANCHOR = regex(r"[\w-]+")


def _github(title: str) -> str:
    """Also Docusaurus, Starlight, Hugo, mdBook and GitHub Pages."""
    kept = (c for c in title.lower() if c.isalnum() or c in " _-" or unicodedata.category(c)[0] == "M")
    return "".join(kept).replace(" ", "-")


def _trimmed(title: str) -> str:
    """Where emoji and components at the ends leave no hyphen."""
    return _github(title.strip())


def _vitepress(title: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", title) if not "\u0300" <= c <= "\u036f")
    slug = _VITEPRESS_SEPARATORS.sub("-", letters).strip("-").lower()
    return f"_{slug}" if slug[:1].isdigit() else slug


def _mkdocs_unicode(title: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", title).strip().lower())


def _mkdocs(title: str) -> str:
    return _mkdocs_unicode(unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode())


def _kramdown(title: str) -> str:
    return re.sub(r"\A[^a-zA-Z]+|[^a-zA-Z0-9 -]", "", title).replace(" ", "-").lower() or "section"


@dataclass(frozen=True)
class _Style:
    slug: Callable[[str], str]
    separator: str = "-"
    """Between a repeated slug and its number."""
    names_emoji: bool = False


_STYLES = (
    _Style(_github, names_emoji=True),
    _Style(_github),
    _Style(_trimmed),
    _Style(_vitepress),
    _Style(_mkdocs, "_"),
    _Style(_mkdocs_unicode, "_"),
    _Style(_kramdown),
)


def pins(
    passages: Sequence[Prose], translations: Mapping[int, str], wanted: Collection[str], generator: Generator | None
) -> dict[int, str]:
    """What to write after each heading, by index, so that the wanted anchors still reach it."""
    wanted = {unquote(anchor) for anchor in wanted}
    wanted |= {anchor.lower() for anchor in wanted}
    headings = {index: passage for index, passage in enumerate(passages) if passage.role == "heading"}
    automatic = {index: heading for index, heading in headings.items() if not _names(_EXPLICIT, heading)}
    taken = {
        name for heading in headings.values() for pattern in (_EXPLICIT, _ELEMENT) for name in _names(pattern, heading)
    }
    lost: dict[int, list[str]] = {}
    for style in _STYLES:
        old = _slugs(style, [(heading, heading.text) for heading in automatic.values()])
        new = _slugs(style, [(heading, translations.get(index, heading.text)) for index, heading in automatic.items()])
        for index, before, after in zip(automatic, old, new, strict=True):
            if before and before != after and before in wanted and before not in taken:
                taken.add(before)
                lost.setdefault(index, []).append(before)
    return {index: _written(names, None if headings[index].beside else generator) for index, names in lost.items()}


def pin_at(text: str, position: int, pin: str) -> Edit:
    """Hugo reads an attribute only at the end of the line, so one takes the place of a heading's closing hashes."""
    closers = _CLOSING_HASHES.match(text, position) if _ATTRIBUTE_OPENERS["hugo"] in pin else None
    return Edit(position, closers.end() if closers else position, pin)


def _names(pattern: re.Pattern[str], heading: Prose) -> list[str]:
    return [found[1] for found in map(pattern.match, heading.beside) if found]


def _slugs(style: _Style, headings: list[tuple[Prose, str]]) -> list[str]:
    slugs, counts = [], Counter[str]()
    for heading, text in headings:
        slug = base = style.slug(_title(heading, text, names_emoji=style.names_emoji))
        while slug in counts:
            counts[base] += 1
            slug = f"{base}{style.separator}{counts[base]}"
        counts[slug] = 0
        slugs.append(slug)
    return slugs


def _title(heading: Prose, text: str, *, names_emoji: bool) -> str:
    """A heading as its readers see it."""
    pieces = pieces_of(text)
    for index in range(1, len(pieces), 2):
        tag = tag_of(heading, pieces[index])
        kind = kind_of(tag.identity)
        if len(tag.markup) == 2 or kind in ("comment", "image") or (kind == "emoji" and not names_emoji):
            pieces[index] = ""
        elif kind in ("code", "url", "autolink", "emoji", "literal", "math", "variable"):
            pieces[index] = tag.identity.partition(":")[2]
        else:
            pieces[index] = "".join(code or words for code, words in _CODE.findall(tag.markup[0]))
    return "".join(pieces)


def _written(names: list[str], generator: Generator | None) -> str:
    """Hugo drops an element and Docusaurus does not check it, but GitHub and Starlight know nothing else."""
    attribute = ""
    if generator and _PLAIN_ANCHOR.fullmatch(names[0]):
        attribute = _ATTRIBUTE_OPENERS[generator] + names.pop(0) + "}"
    return "".join(f'<a id="{escape(name)}"></a>' for name in names) + attribute
