"""A mark is a span of a page that is not prose: a delimiter, a tag, a template call, a block of code."""

from dataclasses import dataclass
from enum import Enum, auto


class Side(Enum):
    LONE = auto()
    OPEN = auto()
    CLOSE = auto()


class Place(Enum):
    INLINE = auto()
    """Part of a sentence: it becomes a numbered tag."""
    OWN_LINE = auto()
    """Inline, unless its line holds nothing but marks."""
    BLOCK = auto()
    """Ends the passage before it, and is never sent."""


class Syntax(Enum):
    """How a stretch of text spells its special characters."""

    MARKDOWN = auto()
    HTML = auto()
    """Entities only, as in an HTML block."""
    ATTRIBUTE = auto()
    STRING = auto()
    """A parameter of a shortcode, in which a backslash escapes only the quote."""
    SCRIPT = auto()
    """A JavaScript string."""
    DATA = auto()
    """A value of the front matter."""


@dataclass(frozen=True, slots=True)
class Value:
    """An attribute's prose, or a destination, without its quotes."""

    start: int
    end: int
    syntax: Syntax
    quote: str = ""


@dataclass(slots=True, eq=False)
class Mark:
    start: int
    end: int
    identity: str
    side: Side = Side.LONE
    name: str = ""
    """What an opening mark of a dialect shares with its closing one. Markdown's own pairs have none."""
    place: Place = Place.INLINE
    prose: tuple[Value, ...] = ()
    destinations: tuple[Value, ...] = ()
    protects: bool = False
    """Nothing between this mark and its partner is prose."""
    partner: "Mark | None" = None
    markup: str = ""
    """What to write for it in a translation, if that is not its source."""


def kind_of(identity: str) -> str:
    return identity[: identity.index(":")]
