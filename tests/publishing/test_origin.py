"""From a person's checkout and environment to a remote."""

import base64
import subprocess

import pytest

from dragoman.errors import ConfigError
from dragoman.publishing.access import default_tip
from dragoman.publishing.location import forge_kind
from dragoman.publishing.model import BRANCH, ForgeKind, PublicationFailure, Remote
from dragoman.publishing.origin import origin_of, with_forge
from tests.support.gitea import OWNER

TOKENS = {"GITHUB_TOKEN": "hub\n", "GITLAB_TOKEN": "lab", "GITEA_TOKEN": "tea", "GH_ENTERPRISE_TOKEN": "corp"}
OWN = "https://git.example.com/a/b.git"
RUNNER = {"GITHUB_SERVER_URL": "https://git.example.com"}


@pytest.mark.parametrize(
    ("url", "named", "variables", "kind", "token"),
    [
        ("https://github.com/a/b", None, {}, "github", "hub"),
        ("git@github.com:a/b.git", None, {}, "github", "hub"),
        ("ssh://git@ssh.github.com:443/a/b.git", None, {}, "github", "hub"),
        ("http://github.com/a/b", None, {}, "github", None),
        ("https://github.com.example.com/a/b", None, {}, "none", None),
        ("https://github.com/a/b", None, RUNNER, "github", None),
        ("https://gitlab.com/a/b/c", None, {}, "gitlab", "lab"),
        ("https://gitlab.com/a/b", None, {"GITLAB_HOST": "git.example.com"}, "gitlab", None),
        ("https://codeberg.org/a/b", None, {}, "gitea", "tea"),
        ("https://codeberg.org/a/b", None, {"GITEA_SERVER_URL": "https://git.example.com"}, "gitea", None),
        ("/srv/b.git", None, {}, "none", None),
        (OWN, None, {}, "none", None),
        (OWN, None, RUNNER, "github", "hub"),
        (OWN, None, RUNNER | {"GITEA_ACTIONS": "true", "GITEA_TOKEN": ""}, "gitea", "hub"),
        (OWN, None, {"GH_HOST": "git.example.com"}, "github", "corp"),
        (OWN, None, {"GITLAB_CI": "true", "CI_SERVER_URL": "https://git.example.com"}, "gitlab", "lab"),
        (OWN, None, {"GITLAB_HOST": "git.example.com:8443"}, "none", None),
        ("ssh://git@git.example.com:2222/a/b", None, {"GITLAB_HOST": "git.example.com:8443"}, "gitlab", "lab"),
        (OWN, ForgeKind.GITHUB, {}, "github", None),
        (OWN, ForgeKind.GITLAB, {"DRAGOMAN_FORGE_TOKEN": "own"}, "gitlab", "own"),
        (OWN, ForgeKind.GITEA, {}, "gitea", "tea"),
        ("https://github.com/a/b", ForgeKind.NONE, {}, "none", "hub"),
    ],
)
def test_a_token_goes_only_to_its_own_host(url, named, variables, kind, token):
    remote = with_forge(Remote(url, named), TOKENS | variables)
    assert (forge_kind(remote), remote.token) == (kind, token)


def test_an_app_needs_both_its_variables():
    app = {"DRAGOMAN_GITHUB_APP_ID": "7", "DRAGOMAN_GITHUB_APP_KEY": "key"}
    assert with_forge(Remote("https://github.com/a/b"), app).app.app_id == "7"
    assert with_forge(Remote(OWN), app).app is None
    with pytest.raises(ConfigError, match="Only one"):
        with_forge(Remote("https://github.com/a/b"), {"DRAGOMAN_GITHUB_APP_ID": "7"})


def test_a_checkout_without_origin_is_told_so(repository):
    with pytest.raises(ConfigError, match="git remote add origin"):
        origin_of(repository.root)


@pytest.mark.parametrize("url", ["../remote.git", "short:remote.git"])
def test_a_relative_path_and_instead_of_are_resolved(repository, bare, url):
    repository.git("remote", "add", "origin", url)
    repository.git("config", f"url.{bare.parent}/.insteadOf", "short:")
    repository.write("docs/page.md", "")
    assert origin_of(repository.root / "docs").url == str(bare)


async def test_the_branch_lives_where_the_push_url_points(site, tmp_path):
    site.push()
    fork = tmp_path / "fork.git"
    subprocess.run(["git", "clone", "-q", "--bare", site.url, fork], check=True)
    site.author.git("remote", "add", "origin", site.url)
    site.author.git("remote", "set-url", "--push", "origin", str(fork))
    site.remote = origin_of(site.author.root)
    pushed = (await site.publish()).pushed
    assert (await site.publish()).pushed is None
    assert list(site.refs()) == ["refs/heads/main"]
    assert site.author.git("ls-remote", str(fork), BRANCH).split()[0] == pushed


def header(token):
    return f"AUTHORIZATION: basic {base64.b64encode(f'{OWNER}:{token}'.encode()).decode()}"


async def test_a_shallow_ci_checkout_lends_its_credentials(hosted, tmp_path):
    hosted.push({"docs/new.md": "A new page.\n"})
    checkout, url = tmp_path / "job", hosted.remote.url
    setting = f"http.{hosted.relay.url}/.extraheader={header(hosted.remote.token)}"
    subprocess.run(["git", "clone", "-q", "--depth=1", "--config", setting, url, checkout], check=True)
    hosted.remote = origin_of(checkout)
    publication = await hosted.publish()
    assert hosted.batch_sizes() == [2]
    assert "--forge" in publication.notes[0]
    assert "extraheader" not in (hosted.clone / ".git/config").read_text()


async def test_a_password_in_the_url_is_used_and_kept_out_of_it(hosted, repository):
    repository.git("remote", "add", "origin", hosted.url)
    remote = origin_of(repository.root)
    assert remote.url == hosted.forge.url
    assert (await default_tip(remote)).branch == "main"


async def test_a_token_wins_over_the_job_s_own_and_is_not_stored(hosted, repository, tmp_path, monkeypatch):
    repository.git("remote", "add", "origin", hosted.forge.url.replace("://", "://job:expired@"))
    repository.git("config", "http.extraheader", header("expired"))
    repository.git("config", "credential.helper", f"store --file {tmp_path}/stored")
    with pytest.raises(PublicationFailure, match="Authentication failed") as raised:
        await default_tip(origin_of(repository.root, ForgeKind.GITEA))
    assert "job:" not in str(raised.value)
    monkeypatch.setenv("GITEA_TOKEN", hosted.remote.token)
    assert (await default_tip(origin_of(repository.root, ForgeKind.GITEA))).branch == "main"
    assert not (tmp_path / "stored").exists()
