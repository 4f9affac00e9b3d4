"""GitLab, where a pull request is called a merge request."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from dragoman.publishing.forges.api import Api, Call
from dragoman.publishing.forges.model import PullRequest, Push, parse_push, require_equal
from dragoman.publishing.location import parse_url
from dragoman.publishing.model import BRANCH, Login, Remote


class GitLab:
    def __init__(self, remote: Remote, api: Api) -> None:
        location = parse_url(remote.url)
        root = (remote.api_url or f"{location.site}/api/v4").rstrip("/")
        # Groups nest, so only the API's URL tells whether GitLab itself is served from a folder.
        folder = parse_url(root).path.removesuffix("api/v4") if location.is_web else ""
        self._url = f"{root}/projects/{quote(location.path.removeprefix(folder), safe='')}/merge_requests"
        self._api = api
        self._token = remote.token
        self._headers = {"Authorization": f"Bearer {remote.token}"}

    async def login(self) -> Login:
        return Login("oauth2", self._token)

    async def newest(self, *, is_open: bool) -> PullRequest | None:
        def read(request: Any) -> PullRequest | None:
            ours = request["source_branch"] == BRANCH and request["source_project_id"] == request["target_project_id"]
            pull = _pull_request(request)
            return pull if ours and pull.is_open == is_open else None

        query = {"source_branch": BRANCH, "state": "all", "order_by": "created_at", "sort": "desc", "per_page": "100"}
        return await self._api.first(Call("GET", self._url, self._headers, query), read)

    async def get(self, number: int) -> PullRequest:
        return await self._api.ask(Call("GET", f"{self._url}/{number}", self._headers), _pull_request)

    async def create(self, base: str, title: str, body: str) -> PullRequest:
        fields = {"source_branch": BRANCH, "target_branch": base, "title": title, "description": body}
        return await self._api.write(Call("POST", self._url, self._headers, body=fields), _pull_request)

    async def describe(self, number: int, body: str) -> None:
        call = Call("PUT", f"{self._url}/{number}", self._headers, body={"description": body})
        await self._api.write(call, _pull_request)

    async def retarget(self, number: int, base: str) -> None:
        call = Call("PUT", f"{self._url}/{number}", self._headers, body={"target_branch": base})
        await self._api.write(call, _pull_request)


def read_push(headers: Mapping[str, str], body: bytes, secret: str) -> Push | None:
    """GitLab sends the webhook's "secret token" itself."""
    require_equal(headers.get("x-gitlab-token"), secret)
    if headers["x-gitlab-event"] != "Push Hook":
        return None
    return parse_push(body, "project", headers.get("idempotency-key") or headers.get("x-gitlab-event-uuid"))


def _pull_request(request: Any) -> PullRequest:
    return PullRequest(
        number=int(request["iid"]),
        url=request["web_url"],
        # `locked` lasts while a merge is under way, which may yet fail.
        is_open=request["state"] in ("opened", "locked"),
        body=request["description"] or "",
        head=request["sha"],
        base=request["target_branch"],
        is_merged=request["state"] == "merged",
    )
