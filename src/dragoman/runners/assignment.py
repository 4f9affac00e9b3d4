"""All that a worker is told. It holds one project's secrets in the clear, and never the key to any others."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from dragoman.errors import ConfigError, Failure, FailureKind
from dragoman.providers.model import Credential
from dragoman.publishing.model import ForgeKind, GitHubApp, Remote


@dataclass(frozen=True)
class Assignment:
    session_id: int
    token: str = field(repr=False)
    account_id: int
    project_id: int
    remote: Remote
    keys: Mapping[str, Credential]
    """By provider."""
    model: str | None
    allow_drafts: bool
    may_reach_private: bool
    allowed_commands: Sequence[Sequence[str]]

    def credential(self, provider: str) -> Credential:
        """A `Credentials` that never looks at the environment."""
        if provider not in self.keys:
            raise Failure(
                FailureKind.CREDENTIALS,
                f"This account has no stored credential for {provider}.",
                "Add one under Credentials, then retry the session.",
            )
        return self.keys[provider]

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, text: str) -> "Assignment":
        try:
            fields = json.loads(text)
            remote = fields["remote"]
            remote["forge"] = remote["forge"] and ForgeKind(remote["forge"])
            remote["app"] = remote["app"] and GitHubApp(**remote["app"])
            keys = {provider: Credential(**key) for provider, key in fields["keys"].items()}
            return cls(**fields | {"remote": Remote(**remote), "keys": keys})
        except (ValueError, KeyError, TypeError):
            raise ConfigError(
                "The worker was not given a valid assignment.",
                "Workers are started by `dragoman serve`. To run a session yourself, use `dragoman publish`.",
            ) from None
