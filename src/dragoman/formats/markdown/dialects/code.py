"""Code and mathematics, inside which no other rule applies."""

import re
from bisect import bisect_left
from collections import defaultdict

from dragoman.formats.markdown.dialects.templates import included_files
from dragoman.formats.markdown.marks import Mark
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.scanner import Rule, Scanner

_FENCE_LINE = r"(?P<prefix>[ \t>]*+)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?=\r?\n|\Z)"
_FENCE = regex(rf"\n{_FENCE_LINE}")
_FENCE_OR_OUTDENT = regex(rf"\n(?:(?= ?[^\s])|{_FENCE_LINE})")
_FENCE_OR_QUOTE_END = regex(rf"\n(?:(?![ \t]*+>)|{_FENCE_LINE})")
_ANY_FENCE = regex(r"\n([ \t>]*+(?:`{3,}+|~{3,}+))")
_BACKTICKS = regex("`+")
_BACKTICK = regex("`")
_BARE_PIPE = regex(r"(?<!\\)\|")
_DOLLARS = regex(r"\$\$")
_INLINE_MATH = regex(
    r"""\$`[^`]++`\$
      | \$(?!\s) (?:\([^()$`]*+\) | [^$\\`|] | \\. | \|(?![ ]))++ (?<!\s)\$(?!\d)
      | \$[ ] (?=[^$`|]*?(?:\\[a-z]|[_^]\{)) [^$`|]++ (?<=[ ])\$(?!\w)""",
    re.S | re.X,
)
_FORMULA = regex(r"\A\s|[\\^_=+{<>]|\A.\Z|\A\w\(")
_TEX_CLOSERS = {opener: regex(re.escape(opener.translate({40: ")", 91: "]"}))) for opener in ("\\(", "\\[")}
_TEX_ENVIRONMENT = regex(r"\\(begin|end)\{[A-Za-z]+\*?\}")


def _skip(scanner: Scanner, start: int, end: int) -> None:
    """The parser knows this syntax, and no rule may look inside it."""


def _backticks(scanner: Scanner, start: int, end: int) -> int | None:
    if end - start >= 3 and scanner.starts_line(start):
        later = scanner.find(_BACKTICK, end)
        if not later or later.start() > scanner.line_end(end):
            return _fence(scanner, start, end)
    starts = scanner.index(_backtick_runs)[end - start]
    closer = bisect_left(starts, end)
    if closer == len(starts) or starts[closer] > scanner.paragraph_end(end):
        return None
    close = starts[closer]
    if not _BARE_PIPE.search(scanner.text, end, close):
        return close + end - start
    # Some dialects let a table cell hold such code, and none would want its halves translated.
    return scanner.add_opaque(Mark(start, close + end - start, f"code:{scanner.unwrapped(end, close)}"))


def _backtick_runs(text: str) -> dict[int, list[int]]:
    starts = defaultdict(list)
    for run in _BACKTICKS.finditer(text):
        starts[run.end() - run.start()].append(run.start())
    return starts


def _fence(scanner: Scanner, start: int, end: int) -> int | None:
    prefix = scanner.prefix(start)
    if prefix is None:
        return None
    stop, closed = _fence_end(scanner, prefix, scanner.text[start:end], end)
    if closed and scanner.text.startswith("mdx-code-block", end):
        return _live_block(scanner, start, stop)
    mark = Mark(start, stop, "fence:", place="block", destinations=included_files(scanner.text, end, stop))
    return scanner.add(mark, "#" if closed else "")


def _live_block(scanner: Scanner, start: int, stop: int) -> int:
    """Docusaurus drops these fences and reads what is between them as MDX."""
    scanner.shows_mdx = True
    closer = start + len(scanner.text[start:stop].rstrip("`~"))
    scanner.expected[closer] = Mark(closer, stop, "directive:", place="block")
    scanner.masks[closer] = "#".ljust(stop - closer)
    return scanner.add_block("directive", start, scanner.line_end(start))


def _fence_end(scanner: Scanner, prefix: str, fence: str, position: int) -> tuple[int, bool]:
    """Where a fenced block ends, and whether that is at a closing fence and not where its container ends."""
    column, quotes = len(prefix.expandtabs(4)), prefix.count(">")
    nested = not scanner.mdx and (column >= 4 or prefix.strip())
    lines = _FENCE_OR_QUOTE_END if quotes else _FENCE_OR_OUTDENT if nested else _FENCE
    for line in lines.finditer(scanner.text, position):
        if not line["fence"]:
            # Its writer forgot to indent the code, if the next fence closes it in its own column.
            later = None if quotes else scanner.find(_ANY_FENCE, line.start())
            is_closer = later and later[1] == " " * column + fence and scanner.ends_line(later.end())
            return (later.end(), True) if later and is_closer else (line.start(), False)
        aligned = scanner.mdx or len(line["prefix"].expandtabs(4)) <= column + 3
        if aligned and line["fence"].startswith(fence) and line["prefix"].count(">") == quotes:
            return line.end("fence"), True
    return len(scanner.text), False


def _display_math(scanner: Scanner, start: int, end: int) -> int | None:
    closer = scanner.find(_DOLLARS, end)
    fenced = scanner.starts_line(start) and scanner.ends_line(end)
    if closer and ((fenced and scanner.ends_line(closer.end())) or closer.start() < scanner.blank_line(end)):
        return scanner.add_span("math", start, closer.end(), "own line")
    return None


def _inline_math(scanner: Scanner, start: int, end: int) -> int | None:
    formula = _INLINE_MATH.match(scanner.text, start, scanner.paragraph_end(end))
    return scanner.add_span("math", start, formula.end()) if formula else None


def _tex_math(scanner: Scanner, start: int, end: int) -> int | None:
    """Otherwise it is an escaped bracket or backslash."""
    return _tex_formula(scanner, start, end + 1) or start + 2


def _tex_formula(scanner: Scanner, start: int, end: int) -> int | None:
    r"""`\(…\)` is also how some editors escape brackets, so what it holds must look like a formula."""
    opener = scanner.text[end - 2 : end]
    closer = scanner.find(_TEX_CLOSERS[opener], end)
    if not closer or closer.start() > scanner.blank_line(end):
        return None
    if scanner.text[start:end] == "\\[" and not (scanner.starts_line(start) and scanner.ends_line(closer.end())):
        return None
    content = scanner.text[end : min(closer.start(), end + 200)]
    if "\\" + opener[1] in content or not (end - start == 3 or _FORMULA.search(content)):
        return None
    return scanner.add_span("math", start, closer.end(), "own line" if opener == "\\[" else "inline")


def _tex_environment(scanner: Scanner, start: int, end: int) -> int | None:
    close = scanner.index(_environment_ends).get(start)
    return scanner.add_span("math", start, close, "own line") if close else None


def _environment_ends(text: str) -> dict[int, int]:
    ends, unclosed = {}, []
    for command in _TEX_ENVIRONMENT.finditer(text):
        if command[1] == "begin":
            unclosed.append(command.start())
        elif unclosed:
            ends[unclosed.pop()] = command.end()
    return ends


SPAN_RULES: list[Rule] = [(r"`[^`|\n]++`(?!`)", _skip)]
RULES: list[Rule] = [
    (r"\\\\?(?=[(\[])", _tex_math),
    (r"\\begin\{", _tex_environment),
    (r"\\[!-/:-@\[-`{-~]", _skip),
    *SPAN_RULES,
    (r"``*+", _backticks),
    (r"~~~++", _fence),
    (r"\]\([^\s()<>{}`\\]*+\)", _skip),
    (r"\$\$", _display_math),
    (r"\$(?<![A-Za-z0-9]\$)", _inline_math),
]
