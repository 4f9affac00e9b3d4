"""The record of a write that is under way, from which the next run finishes it or takes it back."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from pathlib import Path

from dragoman.config.paths import STATE_FOLDER
from dragoman.engine import files

PATH = f"{STATE_FOLDER}/pending"


@dataclass(frozen=True)
class Pending:
    target: str
    candidate: str
    """The `file_digest` of what is being written."""
    lock: bytes | None = None
    """The lockfile that goes with it, once it is known to be valid."""
    previous: bytes | None = None
    """Until then, what stood in its place."""

    def encode(self) -> bytes:
        contents = [None if data is None else b64encode(data).decode() for data in (self.lock, self.previous)]
        return json.dumps([self.target, self.candidate, *contents]).encode()


def read(root: Path) -> Pending | None:
    try:
        target, candidate, *contents = json.loads(files.read(root, PATH, limit=None) or b"")
        return Pending(str(target), candidate, *(None if data is None else b64decode(data) for data in contents))
    except (ValueError, TypeError):
        return None
