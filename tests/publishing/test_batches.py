"""What is committed, and when."""

import asyncio
import sys

import pytest

from dragoman.engine.events import Finished
from dragoman.engine.options import Options
from dragoman.errors import ConfigError, FailureKind
from dragoman.publishing.model import BRANCH, PublicationFailure
from dragoman.publishing.run import Stopped
from tests.publishing.harness import PAGE, once
from tests.support.provider import NO_CREDIT, Hang, Respond, accented

SLOW = {"docs/slow.md": "This one is never answered.\n"}


def hang_on_slow(provider):
    provider.fault = lambda exchange: Hang() if any("never" in unit for unit in exchange.units) else None


async def test_files_go_in_commits_of_25_with_their_lockfiles(site):
    site.write_pages(59)
    commit = site.push()
    publication = await site.publish()
    assert site.batch_sizes() == [25, 25, 10]
    for batch in site.history():
        paths = site.changed_by(batch)
        assert {f".dragoman/{path}.lock" for path in paths if path.startswith("out/")} <= set(paths)
    assert (publication.default.commit, publication.pushed) == (commit, site.history()[-1])
    assert publication.coverage["de"]["current"] == 60
    assert site.read("out/de/guide.md") == accented(PAGE)


async def test_a_commit_is_made_after_15_minutes_though_no_file_finishes_then(site, provider):
    site.push(SLOW)
    hang_on_slow(provider)
    stop, pushing = asyncio.Event(), asyncio.Event()
    finished = asyncio.Event()

    def listener(event):
        if isinstance(event, Finished):
            finished.set()

    run = asyncio.create_task(site.publish(listener=listener, stop=stop, fence=once(pushing.set)))
    await finished.wait()
    assert f"refs/heads/{BRANCH}" not in site.refs()
    site.time.pass_quarter()
    await pushing.wait()
    assert not run.done()
    stop.set()
    await run
    assert site.batch_sizes() == [1]


async def test_stopping_pushes_the_finished_files(site, provider):
    site.push(SLOW)
    hang_on_slow(provider)
    stop = asyncio.Event()
    publication = await site.publish(stop=stop, listener=lambda event: isinstance(event, Finished) and stop.set())
    assert publication.interrupted
    assert site.read("out/de/guide.md") == accented(PAGE)
    assert publication.coverage["de"]["missing"] == 1


async def test_cancelling_pushes_nothing_and_keeps_the_work(site, provider):
    site.push(SLOW)
    hang_on_slow(provider)
    run = asyncio.create_task(site.publish(listener=lambda event: isinstance(event, Finished) and run.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await run
    assert f"refs/heads/{BRANCH}" not in site.refs()
    provider.fault = lambda exchange: None
    await site.publish()
    assert site.batch_sizes() == [2]
    assert provider.units.count("First paragraph.") == 1


async def test_a_run_that_the_provider_stops_pushes_the_finished_files(site, provider):
    site.write_pages(3)
    site.push()
    provider.fault = lambda exchange: NO_CREDIT if exchange.number else None
    publication = await site.publish(Options(concurrency=1))
    assert publication.report.stopped_by.kind is FailureKind.CREDIT
    assert site.batch_sizes() == [1]


async def test_a_run_that_ends_in_an_error_pushes_the_finished_files(hosted, provider):
    hosted.write_pages(3)
    hosted.push()
    refusal = Respond(404, {"error": {"message": "The model does not exist.", "code": "model_not_found"}})
    provider.fault = lambda exchange: refusal if exchange.number else None
    with pytest.raises(ConfigError, match="does not exist"):
        await hosted.publish(Options(concurrency=1))
    assert hosted.batch_sizes() == [1]
    assert len(hosted.forge.pulls()) == 1


async def test_a_lost_session_pushes_nothing(site):
    class Lost(Exception):
        pass

    async def fence():
        raise Lost

    site.push()
    with pytest.raises(Lost):
        await site.publish(fence=fence)
    assert list(site.refs()) == ["refs/heads/main"]


async def test_a_refused_project_costs_nothing(site, provider):
    commit = site.push()

    async def refuse(start):
        assert (start.default.branch, start.default.commit) == ("main", commit)
        raise ConfigError(f"{start.project.items[0].source} is not allowed.", "Ask.")

    with pytest.raises(ConfigError, match=r"docs/guide\.md"):
        await site.publish(approve=refuse)
    assert not provider.requests


async def test_drafts_are_published_only_on_request(site):
    site.author.configure("de", model="pseudo")
    site.push()
    with pytest.raises(ConfigError, match="--allow-drafts"):
        await site.publish()
    assert list(site.refs()) == ["refs/heads/main"]
    assert (await site.publish(allow_drafts=True)).coverage["de"]["draft"] == 1
    assert site.batch_sizes() == [1]


async def test_a_file_that_fails_validation_is_not_published(site):
    check = "import os, sys; sys.exit('guide' in os.environ['L10N_TARGET_PATH'])"
    site.author.configure("de", validation=[sys.executable, "-c", check])
    site.write_pages(2)
    site.push()
    publication = await site.publish()
    assert [outcome.target for outcome in publication.report.failed] == ["out/de/guide.md"]
    assert site.batch_sizes() == [2]
    assert site.read("out/de/guide.md") is None


async def test_a_rejected_push_is_reported_and_nothing_is_paid_again(site, bare, provider):
    site.push()
    hook = bare / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho 'The branch is frozen'\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(PublicationFailure, match="The branch is frozen") as raised:
        await site.publish()
    assert not raised.value.transient
    hook.unlink()
    provider.requests.clear()
    await site.publish()
    assert site.batch_sizes() == [1]
    assert not provider.requests


async def test_two_runs_on_one_clone_take_turns(site, provider):
    site.push()
    publications = await asyncio.gather(site.publish(), site.publish())
    assert sum(bool(publication.pushed) for publication in publications) == 1
    assert provider.units.count("First paragraph.") == 1


async def test_stopping_ends_the_wait_for_the_clone(site):
    site.push()
    stop = asyncio.Event()
    stop.set()

    async def run_another(_):
        with pytest.raises(Stopped):
            await site.publish(stop=stop)

    assert (await site.publish(approve=run_another)).pushed
