"""What a run is asked to do, and what it is given to do it with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.providers.model import AddressGuard, Credentials

if TYPE_CHECKING:
    from dragoman.store.database import Database


@dataclass(frozen=True)
class Options:
    paths: Sequence[str] = ()
    """Files or folders, from the root. An item is chosen by its source or its target; none means all."""
    locales: Sequence[str] = ()
    model: str | None = None
    concurrency: int | None = None
    refresh: bool = False
    force: bool = False
    adopt: bool = False
    keep_drafts: bool = False
    """Take drafts as they are, even if they came from another model."""
    keep_checkpoints: bool = False
    """For a working tree that may be thrown away before it is pushed: a finished item's checkpoints stay too."""


@dataclass(frozen=True)
class Command:
    """One call of a validation command."""

    arguments: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    """The whole of it: the allowlist and the `L10N_` variables."""
    root: Path
    """The working tree."""


CommandRunner = Callable[[Command], Awaitable[str | None]]
"""Returns `None` if the command accepts, or else its message. Raises `Failure` if it could not be run at all."""


@dataclass(frozen=True)
class Surroundings:
    """What differs between the command line, a server's worker and a Job."""

    credentials: Credentials
    database: "Database"
    account: str
    project: str
    """With `account`, the scope of checkpoints."""
    run_command: CommandRunner | None = None
    """By default a child process of the same user: `dragoman.engine.validation.run_command`."""
    address_guard: AddressGuard | None = None
    scope_prefix: str = ""
    """Begins the scope of each checkpoint, so that a database can keep a worker to its own."""
