"""Reading a remote's URL, and deciding whether it may be used."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from dragoman.errors import ConfigError
from dragoman.publishing.model import ForgeKind, Login, Remote

PUBLIC_FORGES = {
    "github.com": ForgeKind.GITHUB,
    "gitlab.com": ForgeKind.GITLAB,
    "codeberg.org": ForgeKind.GITEA,
    "gitea.com": ForgeKind.GITEA,
}
WEB_PORTS = {"http": 80, "https": 443}

_SSH_DOORS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_HELPER = re.compile(r"([A-Za-z][\w+.-]*)::")
_SCP = re.compile(r"(?:[^@/]+@)?(\[[^/\]]+\]|[^:/]{2,}):(?!//)(.*)")
# So narrow that git, curl and Python cannot disagree about the host.
_PLAIN_WEB_URL = re.compile(r"https?://([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/[^\s\\?#]*)?")


@dataclass(frozen=True)
class Location:
    protocol: str
    host: str = ""
    port: int | None = None
    path: str = ""
    """Without outer slashes and `.git`."""

    @property
    def is_web(self) -> bool:
        return self.protocol in WEB_PORTS

    @property
    def site(self) -> str:
        """The scheme, host and port of the web server. For SSH, that is a guess."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        if not self.is_web:
            return f"https://{_SSH_DOORS.get(host, host)}"
        port = "" if self.port in (None, WEB_PORTS[self.protocol]) else f":{self.port}"
        return f"{self.protocol}://{host}{port}"


def parse_url(url: str) -> Location:
    if helper := _HELPER.match(url):
        return Location(helper[1])
    if "://" not in url:
        scp = _SCP.fullmatch(url)
        return Location("ssh", scp[1].strip("[]").lower(), None, _trim(scp[2])) if scp else Location("file")
    try:
        parts = urlsplit(url)
        return Location(parts.scheme, parts.hostname or "", parts.port, _trim(unquote(parts.path)))
    except ValueError as error:
        raise ConfigError("The URL's host or port is malformed.", "Correct the URL.") from error


def split_login(url: str) -> tuple[str, Login | None]:
    """`https://user:password@host/path` as `https://host/path` and its login."""
    if not parse_url(url).is_web or (parts := urlsplit(url)).username is None:
        return url, None
    login = Login(unquote(parts.username), unquote(parts.password) if parts.password else None)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), login


def forge_kind(remote: Remote) -> ForgeKind:
    if remote.forge:
        return remote.forge
    host = parse_url(parse_url(remote.url).site).host
    return ForgeKind.GITHUB if host.endswith(".ghe.com") else PUBLIC_FORGES.get(host, ForgeKind.NONE)


def allowed_protocols(guarded: bool) -> tuple[str, ...]:
    """For a remote that is not a person's own. SSH is never among them, for it would use this machine's keys."""
    return tuple(WEB_PORTS) if guarded else (*WEB_PORTS, "git", "file")


def check_remote(remote: Remote, guarded: bool) -> None:
    """Raise `ConfigError` for what is wrong at first sight. No message repeats a URL, which may hold a secret."""
    location = parse_url(remote.url)
    if (guarded or not remote.checkout) and location.protocol not in allowed_protocols(guarded):
        raise ConfigError(
            f"A repository cannot be reached by the protocol {location.protocol!r} here.", "Use its https:// URL."
        )
    if location.is_web:
        _check_web_url(remote.url, "repository")
    elif not remote.url.isprintable() or not remote.url:
        raise ConfigError("The repository's URL is malformed.", "Use the URL that you would give to git clone.")
    if remote.api_url:
        _check_web_url(remote.api_url, "API")
    if remote.token and not remote.token.isprintable():
        raise ConfigError("The repository's token holds a line break or a control character.", "Enter it again.")
    kind = forge_kind(remote)
    if remote.app and kind is not ForgeKind.GITHUB:
        raise ConfigError("A GitHub App works only with a repository on GitHub.", "Use a token, or name the forge.")
    if kind is not ForgeKind.NONE and not (location.host and "/" in location.path):
        raise ConfigError(
            f"The repository's URL names no owner and repository on {kind}.",
            "Use a URL such as https://HOST/OWNER/REPOSITORY.git.",
        )


def _check_web_url(url: str, name: str) -> None:
    if split_login(url)[1]:
        raise ConfigError(f"The {name} URL holds a user name or password.", "Remove it, and give the token apart.")
    if not (url.isprintable() and _PLAIN_WEB_URL.fullmatch(url)):
        raise ConfigError(f"The {name} URL is malformed.", "Write it as https://HOST/PATH.")


def _trim(path: str) -> str:
    return path.strip("/").removesuffix(".git")
