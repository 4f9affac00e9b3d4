"""Spell a translation's words so that no dialect takes them for markup.

Only what could be markup is escaped. A backslash is used where every dialect accepts one, and an entity elsewhere.
"""

import re

from dragoman.formats.markdown.dialects.extensions import EMOJI_NAME
from dragoman.formats.markdown.dialects.mdx import MODULE_STATEMENT
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spelling import ENTITY, SPELLINGS, character_of
from dragoman.formats.source import Edit, splice
from dragoman.formats.tags import without_tags

# Each match is one character. It may stay bare if the source has it bare as often: a dialect may give it a meaning.
_DOUBTFUL = regex(
    rf"""` | \[ | \](?=\() | \{{ | \| | ~ | \$ | \^ | \\ | " | <(?!\s) | &(?=\#|{ENTITY[1:]})
    | \*(?:(?<!\s\*)|(?!\s)) | _(?:(?<![^\W_]_)|(?![^\W_])) | =(?==[^\s=]) | \+(?=\+[\w"])
    | :(?=//|{EMOJI_NAME}:) | \.(?<=www\.) | @(?<=\w@)(?=\w)""",
    re.X,
)
_PUNCTUATION = regex(r"""[`\[\]{}|~$^\\"*_<>&@=+#]|:(?! )|\.(?<=www\.)""")
_STARTS_BLOCK = regex(r"[#>|]|[-+*:](?= |\Z)|[-=:!?/+_]{2}|\[(?=[ xX!^]|[^\]]*+\]:)|\d{1,9}[.)](?= |\Z)|=\Z")
_CLOSING_HASH = regex(r"(?<!\\)#\Z")
_BACKSLASHED = "\\`*_[]#+-.!>|){}"
_NAMED = {"<": "&lt;", "&": "&amp;", '"': "&quot;", ">": "&gt;"}


def entity(character: str) -> str:
    return _NAMED.get(character) or (f"&#{ord(character)};" if character.isascii() else f"&#x{ord(character):X};")


class Escaper:
    """For the translation of one passage. A strict one spares no punctuation that could ever be markup."""

    def __init__(self, text: str, passage: Prose, translation: str, *, mdx: bool, strict: bool) -> None:
        self._text, self._passage, self._translation = text, passage, translation
        self._mdx, self._strict = mdx, strict
        self._suspects: dict[str, bool] = {}
        self._spellings = _spellings_in(text, passage)
        self._certain = "".join(self._spellings) + _reserved_in(passage, mdx=mdx)

    def inline(self, words: str, *, in_brackets: bool) -> str:
        if self._strict:
            places = [found.start() for found in _PUNCTUATION.finditer(words)]
        elif _DOUBTFUL.search(words):
            places = [found.start() for found in _DOUBTFUL.finditer(words) if self._is_markup(found[0])]
        else:
            places = []
        for character in self._certain + "[]" if in_brackets else self._certain:
            if character in words and (character in self._certain or self._is_suspect("[") or self._is_suspect("]")):
                places += (found.start() for found in re.finditer(re.escape(character), words))
        if in_brackets and words.startswith("^"):  # It would start a footnote.
            places.append(0)
        if not places:
            return words
        return splice(words, (Edit(place, place + 1, self._spelled(words, place)) for place in set(places)))

    def at_line_start(self, spelled: str) -> str:
        if block := _STARTS_BLOCK.match(spelled, first := int(spelled.startswith(" "))):
            place = block.end() - 1 if spelled[first].isdigit() else first
            return spelled[:place] + self._spelled(spelled, place) + spelled[place + 1 :]
        if spelled.startswith(("import ", "export ")) and (
            self._mdx or self._strict or MODULE_STATEMENT.match(spelled)
        ):
            return entity(spelled[0]) + spelled[1:]
        return spelled

    def at_title_start(self, spelled: str) -> str:
        return entity("#") + spelled[1:] if spelled.startswith("#") else spelled

    def at_heading_end(self, spelled: str) -> str:
        """Some dialects drop every `#` from the end of a heading."""
        return _CLOSING_HASH.sub(r"\\#", spelled) if spelled.endswith(" #") or self._is_suspect("#") else spelled

    def _is_markup(self, character: str) -> bool:
        passage = self._passage
        if character == '"':
            return passage.role == "title" and self._is_suspect(character)
        is_harmless = (character, passage.syntax) in (("[", "attribute"), ("]", "markdown"))
        return not is_harmless and self._is_suspect(character)

    def _is_suspect(self, character: str) -> bool:
        """Whether the translation has more of a character than stand bare in the source."""
        if character not in self._suspects:
            count = without_tags(self._translation).count(character)
            bare = SPELLINGS[self._passage.syntax].sub("", _source_words(self._text, self._passage))
            self._suspects[character] = count > max(bare.count(character), character in "~$^")
        return self._suspects[character]

    def _spelled(self, words: str, place: int) -> str:
        character, pair = words[place], words[place : place + 2]
        if character in self._spellings and character != "{" and not (self._strict and character in "()"):
            return self._spellings[character]
        is_template = character in "{}" and (not self._mdx or pair in ("{%", "{#"))  # Filled before Markdown is read.
        is_formula = pair in ("\\(", "\\[") or (self._strict and character in "\\]")
        is_definition = pair == "]:"  # kramdown sees one even at `\]:`.
        is_column = character == "|" and self._passage.role != "cell"  # Some parsers start a table even at `\|`.
        is_raw = self._passage.syntax != "markdown" or self._passage.role == "title"  # An alert's title may be.
        if character in _BACKSLASHED and not (is_template or is_formula or is_definition or is_column or is_raw):
            return "\\" + character
        return entity(character)


def _reserved_in(passage: Prose, *, mdx: bool) -> str:
    """The characters that are markup wherever they stand."""
    if passage.syntax == "attribute":
        return passage.quote or '"'
    return "|" * (passage.role == "cell") + "{}<" * mdx


def _source_words(text: str, passage: Prose) -> str:
    return splice(text, (Edit(*span, " ") for tag in passage.tags for span in tag.spans), passage.start, passage.end)


def _spellings_in(text: str, passage: Prose) -> dict[str, str]:
    """How the source spells the characters that it never leaves bare, such as `&nbsp;`."""
    source = text[passage.start : passage.end]
    if "&" not in source and "\\" not in source:
        return {}
    pattern, words = SPELLINGS[passage.syntax], _source_words(text, passage)
    spellings, bare = {character_of(found): found[0] for found in pattern.finditer(words)}, pattern.sub("", words)
    return {
        character: spelling
        for character, spelling in spellings.items()
        if len(character) == 1 and character not in bare and _is_worth_keeping(character, spelling)
    }


def _is_worth_keeping(character: str, spelling: str) -> bool:
    if spelling.startswith("\\"):
        return character in "$~^@%{}<>]()"
    return not character.isalnum() and character not in " \t\r\n.:-(="
