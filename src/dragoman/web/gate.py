"""Lets a request in only with a login or a token, before any route sees it. A new route is thus closed by default."""

import hmac
import re
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from dragoman.errors import DragomanError
from dragoman.store import access
from dragoman.store.access import KeyKind
from dragoman.store.accounts import Account
from dragoman.store.database import Database
from dragoman.web.context import now, services_of
from dragoman.web.errors import is_for_programs, reply_to_error
from dragoman.web.refusals import Forbidden, NotSignedIn

_OPEN = re.compile(r"/healthz|/sign-in|/static/[\w.]+|/webhooks/\d+")
_READING = ("GET", "HEAD")
_COOKIE_SECONDS = 400 * 86400
"""The longest that browsers allow. The database decides when a login ends."""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http" and not _OPEN.fullmatch(scope["path"]):
            request = Request(scope)
            try:
                await _admit(request)
            except DragomanError as error:
                answer = await reply_to_error(request, error)
        await answer(scope, receive, send)


async def _admit(request: Request) -> None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    by_token = scheme.lower() == "bearer"
    kind, secret = (KeyKind.TOKEN, token.strip()) if by_token else (KeyKind.LOGIN, login_of(request))
    account = await run_in_threadpool(_holder, services_of(request).database, kind, secret) if secret else None
    if not account:
        raise NotSignedIn("You are not signed in.", "Send an API token in the header `Authorization: Bearer TOKEN`.")
    request.state.account = account
    request.state.form_token = hmac.new(secret.encode(), b"form", "sha256").hexdigest()
    if not by_token and request.method not in _READING:
        if is_for_programs(request):
            raise Forbidden("A login can only read the API.", "Send an API token to change something.")
        require_same_origin(request)


def _holder(database: Database, kind: KeyKind, secret: str) -> Account | None:
    with database.transaction(read_only=True) as connection:
        account, use_is_due = access.find_holder(connection, kind, secret, now()) or (None, False)
    if use_is_due:
        with database.transaction() as connection:
            access.note_use(connection, kind, secret, now())
    return account


def require_same_origin(request: Request) -> None:
    """SameSite cookies are not enough: every port of a host, and every subdomain, counts as the same site."""
    if site := request.headers.get("sec-fetch-site"):
        same = site in ("same-origin", "none")
    elif origin := request.headers.get("origin"):
        same = origin == services_of(request).public_url or origin.partition("://")[2] == request.headers.get("host")
    else:
        same = True
    if not same:
        raise Forbidden("This form was sent from another site.", "Open the page here and send it again.")


def login_of(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def set_login(request: Request, response: Response, secret: str) -> None:
    """An empty secret removes the cookie."""
    seconds = _COOKIE_SECONDS if secret else 0
    response.set_cookie(
        _cookie_name(request), secret, seconds, secure=_is_https(request), httponly=True, samesite="lax"
    )


def _cookie_name(request: Request) -> str:
    return "__Host-dragoman" if _is_https(request) else "dragoman"


def _is_https(request: Request) -> bool:
    return urlsplit(services_of(request).public_url or "").scheme == "https"
