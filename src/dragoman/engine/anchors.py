"""Which anchors of each page the project's links point to. It runs before any parsing, so it only scans bytes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from dragoman.config.paths import folder_of, join, split_extension

_AFTER_SHORTCODE = re.compile(rb"""ref\s{1,20}["`]?([^\s"`#]{0,300})["`]?\s{0,20}[>%]\}\}#([^\s()<>"']{1,300})""")
_IN_MARKDOWN = re.compile(rb"""\](?:\(|:)\s{0,20}<?([^\s()<>#]{0,300})#([^\s()<>"']{1,300})""")
# An attribute, a shortcode's argument or a value in front matter. A false hit costs nothing: it names no heading.
_FRAGMENT = re.compile(rb"""#([\w%\x80-\xff][^\s"'<>#]{0,300})(?=["'\r\n])""")
_OPENING = re.compile(rb"""(?:["']|link: )([^\s"'<>#]*)$""")
_HEADING = re.compile(rb"\n#{1,6} ([^\n]*)")
_NOT_A_WORD = re.compile(r"[\W_]+")


class Anchors:
    def __init__(self, pages: Iterable[str]) -> None:
        self._pages = set(pages)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for page in self._pages:
            self._by_name[_name(page)].append(page)
        self._linked: defaultdict[str, set[str]] = defaultdict(set)
        self._homeless: defaultdict[str, set[str]] = defaultdict(set)

    def scan(self, page: str, data: bytes) -> None:
        for path, fragment in set(_links(data)):
            if b":" in path or path.startswith(b"//"):
                continue
            anchor = unquote(fragment.decode(errors="replace"))
            pages = self._resolve(page, unquote(path.decode(errors="replace")).partition("?")[0])
            for linked in pages:
                self._linked[linked].add(anchor)
            if not pages:
                self._homeless[_squashed(anchor)].add(anchor)

    def of(self, page: str, data: bytes) -> frozenset[str]:
        """A link whose page goes by another name, such as a slug, counts for every heading that it could mean."""
        anchors = set(self._linked.get(page, ()))
        for heading in _HEADING.findall(b"\n" + data) if self._homeless else ():
            anchors.update(self._homeless.get(_squashed(heading.decode(errors="replace")), ()))
        return frozenset(anchors)

    def _resolve(self, page: str, path: str) -> list[str]:
        if not path:
            return [page]
        reached = join(folder_of(page), path)
        if reached in self._pages:
            return [reached]
        # Site generators drop the extension, or serve a folder's index, below a root of their own.
        named = self._by_name.get(_name(reached), [])
        return [other for other in named if _address(other) == _address(reached)] or named


def _links(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    yield from _IN_MARKDOWN.findall(data)
    yield from _AFTER_SHORTCODE.findall(data) if b"}}#" in data else ()
    for fragment in _FRAGMENT.finditer(data):
        start = fragment.start()
        if opening := _OPENING.search(data, max(data.rfind(b"\n", max(start - 300, 0), start), start - 300, 0), start):
            yield opening[1], fragment[1]


def _address(path: str) -> str:
    stem, extension = split_extension(path.lower())
    stem = stem if extension in ("md", "mdx", "markdown", "html") else path.lower()
    return folder_of(stem) if stem.rpartition("/")[2] in ("index", "_index", "readme") else stem


def _name(path: str) -> str:
    return _address(path).rpartition("/")[2]


def _squashed(text: str) -> str:
    return _NOT_A_WORD.sub("", text.lower())
