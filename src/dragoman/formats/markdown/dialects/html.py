"""HTML, and the components of JSX and Vue."""

import re

from dragoman.formats.markdown.dialects import comments, mdx
from dragoman.formats.markdown.dialects.attributes import (
    Attribute,
    forbid_translation,
    literal,
    prose_of,
    signature_of,
)
from dragoman.formats.markdown.marks import Mark, Side, Value
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import Rule, Scanner


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_STARTS_BLOCK = _names(
    """address article aside base basefont blockquote body caption center col colgroup dd details dialog dir div dl dt
    fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link
    main menu menuitem nav noframes ol optgroup option p param search section summary table tbody td tfoot th thead
    title tr track ul"""
)
_BLOCK = (_STARTS_BLOCK | _names("audio meta noscript select source template video")) - {"title"}  # SVG has one too.
_INLINE = _names(
    """a abbr b bdi bdo big br button cite code data del dfn em font i img input ins kbd label mark output q rp rt ruby
    s samp small span strike strong sub sup time tt u var wbr"""
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_CODE = _names("code codeblock kbd math mermaid samp tt var")
_RAW_CLOSERS = {name: regex(rf"</{name}\s*+>", re.I) for name in ("pre", "script", "style", "textarea")}
_DESTINATIONS = _names("href poster src")
_MOST_ATTRIBUTES = 200

_NAME = regex(r"</?([A-Za-z_$][\w.:$-]*+|(?=>))")
_SPACE = regex(r"\s*+")
_ATTRIBUTE_NAME = regex(r"""([^\s"'<>/={}`]++)(\s*+=\s*+)?""")
_TEMPLATE = r"\{\{[^{}]*+\}\}|\{%[^{}]*+\}"
_VALUE = regex(rf""""(?:[^"{{]++|{_TEMPLATE}|\{{)*+"|'(?:[^'{{]++|{_TEMPLATE}|\{{)*+'""")
_BARE_VALUE = regex(r"""(?:[^\s"'<>`/]|/(?!>))++""")
_STRING_EXPRESSION = regex(r"""\{\s*+((["'`])(?:(?!\2|(?<=\$)\{)[^\\]|\\[\\"'`{])*+\2)\s*+\}""")
_SOURCE_IN_SET = regex(r"([^\s,](?:[^\s,]|,++(?=\S))*+)[^,]*+")
_UNDERLINE = regex(r"\n(?:-++|=++)\r?\n")
_COMMENT_START = regex("<!--")
_COMMENT_END = regex("-->")
_INCLUDE = regex(r"<!--\s*+@include:\s*+([^\s{#]+?)(?=[\s{#]|-->)")
_DECLARATION_ENDS = {"<?": regex(r"\?>"), "<![": regex(r"\]\]>"), "<!": regex(">")}


def _tag(scanner: Scanner, start: int, end: int) -> int | None:
    opening = _NAME.match(scanner.text, start)
    if not opening or not (scanner.mdx or opening[1][:1].isalpha()):
        return None
    parsed = _attributes(scanner, start, opening.end())
    name = opening[1].lower() if opening[1].isupper() and not scanner.mdx else opening[1]
    if parsed is None or _UNDERLINE.search(scanner.text, start, parsed[1]):
        return _malformed_block(scanner, start) if name in _STARTS_BLOCK else None
    mark = _tag_mark(scanner.text, start, name, *parsed)
    if mark.side == "open" and name in _RAW_CLOSERS:
        return _raw_element(scanner, mark)
    # These start no block of HTML: what follows them is Markdown.
    holds_markdown = scanner.mdx or any(item.name == "markdown" and item.text != "0" for item in parsed[0])
    if holds_markdown or (name not in _STARTS_BLOCK and scanner.line_end(start) < mark.end):
        return scanner.add_opaque(mark)
    return scanner.add(mark, ("<p" if name in _STARTS_BLOCK else "<x").ljust(mark.end - start - 1) + ">")


def starts_block(markup: str) -> bool:
    """Whether this would turn a paragraph into a block of HTML if it stood first in its line."""
    name = _NAME.match(markup)
    return markup.startswith(("<!", "<?")) or (name is not None and name[1].lower() in {*_STARTS_BLOCK, *_RAW_CLOSERS})


def _malformed_block(scanner: Scanner, start: int) -> int | None:
    """It starts a block of HTML all the same, and a browser reads it as a tag up to the next `>`."""
    if scanner.mdx or not scanner.starts_line(start):
        return None
    closer = scanner.find(_DECLARATION_ENDS["<!"], start)
    end = min(closer.end() if closer else len(scanner.text), scanner.blank_line(start))
    return scanner.add(Mark(start, end, "element:", place="block"), "<p")


def _tag_mark(text: str, start: int, name: str, attributes: list[Attribute], end: int) -> Mark:
    side: Side = "close" if text[start + 1] == "/" else "lone" if text[end - 2] == "/" or name in _VOID else "open"
    inline = name in _INLINE or side == "lone"
    return Mark(
        start,
        end,
        f"{'html' if name in _INLINE else 'element'}:{name} {signature_of(attributes)}".rstrip(),
        side,
        f"<{name}",
        "block" if name in _BLOCK else "inline" if inline else "own line",
        prose=prose_of(attributes),
        destinations=tuple(value for attribute in attributes for value in _destinations(text, attribute)),
        protects=forbid_translation(attributes) or name.lower() in _CODE,
    )


def _attributes(scanner: Scanner, start: int, position: int) -> tuple[list[Attribute], int] | None:
    """The attributes and the end of the tag at `start`, or None if it is no tag."""
    text = scanner.text
    attributes: list[Attribute] = []
    while len(attributes) < _MOST_ATTRIBUTES:
        position = _skip_space(scanner, start, position)
        if text.startswith((">", "/>"), position):
            return attributes, text.index(">", position) + 1
        is_apart = scanner.mdx or text[position - 1] not in "\"'" or text.startswith("{", position)
        parsed = _attribute(scanner, position) if is_apart else None
        if parsed is None:
            return None
        attribute, position = parsed
        attributes.append(attribute)
    return None


def _skip_space(scanner: Scanner, start: int, position: int) -> int:
    """Skip white space, and the markers of a block quote that a tag wraps in."""
    end = _after_space(scanner.text, position)
    if scanner.text.startswith(">", end) and "\n" in scanner.text[position:end]:
        for _ in range(scanner.quote_depth(start)):
            if scanner.text.startswith(">", end):
                end = _after_space(scanner.text, end + 1)
    return end


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _attribute(scanner: Scanner, position: int) -> tuple[Attribute, int] | None:
    text, name = scanner.text, ""
    if named := _ATTRIBUTE_NAME.match(text, position):
        name, position = named[1], named.end()
        if not named[2]:
            return Attribute(name), position
    if text.startswith("{", position):
        if name and (string := _STRING_EXPRESSION.match(text, position)):
            return literal(name, text, *string.span(1), "script"), string.end()
        end = mdx.expression_end(scanner, position)
        return (_code_attribute(text, name, position, end), end) if end else None
    value = name and (_VALUE.match(text, position) or _BARE_VALUE.match(text, position))
    return (literal(name, text, *value.span(), "attribute"), value.end()) if value else None


def _code_attribute(text: str, name: str, start: int, end: int) -> Attribute:
    return Attribute(name, mdx.normalised(text[start:end]), modules=mdx.relative_modules(text, start, end))


def _destinations(text: str, attribute: Attribute) -> tuple[Value, ...]:
    value, name = attribute.value, attribute.name.lower()
    if value and name in _DESTINATIONS:
        return (value,)
    if value and name == "srcset":
        sources = _SOURCE_IN_SET.finditer(text, value.start, value.end)
        return tuple(Value(*source.span(1), value.syntax, value.quote) for source in sources)
    return attribute.modules


def _raw_element(scanner: Scanner, mark: Mark) -> int:
    closer = scanner.find(_RAW_CLOSERS[mark.name[1:]], mark.end)
    if closer or _starts_html(scanner.prefix(mark.start)):
        mark.end = closer.end() if closer else len(scanner.text)
    mark.side, mark.place = "lone", "block"
    if mark.name == "<script":
        mark.destinations += mdx.relative_modules(scanner.text, mark.start, mark.end)
    return _add_closed(scanner, mark)


def _comment(scanner: Scanner, start: int, end: int) -> int | None:
    closer, prefix = scanner.find(_COMMENT_END, start + 2), scanner.prefix(start)
    if prefix is None and not (closer and (scanner.mdx or _may_end_at(scanner, start, closer.start()))):
        return None
    stop = closer.end() if closer else len(scanner.text)
    if prefix is not None and not _starts_html(prefix):
        other = scanner.find(_COMMENT_START, end)
        if not closer or (other and scanner.blank_line(end) < other.start() < stop):
            return None
    mark = comments.mark(start, stop, scanner.text[end : stop - 3])
    if include := _INCLUDE.match(scanner.text, start, stop):
        mark.destinations = (Value(*include.span(1), "parameter"),)
    if prefix is None or scanner.mdx or scanner.ends_line(stop):
        return _add_closed(scanner, mark)
    if ":" in prefix or not _starts_html(prefix):  # In MkDocs this starts a paragraph, not a line of HTML.
        return scanner.add_opaque(mark)
    is_wrapped = scanner.line_end(stop) < scanner.paragraph_end(stop) - 1
    if is_wrapped and (prefix.strip(" >") or scanner.starts_block(start)):
        return _lead_paragraph(scanner, mark)
    return _add_closed(scanner, mark)


def _starts_html(prefix: str | None) -> bool:
    """Further in, it may stand in indented code, where it need not be closed."""
    return prefix is not None and not prefix.startswith(("    ", "\t"))


def _lead_paragraph(scanner: Scanner, comment: Mark) -> int:
    """Most dialects see one paragraph after a comment. CommonMark ends a block with its line, so that must end."""
    line_end = scanner.line_end(comment.end)
    scanner.expected[line_end] = Mark(line_end, scanner.next_content(line_end), "break:")
    comment.place = "block"
    return scanner.add_opaque(comment)


def _may_end_at(scanner: Scanner, start: int, position: int) -> bool:
    """A comment that starts within a line ends with its paragraph, unless it follows a tag."""
    return position < scanner.blank_line(start) or scanner.text[max(0, start - 9) : start].rstrip().endswith(">")


def _declaration(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_DECLARATION_ENDS[scanner.text[start:end]], end)
    if not closer or not (scanner.starts_line(start) or closer.start() < scanner.blank_line(end)):
        return None
    mark = Mark(start, closer.end(), f"comment:{scanner.unwrapped(start, closer.end())}", place="own line")
    return _add_closed(scanner, mark)


def _add_closed(scanner: Scanner, mark: Mark) -> int:
    """Record HTML that, at the start of a line, makes a block which ends with that line."""
    if scanner.mdx:
        return scanner.add_opaque(mark)
    return scanner.add(mark, "<?".ljust(mark.end - mark.start - 2) + "?>")


RULES: list[Rule] = [
    (r"<!--", _comment),
    (r"<(?:\?|!\[(?=CDATA\[)|!(?=[A-Za-z]))", _declaration),
    (r"<(?=[A-Za-z_$/>])", _tag),
]
