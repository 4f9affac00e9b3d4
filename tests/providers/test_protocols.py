"""Each provider against replies in the shapes of its API reference."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.providers.endpoint import locate
from dragoman.providers.model import Credential, Reply, Usage
from dragoman.providers.names import SERVICES
from dragoman.providers.protocols.base import CUT_OFF, EMPTY, REFUSED, SCHEMA
from dragoman.providers.refusals import Verdict, read_refusal
from tests.support.provider import KEY, Respond

TEXT = '{"translations": ["Hallo"]}'


def chat(content=TEXT, finish="stop", usage=None, **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}], "usage": usage}


def message(stop="end_turn", text=TEXT):
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    usage = {"input_tokens": 20, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 20, "output_tokens": 9}
    return {"type": "message", "content": content, "stop_reason": stop, "usage": usage}


def candidates(finish="STOP"):
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 4}
    parts = [{"text": "Hm.", "thought": True}, {"text": TEXT[:5]}, {"text": TEXT[5:]}]
    return {"candidates": [{"content": {"parts": parts}, "finishReason": finish}], "usageMetadata": usage}


def ollama(reason="stop"):
    said = {"role": "assistant", "content": TEXT, "thinking": "Hm."}
    return {"message": said, "done": True, "done_reason": reason, "prompt_eval_count": 100, "eval_count": 9}


TOKENS = {"prompt_tokens": 100, "completion_tokens": 9}
CHAT = chat(usage=TOKENS | {"prompt_tokens_details": {"cached_tokens": 60}}, reasoning="Hm.")
BEARER = ("Authorization", f"Bearer {KEY}")


@pytest.mark.parametrize(
    ("model", "path", "header", "schema_at", "body", "cached"),
    [
        ("openai/m", "/chat/completions", BEARER, "response_format json_schema schema", CHAT, 60),
        ("openrouter/a/m:free", "/chat/completions", BEARER, "response_format json_schema schema", CHAT, 60),
        (
            "together/a/m",
            "/v1/chat/completions",
            BEARER,
            "response_format json_schema schema",
            chat(TEXT, "eos", TOKENS),
            0,
        ),
        ("anthropic/m", "/v1/messages", ("x-api-key", KEY), "output_config format schema", message(), 60),
        (
            "google/m",
            "/v1beta/models/m:generateContent",
            ("x-goog-api-key", KEY),
            "generationConfig responseJsonSchema",
            candidates(),
            60,
        ),
        ("ollama/m:8b", "/api/chat", BEARER, "format", ollama(), 0),
    ],
)
async def test_a_round_trip(provider, make_client, asking, model, path, header, schema_at, body, cached):
    provider.script += [Respond(200, body), Respond(400), Respond(200, body)]
    client = make_client(model, url=provider.url.removesuffix("/v1"))
    for _ in range(2):
        written = 20 if model.startswith("anthropic") else 0
        assert await client.complete(asking()) == Reply(TEXT, Usage(100, 9, cached, 1, written))
    first, _, plain = provider.requests
    assert first.path == path and first.headers[header[0]] == header[1]
    assert model.startswith("google") or first.body["model"] == model.partition("/")[2]
    found = first.body
    for key in schema_at.split():
        found = found[key]
    assert found == SCHEMA and schema_at.split()[0] not in plain.body
    assert all("Translate." in str(sent.body) and "Hello" in str(sent.body) for sent in (first, plain))


def protocol(name):
    return locate(f"{name}/m", Credential(KEY, "")).protocol


@pytest.mark.parametrize(
    ("name", "body", "fault"),
    [
        ("openai", chat(finish="length"), CUT_OFF),
        ("openai", chat(None, "length"), CUT_OFF),
        ("openai", chat(None, refusal="I cannot."), REFUSED),
        ("openai", chat(None, "content_filter"), REFUSED),
        ("openai", chat(" \n"), EMPTY),
        ("anthropic", message("max_tokens"), CUT_OFF),
        ("anthropic", message("model_context_window_exceeded"), CUT_OFF),
        ("anthropic", message("refusal"), REFUSED),
        ("anthropic", message(text=""), EMPTY),
        ("google", candidates("MAX_TOKENS"), CUT_OFF),
        ("google", {"candidates": [{"finishReason": "RECITATION"}]}, "RECITATION"),
        ("google", {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "PROHIBITED_CONTENT"),
        ("ollama", ollama("length"), CUT_OFF),
    ],
)
def test_a_faulty_reply_says_why(name, body, fault):
    assert fault in protocol(name).reply(body).fault


def test_content_in_parts_is_joined():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": TEXT}]
    assert protocol("openai").reply(chat(parts)).text == TEXT


def error(message="", **more):
    return {"error": {"message": message, **more}}


QUOTA = "You exceeded your current quota, please check your plan and billing details."
RETRY_INFO = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]

ERRORS = {
    Verdict.CREDIT: [
        (429, error(QUOTA, type="insufficient_quota", code="insufficient_quota")),
        (429, error(code="project_spend_limit_exceeded")),
        (400, error("Your credit balance is too low to access the Anthropic API.", type="invalid_request_error")),
        (400, error("You have reached your specified workspace API usage limits.")),
        (429, error(type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"})),
        (429, error("Your prepayment credits are depleted.", status="RESOURCE_EXHAUSTED")),
        (402, error("Payment required", code=402)),
        (200, error("Payment required", code=402)),
    ],
    Verdict.THROTTLED: [
        (429, error("Rate limit reached for m. Add a payment method under billing.", code="rate_limit_exceeded")),
        (429, error(QUOTA, status="RESOURCE_EXHAUSTED", details=RETRY_INFO)),
        (429, None),
        (200, {"choices": [{"finish_reason": "error", "error": {"code": 429, "message": "Upstream"}}]}),
    ],
    Verdict.CREDENTIALS: [
        (401, error("invalid x-api-key", type="authentication_error")),
        (403, error(type="permission_error")),
        (400, [error("API key not valid.", details=[{"reason": "API_KEY_INVALID"}])]),
    ],
    Verdict.MODEL: [
        (404, error("The model `m` does not exist.", code="model_not_found")),
        (403, error("Project `p` does not have access to model `m`")),
        (404, error("model: m", type="not_found_error")),
        (400, error("a/m is not a valid model ID", code=400)),
        (400, error("Unable to access non-serverless model", code="model_not_available")),
        (404, {"error": "model 'm' not found"}),
    ],
    Verdict.TOO_LONG: [
        (400, error("This model's maximum context length is 8192 tokens.", code="context_length_exceeded")),
        (429, error("Request too large for m on tokens per min (TPM)", code="rate_limit_exceeded")),
        (400, error("prompt is too long: 210000 tokens > 200000 maximum")),
        (403, error("Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097.")),
        (400, error("the request exceeds the available context size", type="exceed_context_size_error")),
        (413, None),
    ],
    Verdict.FILTERED: [(403, error("m requires moderation. Your input was flagged.", code=403))],
    Verdict.INVALID: [
        (400, error("'response_format' of type 'json_schema' is not supported with this model.")),
        (500, error("Unsupported param: response_format")),
        (422, {"detail": [{"msg": "Extra inputs are not permitted", "input": "Insufficient balance"}]}),
    ],
    Verdict.TRANSIENT: [(529, error(type="overloaded_error")), (502, None), (408, None), (200, None), (200, {})],
    Verdict.MOVED: [(307, None)],
}


@pytest.mark.parametrize(
    ("verdict", "status", "body"), [(verdict, *case) for verdict, cases in ERRORS.items() for case in cases]
)
def test_what_an_error_means(verdict, status, body):
    assert not any(protocol(name).reply(body) for name in SERVICES)
    assert read_refusal(status, {}, body, 0).verdict is verdict


def test_hints_in_the_body_count():
    assert read_refusal(429, {}, error(details=RETRY_INFO), 0).hint == 37
    routed = error(metadata={"headers": {"X-RateLimit-Reset": "1800000020000"}})
    assert read_refusal(429, {}, routed, 1_800_000_000).hint == 20


KEYS = "choices message content text type usage error code details metadata headers candidates parts finishReason"
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["text", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)


@given(st.sampled_from(list(SERVICES)), st.integers(200, 599), ANY_JSON)
def test_no_body_raises(name, status, body):
    reply = protocol(name).reply(body)
    assert isinstance(reply.text if reply else read_refusal(status, {}, body, 0).detail, str)
