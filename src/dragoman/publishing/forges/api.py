"""One attempt at a call to a forge's JSON API. Redirects are never followed, so a token stays with its host."""

import json
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from dragoman.clock import Clock
from dragoman.providers.model import AddressGuard
from dragoman.publishing.model import Fence, PublicationFailure

if TYPE_CHECKING:
    import aiohttp

T = TypeVar("T")

TIME_LIMIT = 60
MAX_REPLY_BYTES = 32 << 20
UNHINTED_WAIT = 60


@dataclass(frozen=True)
class Call:
    method: str
    url: str
    headers: Mapping[str, str] = field(repr=False)
    """`Authorization` among them."""
    query: Mapping[str, str | int] = field(default_factory=dict)
    body: Mapping[str, object] | None = None


@dataclass(frozen=True)
class _Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    has_next_page: bool


class Api:
    """Each method takes a function that reads the reply's JSON, and turns a wrong shape into a failure."""

    def __init__(self, guard: AddressGuard | None, fence: Fence, clock: Clock) -> None:
        self._guard = guard
        self._fence = fence
        self.clock = clock

    async def ask(self, call: Call, read: Callable[[Any], T]) -> T:
        return self._read(call, await self._send(call), read)

    async def write(self, call: Call, read: Callable[[Any], T]) -> T:
        await self._fence()
        return await self.ask(call, read)

    async def first(self, call: Call, read: Callable[[Any], T | None]) -> T | None:
        """The first entry of a list that `read` accepts. Pages are asked for by number, never by a reply's URL."""
        pages = count(1)
        while True:
            reply = await self._send(Call(call.method, call.url, call.headers, {**call.query, "page": next(pages)}))
            entries = self._read(call, reply, lambda page: [read(entry) for entry in page])
            found = next(filter(None, entries), None)
            if found or not (entries and reply.has_next_page):
                return found

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    @cached_property
    def _session(self) -> "aiohttp.ClientSession":
        import aiohttp

        return aiohttp.ClientSession(
            # When several addresses are raced, the guard's refusal is swallowed.
            connector=aiohttp.TCPConnector(
                socket_factory=self._socket, happy_eyeballs_delay=None if self._guard else 0.25
            ),
            timeout=aiohttp.ClientTimeout(total=TIME_LIMIT),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "dragoman"},
        )

    def _socket(self, destination: "aiohttp.AddrInfoType") -> socket.socket:
        family, kind, protocol, _, address = destination
        if self._guard:
            self._guard(address[0])
        return socket.socket(family, kind, protocol)

    def _proxy(self, url: str) -> str | None:
        from urllib.request import getproxies, proxy_bypass

        parts = urlsplit(url)
        return None if self._guard or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)

    async def _send(self, call: Call) -> _Reply:
        import aiohttp

        try:
            async with self._session.request(
                call.method,
                call.url,
                headers=call.headers,
                params=call.query,
                json=call.body,
                allow_redirects=False,
                proxy=self._proxy(call.url),
            ) as response:
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise _unreadable(call)
                return _Reply(response.status, response.headers, bytes(body), "next" in response.links)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = _without_token(f"{call.method} {call.url} got no answer: {str(error) or 'it timed out'}.", call)
            raise PublicationFailure(cause, "Check the network and run again.", transient=True) from None

    def _read(self, call: Call, reply: _Reply, read: Callable[[Any], T]) -> T:
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise _failure(call, reply, self.clock.now())
        try:
            return read(json.loads(reply.body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise _unreadable(call) from error


def rate_limit_wait(status: int, headers: Mapping[str, str], message: str, now: float) -> float | None:
    """The seconds to wait, or `None` if this is no rate limit. GitHub reports one as a 403 too."""
    exhausted = headers.get("x-ratelimit-remaining") == "0"
    limited = exhausted or "retry-after" in headers or "rate limit" in message.lower()
    if status != HTTPStatus.TOO_MANY_REQUESTS and not (status == HTTPStatus.FORBIDDEN and limited):
        return None
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    reset = headers.get("x-ratelimit-reset" if exhausted else "ratelimit-reset", "")
    return max(0.0, float(reset) - now) + 1 if reset.isdecimal() else UNHINTED_WAIT


def _failure(call: Call, reply: _Reply, now: float) -> PublicationFailure:
    message = _without_token(_message(reply.body), call)[:500].rstrip(".")
    cause = f"{call.method} {call.url} was answered with {reply.status}{f': {message}' if message else ''}."
    wait = rate_limit_wait(reply.status, reply.headers, message, now)
    if wait is not None:
        return PublicationFailure(cause, f"Run again in {wait:.0f} seconds.", transient=True, wait=wait)
    if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return PublicationFailure(cause, "Run again later.", transient=True)
    if reply.status < HTTPStatus.BAD_REQUEST:
        return PublicationFailure(cause, "If the repository has moved, use its new URL.")
    if reply.status == HTTPStatus.UNAUTHORIZED:
        return PublicationFailure(cause, "Check that the token or key is right and has not expired.")
    return PublicationFailure(cause, "Check that the token may read this repository and write its pull requests.")


def _message(body: bytes) -> str:
    """GitHub has `message` and `errors`. GitLab has `message`, which may be a list or an object, or `error`."""
    try:
        reply = json.loads(body)
        parts = [reply.get(key) for key in ("message", "error", "error_description", "errors")]
    except (ValueError, AttributeError, RecursionError):
        return ""
    return " ".join(part if isinstance(part, str) else json.dumps(part) for part in parts if part)


def _without_token(text: str, call: Call) -> str:
    return text.replace(call.headers["Authorization"].partition(" ")[2], "***")


def _unreadable(call: Call) -> PublicationFailure:
    return PublicationFailure(
        f"The reply to {call.method} {call.url} is not what this forge's API gives.",
        "Check the kind of forge and its API URL.",
        transient=True,
    )
