"""Spell a translation's words so that no dialect takes them for markup.

Only what could be markup is escaped. A backslash is used where every dialect accepts one, and an entity elsewhere.
"""

import re
from functools import cached_property

from dragoman.formats.markdown.dialects.extensions import EMOJI_NAME
from dragoman.formats.markdown.dialects.mdx import MODULE_STATEMENT
from dragoman.formats.markdown.marks import Syntax
from dragoman.formats.markdown.passages import Prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.markdown.spelling import ENTITY, SPELLINGS, character_of
from dragoman.formats.source import Edit, splice
from dragoman.formats.tags import without_tags

# Each match is one character. It may stay bare if the source has it bare as often: a dialect may give it a meaning.
_DOUBTFUL = regex(
    rf"""[`\[{{|~$^\\"] | \*(?:(?<!\s\*)|(?!\s)) | _(?:(?<![^\W_]_)|(?![^\W_])) | <(?![\s=0-9])
    | (?={ENTITY})& | :(?={EMOJI_NAME}:) | :(?=//) | \.(?<=www\.) | @(?<=\w@)(?=\w) | =(?==[^\s=]) | \+(?=\+[\w"])""",
    re.X,
)
_MAY_BE_DOUBTFUL = regex(r"""[`\[\]{}|~$^\\"'*_<&@=+]|:[^ ]|www\.""")
_PUNCTUATION = regex(r"""[`\[\]{}|~$^\\"*_<>&@=+#]|:(?! )|\.(?<=www\.)""")
_STARTS_BLOCK = regex(r"[#>|]|[-+*:](?= |\Z)|[-=:!?/+_]{2}|\[(?=[ xX!^]|[^\]]*+\]:)|\d{1,9}[.)](?= |\Z)|=\Z")
_CLOSING_HASHES = regex(r"(?<!\\)#\Z")
_BACKSLASHED = "\\`*_[]#+-.!>|){}"
_NAMED = {"<": "&lt;", "&": "&amp;", '"': "&quot;", ">": "&gt;"}
_HARMLESS_IN_ATTRIBUTES = "[*_~$^\\=+"


def entity(character: str) -> str:
    return _NAMED.get(character) or (f"&#{ord(character)};" if character.isascii() else f"&#x{ord(character):X};")


class Escaper:
    """For the translation of one passage. A strict one spares no punctuation that could ever be markup."""

    def __init__(self, text: str, passage: Prose, translation: str, *, mdx: bool, strict: bool) -> None:
        self._text, self._passage, self._translation = text, passage, translation
        self._mdx, self._strict = mdx, strict
        self._is_markdown = passage.syntax is Syntax.MARKDOWN
        self._verdicts: dict[str, bool] = {}

    def inline(self, words: str, *, in_brackets: bool) -> str:
        places: set[int] = set()
        if self._strict:
            places.update(found.start() for found in _PUNCTUATION.finditer(words))
        elif _MAY_BE_DOUBTFUL.search(words):
            doubtful = _DOUBTFUL.finditer(words)
            places.update(found.start() for found in doubtful if self._is_suspect(found[0]))
            if not self._is_markdown and self._is_suspect("]"):
                places.update(found.start() for found in re.finditer(r"\](?=\()", words))
        for character in self._certain(in_brackets):
            if character in words:
                places.update(found.start() for found in re.finditer(re.escape(character), words))
        if not places:
            return words
        return splice(words, (Edit(place, place + 1, self._spelled(words, place)) for place in places))

    def at_line_start(self, spelled: str) -> str:
        if block := _STARTS_BLOCK.match(spelled):
            place = block.end() - 1 if spelled[0].isdigit() else 0
            return spelled[:place] + self._spelled(spelled, place) + spelled[place + 1 :]
        if spelled.startswith(("import ", "export ")) and (
            self._mdx or self._strict or MODULE_STATEMENT.match(spelled)
        ):
            return entity(spelled[0]) + spelled[1:]
        return spelled

    def at_heading_end(self, spelled: str) -> str:
        """Some dialects drop every `#` from the end of a heading."""
        return _CLOSING_HASHES.sub(r"\\#", spelled) if spelled.endswith(" #") or self._is_suspect("#") else spelled

    def _certain(self, in_brackets: bool) -> str:
        """The characters to spell out wherever they stand."""
        passage = self._passage
        certain = passage.quote + "".join(self._source_spellings)
        if passage.syntax is Syntax.ATTRIBUTE:
            return certain if passage.quote else f'{certain}"'
        if in_brackets and (self._strict or self._is_suspect("]") or self._is_suspect("[")):
            certain += "[]"
        return certain + "|" * (passage.role == "cell") + "{}<" * self._mdx

    def _is_suspect(self, character: str) -> bool:
        if character not in self._verdicts:
            if self._passage.syntax is Syntax.ATTRIBUTE:
                harmless = character in _HARMLESS_IN_ATTRIBUTES or character == '"'
            else:
                harmless = character == '"' and self._passage.role != "title"
            count = self._words.count(character)
            harmless = harmless or (count == 1 and character in "~$^") or count <= self._source.count(character)
            self._verdicts[character] = not harmless
        return self._verdicts[character]

    def _spelled(self, words: str, place: int) -> str:
        character = words[place]
        if character in self._source_spellings and character != "{":
            return self._source_spellings[character]
        # Templates are filled before Markdown is read, and `\\(` opens a formula.
        is_template = character in "{}" and (not self._mdx or words[place + 1 : place + 2] in ("%", "#"))
        is_formula = words[place : place + 2] in ("\\(", "\\[") or (self._strict and character == "]")
        is_column = character == "|" and self._passage.role != "cell"  # Some parsers start a table even at `\|`.
        if self._is_markdown and character in _BACKSLASHED and not (is_template or is_formula or is_column):
            return "\\" + character
        return entity(character)

    @cached_property
    def _words(self) -> str:
        return without_tags(self._translation)

    @cached_property
    def _source_words(self) -> str:
        passage = self._passage
        spans = (Edit(*span, " ") for tag in passage.tags for span in tag.spans)
        return splice(self._text, spans, passage.start, passage.end)

    @cached_property
    def _source(self) -> str:
        """The characters that stand bare in the source."""
        return SPELLINGS[self._passage.syntax].sub("", self._source_words)

    @cached_property
    def _source_spellings(self) -> dict[str, str]:
        """How the source spells the characters that it never leaves bare, such as `&nbsp;`."""
        passage = self._passage
        if not SPELLINGS[passage.syntax].search(self._text, passage.start, passage.end):
            return {}
        spellings = {character_of(found): found[0] for found in SPELLINGS[passage.syntax].finditer(self._source_words)}
        return {
            character: spelling
            for character, spelling in spellings.items()
            if len(character) == 1 and character not in self._source and _is_worth_keeping(character, spelling)
        }


def _is_worth_keeping(character: str, spelling: str) -> bool:
    if spelling.startswith("\\"):
        return character in "$~^@%{}<>]"
    return not character.isalnum() and character not in " \t\r\n.:-(="
