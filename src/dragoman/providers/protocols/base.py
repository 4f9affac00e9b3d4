"""What every protocol answers, and the parts that they share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from yarl import URL

from dragoman.providers.model import Reply, Request, Usage

Json = dict[str, Any]

# The same for every request, whatever its count of units: providers compile a new schema before they answer,
# and it is part of the prefix that they cache.
SCHEMA: Json = {
    "type": "object",
    "properties": {"translations": {"type": "array", "items": {"type": "string"}}},
    "required": ["translations"],
    "additionalProperties": False,
}

CUT_OFF = "The reply was cut off at the model's output limit."
REFUSED = "The model refused to translate the text."
EMPTY = "The reply was empty."

_REASONING_TOKENS = 8192
_MOST_OUTPUT_TOKENS = 32_000


@dataclass(frozen=True)
class Protocol(ABC):
    model: str
    """The provider's own name for it, without our prefix."""

    def base_url(self, text: str) -> URL:
        return URL(text)

    @abstractmethod
    def path(self, prefix: str) -> str:
        """`prefix` is the base URL's path, with no last slash."""

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def body(self, request: Request, *, plain: bool) -> Json:
        """A plain one leaves out all that some models reject, such as the schema."""

    def reply(self, body: object) -> Reply | None:
        """`None` if `body` is not a completion."""
        try:
            reply = self.read(body) if isinstance(body, dict) else None
        except (LookupError, TypeError, AttributeError):
            return None
        if reply and not reply.fault and not reply.text.strip():
            return Reply(reply.text, reply.usage, EMPTY)
        return reply

    @abstractmethod
    def read(self, body: Json) -> Reply | None:
        """It may take the shape of `body` on trust."""


def messages(request: Request) -> list[Json]:
    return [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]


def output_limit(request: Request) -> int:
    """A token for each character of the source is enough in any script. It only stops a model that runs away."""
    return min(_REASONING_TOKENS + sum(map(len, request.units)), _MOST_OUTPUT_TOKENS)


def count(figures: Json | None, *names: str) -> int:
    """The sum of those that are there. A reply is not thrown away for its figures."""
    values = map(figures.get, names) if isinstance(figures, dict) else ()
    return sum(value for value in values if isinstance(value, int) and value > 0)


def usage(input_tokens: int, output_tokens: int, cache_reads: int = 0, cache_writes: int = 0) -> Usage:
    return Usage(input_tokens, output_tokens, cache_reads, requests=1, cache_write_tokens=cache_writes)
