"""Markdown that no site generator builds: a README and a folder of docs."""

import re
from collections.abc import Iterator

from dragoman.config.layouts.model import Layout, Tree
from dragoman.config.locales import is_known_locale
from dragoman.config.paths import split_extension

_PAGES = "**/*.{md,mdx,markdown}"


def find(tree: Tree, language: str) -> Iterator[Layout]:
    sources = {}
    for found in tree.find(r"(?i:readme\.(?:md|markdown))"):
        if not found["folder"]:
            stem, extension = split_extension(found.string)
            sources[found.string] = f"{stem}.{{locale}}.{extension}"
    for docs in filter(tree.has_pages, ["docs", "doc", "documentation"]):
        pages = f"{docs}/{language}" if tree.has_pages(docs, language) else docs
        place = "**/*.{locale}.{ext}" if _has_translations_beside(tree, pages) else "{locale}/{relpath}"
        sources[f"{pages}/{_PAGES}"] = f"{docs}/{place}"
    if sources:
        yield _layout(sources)


def find_any(tree: Tree) -> Iterator[Layout]:
    """The last resort: every page, wherever it is."""
    if tree.has_pages():
        yield _layout({_PAGES: "translations/{locale}/{relpath}"})


def _has_translations_beside(tree: Tree, folder: str) -> bool:
    """As `faq.de.md` is beside `faq.md`."""
    names = (re.fullmatch(r"(.+)\.([^./]+)(\.mdx?)", path) for path in tree.files.below(folder))
    return any(name and is_known_locale(name[2]) and name[1] + name[3] in tree.files for name in names)


def _layout(sources: dict[str, str]) -> Layout:
    return Layout(name="Markdown", folder="", sources=sources, links="relocate", frontmatter=("title", "description"))
