"""GitHub and GitHub Enterprise, with a token or as an App."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import parse_qs, quote

from dragoman.errors import ConfigError
from dragoman.publishing.forges.api import Api, Call
from dragoman.publishing.forges.model import PullRequest, Push, parse_push, require_equal, signature
from dragoman.publishing.location import parse_url
from dragoman.publishing.model import BRANCH, GitHubApp, Login, Remote

RENEW_BEFORE_EXPIRY = 10 * 60


class GitHub:
    def __init__(self, remote: Remote, api: Api) -> None:
        location = parse_url(remote.url)
        self._owner, self._name = location.path.split("/")[-2:]
        self._api = api
        self._root = (remote.api_url or _api_root(location.site)).rstrip("/")
        self._repository = f"{self._root}/repos/{quote(self._owner)}/{quote(self._name)}"
        self._app = remote.app
        self._token = remote.token or ""
        self._expiry = 0.0

    async def login(self) -> Login:
        return Login("x-access-token", await self._current_token())

    async def newest(self, *, is_open: bool) -> PullRequest | None:
        query: dict[str, str | int] = {
            "head": f"{self._owner}:{BRANCH}",
            "state": "open" if is_open else "closed",
            "sort": "created",
            "direction": "desc",
            "per_page": 30,
        }
        call = Call("GET", f"{self._repository}/pulls", _headers(await self._current_token()), query)
        return await self._api.first(call, lambda pull: _pull_request(pull) if _is_ours(pull) else None)

    async def get(self, number: int) -> PullRequest:
        return await self._api.ask(await self._call("GET", f"/pulls/{number}"), _pull_request)

    async def create(self, base: str, title: str, body: str) -> PullRequest:
        call = await self._call("POST", "/pulls", head=BRANCH, base=base, title=title, body=body)
        return await self._api.write(call, _pull_request)

    async def describe(self, number: int, body: str) -> None:
        await self._api.write(await self._call("PATCH", f"/pulls/{number}", body=body), _pull_request)

    async def retarget(self, number: int, base: str) -> None:
        await self._api.write(await self._call("PATCH", f"/pulls/{number}", base=base), _pull_request)

    async def _call(self, method: str, path: str, /, **body: str) -> Call:
        return Call(method, self._repository + path, _headers(await self._current_token()), body=body or None)

    async def _current_token(self) -> str:
        """An App's token lasts an hour, and is asked for this one repository only."""
        now = self._api.clock.now()
        if self._app and now > self._expiry - RENEW_BEFORE_EXPIRY:
            headers = _headers(_app_jwt(self._app, now))
            installation = await self._api.ask(
                Call("GET", f"{self._repository}/installation", headers), lambda found: int(found["id"])
            )
            url = f"{self._root}/app/installations/{installation}/access_tokens"
            self._token, self._expiry = await self._api.ask(
                Call("POST", url, headers, body={"repositories": [self._name]}),
                lambda grant: (str(grant["token"]), datetime.fromisoformat(grant["expires_at"]).timestamp()),
            )
        return self._token


def read_push(headers: Mapping[str, str], body: bytes, secret: str) -> Push | None:
    require_equal(headers.get("x-hub-signature-256"), f"sha256={signature(body, secret)}")
    if headers["x-github-event"] != "push":
        return None
    # A new webhook's content type is a form, unless someone changes it.
    is_form = body.startswith(b"payload=")
    payload = parse_qs(body.decode(errors="replace"), keep_blank_values=True)["payload"][0] if is_form else body
    return parse_push(payload, "repository", headers.get("x-github-delivery"))


def _api_root(site: str) -> str:
    hosted = site == "https://github.com" or site.endswith(".ghe.com")
    return site.replace("://", "://api.") if hosted else f"{site}/api/v3"


def _headers(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}


def _app_jwt(app: GitHubApp, now: float) -> str:
    """Backdated by a minute for clock drift. GitHub refuses one that expires more than ten minutes ahead."""
    import jwt

    claims = {"iat": int(now) - 60, "exp": int(now) + 5 * 60, "iss": app.app_id}
    try:
        return jwt.encode(claims, jwt.Key.load(app.private_key, "RS256"), algorithm="RS256")
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise ConfigError(
            "The GitHub App's key is no RSA private key.", "Give the whole text of the App's .pem file."
        ) from None


def _is_ours(pull: Any) -> bool:
    """The `head` filter names an owner, who may have a fork too. A deleted fork's `repo` is null."""
    head = pull["head"]
    return bool(head["ref"] == BRANCH and head["repo"] and head["repo"]["id"] == pull["base"]["repo"]["id"])


def _pull_request(pull: Any) -> PullRequest:
    return PullRequest(
        number=int(pull["number"]),
        url=pull["html_url"],
        is_open=pull["state"] == "open",
        body=pull["body"] or "",
        head=pull["head"]["sha"],
        base=pull["base"]["ref"],
        is_merged=bool(pull["merged_at"]),
    )
