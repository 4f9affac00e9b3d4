"""Where translations are published, and what came of it. Quick to import."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from dragoman.config.model import Project
from dragoman.engine.events import Report
from dragoman.errors import Failure, FailureKind

BRANCH = "dragoman/translations"


class ForgeKind(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"
    """Forgejo too."""
    NONE = "none"
    """Any other git remote. It gets the branch and no pull request."""


@dataclass(frozen=True)
class GitHubApp:
    app_id: str
    private_key: str = field(repr=False)
    """In PEM form."""


@dataclass(frozen=True)
class Login:
    """For git over HTTP."""

    user: str = field(repr=False)
    password: str | None = field(repr=False)


@dataclass(frozen=True)
class Checkout:
    """What a person's own checkout adds to a remote. With it, this machine's git credentials and settings apply."""

    push_url: str | None = None
    settings: Sequence[tuple[str, str]] = field(default=(), repr=False)
    """The checkout's own git settings for reaching the remote."""
    logins: Mapping[str, Login] = field(default_factory=dict)
    """What stood in the remote's URLs, by scheme, host and port."""


@dataclass(frozen=True)
class Remote:
    url: str
    """With no password in it."""
    forge: ForgeKind | None = None
    """By default, what the host is known to run."""
    api_url: str | None = None
    """By default, the forge's usual place on the same host."""
    token: str | None = field(default=None, repr=False)
    """For the forge's API and for git over HTTP. Without a forge it may be `user:password`."""
    app: GitHubApp | None = None
    checkout: Checkout | None = None


@dataclass(frozen=True)
class Tip:
    branch: str
    commit: str


@dataclass(frozen=True)
class Start:
    """What is about to be translated."""

    default: Tip
    project: Project
    """As it is on the default branch together with the open translation branch."""


@dataclass(frozen=True)
class Publication:
    default: Tip
    report: Report
    coverage: Mapping[str, Mapping[str, int]]
    """Of the translation branch, as `dragoman.engine.status.coverage` gives it."""
    pushed: str | None = None
    """The last commit that this run pushed."""
    pull_request_url: str | None = None
    interrupted: bool = False
    """It was asked to stop before it was done."""
    notes: Sequence[str] = ()
    """Sentences for the user, such as where an unmerged tip was saved."""


Fence = Callable[[], Awaitable[None]]
"""Awaited before each push and each write to the forge. Raises if the session may no longer publish."""

Approval = Callable[[Start], Awaitable[None]]
"""Awaited before any request or validation command. Raises to refuse the project."""


async def unfenced() -> None:
    """The fence of a run that belongs to no session."""


class PublicationFailure(Failure):
    def __init__(self, cause: str, next_step: str, *, transient: bool = False, wait: float = 0) -> None:
        super().__init__(FailureKind.PUBLICATION, cause, next_step)
        self.transient = transient
        """The remote could not be reached or was busy, as opposed to refusing."""
        self.wait = wait
        """The seconds that a rate limit asks for."""
