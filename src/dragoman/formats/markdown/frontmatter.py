"""Front matter in YAML, TOML or JSON: where it ends, and which of its values are prose."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from dragoman.errors import Failure
from dragoman.formats.markdown.passages import Prose, is_prose
from dragoman.formats.markdown.patterns import regex
from dragoman.formats.model import Tag
from dragoman.formats.tags import TAG

Setting = Literal["preserve", "translate"] | tuple[str, ...]

_BLOCK = regex(
    r"""\x00?(?:\r?\n){0,9}(?: ---[ \t]*+\r?\n (?P<yaml>(?:.*+\n)*?) (?:---|\.\.\.)
               | \+\+\+[ \t]*+\r?\n (?P<toml>(?:.*+\n)*?) \+\+\+
               | (?P<json>\{[ \t]*+\r?\n[ \t]*+"[^"\n]++"[ \t]*+:(?:.*+\n)*?\}) ) [ \t]*+(?=\r?\n|\Z)""",
    re.X,
)
_ALIAS = regex(r"(?<![^\s\[{,])\*[\w-]")
_ANCHOR = regex(r"(?<![^\s\[{,])&[\w-]")
_PLAIN_FORMAT = regex(r"""\bformat: *+["']?md\b""")
_WORD_BREAK = regex(r"[_-]|(?<=[a-z])(?=[A-Z])")
_PROSE_KEY = regex(
    "abstract|alt|answer|bio|blurb|caption|description|details|excerpt|headline|hint|intro|introduction|label|lead"
    "|message|note|notice|overview|question|quote|(?:sub)?heading|(?:sub|link)?title|summary|tagline|teaser|text"
)
_ADDRESS = regex(r"(?:\w++://|\.{0,2}/)\S*+")


@dataclass(frozen=True, slots=True)
class Field:
    """A string. Its span takes in its quotes."""

    keys: tuple[str, ...]
    start: int
    end: int
    value: str
    write: Callable[[str], str]


class FrontMatter:
    def __init__(self, text: str) -> None:
        self._block = _BLOCK.match(text)
        self.end = self._block.end() if self._block else 0
        self._fields: list[Field] | None = None
        if self.end and _ALIAS.search(text, 0, self.end) and _ANCHOR.search(text, 0, self.end):
            self.fields()  # Refuses an alias bomb.

    @property
    def is_hugo(self) -> bool:
        return self._block is not None and self._block.lastgroup != "yaml"

    @property
    def declines_mdx(self) -> bool:
        return self._block is not None and _PLAIN_FORMAT.search(self._block[0]) is not None

    def fields(self) -> list[Field]:
        if self._fields is None:
            self._fields = list(self._read())
        return self._fields

    def _read(self) -> Iterator[Field]:
        if not self._block or not self._block.lastgroup:
            return
        start, end = self._block.span(self._block.lastgroup)
        text = self._block.string
        # The delimiter is blanked, so that offsets and line numbers are the page's.
        data = re.sub(r"[^\r\n]", " ", text[:start]) + text[start:end]
        if self._block.lastgroup == "toml":
            from dragoman.formats.markdown.toml import strings, write_string

            for keys, first, last, value in strings(data):
                yield Field(keys, first, last, value, partial(write_string, data[first:last]))
        else:
            yield from _yaml_fields(data)

    def prose(self, setting: Setting) -> list[Field]:
        if setting == "preserve":
            return []
        return [field for field in self.fields() if field.value.strip() and _is_chosen(field, setting)]

    def paths(self) -> list[Field]:
        """The values that name a file from the page's place, such as a cover image."""
        if not self._block or "./" not in self._block[0]:
            return []
        try:
            fields = self.fields()
        except Failure:  # Front matter that is only copied may be a template, or in a looser dialect.
            return []
        return [field for field in fields if field.value.startswith(("./", "../")) and "\n" not in field.value]


def _yaml_fields(data: str) -> Iterator[Field]:
    from dragoman.formats.tree.nodes import Collection, Node, Scalar
    from dragoman.formats.yaml.parser import parse_yaml
    from dragoman.formats.yaml.scalars import write_scalar

    tree = parse_yaml(data)

    def walk(keys: tuple[str, ...], node: Node | None) -> Iterator[Field]:
        if isinstance(node, Collection):
            for name, member in node.members.items():
                yield from walk((*keys, str(name)) if node.is_map else keys, member.value)
        elif isinstance(node, Scalar) and node.is_text and keys:
            yield Field(keys, node.start, node.end, node.value, partial(write_scalar, tree, node))

    return walk((), tree.root)


def _is_chosen(field: Field, setting: Setting) -> bool:
    if setting == "translate":
        return _holds_prose(field.keys)
    path = ".".join(field.keys)
    return path in setting or (any(path.startswith(f"{key}.") for key in setting) and _holds_prose(field.keys))


def _holds_prose(keys: tuple[str, ...]) -> bool:
    """Told by the key alone, because a translation must have the same passages as its source."""
    last_word = _WORD_BREAK.split(keys[-1])[-1].lower()
    return keys[0] != "head" and (bool(_PROSE_KEY.fullmatch(last_word)) or keys == ("banner", "content"))


def passages_of(fields: list[Field], text: str) -> list[Prose]:
    passages, line, counted = [], 1, 0
    for field in fields:
        line += text.count("\n", counted, field.start)
        counted = field.start
        passages.append(_passage(field, text, line))
    return passages


def _passage(field: Field, text: str, line: int) -> Prose:
    tags: list[Tag] = []

    def numbered(literal: re.Match[str]) -> str:
        start = max(text.find(literal[0], tags[-1].spans[0][1] if tags else field.start, field.end), field.start)
        tags.append(Tag(f"literal:{literal[0]}", (literal[0],), ((start, start + len(literal[0])),)))
        return f"<g{len(tags)}/>"

    words = field.value.strip()
    return Prose(
        text=TAG.sub(numbered, words),
        line=line,
        start=field.start,
        end=field.end,
        role="frontmatter",
        tags=tuple(tags),
        translatable=is_prose(TAG.sub("", words)) and not _ADDRESS.fullmatch(words),
        syntax="data",
    )


def written(field: Field, words: str) -> str:
    """The source of a field that holds `words`, with the white space that it has around its own."""
    first = len(field.value) - len(field.value.lstrip())
    return field.write(field.value[:first] + words + field.value[len(field.value.rstrip()) :])
