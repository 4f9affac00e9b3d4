"""Which brackets are reference links. A page may define a label, and so may a file that it includes, or a plugin."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pyromark

from dragoman.formats.markdown import links
from dragoman.formats.markdown.marks import Mark, Value
from dragoman.formats.markdown.offsets import Offsets
from dragoman.formats.markdown.patterns import regex

_LABEL_AFTER_SPACE = re.compile(rb"(?: |\r?\n *)\[([^\[\]]++)\](?![(\[:])")
_OTHER_TARGET = re.compile(rb"\(|\[(?!\^)")
_WORDS = regex(r"(?![\^!])[\W\d_]*+\w")
_INCLUDE = regex(r"-+8<-|\{!|(?:\{\{[<%]?|\{%-?|<!--)\s*+[#@]?(?:include|readfile)")
_NAMES_LINKS = regex(r"link|url|(?<![a-z])(?:refs?|references|definitions|defs)\.", re.I)


class References:
    def __init__(self, text: str, marks: Sequence[Mark], offsets: Offsets, options: pyromark.Options) -> None:
        self._text, self._marks, self._offsets, self._options = text, marks, offsets, options

    @cached_property
    def definitions(self) -> dict[str, Value]:
        """The destination of each label that the page defines."""
        seen = self._offsets.seen
        found = pyromark.reference_definitions(seen, options=self._options) if "]:" in seen else {}
        spans = ((label, definition["span"]) for label, definition in found.items())
        return {
            links.normal_label(label): links.in_definition(self._text, *self._offsets.span(span["start"], span["end"]))
            for label, span in spans
        }

    @cached_property
    def _includes(self) -> str:
        marks = (mark for mark in self._marks if _INCLUDE.match(self._text, mark.start, mark.end))
        return "\n".join(self._text[mark.start : mark.end] for mark in marks)

    @cached_property
    def includes_links(self) -> bool:
        """Whether the page includes a file whose name says that it holds definitions."""
        return _NAMES_LINKS.search(self._includes) is not None

    @cached_property
    def _may_include_links(self) -> bool:
        return self.includes_links or ".md" in self._includes

    def resolve(self, link: Any) -> tuple[str, str] | None:
        """Answer the parser, which asks about each label that the page does not define."""
        form, end = link["link_type"], link["span"]["end"]
        if form == "Reference":
            is_link = not _OTHER_TARGET.match(self._offsets.data, end)
        elif form == "Shortcut" and self._has_label_after_space(end):
            is_link = True
        else:
            is_link = (form == "Collapsed" or self._may_include_links) and bool(_WORDS.match(link["reference"]))
        return ("", "") if is_link else None

    def _has_label_after_space(self, end: int) -> bool:
        """MkDocs and Jekyll accept `[text] [label]`."""
        label = _LABEL_AFTER_SPACE.match(self._offsets.data, end)
        return label is not None and links.normal_label(label[1].decode()) in self.definitions
