"""API tokens."""

from datetime import datetime

from pydantic import Field

from dragoman.store import access
from dragoman.web.actions.shapes import Input, Name, Page, Paging, View, page_of
from dragoman.web.context import Caller
from dragoman.web.refusals import NotFound


class NewToken(Input):
    name: Name


class Token(View):
    id: int
    name: str
    created_at: datetime
    used_at: datetime | None


class IssuedToken(Token):
    secret: str = Field(description="Shown this once.")


def list_tokens(caller: Caller, paging: Paging) -> Page[Token]:
    with caller.reading() as connection:
        found = access.list_tokens(connection, caller.account.id, before=paging.cursor, limit=paging.limit + 1)
    return page_of([Token.model_validate(key) for key in found], paging, lambda token: token.id)


def add_token(caller: Caller, new: NewToken) -> IssuedToken:
    with caller.writing() as connection:
        key, secret = access.issue_key(connection, caller.account.id, access.KeyKind.TOKEN, caller.now, new.name)
    return IssuedToken(**vars(key), secret=secret)


def revoke_token(caller: Caller, token_id: int) -> None:
    with caller.writing() as connection:
        if not access.revoke_token(connection, caller.account.id, token_id):
            raise NotFound("token")
