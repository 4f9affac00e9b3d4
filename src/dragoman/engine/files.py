"""Reading and replacing single files of the working tree. Paths are from the root."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import MAX_FILE_BYTES


def read(root: Path, path: str, limit: int | None = MAX_FILE_BYTES) -> bytes | None:
    """The file's bytes, or `None` if there is no such file."""
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            if limit and os.fstat(file.fileno()).st_size > limit:
                cause = f"The file is larger than {limit // 1_000_000} MB."
                raise Failure(FailureKind.SOURCE_READ, cause, "Split it or exclude it.", path=path)
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        cause = f"Cannot read the file: {error.strerror}."
        raise Failure(FailureKind.SOURCE_READ, cause, "Make it readable or exclude it.", path=path) from error


def draft_of(file: Path) -> Path:
    """Where a file's next content is written before it takes the file's place."""
    return file.with_name(".dragoman-writing")


def replace(root: Path, path: str, data: bytes | None) -> None:
    """Write a file atomically, keeping its permissions. `None` deletes it, with the folders that this empties."""
    file = root / path
    if data is None:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (root / folder).rmdir()
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(file)
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            stream.write(data)
            if file.exists():
                shutil.copymode(file, draft)
                # A power cut must not leave an empty file where a person's text was.
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(file)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
