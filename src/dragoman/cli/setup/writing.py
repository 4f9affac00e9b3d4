"""Writing the L10N.md files of a proposal."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from dragoman.config.documents import guidance_in
from dragoman.config.paths import require_inside
from dragoman.engine import files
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
        # Bytes that are no UTF-8 are carried over as they are.
        old = (files.read(folder, path) or b"").decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
        guidance = guidance_in(old) or ("" if index else _GUIDANCE)
        try:
            files.replace(folder, path, f"---\n{lines}\n---\n{guidance}".encode(errors="surrogateescape"))
        except OSError as error:
            raise ConfigError(f"Cannot write the file: {error.strerror}.", "Check the folder.", path=path) from error
