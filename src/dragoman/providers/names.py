"""The providers that a model's name may begin with, and their usual variables. Quick to import."""

import os
from dataclasses import dataclass

from dragoman.errors import ConfigError
from dragoman.providers.model import Credential

PSEUDO = "pseudo"
EMBEDDED = "local/t5-small"
EMBEDDED_LANGUAGES = {"de": "German", "fr": "French", "ro": "Romanian"}


@dataclass(frozen=True)
class Service:
    title: str
    key_variables: tuple[str, ...]
    url_variable: str
    default_url: str
    needs_key: bool = True
    concurrency: int = 64


SERVICES = {
    "openai": Service("OpenAI", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": Service("Anthropic", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "google": Service(
        "Google",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
    ),
    "together": Service("Together", ("TOGETHER_API_KEY",), "TOGETHER_BASE_URL", "https://api-inference.together.ai"),
    "openrouter": Service("OpenRouter", ("OPENROUTER_API_KEY",), "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1"),
    "ollama": Service(
        "Ollama", ("OLLAMA_API_KEY",), "OLLAMA_HOST", "http://127.0.0.1:11434", needs_key=False, concurrency=4
    ),
}


def provider_of(model: str) -> str:
    return model.partition("/")[0]


def is_draft(model: str) -> bool:
    return model in (PSEUDO, EMBEDDED)


def service_of(model: str) -> Service:
    provider, _, name = model.partition("/")
    if provider in SERVICES and name.strip():
        return SERVICES[provider]
    prefixes = ", ".join(f"{prefix}/" for prefix in SERVICES)
    raise ConfigError(
        f'The model "{model}" {"has no name after its" if provider in SERVICES else "has no known"} provider prefix.',
        f"Write one of {prefixes} and then the provider's name for the model, or use {EMBEDDED} or {PSEUDO}.",
    )


def check_model(model: str, source_language: str, locale: str) -> None:
    """Only its provider knows whether it has a model, so the name itself is not checked."""
    if not is_draft(model):
        service_of(model)
    elif model == EMBEDDED:
        from dragoman.config.locales import language

        if language(source_language) != "en" or language(locale) not in EMBEDDED_LANGUAGES:
            raise ConfigError(
                f"{EMBEDDED} translates only from English to German, French and Romanian, "
                f"not from {source_language} to {locale}.",
                "Choose another model for this locale.",
            )


def environment_credentials(provider: str) -> Credential:
    """A base URL with no key is a credential too: a local server needs none."""
    service = SERVICES[provider]
    key = next(filter(None, map(_variable, service.key_variables)), "")
    url = _variable(service.url_variable)
    if service.needs_key and not key and not url:
        raise ConfigError(
            f"There is no key for {service.title}.",
            f"Set {' or '.join(service.key_variables)}, or try a draft with --model {EMBEDDED}.",
        )
    return Credential(key, url or service.default_url)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
