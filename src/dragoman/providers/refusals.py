"""What a provider means by an error. Pure.

One set of rules serves all, because any provider's words can arrive through a compatible server or a router.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from dragoman.providers import retry


class Verdict(Enum):
    THROTTLED = auto()
    TRANSIENT = auto()
    CREDIT = auto()
    CREDENTIALS = auto()
    MODEL = auto()
    MOVED = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    INVALID = auto()


@dataclass(frozen=True)
class Refusal:
    verdict: Verdict
    detail: str
    """The status and the provider's own words."""
    hint: float = 0


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Not "exceeded your current quota" or "billing": Google says both of a limit that passes within the minute.
_CREDIT = _any_of(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage|hard)_limit_(exceeded|reached)|billing_(error|not_active)",
    r"credit balance is too low|reached your specified (workspace )?API usage limits",
    r"credits are depleted|exceeded its monthly spending cap|insufficient (credits|balance)|key limit exceeded",
)
_CREDENTIALS = _any_of(r"API_KEY_INVALID|invalid_api_key|API key (not valid|expired)|FAILED_PRECONDITION")
_TOO_LARGE_FOR_ANY_MINUTE = _any_of(r"request too large")
_TOO_LONG = _any_of(
    r"context[ _](length|window|size)|(prompt|input|string)[ _](is )?too[ _]long|request[ _]too[ _]large",
    r"exceeds the maximum number of tokens|max_new_tokens",
)
_FILTERED = _any_of(r"content[ _](filter|policy|management)|moderation|flagged|invalid_prompt")
_MODEL = _any_of(
    r"model_not_(found|available)|(invalid|unknown|unsupported)[ _]model|not a valid model|not a chat model",
    r"\bmodel\b[^\n]{0,120}(not found|not exist|decommissioned)|access to (the )?model|unexpected model name",
)
_CLIENT_ERRORS = (
    (_CREDENTIALS, Verdict.CREDENTIALS),
    (_TOO_LONG, Verdict.TOO_LONG),
    (_FILTERED, Verdict.FILTERED),
    (_MODEL, Verdict.MODEL),
)
_BY_STATUS = {
    403: Verdict.CREDENTIALS,
    404: Verdict.MODEL,
    405: Verdict.MODEL,
    410: Verdict.MODEL,
    413: Verdict.TOO_LONG,
}
_TRANSIENT_STATUSES = (408, 409, 425, 499)
_SCHEMA = _any_of(r"response_format|json_schema")
_ECHOES = ("input", "flagged_input", "failed_generation")
_READ_CHARACTERS = 8000


def read_refusal(status: int, headers: Mapping[str, str], body: object, now: float) -> Refusal:
    """`body` is the reply's JSON, which was no completion."""
    error = _error_in(json.loads(json.dumps(body), object_hook=_without_echoes))
    if 200 <= status < 300 and isinstance(code := error.get("code"), int) and 400 <= code < 600:
        status = code  # OpenRouter has sent 200 by the time that a model fails.
    headers = {**_hints_in(error), **headers}
    verdict = _verdict(status, json.dumps(error)[:_READ_CHARACTERS], "retry-after" in headers)
    message = error.get("message") or ("The reply is not a completion" if 200 <= status < 300 else "")
    detail = f"HTTP {status}: {str(message)[:_READ_CHARACTERS]}" if message else f"HTTP {status}"
    return Refusal(verdict, detail, retry.hint(headers, now, throttled=verdict is Verdict.THROTTLED))


def _verdict(status: int, words: str, asks_to_wait: bool) -> Verdict:
    if status == 402:  # With a wait, it is OpenRouter's limit on the cost of the requests under way.
        return Verdict.THROTTLED if asks_to_wait and not _CREDIT.search(words) else Verdict.CREDIT
    if _CREDIT.search(words):
        return Verdict.CREDIT
    if status == 429:
        return Verdict.TOO_LONG if _TOO_LARGE_FOR_ANY_MINUTE.search(words) else Verdict.THROTTLED
    if status == 401:
        return Verdict.CREDENTIALS
    if 300 <= status < 400:
        return Verdict.MOVED
    if not 400 <= status < 500 or status in _TRANSIENT_STATUSES:
        return Verdict.INVALID if _SCHEMA.search(words) else Verdict.TRANSIENT
    said = (verdict for pattern, verdict in _CLIENT_ERRORS if pattern.search(words))
    return next(said, _BY_STATUS.get(status, Verdict.INVALID))


def _without_echoes(fields: dict[str, Any]) -> dict[str, Any]:
    """Some errors quote the text, and a bank's catalog may well say "insufficient balance"."""
    return {name: value for name, value in fields.items() if name not in _ECHOES}


def _error_in(body: object) -> dict[str, Any]:
    """`{"error": {…}}`, Ollama's `{"error": "…"}`, Google's list of one, or a bare `message` or `detail`."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {}
    match body:
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]}:
            return error
    return {"message": body.get("error") or body.get("message") or body.get("detail")}


def _hints_in(error: Mapping[str, Any]) -> dict[str, str]:
    match error:
        case {"metadata": {"headers": dict(headers)}}:  # OpenRouter
            return {name.lower(): str(value) for name, value in headers.items()}
        case {"details": list(details)}:  # Google
            for part in details:
                if isinstance(part, dict) and "retryDelay" in part:
                    return {"retry-after": str(part["retryDelay"])}
    return {}
