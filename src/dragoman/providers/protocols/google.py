"""The Gemini API's `generateContent`."""

from dragoman.providers.model import Reply, Request
from dragoman.providers.protocols import base
from dragoman.providers.protocols.base import Json, count

_FAULTS = {"STOP": None, "MAX_TOKENS": base.CUT_OFF}


class Google(base.Protocol):
    def path(self, prefix: str) -> str:
        # The name comes from a repository, so it must stay one part of the path.
        name = self.model.removeprefix("models/").replace("/", "%2F")
        return f"{prefix.removesuffix('/v1beta')}/v1beta/models/{name}:generateContent"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def body(self, request: Request, *, plain: bool) -> Json:
        if plain:  # Models that take no schema take no system instruction either.
            return {"contents": [{"role": "user", "parts": [{"text": f"{request.system}\n\n{request.user}"}]}]}
        return {
            "systemInstruction": {"parts": [{"text": request.system}]},
            "contents": [{"role": "user", "parts": [{"text": request.user}]}],
            "generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": base.SCHEMA},
        }

    def read(self, body: Json) -> Reply:
        figures = body.get("usageMetadata")
        usage = base.usage(
            count(figures, "promptTokenCount"),
            count(figures, "candidatesTokenCount", "thoughtsTokenCount"),
            count(figures, "cachedContentTokenCount"),
        )
        if blocked := body.get("promptFeedback", {}).get("blockReason"):
            return Reply("", usage, _refused(blocked))
        candidate = body["candidates"][0]
        parts = candidate.get("content", {}).get("parts", [])
        text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        reason = candidate.get("finishReason", "STOP")
        return Reply(text, usage, _FAULTS.get(reason, _refused(reason)))


def _refused(reason: str) -> str:
    return f"{base.REFUSED} Its reason was {reason[:40]!r}."
