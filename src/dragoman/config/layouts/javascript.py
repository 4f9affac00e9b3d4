"""Reading and extending a configuration that is a JavaScript program, without running it."""

import re
from collections.abc import Sequence

from dragoman.config.layouts.model import Languages, Step, first, insertion, locales_in, not_among
from dragoman.config.locales import hyphenated, is_right_to_left, native_name

EXTENSION = r"\.[cm]?[jt]s"
# Strings come first, so that the `//` of a URL and the `/*` of a pattern start no comment.
_STRING_OR_COMMENT = re.compile(r"""('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)


def without_comments(program: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", program)


def string_at(key: str) -> str:
    """An expression that finds `key: 'text'`."""
    return rf"""\b{key}['"]?\s*:\s*['"`]([^'"`\n]*)['"`]"""


def declared_locales(config: str) -> list[str]:
    """Of Starlight and VitePress, which both map a folder to a `label` and a `lang`."""
    keys = r"""['"]?\b([A-Za-z]{2,3}(?:[-_]\w+)*)['"]?\s*:\s*\{\s*(?:label|lang)\s*:"""
    return locales_in(keys, config.partition("locales")[2])


def served_locales(config: str) -> list[str]:
    """A language menu may also link to translations that are hosted elsewhere."""
    return declared_locales(re.sub(r"""\{[^{}]*\blink\s*:\s*['"`]https?:[^{}]*\}""", "null", config))


def root_language(config: str) -> str:
    return first(r"\broot\s*:\s*\{[^{}]*?" + string_at("lang"), config)


def locale_steps(path: str, config: str, opening: str, indent: str, languages: Languages) -> list[Step]:
    """Extend the `locales` of Starlight or VitePress, or add them after `opening`."""
    new = not_among(declared_locales(config), languages.targets)
    if existing := first(r"\blocales\s*:\s*\{", config):
        return insertion(path, existing, _entries([(locale, locale) for locale in new], indent))
    entries = _entries([("root", languages.source), *((locale, locale) for locale in new)], indent)
    # `locales` that come from another file cannot be added a second time.
    anchor = "" if first(r"\blocales\s*[:,]", config) else opening
    return insertion(path, anchor, [f"{indent}locales: {{", *entries, f"{indent}}},"])


def _entries(folders: Sequence[tuple[str, str]], indent: str) -> list[str]:
    lines = []
    for folder, locale in folders:
        key = folder if folder.isalpha() else repr(folder)
        direction = ", dir: 'rtl'" if is_right_to_left(locale) else ""
        lines.append(f"{indent}  {key}: {{ label: {native_name(locale)!r}, lang: {hyphenated(locale)!r}{direction} }},")
    return lines
