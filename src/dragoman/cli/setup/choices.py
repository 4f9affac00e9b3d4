"""The locales and the model of a new project, each with a sentence on why, if the user did not name it."""

from collections.abc import Sequence
from importlib.util import find_spec

import click

from dragoman.cli.selection import split_locales
from dragoman.config.layouts.survey import Survey
from dragoman.config.locales import english_name, language, normalise, require_locale
from dragoman.errors import ConfigError, DragomanError
from dragoman.providers.names import EMBEDDED, PSEUDO, check_model, environment_credentials, provider_of

# Where to start with each provider. These are written into L10N.md, and nothing is checked against them.
_FIRST_MODELS = (
    "openai/gpt-5",
    "anthropic/claude-sonnet-4-5",
    "google/gemini-2.5-flash",
    "openrouter/openai/gpt-5",
    "together/openai/gpt-oss-120b",
)


def choose_locales(given: Sequence[str], found: Survey, *, ask: bool) -> tuple[list[str], str]:
    if given:
        return _parse(given, found.source_language), ""
    if found.locales:
        return found.locales, "The locales are those that the project has already."
    default = "en" if language(found.source_language) != "en" else "de"
    if ask:
        return _parse([click.prompt("Translate into which locales?", default=default)], found.source_language), ""
    return [default], f"No --locale was given, so the target is {english_name(default)}. Change `targets` for others."


def choose_model(given: str | None, source_language: str, locales: Sequence[str]) -> tuple[str, str]:
    if given is not None:
        _check(given, source_language, locales)
        return given, ""
    for model in _FIRST_MODELS:
        if _has_key(model):
            return model, f"The model is {model}, because its provider's key is set."
    advice = "For real translations, set a key such as OPENAI_API_KEY and change `model`."
    if _embedded_model_serves(source_language, locales):
        return EMBEDDED, f"No provider's key is set, so the model is {EMBEDDED}, which writes rough drafts. {advice}"
    return PSEUDO, f"No provider's key is set, so the model is {PSEUDO}, which only shows the layout. {advice}"


def _parse(given: Sequence[str], source_language: str) -> list[str]:
    locales = [require_locale(locale) for locale in split_locales(given)]
    if others := [locale for locale in locales if normalise(locale) != normalise(source_language)]:
        return others
    raise ConfigError(f"There is no locale but the source language, {source_language}.", "Name one, as in --locale ja.")


def _check(model: str, source_language: str, locales: Sequence[str]) -> None:
    for locale in locales:
        check_model(model, source_language, locale)


def _has_key(model: str) -> bool:
    try:
        return bool(environment_credentials(provider_of(model)).key)
    except DragomanError:
        return False


def _embedded_model_serves(source_language: str, locales: Sequence[str]) -> bool:
    try:
        _check(EMBEDDED, source_language, locales)
    except ConfigError:
        return False
    return find_spec("ctranslate2") is not None
