"""MkDocs, with any theme, serves several languages through the plugin mkdocs-static-i18n."""

from collections.abc import Iterator, Sequence
from functools import partial

from dragoman.config.layouts.model import (
    Languages,
    Layout,
    Step,
    Tree,
    first,
    folder_in,
    insertion,
    list_dash,
    locales_in,
    not_among,
)
from dragoman.config.locales import native_name
from dragoman.config.paths import join
from dragoman.config.patterns import escape

_LOCALE = r"""^[ -]*locale:\s*['"]?([\w-]+)"""


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(r"mkdocs\.ya?ml"):
        folder, config = folder_in(found), tree.text(found.string)
        docs = join("", first(r"""^docs_dir:\s*['"]?([^'"#\n]*[^'"#\s])""", config) or "docs")
        default = first(_LOCALE + r".*\n(?:(?! *- ).*\n)*? *default:\s*[Tt]rue", config)
        if first(r"^ *docs_structure:\s*['\"]?folder", config):
            pages = join(docs, default) if default and tree.has_pages(folder, docs, default) else docs
            sources = {join(escape(pages), "**/*.md"): join(docs, "{locale}/{relpath}")}
        else:
            sources = {join(escape(docs), "**/*.md"): join(docs, "**/*.{locale}.md")}
        yield Layout(
            name="MkDocs",
            folder=folder,
            sources=sources,
            spelling="hyphen",
            links="keep",
            frontmatter=("title", "description"),
            source_language=default or first(r"""^ +language:\s*['"]?([\w-]+)""", config),
            locales=locales_in(_LOCALE, _plugin(config)),
            steps=partial(_steps, found.string, folder, config),
        )


def _plugin(config: str) -> str:
    """The configuration from the plugin's name on."""
    return config.partition(first(r"^[ -]*i18n:", config) or "\0")[2]


def _steps(path: str, folder: str, config: str, languages: Languages) -> list[Step]:
    if plugin := _plugin(config):
        new = not_among(locales_in(_LOCALE, plugin), languages.targets)
        indent = first(r"^( *)- +locale:", plugin)
        return insertion(path, first(r"^ *(languages:) *$", plugin), _entries(new, indent))
    install = Step("run", folder, "pip install mkdocs-static-i18n")
    dash = list_dash("plugins", config)
    margin = dash[:-1] if dash else "  "
    source = [*_entries([languages.source], f"{margin}      "), f"{margin}        default: true"]
    lines = [f"{margin}- i18n:", f"{margin}    languages:", *source, *_entries(languages.targets, f"{margin}      ")]
    if not first("^plugins:", config):
        # Naming any plugin turns off the default one.
        return [install, Step("append", path, "\n".join(["plugins:", "  - search", *lines]))]
    return [install, *insertion(path, first("^plugins:.*", config) if dash else "", lines)]


def _entries(locales: Sequence[str], indent: str) -> list[str]:
    pairs = ((f'{indent}- locale: "{locale}"', f"{indent}  name: {native_name(locale)}") for locale in locales)
    return [line for pair in pairs for line in pair]
