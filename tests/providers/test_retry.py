import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.providers import retry

NOW = 1_800_000_000  # Friday 15 January 2027, 08:00 UTC


@pytest.mark.parametrize(
    ("failures", "hint", "jitter", "seconds"),
    [
        (1, 0, 0, 0.5),
        (2, 0, 0, 1),
        (6, 0, 0, 16),
        (7, 0, 0, 30),
        (7, 0, 1, 37.5),
        (5000, 0, 0, 30),
        (1, 12, 1, 12),
        (7, 12, 0, 30),
        (7, 90, 1, 90),
        (1, 3600, 0, 300),
    ],
)
def test_delay(failures, hint, jitter, seconds):
    assert retry.delay(failures, hint, jitter) == seconds


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 0),
        ({"retry-after": "7"}, 7),
        ({"retry-after": " 1.5 "}, 1.5),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Fri, 15 Jan 2027 08:00:42 GMT"}, 42),
        ({"retry-after": "Friday, 15-Jan-27 08:00:42 GMT"}, 42),
        ({"retry-after": "Fri Jan 15 08:00:42 2027"}, 42),
        ({"retry-after": "Fri, 15 Jan 2027 07:00:00 GMT"}, 0),
        ({"x-ratelimit-reset": "3"}, 3),
        ({"x-ratelimit-reset": "1800000009500"}, 9.5),
        ({"x-ratelimit-reset": "1799999999000"}, 0),
        ({"x-ratelimit-reset": "1800000004"}, 4),
        ({"x-ratelimit-reset": "9", "retry-after": "2"}, 9),
        *(({"retry-after": nonsense}, 0) for nonsense in ("soon", "-3", "nan", "inf", "")),
    ],
)
def test_hint(headers, seconds):
    assert retry.hint(headers, NOW, throttled=True) == seconds


def test_the_time_of_a_reset_is_no_hint_for_an_outage():
    assert retry.hint({"x-ratelimit-reset": "50", "retry-after": "2"}, NOW, throttled=False) == 2


@given(st.text() | st.floats().map(str), st.integers(1, 100), st.floats(0, 1))
def test_a_hint_is_a_minimum_up_to_five_minutes(value, failures, jitter):
    hint = retry.hint({"retry-after": value, "x-ratelimit-reset": value}, NOW, throttled=True)
    assert 0 <= min(hint, 300) <= retry.delay(failures, hint, jitter) <= 300
