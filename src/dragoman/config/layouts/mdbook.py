"""mdBook knows one language, so each translation is built as a book of its own."""

import shlex
from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in
from dragoman.config.paths import join
from dragoman.config.patterns import escape


def find(tree: Tree) -> Iterator[Layout]:
    for found in tree.find(r"book\.toml"):
        folder, config = folder_in(found), tree.text(found.string)
        pages = join("", first(r"""^src\s*=\s*['"]([^'"\n]+)""", config) or "src")
        if not pages:  # The copy that is built could not lie beside it.
            continue
        yield Layout(
            name="mdBook",
            folder=folder,
            sources={join(escape(pages), "**/*.md"): "translations/{locale}/{relpath}"},
            spelling="hyphen",
            links="keep",
            source_language=first(r"""^language\s*=\s*['"]([\w-]+)""", config),
            steps=partial(_steps, folder, pages),
        )


def _steps(folder: str, pages: str, languages: Languages) -> list[Step]:
    """A translation is laid over a copy of the source, which brings the images and included files."""
    commands = ["mdbook build"]
    for locale in languages.targets:
        copy = shlex.quote(f"{pages}-{locale}")
        commands += [
            f"cp -R {shlex.quote(pages)}/. {copy} && cp -R translations/{locale}/. {copy}",
            f"MDBOOK_BOOK__SRC={copy} MDBOOK_BOOK__LANGUAGE={locale} mdbook build -d book/{locale} && rm -r {copy}",
        ]
    return [Step("build", folder, "\n".join(commands))]
