"""Running a repository's validation command on a server, with bubblewrap.

The command gets a copy of the working tree and the system's programs. It has no network and sees no other process.
"""

import asyncio
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from dragoman.engine.options import Command
from dragoman.engine.validation import ProgramMissing, run_command
from dragoman.errors import Failure, FailureKind
from dragoman.home import home
from dragoman.publishing.clone import in_thread
from dragoman.runners.mirror import Mirror, relocated
from dragoman.store.database import Database

PROGRAM = "bwrap"
WORKSPACE = Path("/workspace")

_ISOLATION = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
_SCRATCH = ("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "HOME", "/tmp", "--unsetenv", "TMPDIR")
_PROGRAMS = ("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/include")
_LOCAL_PROGRAMS = ("/usr/local/bin", "/usr/local/lib", "/usr/local/share", "/bin", "/sbin", "/lib", "/lib64")
_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/fonts")
# The system ends every other process of the sandbox before its first one counts as ended. No argument is expanded.
_INIT = ("--as-pid-1", "--", "/bin/sh", "-c", '/usr/bin/env -- "$@"; exit $?', "sh")
_NOT_STARTED = re.compile("bwrap: (.*)")
_ADD_TOOLCHAIN = "Check that it is executable. The operator can add a toolchain's folder to DRAGOMAN_SANDBOX_PATHS."


class Sandbox:
    """A `CommandRunner`. Leaving it as a context removes the copy."""

    def __init__(self, database: Database) -> None:
        self._private = [home(), *([database.path.parent] if database.path else [])]
        self._turn = asyncio.Lock()
        self._cleanup = ExitStack()
        self._mirror: Mirror | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self._cleanup.close()

    async def require(self) -> None:
        """Fail before any request is paid for if commands cannot be isolated here."""
        arguments = [*self._walls(), *_INIT, "true"]
        if message := await run_command(Command(arguments, Path("/"), {"PATH": os.defpath}, Path("/"))):
            raise _unavailable(
                f"bubblewrap may not create a sandbox ({message.removeprefix('bwrap: ').rstrip('.')}).",
                "let the server's user create user namespaces, or run sessions as Kubernetes Jobs",
            )

    async def __call__(self, command: Command) -> str | None:
        async with self._turn:
            # A command that was killed may leave processes for a moment, so its copy is not used again.
            mirror, self._mirror = self._mirror or Mirror(self._scratch()), None
            message = await self._run(await in_thread(mirror.prepare, command))
            self._mirror = mirror
        if found := _NOT_STARTED.fullmatch(message or ""):
            raise Failure(
                FailureKind.VALIDATION_COMMAND,
                f"The validation command cannot start in the server's sandbox ({found[1]}).",
                _ADD_TOOLCHAIN,
            )
        return message

    async def _run(self, copied: Command) -> str | None:
        inside = relocated(copied, WORKSPACE)
        workspace = ["--bind", str(copied.root), str(WORKSPACE), "--chdir", str(inside.folder)]
        arguments = [*self._walls(), *workspace, *_INIT, *inside.arguments]
        try:
            return await run_command(Command(arguments, copied.root, inside.environment, copied.root))
        except ProgramMissing as missing:
            raise Failure(missing.kind, missing.cause, _ADD_TOOLCHAIN) from missing

    def _scratch(self) -> Path:
        self._cleanup.close()
        folder = copies_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        made = TemporaryDirectory(dir=folder, ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(made)) / "tree"

    def _walls(self) -> list[str]:
        if not (program := shutil.which(PROGRAM)):
            raise _unavailable("bubblewrap is not installed.", "install bubblewrap, which needs Linux")
        return [program, *_ISOLATION, *_SCRATCH, *self._mounts()]

    def _mounts(self) -> Iterator[str]:
        added = filter(None, os.environ.get("DRAGOMAN_SANDBOX_PATHS", "").split(os.pathsep))
        for shown in map(Path, [*_PROGRAMS, *_LOCAL_PROGRAMS, *_SETTINGS, *added]):
            yield from ("--ro-bind-try", str(shown), str(shown))
            for private in map(Path.resolve, self._private):
                if private.is_relative_to(shown.resolve()) and private.exists():
                    yield from ("--tmpfs", str(shown / private.relative_to(shown.resolve())))


def copies_folder() -> Path:
    return home() / "workers" / "copies"


def _unavailable(reason: str, remedy: str) -> Failure:
    return Failure(
        FailureKind.VALIDATION_COMMAND,
        f"This server cannot isolate the repository's validation command: {reason}",
        f"The operator must {remedy}. Then retry the session.",
    )
