"""What the inputs and the lists of all actions have in common."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dragoman.web.settings import is_web_url

T = TypeVar("T")

PAGE_SIZE = 20


def _one_line(text: str) -> str:
    if any(character < " " for character in text):
        raise ValueError("Write it on one line, with no control characters.")
    return text


def _web_url(text: str) -> str:
    if not is_web_url(text):
        raise ValueError("Write an address that starts with https:// or http://, with no password and no query.")
    return text.rstrip("/")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


Id = Annotated[int, Field(ge=1, lt=2**63)]
Position = Annotated[int, Field(ge=0, lt=2**31)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
Line = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_one_line)]
WebUrl = Annotated[Line, AfterValidator(_web_url)]
Text = Annotated[str, AfterValidator(_encodable)]
"""From a repository or a model, by way of a JSON column, which keeps even the surrogates that no reply can carry."""


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)


class View(BaseModel):
    """Names what is shown of a record, so that what a record gains later stays hidden."""

    model_config = ConfigDict(from_attributes=True)


class Paging(BaseModel):
    cursor: Annotated[int, Field(ge=0, lt=2**63)] | None = Field(
        default=None, description="The previous page's `next_cursor`."
    )
    limit: int = Field(default=PAGE_SIZE, ge=1, le=100)


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: int | None = Field(description="Null on the last page.")


def page_of(found: Sequence[T], paging: Paging, cursor: Callable[[T], int]) -> Page[T]:
    """`found` was read with a limit of one more than the page holds, to learn whether another follows."""
    items = list(found[: paging.limit])
    return Page(items=items, next_cursor=cursor(items[-1]) if len(found) > paging.limit else None)
