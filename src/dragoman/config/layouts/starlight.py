"""Starlight keeps each locale in a folder of `src/content/docs/`, named in lower case."""

from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts import javascript
from dragoman.config.layouts.model import Layout, Tree, first, folder_in

_PAGES = "src/content/docs"


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(rf"astro\.config{javascript.EXTENSION}"):
        folder, config = folder_in(found), javascript.without_comments(tree.text(found.string))
        if "@astrojs/starlight" not in config:
            continue
        default = first(javascript.string_at("defaultLocale"), config)
        in_own_folder = default and default != "root" and tree.has_pages(folder, _PAGES, default)
        pages = f"{_PAGES}/{default}" if in_own_folder else _PAGES
        yield Layout(
            name="Starlight",
            folder=folder,
            sources={f"{pages}/**/*.{{md,mdx}}": f"{_PAGES}/{{locale}}/{{relpath}}"},
            spelling="lower",
            links="relocate",
            frontmatter=("title", "description", "sidebar.label", "hero.title", "hero.tagline", "hero.actions.text"),
            source_language=default if in_own_folder else javascript.root_language(config),
            locales=javascript.declared_locales(config),
            steps=partial(javascript.locale_steps, found.string, config, first(r"\bstarlight\(\s*\{", config), " " * 6),
        )
