import subprocess

import pytest

from dragoman.publishing.model import ForgeKind, Remote
from dragoman.store.database import Database
from tests.publishing.harness import Site
from tests.support.relay import Relay


@pytest.fixture
def store(_isolated):
    database = Database()
    yield database
    database.close()


@pytest.fixture
def bare(tmp_path):
    folder = tmp_path / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    return folder


@pytest.fixture
def site(tmp_path, bare, store, provider):
    """On a plain git remote. Nothing is pushed yet."""
    return Site(tmp_path, str(bare), Remote(str(bare)), store)


@pytest.fixture
def hosted(request, tmp_path, gitea, store, provider):
    """On Gitea, as `.forge`, which Dragoman reaches through `.relay`. Its first commit is pushed."""
    forge = gitea.create_repository(checks_pushes=getattr(request, "param", None) == "checks pushes")
    with Relay(gitea.url) as relay:
        remote = Remote(forge.url.replace(gitea.url, relay.url), ForgeKind.GITEA, token=gitea.create_token())
        site = Site(tmp_path, forge.url_with_token, remote, store)
        site.forge, site.relay = forge, relay
        site.author.commit()
        forge.push(site.author)
        yield site
