"""Jekyll knows one language, and a page may fix its own address, so each translation is built as a site of its own."""

from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in, insertion, list_dash
from dragoman.config.paths import join


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(r"_config\.ya?ml"):
        folder, config = folder_in(found), tree.text(found.string)
        has_own_folders = any(tree.files.below(join(folder, name)) for name in ("_layouts", "_posts"))
        if has_own_folders or first("jekyll|github-pages", tree.text(join(folder, "Gemfile"))):
            yield Layout(
                name="Jekyll",
                folder=folder,
                sources={"**/*.{md,markdown}": "_translations/{locale}/{relpath}"},
                spelling="hyphen",
                links="keep",
                frontmatter=("title", "description", "excerpt"),
                source_language=first(r"""^lang:\s*['"]?([\w-]+)""", config),
                steps=partial(_steps, found.string, folder, config),
            )


def _steps(path: str, folder: str, config: str, languages: Languages) -> list[Step]:
    """A translation is laid over a copy of the site, which brings the layouts and images."""
    base = first(r"""^baseurl:[ ]*['"]?([\w./-]*)""", config).rstrip("/")
    commands = ["jekyll build"]
    for locale in languages.targets:
        commands += [
            f'copy=$(mktemp -d) && cp -R . "$copy" && cp -R _translations/{locale}/. "$copy"',
            f'jekyll build -s "$copy" -d _site/{locale} --baseurl {base}/{locale} && rm -rf "$copy"',
        ]
    hidden = _hide_document(path, config) if languages.has_own_document and "L10N" not in config else []
    return [*hidden, Step("build", folder, "\n".join(commands))]


def _hide_document(path: str, config: str) -> list[Step]:
    """Jekyll would publish L10N.md as a page."""
    if not first("^exclude:", config):
        return [Step("append", path, "exclude: [L10N.md, L10N]")]
    dash = list_dash("exclude", config)
    return insertion(
        path, dash and first("^exclude:.*", config), [f"{dash or '-'} {name}" for name in ("L10N.md", "L10N")]
    )
