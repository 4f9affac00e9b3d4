"""Templates that say where a translation goes, such as `docs/{locale}/{relpath}`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dragoman.config.locales import SPELLINGS, normalise
from dragoman.config.nodes import Place
from dragoman.config.paths import folder_of, join, split_extension

_PLACEHOLDER = re.compile(r"(\{[^{}/]*\}|\*\*/|\*)")
_LOCALE_PLACEHOLDERS = {"{locale}": str, "{lang}": str} | {
    f"{{locale:{name}}}": spell for name, spell in SPELLINGS.items()
}
_ANY_LOCALE = r"[a-z]{2,3}(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|[0-9]{3}))?(?:@[a-z]+)?"
_SOURCE_PLACEHOLDERS = {"{relpath}": ".+?", "{basename}": "[^/]+?", "*": "[^/]+?", "{ext}": "[^/.]+", "**/": "(?:.+/)?"}
"""What each may stand for in a translation's path."""
# Each one more multiplies the ways in which a path can fit a template's shape.
_MAX_SOURCE_PLACEHOLDERS = 4


@dataclass(frozen=True)
class Template:
    parts: tuple[str, ...]
    """Fixed text and placeholders by turns. The first text starts at the root."""

    def expand(self, relpath: str, locales: Sequence[str], source_language: str) -> list[str]:
        """The path of one source's translation in each locale."""
        folder, slash, name = relpath.rpartition("/")
        stem, extension = split_extension(name)
        if self._has_locale_suffix and normalise(split_extension(stem)[1]) == normalise(source_language):
            stem = split_extension(stem)[0]
        values = (relpath, stem, stem, extension, folder + slash)
        paths = [_format_string(self.parts, locale).format(*values) for locale in locales]
        return [f"{path[:-4]}.po" if path[-4:].lower() == ".pot" else path for path in paths]

    @cached_property
    def _has_locale_suffix(self) -> bool:
        """As in `*.{locale}.md`, where `faq.en.md` becomes `faq.de.md`."""
        return bool(re.search(r"(\*|\{basename\})\.\{(locale|lang)", "".join(self.parts)))

    @property
    def folder(self) -> str:
        """All translations lie below it."""
        return folder_of(self.parts[0])

    @cached_property
    def shape(self) -> re.Pattern[str]:
        """Matches the path of a translation into any locale. Group 1, if there is one, is the locale."""
        pieces = [re.escape(part) for part in self.parts]
        locale = f"({_ANY_LOCALE})"
        pieces[1::2] = [_SOURCE_PLACEHOLDERS.get(key, locale) for key in self.parts[1::2]]
        return re.compile("".join(pieces), re.DOTALL)


@lru_cache(maxsize=4096)
def _format_string(parts: tuple[str, ...], locale: str) -> str:
    """For `str.format`, with the values of `_SOURCE_PLACEHOLDERS` in their order."""
    fields = {key: f"{{{index}}}" for index, key in enumerate(_SOURCE_PLACEHOLDERS)}
    pieces = [part.replace("{", "{{").replace("}", "}}") for part in parts]
    pieces[1::2] = [fields.get(key) or _LOCALE_PLACEHOLDERS[key](locale) for key in parts[1::2]]
    return "".join(pieces)


def parse_template(text: str, folder: str, place: Place) -> Template:
    for key in _PLACEHOLDER.findall(text):
        if key not in _LOCALE_PLACEHOLDERS and key not in _SOURCE_PLACEHOLDERS:
            known = ", ".join([*_LOCALE_PLACEHOLDERS, *_SOURCE_PLACEHOLDERS])
            raise place.error(f"The target {text} holds the unknown placeholder {key}.", f"Use one of {known}.")
    if re.search(r"[{}\\\x00-\x1f]", _PLACEHOLDER.sub("", text)):
        raise place.error(
            f"The target {text} holds a lone brace, a backslash or a control character.",
            "Write it like docs/{locale}/{relpath}.",
        )
    text = re.sub(r"\*\*$", "{relpath}", text)
    if sum(key in _SOURCE_PLACEHOLDERS for key in _PLACEHOLDER.findall(text)) > _MAX_SOURCE_PLACEHOLDERS:
        raise place.error(f"The target {text} repeats the source's path too often.", "Write a simpler one.")
    if _is_folder(text.rpartition("/")[2]):
        text += "/{relpath}"
    # The declaring folder is joined as fixed text, since its name may hold a brace or a star.
    first, *rest = _PLACEHOLDER.split(join("", text))
    fixed, slash, start = first.rpartition("/")
    base = join(folder, fixed + slash)
    return Template((f"{base.rstrip('/')}/{start}" if base else start, *rest))


def _is_folder(name: str) -> bool:
    """`content.{locale}` has no extension, while `*.{locale}` and `README.md.{locale}` name files."""
    stem, extension = split_extension(name.lstrip("."))
    if any(key in extension for key in _LOCALE_PLACEHOLDERS):
        return not (any(key in stem for key in _SOURCE_PLACEHOLDERS) or split_extension(stem)[1].isalpha())
    return not (extension or name.endswith("{relpath}"))
