"""Gitea and Forgejo."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from dragoman.publishing.forges.api import Api, Call
from dragoman.publishing.forges.model import PullRequest, Push, parse_push, require_equal, signature
from dragoman.publishing.location import parse_url
from dragoman.publishing.model import BRANCH, Login, Remote


class Gitea:
    def __init__(self, remote: Remote, api: Api) -> None:
        location = parse_url(remote.url)
        *folders, owner, name = quote(location.path).split("/")
        root = (remote.api_url or "/".join([location.site, *folders, "api/v1"])).rstrip("/")
        self._url = f"{root}/repos/{owner}/{name}/pulls"
        self._api = api
        self._token = remote.token
        self._headers = {"Authorization": f"token {remote.token}"}

    async def login(self) -> Login:
        return Login("dragoman", self._token)

    async def newest(self, *, is_open: bool) -> PullRequest | None:
        # The list has no filter for the branch, and `pulls/BASE/HEAD` gives the oldest match.
        call = Call("GET", self._url, self._headers, {"state": "open" if is_open else "closed", "limit": 50})
        return await self._api.first(call, lambda pull: _pull_request(pull) if _is_ours(pull) else None)

    async def get(self, number: int) -> PullRequest:
        return await self._api.ask(Call("GET", f"{self._url}/{number}", self._headers), _pull_request)

    async def create(self, base: str, title: str, body: str) -> PullRequest:
        fields = {"head": BRANCH, "base": base, "title": title, "body": body}
        return await self._api.write(Call("POST", self._url, self._headers, body=fields), _pull_request)

    async def describe(self, number: int, body: str) -> None:
        await self._api.write(Call("PATCH", f"{self._url}/{number}", self._headers, body={"body": body}), _pull_request)

    async def retarget(self, number: int, base: str) -> None:
        await self._api.write(Call("PATCH", f"{self._url}/{number}", self._headers, body={"base": base}), _pull_request)


def read_push(headers: Mapping[str, str], body: bytes, secret: str) -> Push | None:
    """Forgejo sends these headers too."""
    require_equal(headers.get("x-gitea-signature"), signature(body, secret))
    if headers["x-gitea-event"] != "push":
        return None
    return parse_push(body, "repository", headers.get("x-gitea-delivery"))


def _is_ours(pull: Any) -> bool:
    """`label` stays the branch's name when the branch is deleted, unlike `ref`."""
    head = pull["head"]
    return BRANCH in (head["ref"], head["label"]) and head["repo_id"] == pull["base"]["repo_id"]


def _pull_request(pull: Any) -> PullRequest:
    return PullRequest(
        number=int(pull["number"]),
        url=pull["html_url"],
        is_open=pull["state"] == "open",
        body=pull["body"],
        head=pull["head"]["sha"],
        base=pull["base"]["ref"],
        is_merged=pull["merged"],
    )
