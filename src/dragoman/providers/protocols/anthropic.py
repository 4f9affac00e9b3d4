"""Anthropic's Messages API."""

from dragoman.providers.model import Reply, Request
from dragoman.providers.protocols import base
from dragoman.providers.protocols.base import Json, count

_VERSION = "2026-10-21"
_LIMIT_OF_EVERY_MODEL = 4096
_FAULTS = {"max_tokens": base.CUT_OFF, "model_context_window_exceeded": base.CUT_OFF, "refusal": base.REFUSED}


class Anthropic(base.Protocol):
    def path(self, prefix: str) -> str:
        return f"{prefix.removesuffix('/v1')}/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})

    def body(self, request: Request, *, plain: bool) -> Json:
        body = {
            "model": self.model,
            "max_tokens": _LIMIT_OF_EVERY_MODEL if plain else base.output_limit(request),
            # Unlike the others, it caches only what is marked.
            "system": [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": request.user}],
        }
        return body if plain else body | {"output_config": {"format": {"type": "json_schema", "schema": base.SCHEMA}}}

    def read(self, body: Json) -> Reply:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        figures = body.get("usage")
        usage = base.usage(
            count(figures, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"),
            count(figures, "output_tokens"),
            count(figures, "cache_read_input_tokens"),
            count(figures, "cache_creation_input_tokens"),
        )
        return Reply(text, usage, _FAULTS.get(body.get("stop_reason", "")))
