"""What every forge offers."""

import hashlib
import hmac
import json
import re
from dataclasses import dataclass
from typing import Protocol

from dragoman.errors import DragomanError
from dragoman.publishing.model import Login


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    is_open: bool
    body: str
    head: str | None
    """Its last commit."""
    base: str
    """The branch that it goes into."""
    is_merged: bool


class Forge(Protocol):
    """The pull requests from the translation branch of one repository. A fork's branch of that name is not ours."""

    async def login(self) -> Login:
        """For git."""

    async def newest(self, *, is_open: bool) -> PullRequest | None:
        """Of those that are open, or else of those that are merged or closed."""

    async def get(self, number: int) -> PullRequest: ...

    async def create(self, base: str, title: str, body: str) -> PullRequest: ...

    async def describe(self, number: int, body: str) -> None: ...

    async def retarget(self, number: int, base: str) -> None: ...


@dataclass(frozen=True)
class Push:
    """A webhook's news of a commit on the default branch."""

    branch: str
    commit: str
    delivery: str | None
    """The same when the forge delivers it again."""


class BadSignature(DragomanError):
    def __init__(self) -> None:
        super().__init__("The webhook is not signed with the project's secret.", "Set that secret in the webhook.")


def require_equal(given: str | None, expected: str) -> None:
    if not given or not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise BadSignature


def signature(body: bytes, secret: str) -> str:
    return hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


def parse_push(payload: bytes | str, repository_key: str, delivery: str | None) -> Push | None:
    """All three forges give `ref`, `after` and the default branch alike. A deletion's `after` is all zeros."""
    try:
        event = json.loads(payload)
        branch, commit = event[repository_key]["default_branch"], event["after"]
        if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", commit):
            raise ValueError(commit)
        return Push(branch, commit, delivery) if event["ref"] == f"refs/heads/{branch}" and commit.strip("0") else None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise DragomanError("The webhook's body is no push event.", "Set its content type to JSON.") from error
