"""Locale codes, which people and tools spell in several ways."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from locale import locale_alias

from dragoman.errors import ConfigError

_LOCALE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*(?:@[A-Za-z]{2,16})?")
ALSO_WORDS = frozenset(
    {"as", "be", "ca", "cs", "ga", "ha", "hr", "id", "is", "it", "ml", "ms", "my", "no", "os", "ps", "sh", "to", "ts"}
)
"""Languages whose codes also name sections of English docs."""
_RIGHT_TO_LEFT_SCRIPTS = frozenset({"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"})


def is_locale(text: str) -> bool:
    """Whether `text` has the form of a locale code. Its language may be any."""
    return bool(_LOCALE.fullmatch(text))


def require_locale(text: str, *, path: str | None = None, line: int | None = None) -> str:
    if not is_locale(text):
        raise ConfigError(
            f"`{text}` is not a locale code.", "Use a code such as de, pt-BR or zh_Hant.", path=path, line=line
        )
    return text


def is_known_locale(text: str) -> bool:
    """Whether a name that was found in a path is likely to be a locale: `de` and `pt-br` are, `api` and `no-js` not."""
    if not is_locale(text) or language(text) not in _common_languages():
        return False
    return "_" not in normalise(text) or _has_known_subtags(normalise(text))


def normalise(locale: str) -> str:
    """The spelling for comparing: `pt-br` gives `pt_BR`, and `zh-hans` gives `zh_Hans`."""
    code, at, modifier = locale.lower().replace("-", "_").partition("@")
    first, *subtags = code.split("_")
    cased = [tag.upper() if len(tag) == 2 else tag.title() if len(tag) == 4 else tag for tag in subtags]
    return "_".join([first, *cased]) + at + modifier


def hyphenated(locale: str) -> str:
    return normalise(locale).replace("_", "-")


SPELLINGS: Mapping[str, Callable[[str], str]] = {
    "hyphen": hyphenated,
    "underscore": normalise,
    "lower": lambda locale: hyphenated(locale).lower(),
}


def language(locale: str) -> str:
    """`pt-BR` gives `pt`."""
    return re.split("[-_@]", locale)[0].lower()


def english_name(locale: str) -> str:
    """`pt_BR` gives "Portuguese (Brazil)". A language with no known name is called by its code."""
    return _name(locale, "en")


def native_name(locale: str) -> str:
    """`de` gives "Deutsch", as a site's language menu shows it."""
    from babel import localedata

    parts = normalise(locale).split("_")
    spoken = (code for code in ("_".join(parts[:2]), parts[0]) if localedata.exists(code))
    name = _name(locale, next(spoken, "en"))
    return name if name == locale else name[0].upper() + name[1:]


def is_right_to_left(locale: str) -> bool:
    from babel import core

    code = normalise(locale).partition("@")[0]
    likely = core.get_global("likely_subtags")
    spellings = (code, likely.get(code, ""), likely.get(language(code), ""))
    scripts = (tag for spelling in spellings for tag in spelling.split("_")[1:] if len(tag) == 4)
    return next(scripts, "") in _RIGHT_TO_LEFT_SCRIPTS


@cache
def _name(locale: str, shown_in: str) -> str:
    from babel import Locale

    names = Locale.parse(shown_in)
    first, *subtags = re.split("[_@]", normalise(locale))
    if first not in names.languages:
        return locale
    details = [names.scripts.get(tag) or names.territories.get(tag) or tag.title() for tag in subtags]
    name: str = names.languages[first]
    return f"{name} ({', '.join(details)})" if details else name


@cache
def _common_languages() -> frozenset[str]:
    # The standard library's table is loaded already, and leaves out rare codes that are also words.
    codes = {language(name.partition(".")[0]) for name in locale_alias.values()}
    return frozenset({code for code in codes if len(code) == 2} | {"ast", "ckb", "fil", "kab", "yue"})


def _has_known_subtags(code: str) -> bool:
    regions = {name.partition(".")[0].partition("_")[2] for name in locale_alias.values()}
    known = regions | {"419", "Hans", "Hant", "Latn", "Cyrl", "Arab"}
    return all(tag in known for tag in code.partition("@")[0].split("_")[1:])
