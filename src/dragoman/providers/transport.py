"""HTTP to one endpoint: no redirects, a bounded reply, and no timeout for a request that is only queueing."""

import asyncio
import errno
import ipaddress
import json
import os
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from dragoman.errors import ConfigError, DragomanError
from dragoman.providers.endpoint import Endpoint
from dragoman.providers.model import AddressGuard
from dragoman.providers.protocols.base import Json

MAX_REPLY_BYTES = 32 << 20
SILENCE_SECONDS = 600.0
_CONNECT_SECONDS = 30
_SAME_BURST_SECONDS = 5
_KEEPALIVE_SECONDS = 60


class NoReply(Exception):
    """Its message completes a sentence that begins with the endpoint's title."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """Their names are in lower case."""
    content: bytes

    @cached_property
    def json(self) -> object:
        """`None` if it is not JSON."""
        try:
            return json.loads(self.content.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return None


@dataclass(eq=False)
class _Pending:
    sent_at: float
    moved_at: float
    """When a request that may have been ahead of it in the provider's queue was last answered."""


class Transport:
    def __init__(self, endpoint: Endpoint, guard: AddressGuard | None) -> None:
        self._endpoint = endpoint
        self._guard = guard
        # A proxy would choose the address, out of the guard's sight.
        self._proxy = None if guard else _proxy_for(endpoint.url)
        self._session: aiohttp.ClientSession | None = None
        self._pending: set[_Pending] = set()
        self._forbidden: DragomanError | None = None

    async def post(self, body: Json) -> Response:
        try:
            async with self._patience():
                return await self._exchange(body)
        except aiohttp.ClientSSLError as error:
            raise ConfigError(
                f"{self._endpoint.title} has no TLS connection that can be trusted: {error.os_error}.",
                "Check the base URL, or set SSL_CERT_FILE to the certificate of your own authority.",
            ) from None
        except aiohttp.InvalidURL:
            raise ConfigError(f"{self._endpoint.title} has no valid address.", "Correct the base URL.") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self._forbidden or NoReply(_what_happened(error)) from None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _exchange(self, body: Json) -> Response:
        self._session = self._session or self._open_session()
        url = self._endpoint.url
        async with self._session.post(url, json=body, proxy=self._proxy, allow_redirects=False) as response:
            content = bytearray()
            async for chunk in response.content.iter_any():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise NoReply(f"sent a reply of more than {MAX_REPLY_BYTES >> 20} MB")
            headers = {name.lower(): value for name, value in response.headers.items()}
            return Response(response.status, headers, bytes(content))

    def _open_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, socket_factory=self._open_socket),
            headers={"User-Agent": "dragoman", **self._endpoint.protocol.headers(self._endpoint.key)},
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def _open_socket(self, address: aiohttp.AddrInfoType) -> socket.socket:
        """Every connection passes here with its resolved address, so no DNS answer or IP literal evades the guard."""
        family, kind, protocol, _, (host, *_) = address
        if self._guard:
            try:
                self._guard(str(host))
            except DragomanError as error:
                self._forbidden = error
                raise PermissionError from error
        opened = socket.socket(family, kind, protocol)
        # A reply can take minutes, and routers forget a connection that stays silent.
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if hasattr(socket, "TCP_KEEPIDLE"):
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _KEEPALIVE_SECONDS)
        return opened

    @asynccontextmanager
    async def _patience(self) -> AsyncIterator[None]:
        """Time out only once the queue ahead of this request has stood still, since sending it again pays twice."""
        loop = asyncio.get_running_loop()
        this = _Pending(loop.time(), loop.time())
        alarm: asyncio.TimerHandle

        def check() -> None:
            nonlocal alarm
            if loop.time() < this.moved_at + SILENCE_SECONDS:
                alarm = loop.call_at(this.moved_at + SILENCE_SECONDS, check)
            else:
                timeout.reschedule(loop.time())

        alarm = loop.call_later(SILENCE_SECONDS, check)
        self._pending.add(this)
        try:
            async with asyncio.timeout(None) as timeout:
                yield
        finally:
            alarm.cancel()
            self._pending.remove(this)
        now = loop.time()
        for other in self._pending:
            if this.sent_at < other.sent_at + _SAME_BURST_SECONDS:
                other.moved_at = now


def _what_happened(error: Exception) -> str:
    """In our own words: the library's may hold the URL, and a proxy's password with it."""
    if isinstance(error, TimeoutError):
        return "did not answer in time"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"could not be reached, as the proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientConnectorError):
        way = " through the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return f"could not be reached{way}: the host's name is not known"
        return f"could not be reached{way}: {os.strerror(error.errno or errno.EHOSTUNREACH).lower()}"
    return "broke off its reply"


def _proxy_for(url: URL) -> str | None:
    """Looked up once. aiohttp's `trust_env` would do it in a thread for each request, and read `.netrc` too."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_loopback(url.host or "") or proxy_bypass(url.host_port_subcomponent or ""):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.startswith(("http://", "https://")):
        raise ConfigError("Only HTTP proxies are supported.", f"Set {url.scheme.upper()}_PROXY to an http:// address.")
    return proxy


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
