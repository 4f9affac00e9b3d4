"""Taking apart a passage's text, or its translation."""

import re

from dragoman.formats.model import Passage, Tag
from dragoman.formats.tags import TAG

EMPHASIS = frozenset({"emphasis", "strong", "strike", "highlight"})

_TOKEN = re.compile(f"({TAG.pattern})")


def pieces_of(text: str) -> list[str]:
    """Words at the even places, which may be empty, and a numbered tag at each odd one."""
    return _TOKEN.split(text) if "<" in text else [text]


def tag_of(passage: Passage, token: str) -> Tag:
    return passage.tags[int(token.strip("<g/>")) - 1]


def end_of(token: str) -> int:
    """The index of a token's markup and span in its tag."""
    return int(token[1] == "/")
