"""The one retry loop, for every model that is asked over HTTP."""

import random
import textwrap
from collections.abc import Callable

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.errors import ConfigError, DragomanError, Failure, FailureKind
from dragoman.providers import retry
from dragoman.providers.client import OnWait
from dragoman.providers.endpoint import Endpoint
from dragoman.providers.model import AddressGuard, Reply, Request, Usage
from dragoman.providers.pacer import Pacer
from dragoman.providers.refusals import Refusal, Verdict, read_refusal
from dragoman.providers.transport import NoReply, Transport
from dragoman.store.database import Database

_REJECTIONS_WITHOUT_SUCCESS = 32
_SHOWN_CHARACTERS = 400

_FAULTS = {
    Verdict.TOO_LONG: "The request is too long for the model",
    Verdict.FILTERED: "The provider's content filter refused the text",
    Verdict.INVALID: "The provider rejected the request",
}


class RemoteClient:
    def __init__(
        self,
        endpoint: Endpoint,
        database: Database,
        on_wait: OnWait,
        address_guard: AddressGuard | None = None,
        clock: Clock = REAL_CLOCK,
    ) -> None:
        self.default_concurrency = endpoint.service.concurrency
        self.identity = endpoint.identity
        self._endpoint = endpoint
        self._on_wait = on_wait
        self._clock = clock
        self._transport = Transport(endpoint, address_guard)
        self._pacer = Pacer(database, self.identity, on_wait, self._clock)
        self._plain = False
        """Whether the server was seen to reject the optional parts of a request, such as the schema."""
        self._successes = 0
        self._rejections = 0

    async def complete(self, build: Callable[[], Request]) -> Reply:
        failures, plain, rejected, successes = 0, False, False, self._successes
        while True:
            ticket = await self._pacer.turn(failures)
            plain = plain or self._plain
            outcome = await self._send(build(), plain)
            if isinstance(outcome, Reply):
                self._successes += 1
                self._plain = self._plain or rejected
                self._pacer.succeeded()
                return outcome
            if outcome.verdict in (Verdict.INVALID, Verdict.TOO_LONG) and not plain:
                plain, rejected = True, outcome.verdict is Verdict.INVALID
                continue
            self._stop_if_hopeless(outcome)
            if outcome.verdict in _FAULTS:
                return Reply("", Usage(), f"{_FAULTS[outcome.verdict]} ({self._shown(outcome)}).")
            failures += 1
            if outcome.verdict is Verdict.THROTTLED:
                self._pacer.refused(ticket, outcome.hint)
            if failures == retry.MAX_ATTEMPTS:
                raise self._give_up(outcome, others_succeed=self._successes > successes)
            successes = self._successes
            if outcome.verdict is Verdict.TRANSIENT:
                await self._back_off(outcome, failures)

    async def close(self) -> None:
        await self._transport.close()
        await self._pacer.close()

    async def _send(self, request: Request, plain: bool) -> Reply | Refusal:
        protocol = self._endpoint.protocol
        try:
            response = await self._transport.post(protocol.body(request, plain=plain))
        except NoReply as silence:
            return Refusal(Verdict.TRANSIENT, f"it {silence}")
        if response.status == 200 and (reply := protocol.reply(response.json)):
            return reply
        return read_refusal(response.status, response.headers, response.json, self._clock.now())

    async def _back_off(self, refusal: Refusal, failures: int) -> None:
        seconds = retry.delay(failures, refusal.hint, random.random())
        self._on_wait(f"{self._endpoint.title} failed ({self._shown(refusal)}).", seconds)
        await self._pacer.pause(seconds)

    def _give_up(self, refusal: Refusal, *, others_succeed: bool) -> Failure:
        failure = Failure(
            FailureKind.PROVIDER,
            f"{self._endpoint.title} failed {retry.MAX_ATTEMPTS} attempts at a request ({self._shown(refusal)}).",
            "Run again later; finished work is kept.",
        )
        if not others_succeed:  # Each waiting request would otherwise take its eight turns too.
            self._pacer.stop(failure)
        return failure

    def _stop_if_hopeless(self, refusal: Refusal) -> None:
        verdict = refusal.verdict
        self._rejections += verdict is Verdict.INVALID
        if verdict is Verdict.INVALID and not self._successes and self._rejections >= _REJECTIONS_WITHOUT_SUCCESS:
            verdict = Verdict.MODEL
        if error := self._error_for(verdict, self._shown(refusal)):
            self._pacer.stop(error)
            raise error

    def _error_for(self, verdict: Verdict, detail: str) -> DragomanError | None:
        title, service = self._endpoint.title, self._endpoint.service
        match verdict:
            case Verdict.CREDIT:
                cause = f"{title} says that the account's credit is used up ({detail})."
                return Failure(FailureKind.CREDIT, cause, "Add credit or raise the spending limit, then run again.")
            case Verdict.CREDENTIALS:
                cause = f"{title} {'rejected the key' if self._endpoint.key else 'wants a key'} ({detail})."
                step = f"Check {' or '.join(service.key_variables)}, or the stored credential."
                return Failure(FailureKind.CREDENTIALS, cause, step)
            case Verdict.MODEL:
                cause = f'{title} refused the model "{self._endpoint.model}" ({detail}).'
                return ConfigError(cause, "Check the model's name, and the base URL if you set one.")
            case Verdict.MOVED:
                cause = f"{title} redirected the request ({detail}), and a key is never sent on."
                return ConfigError(cause, "Set the base URL to the final address.")
        return None

    def _shown(self, refusal: Refusal) -> str:
        printable = "".join(c if c.isprintable() else " " for c in self._endpoint.without_secrets(refusal.detail))
        return textwrap.shorten(printable, _SHOWN_CHARACTERS, placeholder=" …").rstrip(".")
