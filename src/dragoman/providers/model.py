"""What goes to a model and what comes back. Quick to import: no HTTP and no database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Credential:
    key: str = field(repr=False)
    base_url: str


Credentials = Callable[[str], Credential]
"""From a provider's prefix, such as `openai`, to its credential. Raises `DragomanError` if there is none."""

AddressGuard = Callable[[str], None]
"""Called with each IP address just before it is connected to. Raises `DragomanError` to forbid it."""


@dataclass(frozen=True)
class Request:
    system: str
    """What stays the same from request to request, for the provider's prompt cache."""
    user: str
    """Its last line is `units` as a JSON array. The reply is `{"translations": […]}`."""
    units: tuple[str, ...]
    source_language: str
    locale: str
    terms: Mapping[str, str] = field(default_factory=dict)
    """For models that read no instructions: words of the units, and what must stand for each in the translation."""
    attempt: int = 0
    """How often these units were sent before, so that a deterministic model can try something else."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """All of them, cached or not."""
    output_tokens: int = 0
    cached_tokens: int = 0
    requests: int = 0
    cache_write_tokens: int = 0
    """Of the input, those that went into the provider's cache, for which some charge more."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.requests + other.requests,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    fault: str | None = None
    """A sentence, if the reply was cut off, refused or empty, or the request was too long for the model."""
