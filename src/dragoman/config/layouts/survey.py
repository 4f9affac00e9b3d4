"""Trying every recipe on a folder, and finding the locales that it has already."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dragoman.config.layouts import (
    catalogs,
    django,
    docusaurus,
    hugo,
    jekyll,
    mdbook,
    mkdocs,
    plain,
    starlight,
    vitepress,
)
from dragoman.config.layouts.model import Layout, Tree
from dragoman.config.locales import SPELLINGS, english_name, is_known_locale, is_locale, normalise, require_locale
from dragoman.config.nodes import Place
from dragoman.config.patterns import source_pattern
from dragoman.config.scopes import DEFAULT_SOURCE_LANGUAGE
from dragoman.config.templates import parse_template
from dragoman.config.values import Rule
from dragoman.errors import ConfigError

_SITES = (docusaurus.find, starlight.find, vitepress.find, mkdocs.find, hugo.find, mdbook.find, jekyll.find)
_CATALOGS = (django.find, catalogs.phoenix, catalogs.gettext, catalogs.rails, catalogs.i18next, catalogs.flutter)


@dataclass(frozen=True)
class Survey:
    layouts: tuple[Layout, ...]
    """Nearest to the top first. Each has its source language, and lists the locales of its translations."""

    @property
    def source_language(self) -> str:
        return self.layouts[0].source_language

    @property
    def locales(self) -> list[str]:
        """Those that some layout is translated into already."""
        found = {
            normalise(locale): locale
            for layout in self.layouts
            for locale in layout.locales
            if normalise(locale) != normalise(layout.source_language)
        }
        return [found[key] for key in sorted(found)]


def survey(folder: Path, source_language: str | None) -> Survey:
    """A given source language holds for all. Otherwise each site's configuration has the say, and then English."""
    tree = Tree(folder)
    sites = sorted((site for find in _SITES for site in find(tree) if site.sources), key=_depth)
    declared = (site.source_language for site in sites if is_locale(site.source_language))
    language = require_locale(source_language or next(declared, DEFAULT_SOURCE_LANGUAGE))
    layouts = [*(sites or plain.find(tree, language))]
    layouts += [layout for find in _CATALOGS for layout in find(tree, language) if layout.sources]
    layouts = layouts or [*plain.find_any(tree)]
    if not layouts:
        raise ConfigError(
            f"Found no Markdown and no catalogs in {english_name(language)} in {folder} that git does not ignore.",
            "Run this in your project, name its language with --source-language, or write an L10N.md by hand.",
        )
    completed = []
    for layout in sorted(layouts, key=_depth):
        own = layout.source_language if not source_language and is_locale(layout.source_language) else language
        completed.append(_with_existing_locales(replace(layout, source_language=own), tree))
    return Survey(tuple(completed))


def _depth(layout: Layout) -> int:
    return layout.folder.count("/") + bool(layout.folder)


def _with_existing_locales(layout: Layout, tree: Tree) -> Layout:
    """Where translations exist, their spelling of a locale wins over the tool's usual one."""
    existing = [locale for rule in _rules(layout) for locale in _translated_into(rule, tree, layout.source_language)]
    regional = [locale for locale in existing if not locale.isalpha()]
    fitting = (
        name
        for name in (layout.spelling, "hyphen", "underscore", "lower")
        if name and regional and all(SPELLINGS[name](locale) == locale for locale in regional)
    )
    return replace(layout, locales=[*layout.locales, *existing], spelling=next(fitting, layout.spelling))


def _rules(layout: Layout) -> Iterator[Rule]:
    place = Place(layout.folder, 0)
    for pattern, template in layout.sources.items():
        yield Rule(source_pattern(pattern, layout.folder, place), parse_template(template, layout.folder, place))


def _translated_into(rule: Rule, tree: Tree, language: str) -> Iterator[str]:
    found = defaultdict(list)
    for path in tree.files.below(rule.template.folder):
        if (place := rule.template.shape.fullmatch(path)) and is_known_locale(place[1]):
            found[place[1]].append(path)
    sources = list(rule.pattern.select(tree.files))
    for locale, paths in found.items():
        pages = [path for path in paths if rule.pattern.matches(path)]
        if not sources or rule.is_mirrored(sources, pages or paths, locale, language):
            yield locale
