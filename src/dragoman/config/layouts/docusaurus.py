"""Docusaurus keeps translations under `i18n/`, in a folder for each plugin."""

from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts.javascript import EXTENSION, string_at, without_comments
from dragoman.config.layouts.model import (
    Languages,
    Layout,
    Step,
    Tree,
    first,
    folder_in,
    insertion,
    locales_in,
    not_among,
)
from dragoman.config.paths import join
from dragoman.config.patterns import escape

_PLUGINS = {"docs": "docs", "blog": "blog", "pages": "src/pages"}
_LOCALES = r"\blocales\s*:\s*\[[^\]]*\]"


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(rf"docusaurus\.config{EXTENSION}"):
        folder, config = folder_in(found), without_comments(tree.text(found.string))
        sources = {}
        for plugin, default in _PLUGINS.items():
            pages = join("", first(rf"\b{plugin}\s*:\s*\{{[^{{}}]*?{string_at('path')}", config) or default)
            if tree.has_pages(folder, pages):
                target = f"i18n/{{locale}}/docusaurus-plugin-content-{plugin}/{'current/' if plugin == 'docs' else ''}"
                sources[f"{escape(pages)}/**/*.{{md,mdx}}"] = f"{target}{{relpath}}"
        yield Layout(
            name="Docusaurus",
            folder=folder,
            sources=sources,
            spelling="hyphen",
            links="relocate",
            frontmatter=("title", "description", "sidebar_label", "pagination_label"),
            source_language=first(string_at("defaultLocale"), config),
            locales=_locales(config),
            steps=partial(_steps, found.string, config),
        )


def _locales(config: str) -> list[str]:
    return locales_in(r"""['"`]([\w-]+)['"`]""", first(_LOCALES, config))


def _steps(path: str, config: str, languages: Languages) -> list[Step]:
    known = _locales(config) or [languages.source]
    new = not_among(known, languages.targets)
    if not new:
        return []
    locales = f"locales: {[*known, *new]!r}"
    if _locales(config):
        return [Step("replace", path, locales, first(_LOCALES, config))]
    opening = first(r"(?:const config\b[^=\n]*=|export default|module\.exports\s*=)\s*\{", config)
    anchor = "" if first(r"\bi18n\s*:", config) else opening
    return insertion(path, anchor, [f"  i18n: {{ defaultLocale: {languages.source!r}, {locales} }},"])
