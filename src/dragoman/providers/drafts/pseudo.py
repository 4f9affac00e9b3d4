"""`pseudo`: text that stays readable, but shows what a layout does with accents and longer words."""

import asyncio
from collections.abc import Callable

from dragoman.providers.drafts.pieces import Cutter, Role, as_reply, with_outer_spaces
from dragoman.providers.model import Reply, Request
from dragoman.providers.names import PSEUDO

# Doubled vowels make English about a third longer, as German or Finnish would.
_LETTERS = str.maketrans(
    dict(zip("AEIOUCNSZcnsyz", "ÅÉÎÖÛÇÑŠŽçñšýž", strict=True))
    | {plain: accented * 2 for plain, accented in zip("aeiou", "åéîöû", strict=True)}
)


class PseudoClient:
    default_concurrency = 4
    identity = PSEUDO

    async def complete(self, build: Callable[[], Request]) -> Reply:
        await asyncio.sleep(0)  # Lets progress be shown, and Ctrl-C be heard.
        request = build()
        cutter = Cutter(request.terms)
        return as_reply([_disguise(unit, cutter) for unit in request.units])

    async def close(self) -> None:
        """It holds nothing."""


def _disguise(unit: str, cutter: Cutter) -> str:
    """The brackets show where a text is clipped, or joined to another."""
    pieces = cutter.cut(unit.strip())
    text = "".join(text.translate(_LETTERS) if role is Role.PROSE else text for text, role in pieces)
    return with_outer_spaces(unit, f"⟦{text}⟧") if text else unit
