"""Markdown that no site generator builds: a README and a folder of docs."""

from collections.abc import Iterator

from dragoman.config.layouts.model import Layout, Tree
from dragoman.config.paths import split_extension

_PAGES = "**/*.{md,mdx}"


def find(tree: Tree, language: str) -> Iterator[Layout]:
    sources = {}
    for found in tree.find(r"(?i:readme\.(?:md|markdown))"):
        if not found["folder"]:
            stem, extension = split_extension(found.string)
            sources[found.string] = f"{stem}.{{locale}}.{extension}"
    for docs in filter(tree.has_pages, ["docs", "doc", "documentation"]):
        pages = f"{docs}/{language}" if tree.has_pages(docs, language) else docs
        sources[f"{pages}/{_PAGES}"] = f"{docs}/{{locale}}/{{relpath}}"
    if sources:
        yield _layout(sources)


def find_any(tree: Tree) -> Iterator[Layout]:
    """The last resort: every page, wherever it is."""
    if tree.has_pages():
        yield _layout({_PAGES: "translations/{locale}/{relpath}"})


def _layout(sources: dict[str, str]) -> Layout:
    return Layout(name="Markdown", folder="", sources=sources, links="relocate", frontmatter=("title", "description"))
