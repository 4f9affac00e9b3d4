"""Errors that are meant for users: each says where, why and what to do next."""

import os
import sys
from enum import StrEnum


class FailureKind(StrEnum):
    MARKDOWN_STRUCTURE = "markdown_structure"
    PRESERVED_CONTENT = "preserved_content"
    MARKDOWN_UNIT = "markdown_unit"
    CATALOG = "catalog"
    VALIDATION_COMMAND = "validation_command"
    SOURCE_READ = "source_read"
    CONFLICT = "conflict"
    PROVIDER = "provider"
    CREDIT = "credit"
    CREDENTIALS = "credentials"
    PUBLICATION = "publication"
    UNKNOWN = "unknown"


RUN_WIDE = (FailureKind.PROVIDER, FailureKind.CREDIT, FailureKind.CREDENTIALS)
"""The kinds that stop a run, and not just one item."""


class DragomanError(Exception):
    """Shown as a message, never as a traceback. `cause` and `next_step` are whole sentences."""

    exit_status = 1

    def __init__(self, cause: str, next_step: str, *, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.next_step = next_step
        self.path = path
        self.line = line

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line) if part)

    def __str__(self) -> str:
        message = f"{self.cause} {self.next_step}"
        return f"{self.place}: {message}" if self.place else message


class ConfigError(DragomanError):
    """Wrong usage or configuration: nothing can be done until a person changes it."""

    exit_status = 2


class Failure(DragomanError):
    """Why an item, or a whole run, did not finish."""

    def __init__(
        self, kind: FailureKind, cause: str, next_step: str, *, path: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, next_step, path=path, line=line)
        self.kind = kind


def unexpected(error: Exception) -> Failure:
    """With `DRAGOMAN_TRACEBACK` set, this also prints where the fault arose."""
    if os.environ.get("DRAGOMAN_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    cause = f"Dragoman met a fault of its own: {type(error).__name__}: {error}."
    return Failure(FailureKind.UNKNOWN, cause, "Please report it, with the output of a run with DRAGOMAN_TRACEBACK=1.")
