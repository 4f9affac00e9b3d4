"""The pull request's life on a real Gitea."""

import asyncio
import base64
import os
import shutil
from dataclasses import replace

import pytest

from dragoman.engine.events import Finished
from dragoman.publishing.access import connect
from dragoman.publishing.description import spending_in
from dragoman.publishing.forges.model import BadSignature
from dragoman.publishing.forges.webhooks import read_push
from dragoman.publishing.model import BRANCH, PublicationFailure
from tests.publishing.harness import PAGE, once
from tests.support.programs import eventually
from tests.support.provider import accented
from tests.support.relay import Answer, Server

GUIDE = "out/de/guide.md"
REVIEW = {GUIDE: (accented("First paragraph."), "Mein Absatz.")}
NEW = {"docs/new.md": "A new page.\n"}


def states(site):
    return [pull["state"] for pull in site.forge.pulls("all")]


async def test_one_pull_request_is_opened_and_continued(hosted, provider):
    first = await hosted.publish()
    [pull] = hosted.forge.pulls()
    assert first.pull_request_url.endswith("/pulls/1")
    assert (pull["head"]["ref"], pull["base"]["ref"]) == (BRANCH, "main")
    assert "| `de` | 1 of 1 |" in pull["body"]

    hosted.forge.api("PATCH", "/pulls/1", body=f"Please wait for Friday.\n\n{pull['body']}")
    review = hosted.review(REVIEW)
    hosted.push({**NEW, "docs/bad @maintainer closes #1.md": b"\xff\xfe\xfa"})
    second = await hosted.publish()
    [pull] = hosted.forge.pulls("all")
    assert second.pull_request_url == first.pull_request_url
    assert {first.pushed, review} <= set(hosted.history())
    assert "Mein Absatz." in hosted.read(GUIDE)
    assert pull["body"].startswith("Please wait for Friday.")
    assert "| `de` | 2 of 3 |" in pull["body"] and "(source read)" in pull["body"] and "#1" not in pull["body"]
    assert spending_in(pull["body"]).input_tokens == provider.input_tokens

    hosted.relay.requests.clear()
    assert (await hosted.publish()).pushed is None
    assert not [request for request in hosted.relay.requests if request.is_push or request.method == "PATCH"]


@pytest.mark.parametrize(("style", "delete_branch"), [("squash", False), ("merge", True)])
async def test_a_merged_pull_request_is_followed_by_a_new_one(hosted, provider, style, delete_branch):
    await hosted.publish()
    hosted.forge.merge(1, style, delete_branch)
    idle = await hosted.publish()
    assert (idle.pushed, idle.pull_request_url, states(hosted)) == (None, None, ["closed"])
    hosted.pull()
    hosted.push(NEW)
    assert (await hosted.publish()).pull_request_url.endswith("/pulls/2")
    assert hosted.batch_sizes() == [1]
    assert len(provider.units) == 4


@pytest.mark.parametrize("hosted", ["checks pushes"], indirect=True)
async def test_a_closed_pull_request_has_its_tip_saved_and_is_not_paid_for_again(hosted, provider):
    await hosted.publish()
    review = hosted.review(REVIEW)
    hosted.forge.close(1)
    hosted.forget()
    publication = await hosted.publish()
    assert states(hosted) == ["closed", "open"]
    assert hosted.read(GUIDE) == accented(PAGE) and len(provider.units) == 3
    assert hosted.refs()[f"refs/dragoman/saved/{review[:12]}"] == review
    assert review[:12] in publication.notes[-1] and review[:12] in hosted.forge.pulls()[0]["body"]


async def test_a_closed_pull_request_whose_branch_is_gone_is_not_paid_for_again(hosted, provider):
    hosted.push(NEW)
    await hosted.publish()
    hosted.forge.close(1)
    hosted.author.git("push", "-q", hosted.url, f":{BRANCH}")
    hosted.push({"docs/guide.md": ("Second", "Later")})
    hosted.forget()
    provider.requests.clear()
    publication = await hosted.publish()
    assert provider.units == ["Later paragraph."]
    assert publication.pull_request_url.endswith("/pulls/2") and publication.coverage["de"]["current"] == 2
    assert hosted.read("out/de/new.md") == accented("A new page.\n") and hosted.read(".dragoman/.gitattributes")


async def test_a_closed_pull_request_is_not_taken_over_past_new_guidance_or_validation(hosted, provider):
    hosted.author.configure("de", "fr")
    hosted.push()
    await hosted.publish()
    hosted.forge.close(1)
    provider.requests.clear()
    hosted.push({"L10N/de.md": "Be informal.\n", "L10N/fr.md": "---\nvalidation: ['false']\n---\n"})
    await hosted.publish()
    assert any("Be informal." in exchange.prompt for exchange in provider.requests)
    assert hosted.read(GUIDE) and not hosted.read("out/fr/guide.md")


async def test_the_pull_request_follows_a_new_default_branch(hosted):
    await hosted.publish()
    hosted.author.git("push", "-q", hosted.url, "main:trunk")
    eventually(lambda: hosted.forge.gitea.request("GET", f"{hosted.forge.path}/branches/trunk").is_success)
    hosted.forge.api("PATCH", default_branch="trunk")
    await hosted.publish()
    assert [pull["base"]["ref"] for pull in hosted.forge.pulls("all")] == ["trunk"]


@pytest.mark.parametrize(("ending", "moment"), [("squash", "fence"), ("close", "approve")])
async def test_a_pull_request_that_ends_during_a_run_is_followed_by_a_new_one(hosted, provider, ending, moment):
    await hosted.publish()
    hosted.push(NEW)
    end = once(lambda: hosted.forge.close(1) if ending == "close" else hosted.forge.merge(1, ending))
    publication = await hosted.publish(**{moment: end})
    assert publication.pull_request_url.endswith("/pulls/2")
    assert states(hosted) == ["closed", "open"]
    assert sum(hosted.batch_sizes()) == (2 if ending == "close" else 1)
    assert hosted.read(GUIDE) and hosted.read("out/de/new.md")
    assert len(provider.units) == 4


async def test_both_branches_may_move_during_a_run(hosted, provider):
    await hosted.publish()
    hosted.push({"docs/guide.md": ("Second", "Later")})
    await hosted.publish(fence=once(lambda: (hosted.review(REVIEW), hosted.push(NEW))))
    assert states(hosted) == ["open"]
    assert "Mein Absatz." in hosted.read(GUIDE) and accented("Later") in hosted.read(GUIDE)
    assert hosted.read("out/de/new.md")
    assert len(provider.units) == 5


@pytest.mark.parametrize("call", ["is_push", "opens_pull_request"])
async def test_a_lost_reply_makes_no_duplicate(hosted, provider, call):
    lost = hosted.relay.lose_reply(lambda request: getattr(request, call))
    publication = await hosted.publish()
    assert lost
    assert hosted.history() == [publication.pushed]
    [pull] = hosted.forge.pulls("all")
    assert publication.pull_request_url.endswith("/pulls/1")
    assert spending_in(pull["body"]).input_tokens == provider.input_tokens
    assert sum(isinstance(event, Finished) for event in hosted.events) == 1


async def test_a_fresh_start_that_could_not_open_its_pull_request_is_continued(hosted):
    await hosted.publish()
    hosted.forge.close(1)
    refusal = Answer(403, {"message": "Not permitted to create pull requests"})
    hosted.relay.answer = lambda request: refusal if request.opens_pull_request else hosted.relay.forward(request)
    with pytest.raises(PublicationFailure, match="403: Not permitted"):
        await hosted.publish()
    review = hosted.review(REVIEW)
    hosted.relay.answer = hosted.relay.forward
    await hosted.publish()
    assert states(hosted) == ["closed", "open"]
    assert hosted.history()[-1] == review


async def test_the_pull_request_opens_with_the_first_batch(hosted, provider):
    hosted.write_pages(25)
    hosted.push({"docs/last.md": "The last.\n"})
    provider.extra_seconds = lambda exchange: 3600 * ("The last." in exchange.units)
    stop = asyncio.Event()
    run = asyncio.create_task(hosted.publish(stop=stop))
    [pull] = await asyncio.to_thread(eventually, hosted.forge.pulls)
    assert "has not ended yet" in pull["body"]
    stop.set()
    await run
    [pull] = hosted.forge.pulls()
    assert "26 of 27" in pull["body"] and "stopped early" in pull["body"]


async def test_a_fork_s_pull_request_is_not_ours_and_pages_are_followed(hosted, gitea):
    await hosted.publish()
    owner = gitea.api("POST", "/orgs", username=f"fork-{hosted.forge.path.rpartition('/')[2]}")["username"]
    hosted.forge.api("POST", "/forks", organization=owner)
    hosted.forge.api("POST", "/pulls", head=f"{owner}:{BRANCH}", base="main", title="From a fork")
    hosted.relay.answer = lambda request: hosted.relay.forward(
        replace(request, target=request.target.replace("limit=50", "limit=1"))
    )
    async with connect(hosted.remote) as access:
        assert (await access.forge.newest(is_open=True)).number == 1
    assert hosted.relay.requests[-1].query["page"] == "2"


async def test_the_token_is_in_no_url_argument_file_or_error(hosted, tmp_path, monkeypatch):
    token = hosted.remote.token
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\nexport GIT_TRACE={tmp_path}/trace\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", str(spy.parent), prepend=os.pathsep)
    await hosted.publish()
    echo = Answer(403, f"Refused {token}".encode(), {"content-type": "text/plain"})
    hosted.relay.answer = lambda request: echo
    with pytest.raises(PublicationFailure, match=r"Refused \*\*\*") as raised:
        await hosted.publish()
    files = b"".join(path.read_bytes() for path in hosted.clone.rglob("*") if path.is_file())
    trace = (tmp_path / "trace").read_text()
    assert "git-remote-http" in trace
    seen = "".join([files.decode("latin-1"), trace, str(raised.value), repr(hosted.remote)])
    seen += "".join(request.target for request in hosted.relay.requests)
    assert token not in seen and base64.b64encode(f"dragoman:{token}".encode()).decode() not in seen


def test_a_real_webhook_is_verified_and_read(hosted):
    with Server(lambda request: Answer()) as receiver:
        hosted.forge.add_webhook(receiver.url, "the secret")
        commit = hosted.push(NEW)
        [hook] = eventually(lambda: [each for each in receiver.requests if each.json["after"] == commit])
    push = read_push(hook.headers, hook.body, "the secret")
    assert (push.branch, push.commit, push.delivery) == ("main", commit, hook.headers["x-gitea-delivery"])
    with pytest.raises(BadSignature):
        read_push(hook.headers, hook.body, "another")
