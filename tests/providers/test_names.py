import subprocess
import sys
from decimal import Decimal

import pytest

from dragoman.errors import ConfigError, DragomanError
from dragoman.providers.endpoint import locate
from dragoman.providers.model import Credential, Usage
from dragoman.providers.names import check_model, environment_credentials
from dragoman.providers.prices import price


@pytest.mark.parametrize(
    ("model", "source", "locale", "complaint"),
    [
        ("gpt-5", "en", "de", "no known provider prefix"),
        ("opnai/gpt-5", "en", "de", "no known provider prefix"),
        ("local/other", "en", "de", "local/t5-small"),
        ("openai/", "en", "de", "no name"),
        ("local/t5-small", "en", "ja", "not from en to ja"),
        ("local/t5-small", "fr", "de", "not from fr to de"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(model, source, locale, complaint):
    check_model("openai/not-released-yet", source, locale)
    check_model("local/t5-small", "en-US", "fr_CA")
    with pytest.raises(ConfigError, match=complaint):
        check_model(model, source, locale)


def test_credentials_come_from_the_usual_variables(monkeypatch):
    with pytest.raises(ConfigError, match="OPENAI_API_KEY"):
        environment_credentials("openai")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("GEMINI_API_KEY", "secret\n")
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    assert environment_credentials("openai") == Credential("", "http://127.0.0.1:1/v1")
    assert environment_credentials("google") == Credential("secret", "https://generativelanguage.googleapis.com")
    assert environment_credentials("ollama") == Credential("", "http://127.0.0.1:11434")


@pytest.mark.parametrize(
    ("model", "base", "url"),
    [
        ("openai/m", "", "https://api.openai.com/v1/chat/completions"),
        ("openai/m", "https://a.example/v1/?api-version=2", "https://a.example/v1/chat/completions?api-version=2"),
        ("openai/m", "https://a.example/v1/chat/completions", "https://a.example/v1/chat/completions"),
        ("anthropic/m", "https://a.example/v1", "https://a.example/v1/messages"),
        ("together/m", "https://a.example/v1", "https://a.example/v1/chat/completions"),
        ("google/models/m", "https://a.example", "https://a.example/v1beta/models/m:generateContent"),
        ("ollama/m", "box.example", "http://box.example:11434/api/chat"),
        ("ollama/m", ":8080", "http://127.0.0.1:8080/api/chat"),
        ("ollama/m", "https://box.example/v1", "https://box.example/api/chat"),
    ],
)
def test_where_a_model_is_asked(model, base, url):
    assert str(locate(model, Credential("key", base)).url) == url


def test_a_models_name_stays_one_part_of_the_path():
    url = locate("google/../../files?x#", Credential("key", "")).url
    assert url.raw_parts[:3] == ("/", "v1beta", "models") and len(url.raw_parts) == 4 and not url.query


@pytest.mark.parametrize(
    ("key", "base"),
    [
        ("hunter2\nx", ""),
        ("“hunter2”", ""),
        ("k", "localhost:8080"),
        ("k", "ftp://a.example/hunter2"),
        ("k", "http://a.example:hunter2"),
        ("k", "http://me:hunter2@a.example"),
    ],
)
def test_a_malformed_credential_is_refused_unshown(key, base):
    with pytest.raises(DragomanError) as raised:
        locate("openai/m", Credential(key, base))
    assert "hunter2" not in str(raised.value)


def test_identity_follows_the_effective_credential_and_model():
    def identity(model="openai/m", key="key", base=""):
        return locate(model, Credential(key, base)).identity

    assert identity() == identity(base="https://api.openai.com/v1/")
    assert len({identity(), identity("openai/n"), identity(key="other"), identity(base="https://a.example/v1")}) == 4


def test_prices():
    usage = Usage(1000, 100, requests=1)
    assert price("pseudo", usage) == price("local/t5-small", usage) == 0
    assert price("openai/my-own-model", usage) is None and price("ollama/llama3", usage) is None
    assert 0 < price("openai/gpt-5", Usage(1000, 100, 900, 1)) < price("openai/gpt-5", usage) < Decimal("0.01")


def test_writing_anthropics_cache_costs_more():
    model = "anthropic/claude-sonnet-4-5"
    written = price(model, Usage(4000, requests=2, cache_write_tokens=4000))
    assert written == price(model, Usage(4000, requests=2)) * Decimal("1.25")


def test_many_short_requests_are_not_priced_as_one_long_one():
    one = price("google/gemini-2.5-pro", Usage(1000, 100, requests=1))
    assert price("google/gemini-2.5-pro", Usage(1_000_000, 100_000, requests=1000)) == 1000 * one


def test_names_are_cheap_to_import():
    script = "import sys, dragoman.providers.names, dragoman.providers.prices; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"asyncio", "aiohttp", "sqlalchemy", "genai_prices"} & set(loaded)
