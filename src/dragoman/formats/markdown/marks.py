"""A mark is a span of a page that is not prose: a delimiter, a tag, a template call, a block of code."""

from dataclasses import dataclass
from typing import Literal

# These are read for every mark, and an enum's members take ten times as long to look up.
Side = Literal["lone", "open", "close"]

Place = Literal["inline", "own line", "block"]
"""An inline mark is part of a sentence, and becomes a numbered tag. A block ends the passage before it, and is never
sent. An own-line mark is a block if its line holds nothing but marks, and inline otherwise."""

Syntax = Literal["markdown", "html", "attribute", "parameter", "script", "data"]
"""How a stretch of text spells its special characters.

HTML and attributes have only entities. In a shortcode's parameter a backslash escapes the quote, and in a JavaScript
string also itself. Data is a value of the front matter.
"""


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
    side: Side = "lone"
    name: str = ""
    """What an opening mark of a dialect shares with its closing one. Markdown's own pairs have none."""
    place: Place = "inline"
    prose: tuple[Value, ...] = ()
    destinations: tuple[Value, ...] = ()
    protects: bool = False
    """Nothing between this mark and its partner is prose."""
    partner: "Mark | None" = None
    markup: str = ""
    """What to write for it in a translation, if that is not its source."""


def kind_of(identity: str) -> str:
    return identity[: identity.index(":")]
