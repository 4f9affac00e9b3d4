"""OpenAI's chat completions, which Together, OpenRouter and most local servers speak too."""

from dragoman.providers.model import Reply, Request
from dragoman.providers.protocols import base
from dragoman.providers.protocols.base import Json, count

_FORMAT = {"type": "json_schema", "json_schema": {"name": "translations", "strict": True, "schema": base.SCHEMA}}
_FAULTS = {"length": base.CUT_OFF, "content_filter": base.REFUSED}


class OpenAI(base.Protocol):
    """It sets no output limit: OpenAI would count all of it against the tokens allowed for the minute."""

    def path(self, prefix: str) -> str:
        return f"{prefix.removesuffix('/chat/completions')}/chat/completions"

    def body(self, request: Request, *, plain: bool) -> Json:
        return {"model": self.model, "messages": base.messages(request)} | ({} if plain else self.options(request))

    def options(self, request: Request) -> Json:
        return {"response_format": _FORMAT}

    def read(self, body: Json) -> Reply | None:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            return None
        content = choice["message"].get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        figures = body.get("usage") or {}
        details = figures.get("prompt_tokens_details")
        usage = base.usage(
            count(figures, "prompt_tokens"),
            count(figures, "completion_tokens"),
            count(details, "cached_tokens") or count(figures, "cached_tokens"),
            count(details, "cache_write_tokens"),
        )
        fault = base.REFUSED if choice["message"].get("refusal") else _FAULTS.get(choice.get("finish_reason"))
        return Reply(text, usage, fault)


class Together(OpenAI):
    def path(self, prefix: str) -> str:
        return super().path(f"{prefix.removesuffix('/v1')}/v1")

    def options(self, request: Request) -> Json:
        limit = {"max_tokens": base.output_limit(request), "context_length_exceeded_behavior": "truncate"}
        return super().options(request) | limit


class OpenRouter(OpenAI):
    """With no output limit, it wants credit for the longest reply that the model could write."""

    def options(self, request: Request) -> Json:
        return super().options(request) | {"max_tokens": base.output_limit(request)}
