"""Inline syntax beyond CommonMark: addresses, emoji, keys, attribute lists, critic markup, wiki links."""

import re

from dragoman.formats.markdown.dialects.attributes import forbid_translation, parameters, prose_of, signature_of
from dragoman.formats.markdown.marks import Mark
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import Handler, Rule, Scanner

EMOJI_NAME = r"(?:[0-9_+-]*+[a-z][a-z0-9_+-]*+|[+-]1|100)"

_SCHEME = regex(r"[A-Za-z][A-Za-z0-9+]{1,15}\Z")
_MAILBOX = regex(r"(?:mailto:)?[A-Za-z0-9][A-Za-z0-9._+-]{0,63}\Z")
_ADDRESS_PART = regex(r"""[^\s<>"`\\|()\[\]{}]++|\{\{[^{}\n]*+\}\}|\{\w++\}|\([^\s<>()|]*+\)|\[\w*+\]""")
_ENTITY_AT_END = regex(r"&\w{1,32};\Z")
_LONGEST_ADDRESS = 8000
_TRAILING = "?!.,:;*_~'"
_LIST_ITEM = r"""[#.][^\s{}]++|[\w:-]++(?:=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}]++))?"""
_ATTRIBUTE_LIST = regex(rf"\{{(?::[^{{}}\n]*+|(?:[ \t]*+(?:{_LIST_ITEM}),?){{1,50}}+[ \t]*+)\}}")
_IS_ATTRIBUTE_LIST = regex(r"\{\s*+[:#.]|[^=]*+=")
_VARIABLE = regex(r"\{[ \t]*+[A-Za-z_$][\w.$-]*+[ \t]*+\}", re.A)
_FILE_OR_SIZE = regex(r"(?:\.[A-Za-z]\w{1,4}(?:#[\w-]*+)?| =\d*+x\d*+)\)\Z")
_EXTENSION_END = regex(r"\{:/\w*+\}")
_CRITIC_ENDS = {mark: regex(re.escape(mark.replace(">", "<") + "}")) for mark in ("++", "--", "==", "~~", ">>")}
_HIGHLIGHTS = {
    "==": regex(r"[^\s=][^=]*+(?<!\s)(?===(?![\w=]))"),
    "^^": regex(r"[^\s^][^^]*+(?<!\s)(?=\^\^(?![\w^]))"),
}


def _address_end(text: str, start: int) -> int:
    """Where a bare address ends: as on GitHub, and also at the punctuation of other scripts."""
    end = start
    while part := _ADDRESS_PART.match(text, end, start + _LONGEST_ADDRESS):
        end = part.end()
    if not text[start:end].isascii():
        end = next((i for i in range(start, end) if _leaves_address(text[i - 1], text[i])), end)
    if entity := _ENTITY_AT_END.search(text, max(start, end - 34), end):
        end = entity.start()
    return start + len(text[start:end].rstrip(_TRAILING))


def _leaves_address(previous: str, character: str) -> bool:
    if character.isascii():
        return False
    return not character.isalnum() or (character >= "\u2e80" and previous.isascii() and previous.isalnum())


def _look_back(scanner: Scanner, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
    floor = scanner.marks[-1].end if scanner.marks else 0
    return pattern.search(scanner.text, max(floor, position - 72), position)


def _url(scanner: Scanner, start: int, end: int) -> int | None:
    scheme = _look_back(scanner, _SCHEME, start)
    return _address(scanner, scheme.start(), end) if scheme else None


def _address(scanner: Scanner, start: int, end: int) -> int | None:
    stop = _address_end(scanner.text, end)
    return scanner.add_span("url", start, stop) if stop > end else None


def _email(scanner: Scanner, start: int, end: int) -> int | None:
    mailbox = _look_back(scanner, _MAILBOX, start)
    return scanner.add_span("url", mailbox.start(), end) if mailbox else None


def _lone(kind: str) -> Handler:
    return lambda scanner, start, end: scanner.add_span(kind, start, end)


def _footnote(scanner: Scanner, start: int, end: int) -> int:
    """The parser knows only those that the page defines, so this is a mark without a mask."""
    return scanner.add(Mark(start, end, f"footnote:{scanner.text[start + 2 : end - 1]}"))


def attribute_list(scanner: Scanner, start: int, end: int) -> int | None:
    match = _ATTRIBUTE_LIST.match(scanner.text, start)
    if not match or not _IS_ATTRIBUTE_LIST.match(match[0]):
        variable = _VARIABLE.match(scanner.text, start)
        return scanner.add_span("variable", start, variable.end()) if variable else None
    attributes = parameters(scanner.text, end, match.end() - 1, "attribute")
    identity = f"attributes:{signature_of(attributes)}"
    mark = Mark(start, match.end(), identity, place="own line", prose=prose_of(attributes))
    mark.protects = forbid_translation(attributes)
    return scanner.add_opaque(mark)


def _loose_destination(scanner: Scanner, start: int, end: int) -> int | None:
    """Some dialects accept spaces in a file's name, or an image's size after it."""
    if not _FILE_OR_SIZE.search(scanner.text, start, end):
        return None
    scanner.masks[start] = scanner.text[start:end].replace(" ", "%")
    return end


def _escaped_anchor(scanner: Scanner, start: int, end: int) -> int:
    name = scanner.text[start:end].strip("\\{}")
    return scanner.add_opaque(Mark(start, end, f"attributes:{name}"))


def _kramdown_extension(scanner: Scanner, start: int, end: int) -> int:
    closer = scanner.find(_EXTENSION_END, end)
    return scanner.add_span("listing", start, closer.end() if closer else end, "own line")


def _critic(scanner: Scanner, start: int, end: int) -> int | None:
    symbol = scanner.text[start + 1 : end]
    closer = scanner.find(_CRITIC_ENDS[symbol], end)
    if not closer or closer.start() in scanner.expected:
        return None
    if symbol in (">>", "~~"):
        return scanner.add_span("critic", start, closer.end()) if closer.end() <= scanner.blank_line(end) else None
    return _pair(scanner, f"critic:{symbol}", start, end, *closer.span())


def _highlight(scanner: Scanner, start: int, end: int) -> int | None:
    symbol = scanner.text[start:end]
    words = _HIGHLIGHTS[symbol].match(scanner.text, end, scanner.paragraph_end(end))
    return _pair(scanner, f"highlight:{symbol}", start, end, words.end(), words.end() + 2) if words else None


def _pair(scanner: Scanner, identity: str, start: int, end: int, close: int, stop: int) -> int:
    scanner.expected[close] = Mark(close, stop, identity, "close", identity, "own line")
    return scanner.add(Mark(start, end, identity, "open", identity, "own line"))


ADDRESS_RULES: list[Rule] = [
    (r"://", _url),
    (r"www\.(?<![\w.-]www\.)(?=\w)", _address),
    (r"@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++", _email),
]
RULES: list[Rule] = [
    (r"\\\{#[\w-]++\\?\}", _escaped_anchor),
    (r"<(?:[A-Za-z][A-Za-z0-9+.-]{1,31}:(?![\w-]++/?>)[^\s<>]*+|[\w.+-]++@[\w.-]++)>", _lone("autolink")),
    (rf":(?<![A-Za-z0-9]:){EMOJI_NAME}:(?![A-Za-z0-9])", _lone("emoji")),
    (r":(?<![A-Za-z0-9:]:)[a-z][\w-]*+\[[^\[\]\n]*+\](?![(\[])(?:\{[^{}\n]*+\})?", _lone("directive")),
    (r"""\+\+(?<![A-Za-z0-9+]\+\+)(?:[\w-]++|"[^"\n]++")(?:\+(?:[\w-]++|"[^"\n]++"))*+\+\+""", _lone("keys")),
    (r"""\]\([^\s()\]<>"'`{\\]++(?: [^\s()\]<>"'`{\\]++)++\)""", _loose_destination),
    (r"\[\^[^\s\[\]]++\]", _footnote),
    (r"\[\[[^\[\]\n]++\]\](?![(\[])", _lone("wiki")),
    (r"!\[\[[^\[\]\n]++\]\](?![(\[])", _lone("wiki")),
    (r"==(?<![\w=]==)", _highlight),
    (r"\^\^(?<![\w^]\^\^)", _highlight),
]
BRACE_RULES: list[Rule] = [
    (r"\{(?:\+\+|--|==|~~|>>)", _critic),
    (r"\{::(?:comment|nomarkdown)\}", _kramdown_extension),
    (r"\{[a-z][\w:-]*+\}`[^`\n]++`", _lone("role")),
    (r"\{", attribute_list),
]
