"""What a reply must be to take a passage's place, and what can be tidied without asking again."""

import re
from collections.abc import Iterator

from dragoman.formats.markdown.marks import kind_of
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spacing import spaced
from dragoman.formats.markdown.spelling import single_spaced
from dragoman.formats.markdown.wire import tag_of
from dragoman.formats.model import Rejected
from dragoman.formats.tags import TAG, check_tags, without_tags

_UNPRINTABLE = regex(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_KEPT_IN_DATA = regex(r"\{\{[^{}]*+\}\}|`[^`]++`|</?[A-Za-z][^<>]*+>|://[!-~]*[\w/]|\]\([^\s()\]]*+\)", re.A)
_ENDS_CALL = regex(r"(?<=[{])(?=[{%])|(?<=[%}])(?=\})")
_BACKSLASH_BEFORE_QUOTE = regex(r"""(?<!\\)\\++(?=["']|\Z)""")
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
    if passage.syntax in ("data", "parameter", "script"):
        reply = _with_code_kept(passage.text, reply)
    return spaced(passage, reply) if passage.tags else reply


def _tidied(passage: Prose, reply: str) -> str:
    if not reply.isprintable():
        reply = _UNPRINTABLE.sub(
            lambda found: found[0] if found[0] in passage.text else " " * found[0].isspace(), reply
        )
    if passage.text == passage.text.strip():
        reply = reply.strip()
    if "\n" in passage.text:
        return "\n".join(line.rstrip() for line in reply.splitlines())
    if passage.syntax == "parameter":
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
