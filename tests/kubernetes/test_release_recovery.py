"""The policy applied to stored sessions."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.sessions.release import Release, Rollout
from dragoman.sessions.release_recovery import recover_from_release
from dragoman.store.sessions import SessionState, Trigger
from tests.support.history import History
from tests.support.installation import image
from tests.support.sessions import on_sqlite


def at(minute):
    return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)


@pytest.fixture
def history(database):
    return History(database)


async def check(history, letter, rolled_out, now):
    await recover_from_release(
        history.database, Release(image(letter), Rollout(image(letter), at(rolled_out))), at(now)
    )


async def test_replicas_that_check_at_once_and_again_make_one_continuation(history):
    failed = history.fail(history.queue(at(0)), image("a"), at(2))
    await asyncio.gather(*(check(history, "b", 1, 3) for _ in range(4)))
    await check(history, "b", 1, 8)

    parent, continuation = history.lineage(failed)
    assert "Release continuation 1 of 3" in parent.release_verdict
    assert (continuation.state, continuation.trigger) == (SessionState.QUEUED, Trigger.RELEASE)
    assert (continuation.parent_id, continuation.engine) == (failed.id, image("b"))


async def test_a_newer_session_wins_even_if_it_was_cancelled(history):
    failed = history.fail(history.queue(at(0)), image("a"), at(2))
    history.do(lifecycle.cancel, history.queue(at(3)), at(3))
    await check(history, "b", 1, 4)

    [alone] = history.lineage(failed)
    assert "the project has a newer session" in alone.release_verdict


@on_sqlite
@pytest.mark.parametrize(
    ("ending", "kinds", "now", "reason"),
    [
        (Ending.ITEMS_FAILED, [FailureKind.MARKDOWN_UNIT, FailureKind.CATALOG], 3, "(catalog)"),
        (Ending.ITEMS_FAILED, [FailureKind.MARKDOWN_UNIT, None], 3, "(unknown)"),
        (Ending.ERROR, [FailureKind.MARKDOWN_UNIT], 3, "before every item was tried"),
        (Ending.ITEMS_FAILED, [FailureKind.MARKDOWN_UNIT], 363, "more than 6 hours"),
    ],
)
async def test_the_reason_for_leaving_a_session_alone_is_stored(history, ending, kinds, now, reason):
    failed = history.fail(history.queue(at(0)), image("a"), at(2), kinds, ending)
    await check(history, "b", 1, now)

    [alone] = history.lineage(failed)
    assert reason in alone.release_verdict


async def test_a_rollback_does_not_retry_and_counts_are_inherited(history):
    first = history.fail(history.queue(at(0)), image("a"), at(1), [], Ending.PROVIDER_STOP)
    history.fail(history.lineage(first)[-1], image("a"), at(4))
    await check(history, "b", 3, 5)
    history.fail(history.lineage(first)[-1], image("b"), at(7), [], Ending.PROVIDER_STOP)
    history.fail(history.lineage(first)[-1], image("b"), at(12))
    await check(history, "a", 11, 13)

    lineage = history.lineage(first)
    assert [(each.provider_continuations, each.release_continuations) for each in lineage] == [
        (0, 0),
        (1, 0),
        (1, 1),
        (2, 1),
    ]
    assert "has tried the current engine" in lineage[-1].release_verdict


async def test_a_lineage_ends_after_three_release_continuations(history):
    first = history.queue(at(0))
    for turn, (old, new) in enumerate(["ab", "bc", "cd", "de"]):
        history.fail(history.lineage(first)[-1], image(old), at(10 * turn + 2))
        await check(history, new, 10 * turn + 1, 10 * turn + 3)

    lineage = history.lineage(first)
    assert [session.engine for session in lineage] == [image(letter) for letter in "abcd"]
    assert "all 3 release continuations" in lineage[-1].release_verdict
