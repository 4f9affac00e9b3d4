"""What surrounds every reply: its protective headers, and its line in the log."""

import logging
import re
from http import HTTPStatus
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Not "no-referrer", with which browsers send forms with a null origin.
    "Referrer-Policy": "strict-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}

_LIKE_A_SECRET = re.compile(r"[^/]{24,}")


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_enveloped(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
                _log(scope, message["status"])
            await send(message)

        await self.app(scope, receive, send_enveloped)


def _log(scope: Scope, status: int) -> None:
    """Changes and refusals. The query is left out, because a sign-in link has its secret there."""
    if scope["method"] not in ("GET", "HEAD") or status >= HTTPStatus.BAD_REQUEST:
        account = scope.get("state", {}).get("account")
        path = _LIKE_A_SECRET.sub("...", quote(scope["path"], errors="replace"))[:200]
        log.info("%s %s %s %s", account.name if account else "-", scope["method"], path, status)
