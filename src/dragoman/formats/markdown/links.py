"""The destinations of links: reading them, and writing others in their place."""

import re

from dragoman.formats.markdown.marks import Mark, Value
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spelling import decoded

_SPACE = r"[ \t]*+(?:\r?\n[ \t>]*+)?"
_LEADING_SPACE = regex(_SPACE)
_LABEL = regex(r"\[(?:[^\\\]]|\\.)*+\]:", re.S)
_BRACKETED = regex(r"<((?:[^\\<>\n]|\\.)*+)>")
_BARE = regex(r"(?:[^\s{]++|\{\{[^{}]*+\}\}|\{%[^{}]*+\}|\{)*+")
_SPACED = regex(r"""[^\s()<>"'{\\]++(?: [^\s()<>"'{=\\]++)++""")
_WRAPPING = regex(r"(?<![ \t])[ \t]*+\r?\n[ \t>]*+")
_TEMPLATE = regex(r"\{[{%]")
_UNSAFE = regex(r"""[\s()<>"'\\`|{}]""")


def closer(text: str, kind: str, opener: Mark, start: int, end: int) -> Mark:
    """The mark from a link's `]` to its end. The opener's identity is still the parser's name for the link's form."""
    form = opener.identity
    if form == "Inline":
        spaced = _SPACED.fullmatch(text, start + 2, end - 1)
        destination = Value(*spaced.span(), "markdown") if spaced else _destination(text, start + 2, end - 1)
        title = _WRAPPING.sub(" ", text[destination.end + len(destination.quote) : end - 1]).strip()[1:-1]
        identity = f"{kind}:{destination_of(text, destination)} {decoded(title, 'markdown')}".rstrip()
        return Mark(start, end, identity, "close", destinations=(destination,))
    if form.startswith("Reference"):
        return Mark(start, end, _reference(kind, text[start + 2 : end - 1]), "close")
    label = _WRAPPING.sub(" ", text[opener.end : start])
    end = start + (3 if form.startswith("Collapsed") else 1)
    return Mark(start, end, _reference(kind, label), "close", markup=f"][{label}]")


def _reference(kind: str, label: str) -> str:
    return f"{kind}:[{normal_label(label)}]"


def normal_label(label: str) -> str:
    return " ".join(_WRAPPING.sub(" ", label).casefold().split())


def in_definition(text: str, start: int, end: int) -> Value:
    label = _LABEL.match(text, start, end)
    return _destination(text, label.end() if label else end, end)


def _destination(text: str, start: int, end: int) -> Value:
    space = _LEADING_SPACE.match(text, start, end)
    start = space.end() if space else start
    if bracketed := _BRACKETED.match(text, start, end):
        return Value(*bracketed.span(1), "markdown", ">")
    bare = _BARE.match(text, start, end)
    return Value(start, bare.end() if bare else start, "markdown")


def destination_of(text: str, site: Value) -> str:
    return decoded(text[site.start : site.end], site.syntax)


def is_address(destination: str) -> bool:
    """What a template computes is not known until the site is built."""
    return bool(destination) and not _TEMPLATE.search(destination)


def written(site: Value, old: str, new: str) -> str:
    """How to spell the destination `new` where `old` stands."""
    if site.syntax == "parameter":  # A file's path, and no URL.
        new = explicitly_relative(new) if old.startswith(("./", "../")) else new
        return new.replace(site.quote, f"\\{site.quote}") if site.quote else new
    spared = " ()" if site.quote else ""
    new = _UNSAFE.sub(lambda found: found[0] if found[0] in spared and found[0] in old else _percent(found[0]), new)
    return new if decoded(new, site.syntax) == new else new.replace("&", "&amp;")


def explicitly_relative(path: str) -> str:
    """Without its dots, a bundler would take a path for the name of a package."""
    return path if path.startswith(("./", "../", "/")) else f"./{path}"


def _percent(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode())
