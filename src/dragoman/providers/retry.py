"""How long to wait after a failed attempt. Pure: the time and the jitter are passed in."""

import math
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

MAX_ATTEMPTS = 8
FIRST_BACKOFF = 0.5
MAX_BACKOFF = 30.0
MAX_HINT = 300.0
JITTER_SHARE = 0.25

_EPOCH_SECONDS = 1e9
_EPOCH_MILLISECONDS = 1e12


def delay(failures: int, hint: float, jitter: float) -> float:
    """The seconds to wait after so many failures in a row. `jitter` is from 0 to 1."""
    base = min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 32), MAX_BACKOFF)
    return max(base * (1 + JITTER_SHARE * jitter), min(hint, MAX_HINT))


def hint(headers: Mapping[str, str], now: float, *, throttled: bool) -> float:
    """The longest wait that the headers ask for, or 0. Their names are in lower case."""
    waits = [_number(headers.get("retry-after-ms", "")) / 1000, _retry_after(headers.get("retry-after", ""), now)]
    if throttled:  # This header comes with every reply, so it is no hint otherwise.
        waits.append(_reset(_number(headers.get("x-ratelimit-reset", "")), now))
    return max(waits)


def _retry_after(value: str, now: float) -> float:
    try:
        date = parsedate_to_datetime(value)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    except (ValueError, OverflowError):
        return _number(value)


def _reset(value: float, now: float) -> float:
    """Together sends seconds and OpenRouter a time. The size tells which, also behind another provider's prefix."""
    if value >= _EPOCH_MILLISECONDS:
        return value / 1000 - now
    return value - now if value >= _EPOCH_SECONDS else value


def _number(text: str) -> float:
    try:
        number = float(text.strip().removesuffix("s"))
    except ValueError:
        return 0
    return number if math.isfinite(number) and number > 0 else 0
