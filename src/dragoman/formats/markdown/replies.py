"""What a reply must be to take a passage's place, and what can be tidied without asking again."""

import re
from collections.abc import Iterator

from dragoman.formats.markdown.dialects.html import starts_block
from dragoman.formats.markdown.marks import Syntax, kind_of
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spelling import single_spaced
from dragoman.formats.markdown.wire import EMPHASIS, pieces_of, tag_of
from dragoman.formats.model import Rejected
from dragoman.formats.tags import TAG, check_tags, without_tags

_UNPRINTABLE = regex(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_KEPT_IN_DATA = regex(r"\{\{[^{}]*+\}\}|`[^`]++`|</?[A-Za-z][^<>]*+>|://[!-~]*[\w/]|\]\([^\s()\]]*+\)", re.A)
_ENDS_CALL = regex(r"(?<=[{])(?=[{%])|(?<=[%}])(?=\})")
_BACKSLASH_BEFORE_QUOTE = regex(r"""(?<!\\)\\++(?=["']|\Z)""")
_ODD_SPACING = regex(r"<g\d++>\s|</g(?<=\s</g)|/><g|</g\d++><g")
_PLAIN_KINDS = ("code:", "link:", "image:", "html:", "emphasis:", "strong:")
_ESCAPED = tuple("<{[|$\\")
_LINKS = ("link", "image", "url", "autolink", "footnote", "wiki")
_CONTROL_FLOW = ("statement", "branch", "half")


def accepted(passage: Prose, reply: str) -> str:
    if reply == passage.text:
        return reply
    reply = _tidied(passage, reply)
    if not without_tags(reply).strip():
        raise Rejected("The translation is empty.")
    check_tags(passage.text, reply)
    reply = _rewrapped(passage.text, reply)
    if passage.tags and TAG.findall(reply) != TAG.findall(passage.text):
        _check_order(passage, reply)
        _check_enclosures(passage, reply)
    if passage.syntax in (Syntax.DATA, Syntax.STRING, Syntax.SCRIPT):
        reply = _with_code_kept(passage.text, reply)
    return _spaced(passage, reply) if passage.tags and _may_need_spacing(passage, reply) else reply


def _tidied(passage: Prose, reply: str) -> str:
    if not reply.isprintable():
        reply = _UNPRINTABLE.sub(
            lambda found: found[0] if found[0] in passage.text else " " * found[0].isspace(), reply
        )
    if passage.text == passage.text.strip():
        reply = reply.strip()
    if "\n" in passage.text:
        return "\n".join(line.rstrip() for line in reply.splitlines())
    if passage.syntax is Syntax.STRING:
        # A parameter has no way to escape these.
        reply = reply if _ENDS_CALL.search(passage.text) else _ENDS_CALL.sub(" ", reply)
        reply = reply.replace("`", "'") if passage.quote == "`" else _BACKSLASH_BEFORE_QUOTE.sub("", reply.strip())
    return single_spaced(reply)


def _rewrapped(source: str, reply: str) -> str:
    """A pair that holds the whole source holds the whole translation: a table of contents wants only links."""
    opener = source[: source.find(">") + 1] if source.startswith("<g") else ""
    closer = opener.replace("<", "</")
    if not opener or not source.endswith(closer):
        return reply
    inner = single_spaced(reply.replace(opener, "").replace(closer, ""))
    return opener + _rewrapped(source[len(opener) : -len(closer)], inner) + closer


def _with_code_kept(source: str, reply: str) -> str:
    """A value in data has no tags. Code and the like that came back altered are put right, in their order."""
    for kept in dict.fromkeys(_KEPT_IN_DATA.findall(source)):
        if kept not in reply:
            altered = (found for found in _KEPT_IN_DATA.findall(reply) if found[0] == kept[0] and found not in source)
            if not (found := next(altered, None)):
                raise Rejected(f"The translation must keep {kept} unchanged.")
            reply = reply.replace(found, kept)
    return reply


def _check_order(passage: Prose, reply: str) -> None:
    """`if`, `else` and `endif` mean something else in another order, as do the halves of an element."""

    def flow(text: str) -> list[str]:
        return [token for token in TAG.findall(text) if kind_of(tag_of(passage, token).identity) in _CONTROL_FLOW]

    expected = flow(passage.text)
    if any(token.endswith("/>") for token in expected) and flow(reply) != expected:
        raise Rejected(f"These tags must keep their order: {' '.join(expected[:20])}.")


def _check_enclosures(passage: Prose, reply: str) -> None:
    """A link cannot hold another, an image's text holds no markup, and a template's block governs what it holds."""
    before, after = set(_enclosures(passage, passage.text)), set(_enclosures(passage, reply))
    for inner, outer in sorted(before ^ after):
        inner_kind, outer_kind = (kind_of(tag_of(passage, token).identity) for token in (inner, outer))
        if (inner, outer) in before and outer_kind == "statement":
            raise Rejected(f"The tag {inner} must stay inside {outer}.")
        if (inner, outer) in after and (outer_kind != "link" or inner_kind in _LINKS):
            raise Rejected(f"The tag {inner} must stay outside {outer}.")


def _enclosures(passage: Prose, text: str) -> Iterator[tuple[str, str]]:
    unclosed: list[str] = []
    for token in TAG.findall(text):
        encloses = kind_of(tag_of(passage, token).identity) in ("link", "image", "statement")
        if token[1] == "/":
            del unclosed[len(unclosed) - encloses :]
            continue
        yield from ((token, outer) for outer in unclosed)
        if encloses and token[-2] != "/":
            unclosed.append(token)


def _may_need_spacing(passage: Prose, reply: str) -> bool:
    return bool(_ODD_SPACING.search(reply)) or not all(tag.identity.startswith(_PLAIN_KINDS) for tag in passage.tags)


def _spaced(passage: Prose, reply: str) -> str:
    """Put spaces where the markup needs them, and take them from where it forbids them."""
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
    if passage.syntax is Syntax.MARKDOWN:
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
        is_new = pieces[index - 2] + pieces[index] not in passage.text
        follows_reference = tag_of(passage, pieces[index - 2]).identity.startswith(("link:[", "image:["))
        pieces[index - 1] = " " * (would_merge or (is_new and follows_reference and kind == "link"))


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
