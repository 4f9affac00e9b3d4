import heapq
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.providers.pacing import FIRST_SPACING, MAX_SPACING, Pace, Ticket, after_refusal, after_success, grant

PACED = Pace(spacing=1, cooldown_until=100, narrow_after=160, counted_since=90, strikes=1)


def refuse(pace, now, sent_at=None, ahead=0, hint=0):
    return after_refusal(pace, now, ticket=Ticket(sent_at or now, ahead), hint=hint, jitter=0)


@pytest.mark.parametrize(
    ("pace", "now", "next_slot"),
    [
        (PACED, 99.9, None),
        (PACED, 100, 101),
        (PACED, 100.25, 101),
        (PACED, 130, 131),
        (replace(PACED, next_slot=105), 104, None),
        (Pace(), 5, 0),
    ],
)
def test_grant(pace, now, next_slot):
    taken, ticket = grant(pace, now)
    assert (taken.next_slot if ticket else None) == next_slot


@pytest.mark.parametrize(
    ("pace", "sent_at", "ahead", "hint", "spacing", "cooldown_until"),
    [
        pytest.param(Pace(), 110, 0, 7, FIRST_SPACING, 117, id="the first signal"),
        pytest.param(PACED, 110, 5, 0, 2, 110.5, id="halfway to one in four seconds"),
        pytest.param(PACED, 110, 20, 0, 1.05, 110.5, id="a signal always widens"),
        pytest.param(replace(PACED, counted_since=0), 110, 1, 0, 4, 110.5, id="a lull is not taken for the rate"),
        pytest.param(PACED, 110, 0, 0, 1.5, 111, id="none accepted, so it backs off"),
        pytest.param(replace(PACED, strikes=9), 110, 0, 5, 1.5, 140, id="up to thirty seconds"),
        pytest.param(PACED, 95, 10, 3, 1, 113, id="the rest of a burst only extends the cooldown"),
        pytest.param(replace(PACED, cooldown_until=200), 95, 0, 3, 1, 200, id="and never shortens it"),
        pytest.param(replace(PACED, spacing=2), 110, 0, 0, 2, 111, id="a long refusal leaves no wide spacing behind"),
        pytest.param(replace(PACED, spacing=0), 95, 0, 9, FIRST_SPACING, 119, id="a very late refusal is heeded"),
        pytest.param(Pace(), 110, 0, 9999, FIRST_SPACING, 410, id="five minutes at most"),
    ],
)
def test_refusal(pace, sent_at, ahead, hint, spacing, cooldown_until):
    after = refuse(pace, 110, sent_at, ahead, hint)
    assert (after.spacing, after.cooldown_until) == (spacing, cooldown_until)


def test_successes_narrow_step_by_step_after_a_quiet_minute():
    assert after_success(PACED, 159) == PACED
    narrowed = after_success(PACED, 160)
    assert narrowed.spacing == 0.8 and after_success(narrowed, 161) == narrowed
    for now in range(161, 300):
        narrowed = after_success(narrowed, now)
    assert narrowed.spacing == 0


@given(st.lists(st.tuples(st.sampled_from("grs"), st.floats(0, 90), st.floats(0, 40), st.floats(0, 999))))
def test_whatever_happens_a_cooldown_holds(steps):
    pace, now, ahead = Pace(), 1000, 0
    for event, elapsed, latency, hint in steps:
        now, before = now + elapsed, pace
        if event == "g":
            pace, ticket = grant(pace, now)
            assert not ticket or now >= before.cooldown_until
            ahead = ticket.ahead if ticket else ahead
        elif event == "r":
            pace = refuse(pace, now, now - latency, ahead, hint)
            assert pace.cooldown_until >= now + min(hint, 300) and pace.spacing >= before.spacing
        else:
            pace = after_success(pace, now)
            assert pace.spacing == before.spacing or now >= before.cooldown_until + 60
        assert pace.cooldown_until >= before.cooldown_until and 0 <= pace.spacing <= MAX_SPACING
        assert pace == Pace() or pace.expires_at > pace.due


def bucket(rate, depth):
    paid_until = 0

    def wait(now):
        nonlocal paid_until
        due = max(paid_until, now - depth / rate) + 1 / rate
        paid_until = due if due <= now else paid_until
        return max(due - now, 1) if due > now else 0

    return wait


def window(rate, seconds):
    used = {}

    def wait(now):
        used[now // seconds] = used.get(now // seconds, 0) + 1
        return seconds - now % seconds if used[now // seconds] > rate * seconds else 0

    return wait


@pytest.mark.parametrize("latency", [0.01, 0.3])
@pytest.mark.parametrize(
    ("limit", "rate", "size"),
    [
        (bucket, 10, 10),
        (bucket, 40, 40),
        (bucket, 1, 60),
        (bucket, 2, 2),
        (bucket, 0.05, 3),
        (window, 10, 1),
        (window, 1, 60),
        (window, 0.25, 60),
    ],
)
def test_the_pace_settles_near_the_providers_rate(limit, rate, size, latency):
    wait, pace, refusals, accepted, refused = limit(rate, size), Pace(), [], 0, 0
    now = start = 6000.0
    while now < start + 2000 / rate:
        while refusals and refusals[0][0] <= now:
            at, hint, ahead = heapq.heappop(refusals)
            pace = refuse(pace, at, at - latency, ahead, hint)
        pace, ticket = grant(pace, now)
        if ticket and (hint := wait(now)):
            refused += 1
            heapq.heappush(refusals, (now + latency, hint, ticket.ahead))
        elif ticket:
            accepted += 1
            pace = after_success(pace, now)
        now = max(now + 0.005, min(pace.due, refusals[0][0]) if refusals else pace.due)
    assert accepted >= 0.8 * 2000
    assert refused <= max(0.1 * accepted, (now - start) / 60), "after each quiet minute it may try a faster pace"
