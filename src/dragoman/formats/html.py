"""Checking the HTML and rich-text tags of a message."""

import re
from collections import Counter

from dragoman.formats.model import Rejected
from dragoman.formats.variables import HTML_TAG

# Alone, these are markup. Any other lone `<word>`, such as `<unknown>` or `<link>`, is prose.
_ELEMENT = re.compile(
    r"<(?:a|b|br|button|code|div|em|embed|h[1-6]|hr|i|iframe|img|kbd|li|ol|p|pre|script"
    r"|small|span|strong|style|sub|sup|svg|td|textarea|th|tr|u|ul|wbr)\s*>",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\s</>]+")
_PROSE_ATTRIBUTE = re.compile(r"""\s(?:title|alt|placeholder|label|aria-label)=("|')((?:(?!\1).)*+)\1""", re.DOTALL)
_OPENING = re.compile(r"<[A-Za-z/!]")


def check_html(source: str, translation: str) -> None:
    """Tags may move or repeat, and their titles may be translated. None is lost, invented or badly nested."""
    if "<" not in source and "<" not in translation:
        return
    wanted, found = _tags(source), _tags(translation)
    before, after = ({_identity(tag): tag for tag in tags} for tags in (wanted, found))
    if lost := Counter(map(_identity, wanted)) - Counter(map(_identity, found)):
        raise Rejected(f"The translation must keep {' '.join(before[identity] for identity in lost)} unchanged.")
    if invented := [tag for identity, tag in after.items() if identity not in before]:
        raise Rejected(f"The translation has {' '.join(invented)}, which its source does not.")
    if wanted and _unclosed_brackets(translation) > _unclosed_brackets(source):
        raise Rejected("The translation has a < that would start a tag.")
    _check_nesting(wanted, found)


def check_persons_html(source: str, translation: str) -> None:
    """A person may change attributes and add or drop line breaks, but keeps the other elements."""
    if "<" not in source:
        return
    wanted, found = _tags(source), _tags(translation)
    kept = {_name(tag) for tag in found} | {"br"}
    if lost := [tag for tag in wanted if _name(tag) not in kept]:
        raise Rejected(f"The translation must keep {' '.join(lost)}.")
    _check_nesting(wanted, found)


def bracketed_words(text: str) -> str:
    """What people read between angle brackets: attributes such as `alt`, and what only looks like a tag."""
    tags = set(_tags(text))
    return " ".join(
        " ".join(value for _, value in _PROSE_ATTRIBUTE.findall(tag)) if tag in tags else tag[1:-1]
        for tag in HTML_TAG.findall(text)
    )


def _tags(text: str) -> list[str]:
    candidates: list[str] = HTML_TAG.findall(text)
    closed = {_name(tag) for tag in candidates if tag.startswith("</")}
    return [tag for tag in candidates if _name(tag) in closed or _is_markup(tag)]


def _is_markup(tag: str) -> bool:
    return tag.endswith("/>") or "=" in tag or _ELEMENT.fullmatch(tag) is not None


def _name(tag: str) -> str:
    return next(_NAME.finditer(tag))[0].lower()


def _identity(tag: str) -> str:
    return " ".join(_PROSE_ATTRIBUTE.sub(" prose", tag).replace("/>", " />").split())


def _unclosed_brackets(text: str) -> int:
    return len(_OPENING.findall(HTML_TAG.sub("", text)))


def _check_nesting(wanted: list[str], found: list[str]) -> None:
    paired = {_name(tag) for tag in wanted if tag.startswith("</")}
    if _is_nested(wanted, paired) and not _is_nested(found, paired):
        raise Rejected("The translation's tags must open before they close, and must not overlap.")


def _is_nested(tags: list[str], paired: set[str]) -> bool:
    still_open = []
    for tag in tags:
        if _name(tag) not in paired or tag.endswith("/>"):
            continue
        if not tag.startswith("</"):
            still_open.append(_name(tag))
        elif not still_open or still_open.pop() != _name(tag):
            return False
    return not still_open
