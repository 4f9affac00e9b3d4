"""Put spaces into a reply where its markup needs them, and take them from where it forbids them."""

from dragoman.formats.markdown.dialects.html import starts_block
from dragoman.formats.markdown.marks import kind_of
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spelling import single_spaced
from dragoman.formats.markdown.wire import EMPHASIS, pieces_of, tag_of
from dragoman.formats.model import Rejected

_ODD_SPACING = regex(r"<g\d++>\s|</g(?<=\s</g)|/><g|</g\d++><g")
_PLAIN_KINDS = ("code:", "link:", "image:", "html:", "emphasis:", "strong:")
_ESCAPED = tuple("<{[|$\\")


def spaced(passage: Prose, reply: str) -> str:
    if not _ODD_SPACING.search(reply) and all(tag.identity.startswith(_PLAIN_KINDS) for tag in passage.tags):
        return reply
    pieces = pieces_of(reply)
    kinds = {index: kind_of(tag_of(passage, pieces[index]).identity) for index in range(1, len(pieces), 2)}
    for index, kind in kinds.items():
        if kind in EMPHASIS and pieces[index][1] == "/":
            _move_space(pieces, index, 1)
    for index, kind in reversed(kinds.items()):
        if kind in EMPHASIS and pieces[index][1] != "/":
            _move_space(pieces, index, -1)
    for index, kind in kinds.items():
        _keep_apart(passage, pieces, index, kind, kinds.get(index - 2))
    if passage.syntax == "markdown":
        _keep_from_line_start(passage, pieces, kinds)
    return single_spaced("".join(pieces))


def _keep_from_line_start(passage: Prose, pieces: list[str], kinds: dict[int, str]) -> None:
    """A comment or a block's tag would start a block of HTML there. It shows nothing, so it goes behind a word."""
    starts_line, held = not passage.text.startswith(pieces[1]), ""
    for index, piece in enumerate(pieces):
        if index % 2 == 0 and piece.strip():
            word, space, rest = piece.lstrip().partition(" ") if held else (piece, "", "")
            pieces[index], starts_line, held = word + held + space + rest, False, ""
        elif index % 2 and starts_line and piece.endswith("/>") and starts_block(tag_of(passage, piece).markup[0]):
            pieces[index], held = "", held + piece
        elif index % 2:
            starts_line = kinds[index] == "break"
    pieces[-1] += held


def _move_space(pieces: list[str], index: int, outwards: int) -> None:
    inner = pieces[index - outwards]
    pieces[index - outwards] = inner.rstrip() if outwards > 0 else inner.lstrip()
    if outwards > 0:
        pieces[index + 1] = inner[len(pieces[index - 1]) :] + pieces[index + 1]
    else:
        pieces[index - 1] += inner[: len(inner) - len(pieces[index + 1])]


def _keep_apart(passage: Prose, pieces: list[str], index: int, kind: str, previous: str | None) -> None:
    before, after = pieces[index - 1], pieces[index + 1]
    touches = previous is not None and not before
    if kind == "break":
        pieces[index - 1], pieces[index + 1] = before.rstrip(" "), after.lstrip(" ")
        if _is_at_an_end(pieces, index):
            raise Rejected(f"The tag {pieces[index]} is a line break, so it must have words on both sides.")
    elif kind in ("attributes", "anchor") and _is_at_an_end(pieces, index):
        raise Rejected(f"The tag {pieces[index]} must be neither the first nor the last thing in the translation.")
    elif kind == "url":
        _keep_address_apart(passage, pieces, index)
    elif kind in ("emoji", "math", "keys", "directive"):
        pieces[index - 1] += " " * (_is_ascii_word(before[-1:]) or (touches and previous == kind == "math"))
        pieces[index + 1] = " " * (after[:1].isdigit() if kind == "math" else _is_ascii_word(after[:1])) + after
    elif touches and previous != "break" and not _opens(pieces[index - 2]) and pieces[index][1] != "/":
        would_merge = kind in ("attributes", "variable") or previous == kind in ("code", "strike", "highlight")
        pieces[index - 1] = " " * (would_merge or (kind == "link" and _would_be_label(passage, pieces, index)))


def _would_be_label(passage: Prose, pieces: list[str], index: int) -> bool:
    """Whether a link has come to touch a reference, as in `[a][b][c]`."""
    previous, link = tag_of(passage, pieces[index - 2]), tag_of(passage, pieces[index])
    return previous.identity.startswith(("link:[", "image:[")) and previous.spans[-1][1] != link.spans[0][0]


def _is_at_an_end(pieces: list[str], index: int) -> bool:
    return (index == 1 and not pieces[0].strip(" ")) or (index + 2 == len(pieces) and not pieces[-1].strip(" "))


def _opens(token: str) -> bool:
    return "/" not in token


def _is_ascii_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _keep_address_apart(passage: Prose, pieces: list[str], index: int) -> None:
    """A bare address takes in all that follows it up to a space, but for closing punctuation."""
    token, before = pieces[index], pieces[index - 1]
    if before and not before[-1].isspace() and before[-1] != "(" and before[-1] + token not in passage.text:
        pieces[index - 1] += " "
    following = index + 1
    while not pieces[following] and following + 1 < len(pieces) and pieces[following + 1][1] == "/":
        following += 2
    word = pieces[following].partition(" ")[0]
    is_last = " " in pieces[following] or following + 1 == len(pieces)
    as_in_source = "".join(pieces[index:following]) + word + ("" if is_last else pieces[following + 1])
    if not (is_last and not word.strip("?!.,;)")) and (word.startswith(_ESCAPED) or as_in_source not in passage.text):
        pieces[following] = " " + pieces[following]
