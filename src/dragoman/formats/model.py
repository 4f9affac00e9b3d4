"""The protocol that every format answers.

A document is a `Page`, whose units are known by their place, or a `Catalog`, whose messages are known by their key.
Malformed input and results that cannot be made safe raise `Failure`, with a line where there is one and no path.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

MAX_FILE_BYTES = 20_000_000
MAX_NESTING = 100

Span = tuple[int, int]


class Rejected(Exception):
    """A translation cannot be used. The message is a sentence that tells the model, or a person, why."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Unit:
    """One piece of prose that is translated whole."""

    text: str
    """What the model gets. It does not depend on wrapping, line ends or how the file escapes a character."""
    note: str = ""
    """All else that shapes the translation: the key or context, comments for translators, the plural form wanted."""
    line: int = 0


class Document(ABC):
    @abstractmethod
    def accept(self, unit: Unit, reply: str) -> str:
        """Return a model's reply to one of this document's units, tidied for `render`, or raise `Rejected`."""


@dataclass(frozen=True, slots=True)
class Tag:
    """The inline markup that `<gN>…</gN>` or `<gN/>` stands for."""

    identity: str
    """Equal for markup that means the same, such as `*` and `_`, or `[a]` and its translation `[b][a]`.

    It starts with the kind of markup and a colon: `strong:`, `link:./guide.md`, `code:npm install`.
    It leaves out the text of the units nested in the tag.
    """
    markup: tuple[str, ...]
    """What to write for the lone tag, or for the two ends of the pair, around other words in the same page."""
    spans: tuple[Span, ...]
    """Where the lone tag or the two ends stand in the page's text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage(Unit):
    """A unit of a page. Every run of inline content is one, even if it holds no prose."""

    start: int
    end: int
    """`page.text[start:end]` is its source, without block markers, explicit anchors or outer white space."""
    role: str = "paragraph"
    """`heading`, `paragraph`, `cell`, `attribute`, `frontmatter`, … A translation has its source's role."""
    level: int = 0
    """Of a heading."""
    tags: tuple[Tag, ...] = ()
    """`tags[n - 1]` is tag `n`. Tags are numbered in the order in which they open."""
    parent: int | None = None
    """The index of the passage in one of whose tags this one stands, as a link's title does."""
    translatable: bool = True
    """False if there is nothing for a model to do, as in a cell that holds only code."""


@dataclass(frozen=True, slots=True)
class Link:
    destination: str
    line: int


class Page(Document):
    """Markdown or plain text. A translation is read by parsing it as a page of its own."""

    text: str
    """The whole file, with its BOM and line ends: `text.encode()` is its bytes."""
    units: Sequence[Passage]
    """Ordered by `start`. Passages do not overlap, except that one may lie within its parent."""

    @abstractmethod
    def render(self, translations: Mapping[int, str], anchors: Collection[str] = ()) -> "Page":
        """Splice in accepted translations, by index. Other passages, and unchanged ones, keep their bytes.

        The result has been parsed again and has this page's structure: its `units[i]` is the translation of `units[i]`.
        A translated heading whose anchor is among `anchors` keeps that anchor, in its line but outside its passage.
        Raises `Unspliceable` if a translation cannot be made to fit.
        """

    def links(self) -> Sequence[Link]:
        """Every link and image destination, in any syntax."""
        return ()

    def relocated(self, move: Callable[[str], str]) -> "Page":
        """This page with each destination of `links` passed through `move`."""
        return self


class Unspliceable(Rejected):
    """The translation of the passage at `index`, or of an unknown one, would change the page's structure."""

    def __init__(self, reason: str, index: int | None = None) -> None:
        super().__init__(reason)
        self.index = index


@dataclass(frozen=True, slots=True)
class Message:
    """One entry of a catalog, as one locale needs it. A plural or an ICU message has a unit for each form."""

    key: str
    """Unique in the catalog, and the same in the source and its translations."""
    units: tuple[Unit, ...]
    """Empty if there is nothing for a model to do, as in a message that is only a variable."""
    source: str
    """The source text of all its forms, however the file quotes or wraps it."""
    context: str = ""
    """Its `msgctxt` or key and its comments for translators, without anything that moves, such as a list index."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A translation that stands in an output file."""

    key: str
    text: str
    """The text of all its forms, however the file quotes or wraps it. Equal to `Message.source` if it is a copy."""
    source: str = ""
    """The text that it translates, in a format that records it, as gettext does."""
    problem: str | None = None
    """Why it fails the checks of its message, if it does."""
    line: int = 0


@dataclass(frozen=True)
class CatalogOutput:
    """A translated catalog. A format extends this with whatever else it must carry over."""

    data: bytes
    entries: Mapping[str, Entry]
    """By key, also those with no message in the source. Empty and fuzzy entries are left out."""
    annotated: bool = field(default=False, kw_only=True)
    """It holds something of people's besides entries, such as comments or retired messages."""
    fuzzy: Mapping[str, Entry] = field(default_factory=dict, kw_only=True)
    """By key, the entries that are marked as doubtful, which count as missing."""


class Catalog(Document):
    comments: Collection[str] = ()
    """The source's comments that `render` copies."""

    def following(self, locale: str, read_output: Callable[[], bytes | None]) -> "Catalog":
        """This catalog with what only an existing translation can tell, such as a rare locale's plural rules."""
        return self

    @abstractmethod
    def messages(self, locale: str) -> Sequence[Message]:
        """In the source's order."""

    @abstractmethod
    def read(self, locale: str, data: bytes) -> CatalogOutput:
        """Parse an existing translation of this catalog."""

    @abstractmethod
    def render(
        self,
        locale: str,
        translations: Mapping[str, Sequence[str] | Entry],
        existing: CatalogOutput | None = None,
        retired: Collection[str] = (),
        inherited: Callable[[str], bool] = lambda comment: False,
    ) -> CatalogOutput:
        """Write the catalog in a locale. The result has been parsed again and checked.

        A message gets either accepted translations, one for each of its units, or an entry of `existing`, which is
        kept as it stands, even with a `problem` or from another key. A message with no units may be left out.
        `retired` names entries of `existing` that a person wrote and whose source is gone: these are kept too.
        So is whatever else people added to `existing`, such as comments and credits. A comment is not theirs if it
        was `inherited` from an earlier source.
        """
