"""JavaScript in a page: imports, exports and expressions."""

import re
from itertools import accumulate

from dragoman.formats.markdown.dialects import comments, extensions
from dragoman.formats.markdown.marks import Mark, Value
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import DROPPED, Rule, Scanner
from dragoman.formats.model import MAX_NESTING
from dragoman.formats.source import too_deep

MODULE_STATEMENT = regex(
    r"""import\s++(?:(?:[\w$]++\s*+,?\s*+)?(?:\{[^{}]*+\}\s*+|\*\s*+as\s++[\w$]++\s++)?from\s*+)?
        (["'])[^"'\s]++\1[ \t]*+(?:;|\r?\n|\Z)
      | export\s++(?:const\s++[\w$]++\s*+=|(?:default\s++)?function\s++[\w$]++\s*+\()""",
    re.X,
)
_TOKEN = r"""//(?<!://)[^\n]*+|/\*(?:.*?\*/|.*+)|`(?:[^`\\]|\\.)*+`?
    |"(?:[^"\\\n]|\\.)*+"?|'(?<![\w>]')(?:[^'\\\n]|\\.)*+'?"""
_EXPRESSION_TOKEN = regex(rf"[{{}}]|{_TOKEN}", re.S | re.X)
_MODULE_TOKEN = regex(rf"[{{}}()\[\]]|\n(?=[ \t\r]*+\n)|{_TOKEN}", re.S | re.X)
_BRACE = regex("[{}]")
_RELATIVE_MODULE = regex(r"""\b(?:from|import|require)\s*+\(?\s*+(["'])(\.\.?/[^"'\n]*+)\1""")
_COMMENT = regex(r"\{\s*+/\*((?:[^*]|\*(?!/))*+)\*/\s*+\}")
_COMMENT_END = regex(r"\*/")
_LAYOUT = regex(r"\s+|[,;](?=\s*+[)\]}])")


def expression_end(scanner: Scanner, start: int) -> int | None:
    """The end of the braces that open at `start`."""
    end = _closing_brace(scanner, start)
    if end and scanner.text.count("{", start, end) > MAX_NESTING:
        depths = accumulate(1 if brace == "{" else -1 for brace in _BRACE.findall(scanner.text, start, end))
        if max(depths) > MAX_NESTING:
            raise too_deep(scanner.text.count("\n", 0, start) + 1)
    return end


def _closing_brace(scanner: Scanner, start: int) -> int | None:
    if scanner.exact_braces:
        depth = 0
        for token in _EXPRESSION_TOKEN.finditer(scanner.text, start):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                return token.end()
        # A stray brace, or a regular expression that looks like a string. Reading on again would take quadratic time.
        scanner.exact_braces = False
    return scanner.index(_brace_ends).get(start)


def _brace_ends(text: str) -> dict[int, int]:
    ends, unclosed = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            unclosed.append(brace.start())
        elif unclosed:
            ends[unclosed.pop()] = brace.end()
    return ends


def normalised(code: str) -> str:
    """Without what a formatter changes."""
    return _LAYOUT.sub("", code).replace("'", '"')


def relative_modules(text: str, start: int, end: int) -> tuple[Value, ...]:
    return tuple(Value(*path.span(2), "parameter", path[1]) for path in _RELATIVE_MODULE.finditer(text, start, end))


def _expression(scanner: Scanner, start: int, end: int) -> int | None:
    if scanner.text[end : end + 1] in ("#", ".", ":") and (stop := extensions.attribute_list(scanner, start, end)):
        return stop
    stop = expression_end(scanner, start)
    if stop is None:
        return None
    if _COMMENT.fullmatch(scanner.text, start, stop):
        return _comment(scanner, start, end)
    if scanner.text[start:stop] in ('{" "}', "{' '}"):  # How Prettier keeps a space at the end of a line.
        return scanner.add_opaque(Mark(start, stop, "space:"))
    identity = f"expression:{normalised(scanner.text[start:stop])}"
    return scanner.add_opaque(Mark(start, stop, identity, destinations=relative_modules(scanner.text, start, stop)))


def _comment(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_COMMENT_END, end)
    comment = closer and _COMMENT.match(scanner.text, start)
    return scanner.add_opaque(comments.mark(start, comment.end(), comment[1])) if comment else None


def _module(scanner: Scanner, start: int) -> int | None:
    """An import or export runs to the first blank line outside its brackets."""
    text = scanner.text
    if not MODULE_STATEMENT.match(text, start) and not (scanner.mdx and scanner.starts_block(start)):
        return None
    scanner.shows_mdx = True
    depth, stop = 0, len(text)
    for token in _MODULE_TOKEN.finditer(text, start):
        if token[0] == "\n" and depth <= 0:
            stop = token.start()
            break
        depth += (token[0] in "{([") - (token[0] in "})]")
    mark = Mark(start, stop, "module:", place="block", destinations=relative_modules(text, start, stop))
    return scanner.add(mark, "#")


def module_at_top(scanner: Scanner) -> int:
    """Where scanning goes on. The rule is triggered by a line end, and none comes before the first line."""
    start = int(scanner.text.startswith(DROPPED))
    return (scanner.text.startswith(("import ", "export "), start) and _module(scanner, start)) or 0


MODULE_RULES: list[Rule] = [(r"\n(?=import |export )", lambda scanner, start, end: _module(scanner, end))]
COMMENT_RULES: list[Rule] = [(r"\{/\*", _comment)]
EXPRESSION_RULES: list[Rule] = [(r"\{", _expression)]
