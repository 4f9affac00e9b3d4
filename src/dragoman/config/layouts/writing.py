"""Writing the L10N.md files of a proposal."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from dragoman.config.documents import guidance_in
from dragoman.config.paths import require_inside
from dragoman.errors import ConfigError

_GUIDANCE = "Write clearly, and keep the tone of the source.\n"


def require_absent(folder: Path, paths: Iterable[str]) -> None:
    for path in paths:
        if (folder / path).exists():
            raise ConfigError("The file exists already.", "Edit it, or replace its settings with --force.", path=path)


def write_documents(folder: Path, settings: Mapping[str, str]) -> None:
    """The guidance that a person wrote below the settings of an existing file stays."""
    for path in settings:
        require_inside(folder, path)
    for index, (path, lines) in enumerate(settings.items()):
        file = folder / path
        try:
            old = file.read_text("utf-8-sig", "surrogateescape") if file.exists() else ""
            guidance = guidance_in(old) or ("" if index else _GUIDANCE)
            draft = file.with_name(f".{file.name}.new")
            with draft.open("x", encoding="utf-8", errors="surrogateescape", newline="\n") as output:
                output.write(f"---\n{lines}\n---\n{guidance}")
            draft.replace(file)
        except OSError as error:
            raise ConfigError(f"Cannot write the file: {error}.", "Check the folder.", path=path) from error
