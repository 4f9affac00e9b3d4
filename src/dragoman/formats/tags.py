"""Numbered tags, which stand for inline markup on the wire: `<g1>words</g1>` and `<g2/>`."""

import re
from collections import Counter

from dragoman.formats.model import Rejected

TAG = re.compile(r"<(?:/g[0-9]+|g[0-9]+/?)>")
_PAIR_THAT_MAY_BE_EMPTY = re.compile(r"<g[0-9]+>(?![^\W_])")


def without_tags(text: str) -> str:
    return TAG.sub("", text)


def check_tags(source: str, reply: str) -> None:
    """Raise `Rejected` unless each tag of `source` is in `reply` once, well nested, and no pair lost its words."""
    expected, found = TAG.findall(source), TAG.findall(reply)
    if not expected and not found:
        return
    if expected != found:
        _check_counts(Counter(expected), Counter(found))
        _check_nesting(found)
    if "</" in source and _PAIR_THAT_MAY_BE_EMPTY.search(reply):
        _check_words(source, reply)


def _check_words(source: str, reply: str) -> None:
    if emptied := _pairs_with_words(source) - _pairs_with_words(reply):
        name = min(emptied)
        raise Rejected(f"The tags <{name}> and </{name}> must still have words between them.")


def _check_counts(expected: Counter[str], found: Counter[str]) -> None:
    if lost := expected - found:
        raise Rejected(f"The translation lost {_listed(lost)}. Each tag must appear exactly once.")
    if invented := found.keys() - expected.keys():
        raise Rejected(f"The translation has {_listed(Counter(sorted(invented)))}, which the source does not have.")
    if repeated := found - expected:
        raise Rejected(f"The translation repeats {_listed(repeated)}. Each tag must appear exactly once.")


def _listed(tags: Counter[str]) -> str:
    return ", ".join(list(tags)[:10])


def _check_nesting(tags: list[str]) -> None:
    unclosed: list[str] = []
    for tag in tags:
        if tag[1] == "/":
            if not unclosed or unclosed.pop() != tag.replace("/", ""):
                raise Rejected(f"The tag {tag} is out of place. Pairs of tags must be properly nested.")
        elif tag[-2] != "/":
            unclosed.append(tag)


def _pairs_with_words(text: str) -> set[str]:
    """The names of the pairs that hold a letter or a digit, at any depth."""
    worded: set[str] = set()
    waiting: list[str] = []
    position = 0
    for match in TAG.finditer(text):
        if waiting and any(map(str.isalnum, text[position : match.start()])):
            worded.update(waiting)
            waiting.clear()
        tag, position = match[0], match.end()
        if tag[1] == "/":
            del waiting[-1:]
        elif tag[-2] != "/":
            waiting.append(tag[1:-1])
    return worded
