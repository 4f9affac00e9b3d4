"""`dragoman serve` and `dragoman accounts`, as an operator runs them."""

import json
import socket
import subprocess

import pytest
from click.testing import CliRunner

from dragoman.cli.main import dragoman
from dragoman.errors import ConfigError
from tests.support.programs import eventually
from tests.support.provider import KEY, Hang, accented
from tests.web.deliveries import delivery
from tests.web.server import LINK


def run(*arguments):
    return CliRunner().invoke(dragoman, arguments, catch_exceptions=False).output


@pytest.fixture
def origin(repository, tmp_path):
    """A bare repository with two pages. Only an operator's project may use one on the server's disk."""
    repository.configure("de")
    repository.write("docs/quick.md", "A quick page.\n")
    repository.write("docs/slow.md", "A slow page.\n")
    repository.commit()
    repository.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    return tmp_path / "origin.git"


def add_project(api, provider, origin):
    api.post(
        "/api/credentials", json={"provider": "openai", "secret": KEY, "base_url": provider.url}
    ).raise_for_status()
    return api.post("/api/projects", json={"url": str(origin), "poll_seconds": None}).raise_for_status().json()


def sessions(api):
    return api.get("/api/sessions").json()["items"][::-1]


def states(api):
    return [session["state"] for session in sessions(api)]


def published(origin, path):
    return subprocess.check_output(["git", "-C", origin, "show", f"dragoman/translations:{path}"], text=True)


def test_killed_in_a_session_and_started_again_it_finishes_the_work(servers, provider, origin):
    provider.fault = lambda exchange: "A slow page." in exchange.units and Hang()
    first = servers.start().ready()
    with first.sign_in() as api:
        add_project(api, provider, origin)
        eventually(lambda: [session["items_finished"] for session in sessions(api)] == [1])
        eventually(first.has_checkpoints)
        first.kill()
        provider.fault = lambda exchange: None
        servers.start(port=first.port).ready()
        eventually(lambda: states(api) == ["failed", "completed"])
        assert sessions(api)[1]["trigger"] == "lost_worker"
    assert published(origin, "out/de/quick.md") == accented("A quick page.\n")
    assert published(origin, "out/de/slow.md") == accented("A slow page.\n")
    assert provider.units == ["A quick page.", "A slow page."]


def test_two_replicas_share_logins_secrets_and_work(servers, postgres_url, provider, origin, repository, tmp_path):
    shared = {"DRAGOMAN_DATABASE_URL": postgres_url, "DRAGOMAN_SECRET_KEY": "s" * 32}
    replicas = [servers.start(**shared, DRAGOMAN_HOME=str(tmp_path / name)) for name in "ab"]
    one, two = (replica.ready() for replica in replicas)
    with two.sign_in(one.link) as api, one.client(headers=api.headers) as other:
        project = add_project(other, provider, origin)
        eventually(lambda: states(api) == ["completed"])

        hook = delivery("github", api.post(f"/api/projects/{project['id']}/webhook").json()["secret"])
        for text in "A second try.", "A third try.":
            repository.write("docs/slow.md", f"{text}\n")
            tip = repository.commit()
        repository.git("push", "-q", str(origin), "main")

        def deliver_to_both():
            for client in api, other, api:
                assert client.post(f"/webhooks/{project['id']}", **hook).status_code == 202
            eventually(lambda: api.get(f"/api/projects/{project['id']}").json()["poll_at"] is None)

        deliver_to_both()
        eventually(lambda: states(other) == ["completed", "completed"])
        deliver_to_both()
        assert [session["commit"] for session in sessions(api)][1:] == [tip]
    assert sorted(provider.units) == ["A quick page.", "A slow page.", "A third try."]


def test_a_public_server_logs_no_link_and_keeps_members_from_private_addresses(servers, provider, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_PUBLIC_URL", "http://dragoman.example/")
    server = servers.start().ready()
    assert "dragoman accounts link operator" in server.output and not LINK.search(server.output)
    link = run("accounts", "link", "operator")
    assert link.startswith("http://dragoman.example/sign-in")

    with server.sign_in(link) as operator, server.sign_in(run("accounts", "create", "ana")) as member:
        member.post("/api/projects", json={"url": f"{provider.url}/site.git"}).raise_for_status()

        def error():
            return member.get("/api/projects/1").json()["poll_error"]

        assert "private or local address" in eventually(error)
        operator.patch("/api/operator/projects/1", json={"allow_private": True}).raise_for_status()
        # Now git is let through, and finds no repository at the simulated provider.
        eventually(lambda: "private or local address" not in error())


def test_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ConfigError, match=r"in use.*--port"):
        run("serve", "--port", str(taken.getsockname()[1]))


def test_without_the_extra_serve_says_what_to_install(repository, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['uvicorn'] = None\n")
    assert "Install dragoman[server]" in repository.run("serve", status=2, env={"PYTHONPATH": str(tmp_path)}).stderr


@pytest.mark.parametrize("url", ["dragoman.example", "https://dragoman.example/path", "https://a:b@dragoman.example"])
def test_a_wrong_public_url_is_explained(monkeypatch, url):
    monkeypatch.setenv("DRAGOMAN_PUBLIC_URL", url)
    with pytest.raises(ConfigError, match="DRAGOMAN_PUBLIC_URL"):
        run("serve")


def test_accounts_are_created_listed_and_shut_out(site):
    link = run("accounts", "create", "ana@example.com", "--port", "9000")
    run("accounts", "create", "bo", "--operator")
    listed = json.loads(run("accounts", "list", "--json"))
    assert [(account["name"], account["operator"]) for account in listed] == [("ana@example.com", False), ("bo", True)]
    assert link.startswith("http://127.0.0.1:9000/sign-in") and "member" in run("accounts", "list")

    browser, unused = site.stranger(), run("accounts", "link", "ana@example.com")
    browser.post("/sign-in", data={"key": LINK.match(link)[1]})
    assert "ana@example.com" in browser.get("/account").text
    run("accounts", "revoke", "ana@example.com")
    assert browser.get("/account").status_code == 401
    assert browser.post("/sign-in", data={"key": LINK.match(unused)[1]}).status_code == 401


@pytest.mark.parametrize(
    "arguments", [("create", "ana"), ("create", "a b"), ("link", "bo"), ("link", "(command line)")]
)
def test_a_wrong_account_name_is_refused(site, ana, arguments):
    site.account("(command line)")
    with pytest.raises(ConfigError):
        run("accounts", *arguments)
