"""YAML catalogs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from dragoman.formats.icu.dialect import Dialect, detect_dialect
from dragoman.formats.source import NEWLINE, line_end
from dragoman.formats.tree.catalog import TreeCatalog, TreeOutput
from dragoman.formats.tree.layout import reindent
from dragoman.formats.tree.nodes import Comment, Member, Scalar, Tree
from dragoman.formats.tree.roots import shared_locale_key, sole_locale_key
from dragoman.formats.tree.slots import Slot
from dragoman.formats.yaml.comments import carry_comments
from dragoman.formats.yaml.parser import parse_yaml
from dragoman.formats.yaml.scalars import BLOCK_STYLES, header_comment, write_inline, write_scalar

_NEXT_LINE = re.compile(r"(?:[ \t]*+[\r\n])++( *)")
# Rails reads the words at these keys, and shows them to nobody.
_RAILS_SETTINGS = (".date.order", ".format.round_mode", ".i18n.plural", ".i18n.transliterate")


class YamlCatalog(TreeCatalog):
    def write(self, tree: Tree, site: Scalar, value: str) -> str:
        return write_scalar(tree, site, value)

    def quote(self, value: str) -> str:
        return write_inline(value, '"', in_flow=True)

    def copy(self, tree: Tree, site: Scalar, origin: Tree, scalar: Scalar) -> str:
        raw = origin.text[scalar.start : scalar.end]
        remark = header_comment(tree, site) if site.style in BLOCK_STYLES else ""
        space = "" if site.start < site.end else " "
        is_one_line = not NEWLINE.search(raw) and scalar.style not in BLOCK_STYLES
        fits_brackets = scalar.style or scalar.indent is None or not scalar.is_text
        if is_one_line and (site.indent is not None or fits_brackets):
            return space + (raw or "~") + remark
        if site.indent is None or scalar.indent is None or (remark and scalar.style not in BLOCK_STYLES):
            return space + self.quote(scalar.value) + remark
        if scalar.style in BLOCK_STYLES:
            header_end = line_end(raw, 0)
            header = raw[: header_end - len(header_comment(origin, scalar))]
            if not _can_hold_block(tree, site, header, scalar):
                return space + write_scalar(tree, site, scalar.value)
            raw = header + remark + raw[header_end:]
        return space + reindent(raw, " " * scalar.indent, " " * site.indent, tree.newline)

    def _parse(self, text: str) -> Tree:
        return parse_yaml(text)

    def _dialect(self, texts: Iterable[str]) -> Dialect:
        return detect_dialect(texts, self._source_language)

    def _is_opaque(self, key: str) -> bool:
        return f".{key}".endswith(_RAILS_SETTINGS) or super()._is_opaque(key)

    def _find_locale_key(self, tree: Tree, locale: str) -> Member | None:
        return sole_locale_key(tree, locale) or shared_locale_key(tree, locale)

    def _comment(self, slot: Slot) -> str:
        """The comments right above a message's key, and the one after it."""
        if not self._tree.comments:
            return ""
        line = slot.holder.line if slot.holder else slot.line
        found = [self._comments_by_line[line]] if line in self._comments_by_line else []
        while (above := self._comments_by_line.get(line := line - 1)) and not above.is_trailing:
            found.append(above)
        return " ".join(comment.text.lstrip("#") for comment in reversed(found))

    @cached_property
    def _comments_by_line(self) -> dict[int, Comment]:
        return {comment.line: comment for comment in self._tree.comments}

    def _annotate(self, text: str, existing: TreeOutput, inherited: Callable[[str], bool]) -> str:
        theirs, ours = (Counter(comment.text for comment in tree.comments) for tree in (existing.tree, self._tree))
        return carry_comments(existing.tree, parse_yaml(text), inherited) if theirs - ours else text


def _can_hold_block(tree: Tree, site: Scalar, header: str, block: Scalar) -> bool:
    """A block would take in a comment on its line, an indented one below it and, with `+`, the blank lines."""
    following = _NEXT_LINE.match(tree.text, site.end)
    if not following:
        return site.end == len(tree.text) and not block.value.endswith("\n")
    return "+" not in header and len(following[1]) <= (site.indent or 0)
