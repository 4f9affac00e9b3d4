"""How fast one credential and model may be asked. Pure: each rule takes a `Pace` and a time, and gives the next."""

import math
from dataclasses import dataclass, replace

from dragoman.providers import retry

FIRST_SPACING = 0.02
MAX_SPACING = 60.0
QUIET_SECONDS = 60.0
NARROWING_STEP = 0.8
NARROWING_SECONDS = 5.0
IDLE_SECONDS = 600.0

_LEAST_WIDENING = 1.05
_BLIND_WIDENING = 1.5
_MOST_BLIND_SPACING = 2.0
_MOST_WIDENING = 4.0


@dataclass(frozen=True)
class Pace:
    """The default is that of a provider that has not throttled. Times are seconds since the epoch."""

    spacing: float = 0
    """The seconds between new requests."""
    cooldown_until: float = 0
    next_slot: float = 0
    narrow_after: float = 0
    counted_since: float = 0
    """When the request that gave the last signal was sent."""
    granted: int = 0
    """How many requests were let through since then."""
    strikes: int = 0
    """Signals in a row with no request accepted between them."""
    expires_at: float = 0

    @property
    def due(self) -> float:
        """When the next request may go."""
        return max(self.cooldown_until, self.next_slot)


@dataclass(frozen=True)
class Ticket:
    """Leave to send one request."""

    sent_at: float
    ahead: int = 0
    """How many were let through before it since the last signal."""


def grant(pace: Pace, now: float) -> tuple[Pace, Ticket | None]:
    """Take the next slot, if it is due."""
    if now < pace.due:
        return pace, None
    if not pace.spacing:
        return pace, Ticket(now)
    # A slot that is taken a little late does not delay the next, or the rate would fall short of the spacing.
    slot = pace.due if now - pace.due < pace.spacing / 2 else now
    taken = replace(pace, next_slot=slot + pace.spacing, granted=pace.granted + 1)
    return _kept_alive(taken, now), Ticket(now, pace.granted)


def after_refusal(pace: Pace, now: float, *, ticket: Ticket, hint: float, jitter: float) -> Pace:
    """Every refusal extends the cooldown. Only the first of a burst is a signal, which widens the spacing."""
    if ticket.sent_at >= pace.cooldown_until or not pace.spacing:
        strikes = 1 if ticket.ahead or not pace.spacing else pace.strikes + 1
        pace = replace(pace, spacing=_widened(pace, ticket), counted_since=ticket.sent_at, granted=0, strikes=strikes)
    cooldown_until = max(pace.cooldown_until, now + retry.delay(pace.strikes, hint, jitter))
    return _kept_alive(replace(pace, cooldown_until=cooldown_until, narrow_after=cooldown_until + QUIET_SECONDS), now)


def after_success(pace: Pace, now: float) -> Pace:
    if not pace.spacing or now < pace.narrow_after:
        return pace
    spacing = pace.spacing * NARROWING_STEP
    return replace(pace, spacing=spacing if spacing >= FIRST_SPACING else 0, narrow_after=now + NARROWING_SECONDS)


def _widened(pace: Pace, refused: Ticket) -> float:
    """At two signals the provider's allowance was equally empty, so what it accepted between them is its rate."""
    if not pace.spacing:
        return FIRST_SPACING
    if not refused.ahead:
        # That none was accepted tells nothing of the rate. The cooldown backs off, and a wide spacing would outlast it.
        return max(pace.spacing, min(pace.spacing * _BLIND_WIDENING, _MOST_BLIND_SPACING))
    seen = (refused.sent_at - pace.counted_since) / refused.ahead
    # Lulls and overlong cooldowns look like a low rate too. Going too fast costs one more refusal and going too slowly
    # a minute, so it moves only halfway there, by ratio.
    halfway = math.sqrt(pace.spacing * max(seen, 0))
    return min(max(halfway, pace.spacing * _LEAST_WIDENING), pace.spacing * _MOST_WIDENING, MAX_SPACING)


def _kept_alive(pace: Pace, now: float) -> Pace:
    return replace(pace, expires_at=max(now, pace.due) + IDLE_SECONDS)
