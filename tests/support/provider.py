"""A simulated OpenAI-compatible provider on loopback, for tests and benchmarks."""

import asyncio
import json
import math
import os
import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pytest
from aiohttp import web

KEY = "sk-simulated"

_PLAIN, _ACCENTED = "aeiou", "ȧėɨȯů"
_UNTOUCHED = re.compile(
    r"""( </?\w[^<>]*> | &\#?\w+; | \\\w | \w+://[^\s<>]+ | [\w.+-]+@[\w.-]+ | :[\w+-]+:
        | \$t\([^()]*\) | \{\{[^{}]*\}\} | %?\{[^{}]*\} | %<\w+>\w | %(?:\(\w+\))?[\d$.\#+-]*l*[A-Za-z] )""",
    re.VERBOSE,
)


def accented(text):
    """A pseudo-translation that marks each lower-case vowel, and leaves tags and variables alone."""
    pieces = _UNTOUCHED.split(text)
    pieces[::2] = (piece.translate(str.maketrans(_PLAIN, _ACCENTED)) for piece in pieces[::2])
    return "".join(pieces)


def unaccented(text):
    return text.translate(str.maketrans(_ACCENTED, _PLAIN))


def count_tokens(text):
    return -(-len(text) // 4)


@dataclass
class Exchange:
    """One request, and what became of it. Times are from `time.monotonic`."""

    number: int
    path: str
    headers: Mapping[str, str]
    body: dict
    arrived: float
    status: int | None = None
    answered: float | None = None
    content: str = ""

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def units(self):
        return json.loads(self.prompt.rpartition("\n")[2])

    @property
    def input_tokens(self):
        return count_tokens(self.prompt)

    @property
    def output_tokens(self):
        return count_tokens(self.content)


@dataclass(frozen=True)
class Respond:
    """A whole HTTP reply, at once. A body that is not a string is sent as JSON."""

    status: int = 500
    body: object = field(default_factory=lambda: {"error": {"message": "Scripted fault"}})
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Say:
    """A completion with this content, however malformed."""

    content: str
    finish_reason: str = "stop"


@dataclass(frozen=True)
class CutOff:
    """The first half of the right completion, ended by the output limit."""


@dataclass(frozen=True)
class Hang:
    """No reply until the client gives up."""


@dataclass(frozen=True)
class Disconnect:
    """The connection closes with no reply."""


def rate_limited(retry_after=1):
    error = {"message": "Too many requests.", "type": "requests", "code": "rate_limit_exceeded"}
    return Respond(429, {"error": error}, {"retry-after": str(retry_after)})


NO_CREDIT = Respond(429, {"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}})
BAD_KEY = Respond(401, {"error": {"message": "Incorrect API key provided.", "code": "invalid_api_key"}})


@dataclass
class Provider:
    """Serves from a thread of its own inside a `with` block. Its settings may be changed meanwhile, but for `slots`."""

    translate: Callable[[str], str] = accented
    fault: Callable[[Exchange], object] = lambda exchange: None
    """Returns a `Respond`, `Say`, `CutOff`, `Hang` or `Disconnect`, or `None` to answer as usual."""
    script: list = field(default_factory=list)
    """The same, one for each of the next requests. It goes before `fault`."""
    first_token_seconds: float = 0
    tokens_per_second: float = math.inf
    extra_seconds: Callable[[Exchange], float] = lambda exchange: 0
    slots: int = 256
    """Requests beyond these queue."""
    requests_per_second: float = math.inf
    """Requests beyond these are refused. A second's worth may come at once."""
    retry_after: float = 1
    port: int = 0
    requests: list[Exchange] = field(default_factory=list)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    @property
    def served(self):
        return [exchange for exchange in self.requests if exchange.status == 200]

    @property
    def units(self):
        return [unit for exchange in self.served for unit in exchange.units]

    @property
    def prompts(self):
        return [exchange.prompt for exchange in self.served]

    @property
    def input_tokens(self):
        return sum(exchange.input_tokens for exchange in self.served)

    @property
    def output_tokens(self):
        return sum(exchange.output_tokens for exchange in self.served)

    def __enter__(self):
        self._slots = asyncio.Semaphore(self.slots)
        self._paid_until = -math.inf
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self):
        application = web.Application(client_max_size=2**26)
        application.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()
        self.port = self._runner.addresses[0][1]

    async def _handle(self, request):
        body = await request.json()
        exchange = Exchange(len(self.requests), request.raw_path, request.headers, body, time.monotonic())
        self.requests.append(exchange)
        action = (self.script.pop(0) if self.script else self.fault(exchange)) or self._refusal(exchange.arrived)
        if isinstance(action, Disconnect):
            request.transport.close()
        if isinstance(action, Hang | Disconnect):
            await asyncio.Future()
        if not isinstance(action, Respond):
            action = await self._complete(exchange, action)
        exchange.status, exchange.answered = action.status, time.monotonic()
        text = action.body if isinstance(action.body, str) else json.dumps(action.body)
        return web.Response(status=action.status, text=text, headers=action.headers, content_type="application/json")

    def _refusal(self, now):
        paid_until = max(self._paid_until, now - 1) + 1 / self.requests_per_second
        if paid_until > now:
            return rate_limited(self.retry_after)
        self._paid_until = paid_until
        return None

    async def _complete(self, exchange, action):
        if not isinstance(action, Say):
            whole = json.dumps({"translations": [self.translate(unit) for unit in exchange.units]}, ensure_ascii=False)
            action = Say(whole[: len(whole) // 2], "length") if action else Say(whole)
        exchange.content = action.content
        async with self._slots:
            writing = exchange.output_tokens / self.tokens_per_second
            await asyncio.sleep(self.first_token_seconds + writing + self.extra_seconds(exchange))
        choice = {"message": {"role": "assistant", "content": action.content}, "finish_reason": action.finish_reason}
        usage = {"prompt_tokens": exchange.input_tokens, "completion_tokens": exchange.output_tokens}
        return Respond(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


@pytest.fixture
def provider(_isolated, monkeypatch):
    with Provider() as serving:
        for name, value in serving.environment.items():
            monkeypatch.setenv(name, value)
        yield serving


@pytest.fixture
def quick_retries(monkeypatch, tmp_path_factory):
    """Eight attempts take a moment instead of a minute, here and in child processes, which also give up on a
    broken database at once."""
    from dragoman.providers import retry

    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.0001)
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(_QUICK_RETRIES)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


# Other Pythons, such as a validation command's, see this file too.
_QUICK_RETRIES = """
import contextlib
with contextlib.suppress(ImportError):
    from dragoman.providers import retry
    from dragoman.store.database import Database
    retry.FIRST_BACKOFF = 0.0001
    Database.patience = (0,)
"""
