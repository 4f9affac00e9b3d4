"""Verifying and reading a webhook, whichever forge sent it."""

from collections.abc import Mapping

from dragoman.publishing.forges import gitea, github, gitlab
from dragoman.publishing.forges.model import BadSignature, Push

# Gitea comes first, because it sends GitHub's headers too.
_READERS = {"x-gitea-event": gitea.read_push, "x-gitlab-event": gitlab.read_push, "x-github-event": github.read_push}


def read_push(headers: Mapping[str, str], body: bytes, secret: str) -> Push | None:
    """`None` for a signed event that is no push to the default branch. Raises `BadSignature`."""
    lowered = {name.lower(): value for name, value in headers.items()}
    for header, read in _READERS.items():
        if secret and header in lowered:
            return read(lowered, body, secret)
    raise BadSignature
