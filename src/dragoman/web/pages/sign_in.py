"""Signing in with a one-time link."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from dragoman.store.access import KeyKind, issue_key, spend_key
from dragoman.web.context import now, services_of
from dragoman.web.gate import login_of, require_same_origin, set_login
from dragoman.web.pages.visit import go_to, text_fields
from dragoman.web.rendering import render
from dragoman.web.settings import SIGN_IN_PATH

router = APIRouter(include_in_schema=False)


@router.get(SIGN_IN_PATH)
def offer_sign_in(request: Request, key: str = "") -> Response:
    """Only the form spends the link, so that a chat program's preview of it does not."""
    return render(request, "sign_in.html", key=key)


@router.post(SIGN_IN_PATH)
def sign_in(request: Request, form: Annotated[dict[str, str], Depends(text_fields)]) -> Response:
    require_same_origin(request)
    with services_of(request).database.transaction() as connection:
        account_id = spend_key(connection, KeyKind.LINK, form.get("key", ""), now())
        if account_id is None:
            return render(request, "sign_in.html", HTTPStatus.UNAUTHORIZED, key="", spent=True)
        spend_key(connection, KeyKind.LOGIN, login_of(request), now())
        _, login = issue_key(connection, account_id, KeyKind.LOGIN, now())
    response = go_to("/")
    set_login(request, response, login)
    return response
