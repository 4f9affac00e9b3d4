"""Where a model is asked, in which protocol and with which key."""

import hashlib
import json
from dataclasses import dataclass, field

from yarl import URL

from dragoman.errors import ConfigError, Failure, FailureKind
from dragoman.providers.model import Credential
from dragoman.providers.names import Service, service_of
from dragoman.providers.protocols.anthropic import Anthropic
from dragoman.providers.protocols.base import Protocol
from dragoman.providers.protocols.google import Google
from dragoman.providers.protocols.ollama import Ollama
from dragoman.providers.protocols.openai import OpenAI, OpenRouter, Together

_PROTOCOLS: dict[str, type[Protocol]] = {
    "openai": OpenAI,
    "anthropic": Anthropic,
    "google": Google,
    "together": Together,
    "openrouter": OpenRouter,
    "ollama": Ollama,
}

_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Endpoint:
    model: str
    service: Service
    protocol: Protocol
    url: URL = field(repr=False)
    key: str = field(repr=False)

    @property
    def identity(self) -> str:
        return hashlib.sha256(json.dumps([self.key, str(self.url), self.protocol.model]).encode()).hexdigest()

    @property
    def title(self) -> str:
        """What to call it at the start of a sentence."""
        if self.url.host == URL(self.service.default_url).host:
            return self.service.title
        return f"The server at {self.url.host_port_subcomponent}"

    def without_secrets(self, text: str) -> str:
        """Servers quote the keys that they reject. A very short one is a placeholder, and would match words."""
        for secret in (self.key, self.url.password or "", *self.url.query.values()):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


def locate(model: str, credential: Credential) -> Endpoint:
    service = service_of(model)
    provider, _, name = model.partition("/")
    protocol = _PROTOCOLS[provider](name)
    key = credential.key.strip()
    if not (key.isascii() and key.isprintable()):
        raise Failure(
            FailureKind.CREDENTIALS, f"The key for {service.title} holds a character that no key has.", "Copy it again."
        )
    try:
        base = protocol.base_url(credential.base_url.strip() or service.default_url)
    except ValueError:
        base = URL()
    if base.scheme not in ("http", "https") or not base.host:
        raise ConfigError(
            f"The base URL for {service.title} is not an http or https address.",
            f"Correct {service.url_variable}, or the stored credential. It looks like {service.default_url}.",
        )
    if key and (base.user or base.password):
        raise ConfigError(f"The base URL for {service.title} holds a login, and there is a key too.", "Keep only one.")
    return Endpoint(
        model, service, protocol, base.with_path(protocol.path(base.path.rstrip("/")), keep_query=True), key
    )
