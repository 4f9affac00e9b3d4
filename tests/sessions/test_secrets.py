import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from dragoman.errors import ConfigError, Failure
from dragoman.home import home
from dragoman.runners.assigning import assign
from dragoman.runners.assignment import Assignment
from dragoman.sessions import lifecycle
from dragoman.store.credentials import change_credential, list_credentials, reveal
from dragoman.store.projects import change_settings, renew_webhook_secret, webhook_secret
from dragoman.store.tables.projects import credentials, projects
from dragoman.store.vault import Vault, open_vault
from tests.support.provider import KEY, Provider
from tests.support.sessions import Backstage


@pytest.fixture
def owner(database):
    return Backstage(database, Provider(), "https://forge.example/docs.git", forge_token="forge-token")


def assignment_of(owner):
    return owner.do(assign, owner.vault, owner.do(lifecycle.claim, owner.enqueue(), owner.now))


def test_the_key_is_made_once_and_is_private():
    with ThreadPoolExecutor(4) as pool:
        sealed = list(pool.map(lambda _: open_vault().seal("secret", "test"), range(4)))
    assert [open_vault().open(each, "test") for each in sealed] == ["secret"] * 4
    assert stat.S_IMODE((home() / "secret.key").stat().st_mode) == 0o600


def test_a_key_from_the_environment_is_not_stored_and_must_be_long(monkeypatch):
    monkeypatch.setenv("DRAGOMAN_SECRET_KEY", "k" * 32 + "\n")
    assert Vault("k" * 32).open(open_vault().seal("secret", "test"), "test") == "secret"
    assert not (home() / "secret.key").exists()
    monkeypatch.setenv("DRAGOMAN_SECRET_KEY", "short")
    with pytest.raises(ConfigError, match="fewer than 32"):
        open_vault()


def test_secrets_are_encrypted_at_rest(owner):
    secret = owner.do(renew_webhook_secret, owner.vault, owner.project.id)
    stored = repr(
        [owner.do(lambda it, table=table: it.execute(select(table)).all()) for table in (credentials, projects)]
    )
    assert not any(plain in stored for plain in (KEY, "forge-token", secret))
    assert owner.do(webhook_secret, owner.vault, owner.project.id) == secret
    with pytest.raises(ConfigError, match="DRAGOMAN_SECRET_KEY"):
        owner.do(reveal, Vault("another key"), owner.key)


def test_a_key_is_never_sent_to_a_base_url_that_it_was_not_given_with(owner):
    elsewhere = "https://elsewhere.example"
    owner.do(change_credential, owner.vault, owner.key, name="Renamed", secret=None, base_url=elsewhere, app_id=None)
    assert owner.do(list_credentials, owner.account.id)[0] == replace(owner.key, name="Renamed")
    owner.do(lambda it: it.execute(update(credentials).values(base_url=elsewhere)))
    with pytest.raises(ConfigError, match="cannot be decrypted"):
        assignment_of(owner)


def test_an_assignment_holds_its_own_accounts_secrets_only(owner):
    other = Backstage(owner.database, Provider(), "https://forge.example/other.git", forge_token="other-token")
    others_key = other.add_credential("provider", "other-key", provider="anthropic")
    assignment = assignment_of(owner)
    assert Assignment.load(assignment.dump()) == assignment
    assert (assignment.credential("openai").key, assignment.remote.token) == (KEY, "forge-token")
    assert "other-" not in assignment.dump()
    assert not any(secret in repr(assignment) for secret in (KEY, "forge-token", assignment.token))
    with pytest.raises(Failure, match="no stored credential for anthropic"):
        assignment.credential("anthropic")
    with pytest.raises(ConfigError, match="no such credential"):
        borrowed = replace(owner.project.settings, provider_credential_id=others_key.id)
        owner.do(change_settings, owner.project, borrowed, owner.now)


def test_the_projects_choice_of_key_goes_before_the_newest(owner):
    owner.add_credential("provider", "newer", provider="openai")
    newest = assignment_of(owner).credential("openai")
    assert (newest.key, newest.base_url) == ("newer", "https://api.openai.com/v1")
    owner.change_project(provider_credential_id=owner.key.id)
    assert assignment_of(owner).credential("openai").key == KEY
