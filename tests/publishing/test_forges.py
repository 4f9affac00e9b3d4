"""GitHub and GitLab, against replies in the shapes of their API references."""

import hashlib
import hmac
import json
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from urllib.parse import urlencode

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from dragoman.engine.events import Report
from dragoman.errors import ConfigError, DragomanError
from dragoman.publishing.access import FORGES, connect
from dragoman.publishing.branch import Position
from dragoman.publishing.description import Summary
from dragoman.publishing.forges.api import rate_limit_wait
from dragoman.publishing.forges.model import BadSignature, Push
from dragoman.publishing.forges.webhooks import read_push
from dragoman.publishing.location import forge_kind
from dragoman.publishing.model import BRANCH, ForgeKind, GitHubApp, PublicationFailure, Remote, Tip, unfenced
from dragoman.publishing.pull_request import PullRequestKeeper
from dragoman.publishing.retries import WRITING, retry
from tests.publishing.harness import FakeTime
from tests.support.relay import Answer, Server

COMMIT = "a" * 40
POSITION = Position(Tip("main", COMMIT), COMMIT, afresh=False)
SUMMARY = Summary(Report(), {"de": {"current": 1, "total": 1}})
NEXT = {"link": '<http://127.0.0.1/never-followed?page=2>; rel="next"'}


class GitHubShapes:
    kind = ForgeKind.GITHUB
    project = "acme/site"
    path = "/api/v3/repos/acme/site/pulls"
    filter = ("head", f"acme:{BRANCH}")
    fields = ("head", "base", "body")
    update = "PATCH"
    duplicate = Answer(
        422,
        {
            "message": "Validation Failed",
            "errors": [{"resource": "PullRequest", "code": "custom", "message": "A pull request already exists."}],
        },
    )

    def pull(self, number, is_open=True, fork=False):
        return {
            "id": 9000 + number,
            "number": number,
            "state": "open" if is_open else "closed",
            "html_url": f"https://forge.example/{number}",
            "body": None,
            "merged_at": None if is_open else "2020-01-01T00:00:00Z",
            "head": {"ref": BRANCH, "sha": COMMIT, "repo": (None if number % 2 else {"id": 2}) if fork else {"id": 1}},
            "base": {"ref": "main", "repo": {"id": 1}},
        }


class GitLabShapes:
    kind = ForgeKind.GITLAB
    project = "acme/docs/site"
    path = "/api/v4/projects/acme%2Fdocs%2Fsite/merge_requests"
    filter = ("source_branch", BRANCH)
    fields = ("source_branch", "target_branch", "description")
    update = "PUT"
    duplicate = Answer(409, {"message": ["Another open merge request already exists for this source branch: !5"]})

    def pull(self, number, is_open=True, fork=False):
        return {
            "id": 9000 + number,
            "iid": number,
            "state": "opened" if is_open else "merged",
            "web_url": f"https://forge.example/{number}",
            "description": None,
            "sha": COMMIT,
            "source_branch": BRANCH,
            "target_branch": "main",
            "source_project_id": 2 if fork else 1,
            "target_project_id": 1,
        }


@pytest.fixture(params=[GitHubShapes(), GitLabShapes()], ids=["github", "gitlab"])
def shapes(request):
    return request.param


@asynccontextmanager
async def scripted(shapes, *answers, fence=unfenced, time=None, app=None):
    """A forge that gives these answers in turn, and the requests that it gets."""
    script = list(answers)
    with Server(lambda request: script.pop(0)) as server:
        remote = Remote(f"{server.url}/{shapes.project}.git", shapes.kind, token="s3cret", app=app)
        async with connect(remote, fence=fence, clock=(time or FakeTime()).clock) as access:
            yield access.forge, server.requests
    assert not script


async def update(forge, time):
    keeper = PullRequestKeeper(forge)
    return await retry(lambda: keeper.update(POSITION, SUMMARY), WRITING, time.clock)


async def test_a_pull_request_is_opened(shapes):
    async with scripted(shapes, Answer(body=[]), Answer(201, shapes.pull(5))) as (forge, requests):
        pull = await update(forge, FakeTime())
    assert (pull.number, pull.url) == (5, "https://forge.example/5")
    listing, opening = requests
    assert listing.path == opening.path == shapes.path
    assert shapes.filter in listing.query.items()
    assert opening.headers["authorization"] == "Bearer s3cret"
    head, base, body = (opening.json[field] for field in shapes.fields)
    assert (head, base) == (BRANCH, "main") and "1 of 1" in body and opening.json["title"]


async def test_forks_are_passed_over_from_page_to_page(shapes):
    forks = Answer(body=[shapes.pull(9, False, fork=True), shapes.pull(8, False, fork=True)], headers=NEXT)
    ours = Answer(body=[shapes.pull(7, False), shapes.pull(6, False)], headers=NEXT)
    async with scripted(shapes, forks, ours) as (forge, requests):
        pull = await forge.newest(is_open=False)
    assert (pull.number, pull.is_open, pull.is_merged, pull.head) == (7, False, True, COMMIT)
    assert [request.query["page"] for request in requests] == ["1", "2"]


@pytest.mark.parametrize("reply", ["lost", "duplicate", "bad gateway"])
async def test_opening_is_never_repeated_without_looking(shapes, reply):
    answer = {"lost": None, "duplicate": shapes.duplicate, "bad gateway": Answer(502, b"<html>")}[reply]
    script = Answer(body=[]), answer, Answer(body=[shapes.pull(5)]), Answer(body=shapes.pull(5))
    async with scripted(shapes, *script) as (forge, requests):
        assert (await update(forge, FakeTime())).number == 5
    assert [request.method for request in requests] == ["GET", "POST", "GET", shapes.update]
    assert requests[-1].path == f"{shapes.path}/5"


async def test_a_pull_request_follows_the_default_branch(shapes):
    script = Answer(body=[shapes.pull(5)]), Answer(body=shapes.pull(5))
    async with scripted(shapes, *script) as (forge, requests):
        await PullRequestKeeper(forge).update(Position(Tip("trunk", COMMIT), COMMIT, afresh=False), None)
    assert (requests[1].method, requests[1].json) == (shapes.update, {shapes.fields[1]: "trunk"})


async def test_a_rate_limit_is_waited_out_but_not_for_long(shapes):
    time = FakeTime()
    limits = (Answer(429, b"Retry later", {"Retry-After": seconds}) for seconds in ("42", "3000"))
    async with scripted(shapes, *limits) as (forge, _):
        with pytest.raises(PublicationFailure, match="Run again in 3000 seconds"):
            await update(forge, time)
    assert time.waits == [42]


@pytest.mark.parametrize(
    ("status", "headers", "message", "wait"),
    [
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030"}, "", 31),
        (403, {"x-ratelimit-remaining": "9", "x-ratelimit-reset": "4000"}, "A secondary rate limit", 60),
        (403, {"retry-after": "7"}, "", 7),
        (403, {"x-ratelimit-remaining": "9", "x-ratelimit-reset": "4000"}, "Resource not accessible", None),
        (429, {"ratelimit-reset": "1010"}, "", 11),
        (429, {"retry-after": "soon"}, "", 60),
        (404, {"x-ratelimit-remaining": "0"}, "", None),
    ],
)
def test_rate_limit_hints(status, headers, message, wait):
    assert rate_limit_wait(status, headers, message, now=1000) == wait


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer(401, {"message": "Bad credentials: s3cret"}), r"401: Bad credentials: \*\*\*\. Check that the token"),
        (Answer(403, {"error": "insufficient_scope"}), "403: insufficient_scope"),
        (Answer(200, b"<html>Sign in</html>"), "not what this forge's API gives"),
        (Answer(200, [{"name": "something else"}]), "not what this forge's API gives"),
    ],
)
async def test_errors_say_why(shapes, answer, said):
    async with scripted(shapes, answer) as (forge, _):
        with pytest.raises(PublicationFailure, match=said):
            await forge.newest(is_open=True)


async def test_a_lost_session_writes_nothing(shapes):
    async def fence():
        raise DragomanError("The session was lost.", "Stop.")

    async with scripted(shapes, Answer(body=[]), fence=fence) as (forge, requests):
        with pytest.raises(DragomanError, match="was lost"):
            await update(forge, FakeTime())
    assert len(requests) == 1


async def test_an_app_gets_a_token_for_one_repository_and_renews_it():
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    time = FakeTime()

    def grant(token, hours):
        expiry = datetime.fromtimestamp(time.now + hours * 3600, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return Answer(body={"id": 77}), Answer(201, {"token": token, "expires_at": expiry})

    script = *grant("first", 1), Answer(body=[]), *grant("second", 2)
    async with scripted(GitHubShapes(), *script, time=time, app=GitHubApp("12", pem.decode())) as (forge, requests):
        assert (await forge.login()).password == "first"
        await forge.newest(is_open=True)
        time.now += 55 * 60
        assert (await forge.login()).password == "second"
    finding, granting, listing = requests[:3]
    assert finding.path == "/api/v3/repos/acme/site/installation"
    assert (granting.path, granting.json) == ("/api/v3/app/installations/77/access_tokens", {"repositories": ["site"]})
    assert listing.headers["authorization"] == "Bearer first"
    signed = granting.headers["authorization"].removeprefix("Bearer ")
    claims = jwt.decode(
        signed, jwt.Key.load(key.public_key(), "RS256"), ["RS256"], options={"verify_iat": False, "verify_exp": False}
    )
    assert claims["iss"] == "12" and claims["exp"] - claims["iat"] <= 600


async def test_an_app_s_key_that_is_none_is_named():
    async with scripted(GitHubShapes(), app=GitHubApp("12", "not a key")) as (forge, _):
        with pytest.raises(ConfigError, match="no RSA private key"):
            await forge.login()


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        (Remote("git@github.com:a/b.git"), "https://api.github.com/repos/a/b/pulls/1"),
        (Remote("https://acme.ghe.com/a/b"), "https://api.acme.ghe.com/repos/a/b/pulls/1"),
        (Remote("https://h.example/a/b", ForgeKind.GITHUB), "https://h.example/api/v3/repos/a/b/pulls/1"),
        (Remote("https://h.example/tea/a/b.git/", ForgeKind.GITEA), "https://h.example/tea/api/v1/repos/a/b/pulls/1"),
        (
            Remote("https://h.example/lab/a/b", ForgeKind.GITLAB, "https://h.example/lab/api/v4/"),
            "https://h.example/lab/api/v4/projects/a%2Fb/merge_requests/1",
        ),
    ],
)
async def test_where_the_api_is(remote, url):
    class Recorder:
        clock = FakeTime().clock

        async def ask(self, call, read):
            return call.url

    assert await FORGES[forge_kind(remote)](remote, Recorder()).get(1) == url


def event(key="repository", ref="refs/heads/main", after=COMMIT):
    return json.dumps({"ref": ref, "after": after, key: {"default_branch": "main"}}).encode()


def from_github(body, name="push", secret="secret"):
    signature = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return {"X-GitHub-Event": name, "X-GitHub-Delivery": "d1", "X-Hub-Signature-256": f"sha256={signature}"}, body


def from_gitlab(body, name="Push Hook", secret="secret"):
    return {"X-Gitlab-Event": name, "Idempotency-Key": "d1", "X-Gitlab-Token": secret}, body


@pytest.mark.parametrize(
    "hook", [from_github(event()), from_github(urlencode({"payload": event()}).encode()), from_gitlab(event("project"))]
)
def test_a_signed_push_is_read(hook):
    assert read_push(*hook, "secret") == Push("main", COMMIT, "d1")


@pytest.mark.parametrize(
    "hook",
    [
        from_github(b"{}", "ping"),
        from_github(event(ref=f"refs/heads/{BRANCH}")),
        from_github(event(ref="refs/tags/main")),
        from_github(event(after="0" * 40)),
        from_gitlab(event("project"), "Tag Push Hook"),
    ],
)
def test_other_events_are_passed_over(hook):
    assert read_push(*hook, "secret") is None


@pytest.mark.parametrize(
    ("hook", "secret"),
    [
        (from_github(event(), secret="other"), "secret"),
        (from_github(event(), secret=""), ""),
        (({"X-GitHub-Event": "push"}, event()), "secret"),
        (from_gitlab(event("project"), secret="sécret"), "secret"),
        (({}, event()), "secret"),
    ],
)
def test_a_wrong_signature_is_refused(hook, secret):
    with pytest.raises(BadSignature):
        read_push(*hook, secret)


@pytest.mark.parametrize("body", [b"", b"[]", b"payload=", b"\xff", event(after="main"), event(after=None)])
def test_a_signed_body_that_is_no_push_is_an_error(body):
    with pytest.raises(DragomanError, match="no push event"):
        read_push(*from_github(body), "secret")
