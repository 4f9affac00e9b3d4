"""What each setting of an L10N.md may hold. A setting with no value goes back to its default."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from dragoman.config.locales import ALSO_WORDS, normalise, require_locale
from dragoman.config.nodes import Node, Place
from dragoman.config.patterns import Pattern, exclude_pattern, source_pattern
from dragoman.config.templates import Template, parse_template

_Choice = TypeVar("_Choice")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LANDING_PAGE = re.compile(r"/(_?index|readme)\.\w+$", re.IGNORECASE)
_SOURCES_EXAMPLE = 'Write it like "docs/**/*.md": "docs/{locale}/{relpath}", with the quotes.'


@dataclass(frozen=True, eq=False)
class Rule:
    """One entry of `sources`."""

    pattern: Pattern
    template: Template

    @property
    def place(self) -> Place:
        return self.pattern.place

    def targets(self, source: str, locales: Sequence[str], source_language: str) -> list[str]:
        return self.template.expand(self.pattern.relative(source), locales, source_language)

    def is_mirrored(self, sources: Iterable[str], suspects: Iterable[str], locale: str, source_language: str) -> bool:
        """Whether most suspects stand where a source's translation into `locale` would.

        `docs/fr/` mirrors the sources. `docs/ml/`, on machine learning, shares no more than an `index.md` with them.
        Any section has such a page, so it says nothing about a folder whose name is also a word.
        """
        suspected = set(suspects)
        expected = {self.targets(path, [locale], source_language)[0] for path in sources if path not in suspected}
        if locale in ALSO_WORDS and (telling := {path for path in expected if not _LANDING_PAGE.search(path)}):
            suspected -= expected - telling
        return 2 * len(suspected & expected) > len(suspected)


@dataclass(frozen=True)
class Term:
    source: str
    translation: str = ""
    by_locale: Mapping[str, str] = field(default_factory=dict)
    definition: str = ""


def read_text(node: Node, what: str) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise node.place.error(f"Expected {what} here.", "Write it as text, in quotes if it starts with * or {.")
    return node.value.strip()


def read_locale(node: Node) -> str:
    return require_locale(read_text(node, "a locale"), path=node.place.path, line=node.place.line)


def read_targets(node: Node) -> tuple[str, ...]:
    """A list of locales, or a map from each to its name."""
    if isinstance(node.value, dict):
        nodes = [Node(locale, name.place) for locale, name in node.value.items()]
    elif isinstance(node.value, str):
        nodes = [Node(locale, node.place) for locale in node.value.replace(",", " ").split()]
    else:
        nodes = node.value or []
    locales: dict[str, str] = {}
    for entry in nodes:
        locale = read_locale(entry)
        if normalise(locale) in locales:
            raise entry.place.error(f"The locale {locale} is in `targets` twice.", "Keep one of the two.")
        locales[normalise(locale)] = locale
    return tuple(locales.values())


def read_sources(node: Node, target_path: Node | None, folder: str) -> tuple[Rule, ...]:
    """A map from pattern to template, or a list of patterns that share `target_path`."""
    rules = []
    for entry in [node] if isinstance(node.value, dict) else _entries(node):
        if isinstance(entry.value, dict):
            pairs = entry.value
        else:
            pairs = {read_text(entry, "a pattern"): Node(None, entry.place)}
        for text, own in pairs.items():
            target = own if own.value else target_path
            if not target or not isinstance(target.value, str):
                raise own.place.error(f"The pattern {text} has no target.", _SOURCES_EXAMPLE)
            if not text.strip() or text.startswith("!"):
                raise own.place.error(f"`{text}` is not a pattern.", "To leave files out, list them under `exclude`.")
            template = parse_template(read_text(target, "a target"), folder, target.place)
            rules.append(Rule(source_pattern(text, folder, own.place), template))
    return tuple(rules)


def read_exclude(node: Node, folder: str) -> tuple[Pattern, ...]:
    return tuple(exclude_pattern(read_text(entry, "a pattern"), folder, entry.place) for entry in _entries(node))


def read_words(node: Node, what: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(read_text(entry, what) for entry in _entries(node)))


def read_glossary(node: Node) -> tuple[Term, ...]:
    """A map from term to translation, or a list of terms, of such maps, or of records that have a `source`."""
    terms = []
    for entry in [node] if isinstance(node.value, dict) else _entries(node):
        if not isinstance(entry.value, dict):
            terms.append(Term(read_text(entry, "a term")))
        elif entry is not node and _is_record(entry.value):
            terms.append(_read_record(entry.value, entry.place))
        else:
            terms.extend(_read_term(source, translation) for source, translation in entry.value.items())
    return tuple(terms)


def read_frontmatter(node: Node) -> Literal["preserve", "translate"] | tuple[str, ...]:
    if isinstance(node.value, list):
        return read_words(node, "a key of the front matter") or "preserve"
    modes: dict[str, Literal["preserve", "translate"]] = {"preserve": "preserve", "translate": "translate"}
    return _choose(node, modes, "preserve, translate, or a list of keys such as [title]") or "preserve"


def read_anchors(node: Node) -> bool:
    return _choose(node, _SWITCH, "true or false") is not False


def read_links(node: Node) -> Literal["relocate", "keep"] | None:
    modes: dict[str, Literal["relocate", "keep"]] = {"relocate": "relocate", "keep": "keep"}
    return _choose(node, modes, "relocate or keep")


def read_command(node: Node) -> tuple[str, ...]:
    # Version 1.0 of the standard names a check instead, and this one is built in.
    if node.value in (None, "gettext_compile"):
        return ()
    if not isinstance(node.value, list):
        raise node.place.error(
            "`validation` must be a list, because it runs with no shell.", "Write it like [./check.sh, --strict]."
        )
    arguments = []
    for entry in node.value:
        if not isinstance(entry.value, str) or not entry.value or "\0" in entry.value:
            raise entry.place.error("Each argument of `validation` must be text.", "Put it in quotes.")
        arguments.append(entry.value)
    return tuple(arguments)


def _entries(node: Node) -> list[Node]:
    """A list may lack its brackets."""
    if node.value is None:
        return []
    if isinstance(node.value, str):
        return [Node(entry, node.place) for entry in node.value.split(", ")]
    return node.value if isinstance(node.value, list) else [node]


def _choose(node: Node, choices: Mapping[str, _Choice], expected: str) -> _Choice | None:
    if node.value is None:
        return None
    if not isinstance(node.value, str) or node.value.lower() not in choices:
        value = f"`{node.value}`" if isinstance(node.value, str) else "A list or map"
        raise node.place.error(f"{value} is not a value of this setting.", f"Use {expected}.")
    return choices[node.value.lower()]


def _is_record(fields: Mapping[str, Node]) -> bool:
    """`- source: Quelle` alone translates the word "source"."""
    return len(fields) > 1 and ("source" in fields or "term" in fields)


def _read_record(fields: Mapping[str, Node], place: Place) -> Term:
    def first(*keys: str) -> Node:
        return next((fields[key] for key in keys if key in fields), Node(None, place))

    term = _read_term(read_text(first("source", "term"), "a term"), first("translation", "target", "translations"))
    definition = first("definition")
    return Term(term.source, term.translation, term.by_locale, _optional_text(definition, "a definition"))


def _read_term(source: str, translation: Node) -> Term:
    source = read_text(Node(source, translation.place), "a term")
    if not isinstance(translation.value, dict):
        return Term(source, _optional_text(translation, "a translation"))
    by_locale = {
        normalise(read_locale(Node(locale, text.place))): _optional_text(text, "a translation")
        for locale, text in translation.value.items()
    }
    return Term(source, by_locale=by_locale)


def _optional_text(node: Node, what: str) -> str:
    return read_text(node, what) if node.value else ""
