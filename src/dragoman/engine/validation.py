"""Running a project's validation command on a candidate."""

import asyncio
import os
import signal
from collections.abc import Mapping
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from dragoman.config.model import Item, Validation
from dragoman.engine.options import Command
from dragoman.errors import ConfigError, Failure, FailureKind

_DEFAULT_SECONDS = 300
_MESSAGE_BYTES = 2000
_LAST_WORDS_SECONDS = 0.5
# A shell's statuses for a program that is not executable, or not there. No repair could help.
_NOT_RUN = (126, 127)
_ALLOWED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TEMP", "TMP", "TZ", "TERM", "CI"),
    *("LANG", "LANGUAGE", "LC_*", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "PYTHONPATH", "NVM_DIR", "NODE_PATH", "PNPM_HOME"),
    *("VOLTA_HOME", "CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOPATH", "GOCACHE", "JAVA_HOME", "GRADLE_USER_HOME"),
    *("GEM_HOME", "GEM_PATH", "RBENV_ROOT", "MIX_HOME", "HEX_HOME", "FLUTTER_ROOT", "PUB_CACHE", "DOTNET_ROOT"),
    *("ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "SYSTEMROOT", "USERPROFILE", "PATHEXT", "COMSPEC"),
)


class ProgramMissing(Failure):
    """The command started, but could not run a program that it needs."""


def allowed_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """What a command may see: nothing that could be a key, unless the operator names it."""
    patterns = (*_ALLOWED, *environment.get("DRAGOMAN_VALIDATION_ENV", "").replace(",", " ").split())
    return {name: value for name, value in environment.items() if any(fnmatchcase(name, each) for each in patterns)}


def command_for(root: Path, item: Item, validation: Validation) -> Command:
    variables = {
        "L10N_SOURCE_PATH": str(root / item.source),
        "L10N_TARGET_PATH": str(root / item.target),
        "L10N_LOCALE": item.locale,
        "L10N_DOC_PATH": str(root / validation.declared_in),
    }
    return Command(validation.command, root / validation.folder, allowed_environment(os.environ) | variables, root)


class _Watcher(asyncio.SubprocessProtocol):
    """Keeps only the end of what a command prints. Unlike `Process.wait`, it hears of an exit while a pipe is open."""

    def __init__(self) -> None:
        self.tail = b""
        self.exited, self.silent = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.tail = (self.tail + data)[-_MESSAGE_BYTES:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.silent.set()

    def process_exited(self) -> None:
        self.exited.set()


async def run_command(command: Command) -> str | None:
    """Returns `None` if the command accepts, or else the end of what it printed."""
    seconds = _time_limit()
    process, watcher = await _start(command)
    with closing(process):
        try:
            await asyncio.wait_for(watcher.exited.wait(), seconds)
        except TimeoutError:
            cause = f"The validation command did not finish in {seconds:g} seconds."
            next_step = "Make it quicker, or raise DRAGOMAN_VALIDATION_TIMEOUT."
            raise Failure(FailureKind.VALIDATION_COMMAND, cause, next_step) from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            await watcher.exited.wait()
        if not (status := process.get_returncode()):
            return None
        with suppress(TimeoutError):  # A daemon that the command started may hold the pipe open.
            await asyncio.wait_for(watcher.silent.wait(), _LAST_WORDS_SECONDS)
    message = watcher.tail.decode(errors="replace").strip()
    if status in _NOT_RUN:
        cause = f"Cannot run a program that the validation command needs: {message.rstrip('.') or f'status {status}'}."
        raise ProgramMissing(FailureKind.VALIDATION_COMMAND, cause, "Install it, or check `validation` in L10N.md.")
    return message or f"It exited with status {status} and printed nothing."


async def _start(command: Command) -> tuple[asyncio.SubprocessTransport, _Watcher]:
    try:
        return await asyncio.get_running_loop().subprocess_exec(
            _Watcher,
            *command.arguments,
            cwd=command.folder,
            env=command.environment,
            stdin=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        cause = f"Cannot run the validation command {command.arguments[0]}: {error.strerror}."
        raise Failure(FailureKind.VALIDATION_COMMAND, cause, "Check `validation` in L10N.md.") from error


def _time_limit() -> float:
    try:
        return float(os.environ.get("DRAGOMAN_VALIDATION_TIMEOUT") or _DEFAULT_SECONDS)
    except ValueError:
        raise ConfigError("DRAGOMAN_VALIDATION_TIMEOUT is not a number.", "Give it in seconds.") from None
