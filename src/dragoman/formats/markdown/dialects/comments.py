"""Comments, of which some switch translation off and on or name a heading's anchor."""

import re

from dragoman.formats.markdown.marks import Mark, Side
from dragoman.formats.markdown.patterns import regex

SWITCH = "dragoman"

_SWITCH = regex(r"dragoman ?: ?(off|on)\b", re.I)
_ANCHOR = regex(r"#\S+")


def mark(start: int, end: int, content: str) -> Mark:
    content = " ".join(word for word in content.split() if word != ">")
    if switch := _SWITCH.match(content):
        side: Side = "open" if switch[1].lower() == "off" else "close"
        return Mark(start, end, f"comment:{content}", side, SWITCH, "own line", protects=True)
    kind = "anchor" if _ANCHOR.fullmatch(content) else "comment"
    return Mark(start, end, f"{kind}:{content}", place="own line")
