"""The arguments and options with which several commands choose their items."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from dragoman.cli.terminal import complain
from dragoman.errors import ConfigError

if TYPE_CHECKING:
    from dragoman.config.model import Project
    from dragoman.engine.options import Options

Function = TypeVar("Function", bound=Callable[..., object])

locale_option = click.option(
    "--locale", "-l", "locales", multiple=True, metavar="LOCALE", help="Only this locale. Repeat it, or use commas."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")


def selecting(command: Function) -> Function:
    return click.argument("paths", nargs=-1, metavar="[PATH]...")(locale_option(json_option(command)))


def split_locales(locales: Sequence[str]) -> list[str]:
    return [locale for listed in locales for locale in listed.replace(",", " ").split()]


def select(paths: Sequence[str], locales: Sequence[str]) -> tuple["Project", "Options"]:
    """The project around the current folder, and the options that choose these paths and locales in it."""
    from dragoman.config.loading import load_project
    from dragoman.engine.options import Options

    project = load_project(Path.cwd())
    for hint in project.hints:
        complain(f"Hint: {hint}")
    return project, Options([_from_root(project.root, path) for path in paths], split_locales(locales))


def _from_root(root: Path, path: str) -> str:
    absolute = Path(os.path.normpath(Path.cwd() / path))
    for candidate in (absolute, absolute.resolve()):
        if candidate.is_relative_to(root):
            return "/".join(candidate.relative_to(root).parts)
    raise ConfigError(f"The path {path} is outside the project at {root}.", "Name a source, or a folder of sources.")
