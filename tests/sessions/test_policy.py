from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import ConfigError
from dragoman.sessions.addresses import is_public, public_only
from dragoman.sessions.policy import Ending, decide


@pytest.mark.parametrize(
    ("ending", "continuations", "newer", "state", "trigger", "seconds", "reason"),
    [
        (Ending.COMPLETED, 0, False, "completed", None, 0, None),
        (Ending.COMPLETED, 0, True, "completed", None, 0, None),
        (Ending.GAVE_WAY, 0, True, "superseded", None, 0, "newer session"),
        (Ending.ITEMS_FAILED, 0, False, "failed", None, 0, "every item was tried"),
        (Ending.ERROR, 0, False, "failed", None, 0, "waiting will not mend"),
        (Ending.PROVIDER_STOP, 0, False, "failed", "provider", 60, "1 of 6"),
        (Ending.PROVIDER_STOP, 1, False, "failed", "provider", 120, "2 of 6"),
        (Ending.PROVIDER_STOP, 2, False, "failed", "provider", 240, "3 of 6"),
        (Ending.PROVIDER_STOP, 3, False, "failed", "provider", 300, "4 of 6"),
        (Ending.PROVIDER_STOP, 4, False, "failed", "provider", 300, "5 of 6"),
        (Ending.PROVIDER_STOP, 5, False, "failed", "provider", 300, "6 of 6"),
        (Ending.PROVIDER_STOP, 6, False, "failed", None, 0, "all 6"),
        (Ending.PROVIDER_STOP, 0, True, "failed", None, 0, "newer session"),
        (Ending.WORKER_LOST, 0, False, "failed", "lost_worker", 0, "at once"),
        (Ending.WORKER_LOST, 1, False, "failed", "lost_worker", 120, "2 of 6"),
        (Ending.WORKER_LOST, 6, False, "failed", None, 0, "all 6"),
        (Ending.WORKER_LOST, 0, True, "failed", None, 0, "newer session"),
    ],
)
def test_what_follows_each_ending(ending, continuations, newer, state, trigger, seconds, reason):
    decision = decide(ending, continuations=continuations, newer_session=newer)
    assert (decision.state, decision.continuation, decision.delay.total_seconds()) == (state, trigger, seconds)
    assert reason in decision.reason if reason else decision.reason is None


@given(st.lists(st.sampled_from([Ending.PROVIDER_STOP, Ending.WORKER_LOST]), min_size=7, max_size=7))
def test_any_mix_of_stops_and_losses_ends_after_six(endings):
    decisions = [decide(ending, continuations=count, newer_session=False) for count, ending in enumerate(endings)]
    assert [bool(decision.continuation) for decision in decisions] == [True] * 6 + [False]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.1", "255.255.255.255", "198.18.0.1", "192.0.0.8"),
        *("::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "2001::1", "64:ff9b:1::1"),
        *("::ffff:127.0.0.1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
        *("localhost", "", "2130706433", "0x7f.1", "017.0.0.1"),
    ],
)
def test_addresses_that_are_not_public(address):
    with pytest.raises(ConfigError, match="ask the server's operator"):
        public_only(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:4700::1"])
def test_public_addresses(address):
    assert is_public(address)


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_alike_inside_ipv6(address: IPv4Address):
    assert is_public(f"::ffff:{address}") == is_public(f"64:ff9b::{address}") == is_public(str(address))
