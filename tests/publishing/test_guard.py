"""What an account on the server may reach. Every address here is one of the test's own servers."""

import socket
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import ConfigError
from dragoman.publishing.access import connect, default_tip
from dragoman.publishing.location import check_remote
from dragoman.publishing.model import ForgeKind, GitHubApp, PublicationFailure, Remote
from tests.support.gitea import OWNER
from tests.support.relay import Answer, Server


def forbid(address):
    raise ConfigError(f"{address} is private.", "Ask the operator.")


@pytest.mark.parametrize(
    "remote",
    [
        Remote("/srv/site.git"),
        Remote("file:///srv/site.git"),
        Remote("git://example.com/a/b"),
        Remote("git@example.com:a/b"),
        Remote("helper::https://example.com/a/b"),
        Remote("--option"),
        Remote("https://user:secret@example.com/a/b"),
        Remote("https://example.com\\.example.org/a/b"),
        Remote("https://example.com/a/b\n"),
        Remote("https://example.com:port/a/b"),
        Remote("https://[::/a/b"),
        Remote("https://example.com/a/b", api_url="file:///srv"),
        Remote("https://example.com/a/b", token="secret\nmore"),
        Remote("https://example.com/a/b", app=GitHubApp("1", "secret")),
        Remote("https://github.com/only-an-owner"),
    ],
    ids=repr,
)
def test_what_is_refused_at_sight(remote):
    with pytest.raises(ConfigError) as raised:
        check_remote(remote, guarded=True)
    assert "secret" not in str(raised.value)


@given(st.lists(st.sampled_from([*"/:@[]\\?#%. a1é", "https://", "::", "github.com"])).map("".join), st.booleans())
def test_any_url_is_accepted_or_refused_with_a_message(url, guarded):
    try:
        check_remote(Remote(url), guarded)
    except ConfigError:
        return
    assert not guarded or url.startswith("https://")


async def test_a_forbidden_address_gets_no_connection(monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **how: look_up("127.0.0.1", *rest, **how) * 2)
    with Server(lambda request: Answer()) as server:
        remote = Remote(f"http://localhost:{server.port}/a/b.git", ForgeKind.GITEA, token="token")
        with pytest.raises(ConfigError, match="is private"):
            await default_tip(remote, forbid)
        async with connect(remote, forbid) as access:
            with pytest.raises(ConfigError, match="is private"):
                await access.forge.newest(is_open=True)
    assert not server.requests


async def test_redirects_are_not_followed():
    with (
        Server(lambda request: Answer()) as elsewhere,
        Server(lambda request: Answer(302, headers={"location": elsewhere.url + request.target})) as server,
    ):
        remote = Remote(f"{server.url}/a/b.git", ForgeKind.GITEA, token="token")
        with pytest.raises(PublicationFailure, match="302"):
            await default_tip(remote, lambda address: None)
        async with connect(remote) as access:
            with pytest.raises(PublicationFailure, match="has moved"):
                await access.forge.newest(is_open=True)
    assert not elsewhere.requests


async def test_git_uses_the_address_that_was_checked(hosted, monkeypatch):
    """Only this process can look the name up, and only the pin tells git."""
    look_up, checked = socket.getaddrinfo, []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **how: look_up("127.0.0.1", *rest, **how))
    hosted.remote = replace(hosted.remote, url=hosted.remote.url.replace("127.0.0.1", "forge.invalid"))
    assert (await hosted.publish(guard=checked.append)).pull_request_url
    assert set(checked) == {"127.0.0.1"}


async def test_an_account_does_not_get_the_machine_s_credentials(hosted, tmp_path, monkeypatch):
    token = hosted.remote.token
    (tmp_path / ".netrc").write_text(f"machine 127.0.0.1 login {OWNER} password {token}\n")
    (tmp_path / ".git-credentials").write_text(hosted.remote.url.replace("://", f"://{OWNER}:{token}@"))
    (tmp_path / ".gitconfig").write_text("[credential]\nhelper = store\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")
    assert hosted.author.git("ls-remote", hosted.remote.url)
    with pytest.raises(PublicationFailure, match="could not read Username"):
        await default_tip(Remote(hosted.remote.url))
    assert (await default_tip(Remote(hosted.remote.url, token=f"{OWNER}:{token}"))).branch == "main"
