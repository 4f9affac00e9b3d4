"""The remote of a person's checkout, with the forge and the token that the environment gives for it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from dragoman.errors import ConfigError
from dragoman.git import Git
from dragoman.publishing.location import Location, forge_kind, parse_url, split_login
from dragoman.publishing.model import Checkout, ForgeKind, GitHubApp, Login, Remote

_TRANSPORT_SETTING = re.compile(r"(http|credential|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$")


@dataclass(frozen=True)
class _Server:
    """A forge that the environment speaks of, and the variables that hold tokens for it."""

    kind: ForgeKind
    url: str
    api_url: str | None
    token_names: tuple[str, ...]

    def hosts(self, location: Location) -> bool:
        own = parse_url(self.url)
        return own.site == location.site or (not location.is_web and own.host == location.host)


def origin_of(checkout: Path, forge: ForgeKind | None = None, api_url: str | None = None) -> Remote:
    git = Git(checkout)
    url, login = _origin_url(git)
    push_url, push_login = _origin_url(git, "--push")
    logins = {parse_url(where).site: who for where, who in ((url, login), (push_url, push_login)) if who}
    own = Checkout(push_url if push_url != url else None, _own_settings(git), logins)
    return with_forge(Remote(url, forge, api_url, checkout=own), os.environ)


def with_forge(remote: Remote, environment: Mapping[str, str]) -> Remote:
    """Fill in the forge and its credential. A token goes only to the host that its variable is meant for."""
    values = {name: value.strip() for name, value in environment.items() if value.strip()}
    location = parse_url(remote.url)
    servers = [
        server
        for server in _servers(values, remote)
        if server.hosts(location) and remote.forge in (None, server.kind, ForgeKind.NONE)
    ]
    names = ["DRAGOMAN_FORGE_TOKEN", *(name for server in servers for name in server.token_names)]
    remote = replace(remote, token=next((values[name] for name in names if name in values), None))
    if servers:
        remote = replace(remote, forge=remote.forge or servers[0].kind, api_url=remote.api_url or servers[0].api_url)
    return replace(remote, app=_github_app(values)) if forge_kind(remote) is ForgeKind.GITHUB else remote


def _servers(values: Mapping[str, str], remote: Remote) -> list[_Server]:
    def address(*names: str) -> str | None:
        found = next((values[name].rstrip("/") for name in names if name in values), None)
        return found if not found or "://" in found else f"https://{found}"

    servers = []
    github_tokens: tuple[str, ...] = ("GH_TOKEN", "GITHUB_TOKEN")
    gitea_tokens = ("GITEA_TOKEN", "FORGEJO_TOKEN")
    # Gitea's and Forgejo's runners set GitHub's variables too, and mean their own server by them.
    runner = address("GITHUB_SERVER_URL")
    if runner and ("GITEA_ACTIONS" in values or "FORGEJO_ACTIONS" in values):
        servers.append(_Server(ForgeKind.GITEA, runner, f"{runner}/api/v1", (*gitea_tokens, "GITHUB_TOKEN")))
    else:
        servers.append(
            _Server(ForgeKind.GITHUB, runner or "https://github.com", address("GITHUB_API_URL"), github_tokens)
        )
    if enterprise := address("GH_HOST"):
        servers.append(_Server(ForgeKind.GITHUB, enterprise, None, ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")))
    gitlab = address("CI_SERVER_URL" if "GITLAB_CI" in values else "GITLAB_HOST") or "https://gitlab.com"
    servers.append(_Server(ForgeKind.GITLAB, gitlab, f"{gitlab}/api/v4", ("GITLAB_TOKEN",)))
    # Gitea has no one public home, so without an address its token is for whichever host is said to run it.
    if gitea := address("GITEA_SERVER_URL"):
        servers.append(_Server(ForgeKind.GITEA, gitea, f"{gitea}/api/v1", gitea_tokens))
    elif forge_kind(remote) is ForgeKind.GITEA and servers[0].kind is not ForgeKind.GITEA:
        servers.append(_Server(ForgeKind.GITEA, parse_url(remote.url).site, None, gitea_tokens))
    return servers


def _github_app(values: Mapping[str, str]) -> GitHubApp | None:
    app_id, key = values.get("DRAGOMAN_GITHUB_APP_ID"), values.get("DRAGOMAN_GITHUB_APP_KEY")
    if bool(app_id) != bool(key):
        raise ConfigError(
            "Only one of DRAGOMAN_GITHUB_APP_ID and DRAGOMAN_GITHUB_APP_KEY is set.", "Set both, or neither."
        )
    return GitHubApp(app_id, key) if app_id and key else None


def _origin_url(git: Git, *flags: str) -> tuple[str, Login | None]:
    """After `insteadOf`, and absolute if it is a path."""
    found = git.attempt("remote", "get-url", *flags, "origin")
    if found.returncode:
        raise ConfigError(
            f"There is no remote to publish to: {found.stderr.decode(errors='replace').strip()}.",
            "Run this in a clone, or add the remote with `git remote add origin URL`.",
        )
    url = os.fsdecode(found.stdout).rstrip("\n")
    if parse_url(url).protocol == "file" and "://" not in url:
        top = git.folder / git.text("rev-parse", "--show-cdup")
        return str((top / Path(url).expanduser()).resolve()), None
    return split_login(url)


def _own_settings(git: Git) -> list[tuple[str, str]]:
    """What applies in the checkout but would not in another clone: its local file, and conditional includes."""
    everywhere = set(Git(git.folder, {"GIT_DIR": os.devnull}).paths("config", "--list", "-z"))
    own = (entry.partition("\n") for entry in git.paths("config", "--list", "-z") if entry not in everywhere)
    return [(key, value if has_value else "true") for key, has_value, value in own if _TRANSPORT_SETTING.match(key)]
