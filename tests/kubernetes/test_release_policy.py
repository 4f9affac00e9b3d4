from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import FailureKind as Kind
from dragoman.sessions.release import Action, Attempt, Release, Rollout, judge, judge_launch
from dragoman.store.sessions import Session
from dragoman.store.sessions import SessionState as State
from tests.support.installation import REPOSITORY, image

A, B, C = image("a"), image("b"), image("c")
TAG = f"{REPOSITORY}:latest"
ROLLED_OUT = datetime(2030, 1, 1, 12, tzinfo=UTC)
SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)
FAILED = ROLLED_OUT + MINUTE
HEALTHY = Release(B, Rollout(B, ROLLED_OUT))
STRADDLING = replace(
    Session(**dict.fromkeys(field.name for field in fields(Session))),
    state=State.FAILED,
    engine=A,
    tried_engines=[],
    release_continuations=0,
    queued_at=ROLLED_OUT - MINUTE,
    started_at=ROLLED_OUT - MINUTE,
    finished_at=FAILED,
    ran_to_end=True,
)
MARKDOWN = [Kind.MARKDOWN_STRUCTURE, Kind.PRESERVED_CONTENT, Kind.MARKDOWN_UNIT]


def verdict(release=HEALTHY, now=FAILED + MINUTE, newest=True, continued=False, kinds=(Kind.MARKDOWN_UNIT,), **changes):
    return judge(Attempt(replace(STRADDLING, **changes), newest, continued, set(kinds)), release, now)


QUALIFYING = {
    "it straddled the rollout": {},
    **{f"a failure of {kind}": {"kinds": [kind]} for kind in MARKDOWN},
    "all three kinds": {"kinds": MARKDOWN},
    "it waited for capacity until after the rollout": {"started_at": ROLLED_OUT + SECOND},
    "it failed just six hours ago": {"now": FAILED + 6 * HOUR},
    "a third release continuation": {"release_continuations": 2, "tried_engines": [C, A]},
    "its lineage had all its provider continuations": {"provider_continuations": 6},
}

NOT_QUALIFYING = {
    "a newer session": ({"newest": False}, "newer session"),
    "failed before the rollout completed": ({"finished_at": ROLLED_OUT - SECOND}, "failed before the rollout"),
    "failed as it completed": ({"finished_at": ROLLED_OUT}, "failed before the rollout"),
    "queued after it": ({"queued_at": ROLLED_OUT + SECOND}, "queued after the rollout"),
    "queued as it completed": ({"queued_at": ROLLED_OUT}, "queued after the rollout"),
    "older than six hours": ({"now": FAILED + 6 * HOUR + SECOND}, "more than 6 hours ago"),
    "the same digest": ({"engine": B}, "ran on the current engine"),
    "the same digest from a mirror": ({"engine": B.replace("registry", "mirror")}, "ran on the current engine"),
    "unversioned": ({"engine": None}, "engine is not recorded"),
    "recorded by a tag": ({"engine": TAG}, "engine is not recorded"),
    "no failed item": ({"kinds": []}, "no item's failure"),
    "mixed failure kinds": ({"kinds": [Kind.MARKDOWN_UNIT, Kind.VALIDATION_COMMAND]}, "(validation command)"),
    **{
        f"a failure of {kind}": ({"kinds": [kind]}, f"({kind.replace('_', ' ')})")
        for kind in Kind
        if kind not in MARKDOWN
    },
    "interrupted, stopped or not pushed": ({"ran_to_end": False}, "before every item was tried and pushed"),
    **{str(state): ({"state": state}, f"it is {state}") for state in State if state is not State.FAILED},
    "continued already": ({"continued": True, "newest": False}, "has a continuation already"),
    "a fourth release continuation": ({"release_continuations": 3}, "all 3 release continuations"),
    "a digest already tried, after a rollback": ({"tried_engines": [B, A]}, "has tried the current engine"),
    "a mutable tag": ({"release": Release(TAG, Rollout(TAG, ROLLED_OUT))}, "named by a tag"),
    "no release identity": ({"release": Release(B, None)}, "not told its Deployment"),
    "a rollout under way": ({"release": Release(B, Rollout(B, None))}, "not fully rolled out"),
    "a worker of the old release": ({"release": Release(C, Rollout(B, ROLLED_OUT))}, "earlier release"),
}


@pytest.mark.parametrize("case", QUALIFYING)
def test_what_qualifies(case):
    found = verdict(**QUALIFYING[case])
    assert found.action is Action.PROCEED
    assert f"sha256:{'b' * 64}" in found.reason


@pytest.mark.parametrize("case", NOT_QUALIFYING)
def test_what_does_not_qualify_says_why(case):
    changes, reason = NOT_QUALIFYING[case]
    found = verdict(**changes)
    assert found.action is Action.REFUSE
    assert reason in found.reason


@given(st.lists(st.sampled_from("abcdef"), max_size=20))
def test_no_series_of_releases_repeats_an_engine_or_continues_a_fourth_time(releases):
    engines = [A]
    for released in map(image, releases):
        release = Release(released, Rollout(released, ROLLED_OUT))
        lineage = {"engine": engines[-1], "tried_engines": engines[:-1], "release_continuations": len(engines) - 1}
        if verdict(release, **lineage).action is Action.PROCEED:
            engines.append(released)
    assert engines == list(dict.fromkeys(map(image, ["a", *releases])))[:4]


@pytest.mark.parametrize(
    ("release", "waited", "action", "reason"),
    [
        (HEALTHY, SECOND, Action.PROCEED, "is still"),
        (HEALTHY, HOUR, Action.PROCEED, "is still"),
        (Release(B, Rollout(C, None)), 15 * MINUTE - SECOND, Action.WAIT, "not fully rolled out"),
        (Release(B, Rollout(B, None)), SECOND, Action.WAIT, "not fully rolled out"),
        (Release(B, Rollout(C, None)), 15 * MINUTE, Action.REFUSE, "waited 15 minutes"),
        (Release(B, Rollout(C, ROLLED_OUT)), SECOND, Action.REFUSE, "has rolled out since"),
        (Release(C, Rollout(C, ROLLED_OUT)), SECOND, Action.REFUSE, "has rolled out since"),
        (Release(A, Rollout(B, ROLLED_OUT)), SECOND, Action.WAIT, "earlier release"),
        (Release(TAG, None), SECOND, Action.WAIT, "named by a tag"),
        (Release(B, None), 15 * MINUTE, Action.REFUSE, "not told its Deployment"),
    ],
)
def test_the_launcher_checks_again(release, waited, action, reason):
    found = judge_launch(replace(STRADDLING, engine=B, queued_at=FAILED), release, FAILED + waited)
    assert found.action is action
    assert reason in found.reason
