"""Running the `git` program, so that users' credentials and settings apply."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dragoman.errors import ConfigError, DragomanError


class GitError(DragomanError):
    def __init__(self, command: str, message: str) -> None:
        super().__init__(f"git {command} failed: {message}", "Check the repository and run again.")
        self.message = message


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Added to the process's own. It may hold a token."""

    def attempt(
        self, *arguments: str, stdin: bytes = b"", timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command whose exit status is an answer. Paths are literal, never patterns."""
        environment = {**os.environ, "LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", **self.environment}
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                env=environment,
                input=stdin,
                capture_output=True,
                timeout=timeout,
                # A terminal's Ctrl-C is for Dragoman, which may still need this answer to save its work.
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise ConfigError(f"Cannot run git: {error}.", "Install git and put it on the PATH.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(arguments[0], f"no answer in {timeout} seconds.") from error

    def run(self, *arguments: str, stdin: bytes = b"", timeout: float | None = None) -> bytes:
        done = self.attempt(*arguments, stdin=stdin, timeout=timeout)
        if done.returncode:
            raise GitError(arguments[0], done.stderr.decode(errors="replace").strip())
        return done.stdout

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).rstrip("\n")

    def paths(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]
