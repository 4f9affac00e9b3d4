"""Finding what a program fills in or interprets in a message: variables of every family, and HTML tags."""

import re
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from dragoman.formats.model import Span


class Family(StrEnum):
    NAMED = "named"
    """`{{x}}`, `$t(x)`, `%{x}`, `%<x>s`, `${x}`, `$X$`, `@:x`, `%name%`"""
    BRACE = "brace"
    """`{x}`, `{0}`, `{}`, `{x:>4}`, `{x, number}`"""
    PRINTF = "printf"
    """`%s`, `%1$d`, `%(x)s`, `%Y`"""
    PERCENT = "percent"
    """`%%`"""
    EXTRA = "extra"
    """What is a variable only where a `Syntax` says so: `%1`, `$x`, `#`"""


class Variable(NamedTuple):
    text: str
    family: Family

    @property
    def is_unnumbered(self) -> bool:
        """Whether the program tells it from its neighbours by its place alone."""
        if self.family is Family.PRINTF:
            return "$" not in self.text and "(" not in self.text and self.text != "%m"
        return self.family is Family.BRACE and self.text[1] in "}:!"

    @property
    def name(self) -> str:
        """`count` for `%(count)d` and `{{count, number}}`, `2` for `%2$s`, and nothing for `%d`."""
        found = None if self.is_unnumbered else _NAME.search(self.text)
        return found[0] if found else ""


class Syntax(NamedTuple):
    """What is known of the program that reads a message."""

    printf: bool = False
    """It surely goes through printf, so `% d` is a directive."""
    braces: bool = False
    """Its variables surely stand in bare braces, so `${x}` is a price and `%{x}` a percentage."""
    extra: str = ""
    """A pattern for further variables."""
    doubled: str = ""
    """The characters that stand for themselves only if they are written twice."""
    forbidden: str = ""
    """The characters that cannot stand for themselves at all."""


_NAME = re.compile(r"(?:\$t\()?[\w.]+")
_NAMED = r"""
    \$t\((?:[^()]|\([^()]*+\))*+\)
  | \{\{\{[^{}]++\}\}\} | \{\{[^{}]++\}\}
  | %<\w++>[-+\#0-9.]*+[A-Za-z]
  | \$[A-Za-z_][A-Za-z0-9_]*+\$
  | (?<![A-Za-z0-9])@(?:\.[a-z]++)?:[A-Za-z0-9_]++(?:[.-][A-Za-z0-9_]++)*+
"""
_SIGNED_BRACE = r"[%$]\{[^{}\s]++\}"
_BETWEEN_PERCENTS = r"%[A-Za-z_][A-Za-z0-9_]{2,}+%(?![A-Za-z])"
_BRACE = r"""
    \{(?:\ *+[$\w][\w.\[\]-]*+\ *+)?(?:![rsa])?(?:[:,](?:[^{}\n]|\{\w*+\})*+)?\}
  | \{'[^'{}]++'\}
"""
_DIRECTIVE = r"""
    %(?:\([^()%]*+\)|\d++\$|\[\d++\])?[-+\#0{flags}]*+(?:\d++|\*(?:\d++\$)?)?(?:\.(?:\*(?:\d++\$)?|\d*+))?
    (?:(?:hh|ll|[hlLqjzt])(?=[diouxXeEfFgGaAcsn]))?(?:[A-Za-z@]|<PRI\w++>)
"""
_SURE_PRINTF = _DIRECTIVE.format(flags=" '")
# By looks alone, there is no directive in "50% off", "100%ig", "5%-a" or "%Complete".
_LIKELY_PRINTF = rf"(?!%[A-Z][a-z]{{3}})(?:(?<!\d)|(?=%[sd@](?![A-Za-z])|%\(|%\d+\$)){_DIRECTIVE.format(flags='')}"

HTML_TAG = re.compile(r"</?[A-Za-z0-9][^<>]*+>")
_ADDRESS = r"""
    (?:(?<![A-Za-z0-9+.-])[A-Za-z][A-Za-z0-9+.-]*+://|\bwww\.|\bmailto:)[!#-;=?-~]*[A-Za-z0-9/=}]
  | (?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++
"""
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]*+|\#[0-9]++|\#[xX][0-9A-Fa-f]++);"
_OTHERS = r"%L?[1-9]\d?(?!\d) | (?<![A-Za-z0-9&\#])\#(?!\#)"
_ANY_VARIABLE = (_NAMED, _SIGNED_BRACE, _BRACE, "%%", _BETWEEN_PERCENTS, _LIKELY_PRINTF)
_PROTECTED = re.compile("|".join((HTML_TAG.pattern, *_ANY_VARIABLE, _ENTITY, _ADDRESS, _OTHERS)), re.VERBOSE)
_SIGN = re.compile(r"[%{}$@#~]")
_DATE_FIELD = re.compile(r"%-?[aAbBCDHIjklmMnPRSTUVWyYzZ]")
_FIRST_WORD = re.compile(r"[A-Za-z]++(?: |\Z)")
_LETTER = re.compile(r"[^\W\d_]")


def protected_spans(text: str) -> list[Span]:
    """What a translation must leave alone, in order: tags, variables, ICU's `#`, entities and addresses."""
    return [found.span() for found in _PROTECTED.finditer(text)]


def has_prose(text: str) -> bool:
    """Whether there is a letter outside the protected spans."""
    return bool(_FIRST_WORD.match(text) or _LETTER.search(_PROTECTED.sub("", text)))


def is_date_format(variables: list[Variable]) -> bool:
    """Whether there is a directive that only strftime knows, so that `%d` is a day and may move."""
    return any(found.family is Family.PRINTF and _DATE_FIELD.fullmatch(found.text) for found in variables)


def split_variables(text: str, syntax: Syntax) -> tuple[list[Variable], str]:
    """The variables of a message, those inside HTML tags too, and the text that is left with a space for each."""
    if not (sign := _SIGN.search(text)):
        return [], text
    found, rest, position = [], [], 0
    for match in _pattern(syntax).finditer(text, sign.start()):
        found.append(Variable(match[0], Family[str(match.lastgroup)]))
        rest.append(text[position : match.start()])
        position = match.end()
    return found, " ".join((*rest, text[position:]))


def has_signs(text: str) -> bool:
    """Whether there is a character that may be part of a program's syntax."""
    return _SIGN.search(text) is not None


@cache
def _pattern(syntax: Syntax) -> re.Pattern[str]:
    named = (_NAMED, "" if syntax.braces else _SIGNED_BRACE, "" if syntax.printf else _BETWEEN_PERCENTS)
    families = {
        Family.NAMED: "|".join(filter(None, named)),
        Family.EXTRA: syntax.extra,
        Family.BRACE: _BRACE,
        Family.PERCENT: "%%",
        Family.PRINTF: _SURE_PRINTF if syntax.printf else _LIKELY_PRINTF,
    }
    rules = "|".join(f"(?P<{family.name}>{rule})" for family, rule in families.items() if rule)
    return re.compile(f"(?={_SIGN.pattern})(?:{rules})", re.VERBOSE)
