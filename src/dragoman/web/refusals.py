"""Why a request is refused. Pages and the API show the same refusals, each in its own form."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, ClassVar

from dragoman.errors import ConfigError, DragomanError


class Refusal(DragomanError):
    status: ClassVar[HTTPStatus] = HTTPStatus.BAD_REQUEST


class NotSignedIn(Refusal):
    status = HTTPStatus.UNAUTHORIZED


class Forbidden(Refusal):
    status = HTTPStatus.FORBIDDEN


class NotFound(Refusal):
    """Also for what belongs to another account, so that nobody learns that it exists."""

    status = HTTPStatus.NOT_FOUND

    def __init__(self, noun: str) -> None:
        super().__init__(f"There is no such {noun}.", "Check the address. It may have been removed.")


class Conflict(Refusal):
    status = HTTPStatus.CONFLICT


class Invalid(Refusal):
    status = HTTPStatus.UNPROCESSABLE_ENTITY

    def __init__(self, fields: Mapping[str, str]) -> None:
        super().__init__("Some values cannot be used.", "Correct them and try again.")
        self.fields = fields
        """From a field's name to what is wrong with it."""

    @classmethod
    def from_validation(cls, errors: Iterable[Mapping[str, Any]]) -> "Invalid":
        """Only the messages of pydantic's errors are kept: the rest repeats the input, which may be a secret."""
        return cls({_field(error["loc"]): _message(error) for error in errors})


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Show a lower layer's objection beside the field that caused it."""
    try:
        yield
    except ConfigError as error:
        raise Invalid({field: str(error)}) from error


def _field(location: Iterable[str | int]) -> str:
    return next((part for part in reversed(list(location)) if isinstance(part, str)), "body")


def _message(error: Mapping[str, Any]) -> str:
    if error["type"] in ("missing", "string_too_short") or error.get("input") is None:
        return "Fill this in."
    return f"{error['msg'].removeprefix('Value error, ').rstrip('.')}."
