"""VitePress keeps each locale in a folder beside the source pages."""

from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts import javascript
from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in, insertion
from dragoman.config.paths import join
from dragoman.config.patterns import escape

_HOME_PAGE = ("hero.text", "hero.tagline", "hero.actions.text", "features.title", "features.details")
_OPENING = r"(?:\bdefineConfig\w*(?:<[^>\n]*>)?\(|export default)\s*\{"


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(rf"\.vitepress/config(?:/index)?{javascript.EXTENSION}"):
        folder, config = folder_in(found), javascript.without_comments(tree.text(found.string))
        top = join("", first(javascript.string_at("srcDir"), config))
        # A site with `rewrites` may keep the source language in a folder too.
        own_folder = first(r"""['"]([\w-]+)/:\w+\*['"]\s*:\s*['"]:\w+\*['"]""", config)
        yield Layout(
            name="VitePress",
            folder=folder,
            sources={join(escape(join(top, own_folder)), "**/*.md"): join(top, "{locale}/{relpath}")},
            spelling="hyphen",
            links="relocate",
            frontmatter=("title", "description", *_HOME_PAGE),
            source_language=javascript.root_language(config) or _site_language(config),
            locales=javascript.served_locales(config),
            steps=partial(_steps, found.string, config, not top),
        )


def _site_language(config: str) -> str:
    return first(javascript.string_at("lang"), config.partition("locales")[0].partition("themeConfig")[0])


def _steps(path: str, config: str, pages_beside: bool, languages: Languages) -> list[Step]:
    opening = first(_OPENING, config)
    steps = javascript.locale_steps(path, config, opening, "  ", languages)
    if not (pages_beside and languages.has_own_document) or "L10N" in config:
        return steps
    # VitePress would publish L10N.md as a page.
    hidden = "'**/L10N.md', '**/L10N/*.md'"
    if excluded := first(r"\bsrcExclude\s*:\s*\[", config):
        return steps + insertion(path, excluded, [f"    {hidden},"])
    return steps + insertion(path, opening, [f"  srcExclude: [{hidden}],"])
