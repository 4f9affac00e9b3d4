"""The git commands that reach the remote, and what they are allowed to use and to touch."""

import asyncio
import os
import re
import signal
import socket
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dragoman.errors import ConfigError
from dragoman.git import Git
from dragoman.providers.model import AddressGuard
from dragoman.publishing.location import WEB_PORTS, Location, allowed_protocols, parse_url
from dragoman.publishing.model import BRANCH, Checkout, Login, PublicationFailure, Remote, Tip

TIME_LIMIT = 30 * 60
DEFAULT_REF = "refs/remotes/default"
BRANCH_REF = f"refs/remotes/origin/{BRANCH}"
NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_PARAMETERS": ""}

Setting = tuple[str, str]

_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules")
_REFUSAL = re.compile(
    r"\[remote rejected\]|Authentication failed|could not read (Username|Password)|Permission denied|not allowed"
    r"|[Rr]epository (.* )?not found|does not appear to be a git repository|Host key verification failed"
    r"|returned error: (3..|40[0-7])"
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")


@dataclass(frozen=True)
class Transport:
    remote: Remote
    guard: AddressGuard | None
    login: Callable[[], Awaitable[Login | None]]
    """Asked for each command, since an App's token expires."""

    async def default_tip(self) -> Tip:
        usual = ("refs/heads/main", "refs/heads/master")
        listing = await self._run(None, ["ls-remote", "--symref"], self.remote.url, ["HEAD", *usual])
        rows = [line.split("\t") for line in listing.splitlines()]
        commits = {name: value for value, name in rows if not value.startswith("ref: ")}
        head = next((value.removeprefix("ref: ") for value, name in rows if name == "HEAD" and " " in value), None)
        if head and "HEAD" in commits:
            return Tip(head.removeprefix("refs/heads/"), commits["HEAD"])
        # The HEAD of a bare repository often names a branch that was never pushed.
        for name in usual:
            if name in commits:
                return Tip(name.removeprefix("refs/heads/"), commits[name])
        raise ConfigError(f"{self.remote.url} has no default branch.", "Push the project to it first.")

    async def fetch(self, git: Git, default_branch: str) -> None:
        """Bring `DEFAULT_REF` and `BRANCH_REF` up to date. The second is deleted if the remote has no such branch."""
        wanted = {self.remote.url: [f"+refs/heads/{default_branch}:{DEFAULT_REF}"]}
        # Unlike a name, a pattern may match nothing.
        wanted.setdefault(self._push_url, []).append(f"+refs/heads/{BRANCH}*:{BRANCH_REF}*")
        for url, refspecs in wanted.items():
            await self._run(git, [*_FETCH, "--prune"], url, refspecs)

    async def fetch_commit(self, git: Git, commit: str) -> None:
        """One that no branch need hold."""
        await self._run(git, _FETCH, self._push_url, [commit])

    async def push(self, git: Git, commit: str, ref: str, *, replacing: str | None) -> None:
        """Move `ref` only if it is still at `replacing`, or, for `None`, if it does not exist."""
        command = ["push", "--no-follow-tags", "--no-recurse-submodules", f"--force-with-lease={ref}:{replacing or ''}"]
        await self._run(git, command, self._push_url, [f"{commit}:{ref}"])

    @property
    def _push_url(self) -> str:
        return (self.remote.checkout and self.remote.checkout.push_url) or self.remote.url

    async def _run(self, git: Git | None, command: Sequence[str], url: str, refs: Sequence[str]) -> str:
        location = parse_url(url)
        login = await self._login_at(location)
        environment = self._environment(location, login, await self._pin(location))
        environment |= {"GIT_DIR": git.environment["GIT_DIR"] if git else os.devnull}
        interactive = bool(self.remote.checkout) and os.isatty(0)
        if not interactive:
            environment["GIT_TERMINAL_PROMPT"] = "0"
        arguments = [*command, "--", url, *refs]
        try:
            status, output, errors = await _spawn(arguments, git.folder if git else None, environment, interactive)
        except TimeoutError:
            status, output, errors = 1, "", f"no answer in {TIME_LIMIT} seconds"
        if status:
            raise _failure(command[0], url, errors, login)
        return output

    async def _login_at(self, location: Location) -> Login | None:
        if not location.is_web:
            return None
        given = await self.login() if location.site == parse_url(self.remote.url).site else None
        return given or (self.remote.checkout or Checkout()).logins.get(location.site)

    async def _pin(self, location: Location) -> list[Setting]:
        """Check the host's addresses, and hold git to them: no second look-up, no redirect and no proxy."""
        if not self.guard:
            return []
        port = location.port or WEB_PORTS[location.protocol]
        try:
            found = await asyncio.get_running_loop().getaddrinfo(location.host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise PublicationFailure(
                f"Cannot look up {location.host}: {error}.", "Check the repository's URL.", transient=True
            ) from error
        addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
        for address in addresses:
            self.guard(address)
        await asyncio.to_thread(_require_pinning)
        pinned = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        pin = [] if ":" in location.host else [("http.curloptResolve", f"{location.host}:{port}:{pinned}")]
        return [*pin, ("http.followRedirects", "false"), ("http.proxy", "")]

    def _environment(self, location: Location, login: Login | None, pin: Sequence[Setting]) -> dict[str, str]:
        settings = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120"), *pin]
        if self.remote.checkout:
            environment = dict(os.environ)
            # A CI job's checkout carries the job's own token, which would win over the one that was given to us.
            overruled = bool(login and login.password)
            settings += [own for own in self.remote.checkout.settings if not (overruled and _authorizes(own))]
        else:
            environment = _stranger_environment(bool(self.guard))
        if login:
            settings += _login_settings(location.site, login)
            environment["DRAGOMAN_GIT_PASSWORD"] = login.password or ""
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return environment | {"GIT_CONFIG_COUNT": str(first + len(settings)), "LC_ALL": "C"}


def _stranger_environment(guarded: bool) -> dict[str, str]:
    """None of this machine's credentials: no settings, no helpers and, with no home, no `.netrc`."""
    kept = re.compile(r"PATH|TMPDIR|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|GIT_EXEC_PATH|(HTTPS?|NO)_PROXY", re.I)
    environment = {name: value for name, value in os.environ.items() if kept.fullmatch(name)}
    return environment | NO_SETTINGS | {"HOME": os.devnull, "GIT_ALLOW_PROTOCOL": ":".join(allowed_protocols(guarded))}


def _login_settings(site: str, login: Login) -> list[Setting]:
    """A helper for one site, which reads the password from the environment. It displaces any that would store it."""
    helper = """!f() { test "$1" != get || printf 'password=%s\\n' "$DRAGOMAN_GIT_PASSWORD"; }; f"""
    helpers = ["", helper] if login.password else [helper]
    return [(f"credential.{site}.username", login.user), *((f"credential.{site}.helper", each) for each in helpers)]


def _authorizes(setting: Setting) -> bool:
    key, value = setting
    return key.endswith(".extraheader") and value.lower().startswith("authorization:")


def _require_pinning() -> None:
    """An older git would pass over the setting in silence."""
    version = Git(Path("/")).text("version")
    if [int(part) for part in re.findall(r"\d+", version)[:2]] < [2, 37]:
        raise ConfigError(f"{version} cannot be held to a checked address.", "Install git 2.37 or later on the server.")


async def _spawn(
    arguments: Sequence[str], folder: Path | None, environment: Mapping[str, str], interactive: bool
) -> tuple[int, str, str]:
    """Run git so that cancelling ends it. Only an interactive one keeps the terminal, to ask for a passphrase."""
    # Files, since a pipe stays open for as long as SSH's or a credential helper's daemon lives.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = await asyncio.create_subprocess_exec(
                "git",
                *arguments,
                cwd=folder,
                env=environment,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=not interactive,
            )
        except FileNotFoundError as error:
            raise ConfigError(f"Cannot run git: {error}.", "Install git and put it on the PATH.") from error
        try:
            async with asyncio.timeout(TIME_LIMIT):
                status = await process.wait()
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    (os.kill if interactive else os.killpg)(process.pid, signal.SIGTERM)
                await process.wait()
        output.seek(0)
        errors.seek(0)
        return status, os.fsdecode(output.read()), errors.read(100_000).decode(errors="replace")


def _failure(command: str, url: str, errors: str, login: Login | None) -> PublicationFailure:
    if login:
        errors = errors.replace(login.password or login.user or "***", "***")
    lines = (line for line in _LOGIN_IN_URL.sub("", errors).splitlines() if not line.startswith("hint:"))
    said = " ".join(" ".join(lines).split())[:2000].rstrip(".")
    refused = bool(_REFUSAL.search(errors))
    if not refused:
        next_step = "Check the URL and the network, and run again."
    elif command == "push":
        next_step = f"Check that the token or git's credentials may push to {BRANCH}, and run again."
    else:
        next_step = "Check the URL, and that the token or git's credentials may read the repository."
    return PublicationFailure(f"git {command} failed for {url}: {said}.", next_step, transient=not refused)
