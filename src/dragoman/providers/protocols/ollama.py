"""Ollama's own chat API. Its OpenAI-compatible one cannot widen the context, and drops what does not fit."""

from yarl import URL

from dragoman.providers.model import Reply, Request
from dragoman.providers.protocols import base
from dragoman.providers.protocols.base import Json, count

_PORT = 11434
_LEAST_CONTEXT = 16_384


class Ollama(base.Protocol):
    def base_url(self, text: str) -> URL:
        """`OLLAMA_HOST` may be as short as `host` or `:port`."""
        if "://" in text:
            return URL(text)
        url = URL(f"http://127.0.0.1{text}" if text.startswith(":") else f"http://{text}")
        return url.with_port(url.explicit_port or _PORT)

    def path(self, prefix: str) -> str:
        return f"{prefix.removesuffix('/v1').removesuffix('/api')}/api/chat"

    def body(self, request: Request, *, plain: bool) -> Json:
        # A power of two, because Ollama loads the model again whenever this changes.
        context = max(_LEAST_CONTEXT, 1 << (len(request.system) + len(request.user)).bit_length())
        body = {
            "model": self.model,
            "messages": base.messages(request),
            "stream": False,
            "options": {"num_ctx": context, "num_predict": base.output_limit(request)},
        }
        return body if plain else body | {"format": base.SCHEMA}

    def read(self, body: Json) -> Reply:
        usage = base.usage(count(body, "prompt_eval_count"), count(body, "eval_count"))
        cut_off = body.get("done_reason") == "length" or body.get("done") is False
        return Reply("".join(body["message"].get("content") or ""), usage, base.CUT_OFF if cut_off else None)
