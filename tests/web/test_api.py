"""The JSON API, and through it the actions that the pages share."""

from datetime import timedelta

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from prometheus_client.parser import text_string_to_metric_families

from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.store import credentials
from dragoman.store.accounts import COMMAND_LINE
from dragoman.store.database import Database
from tests.web.records import FORGE, now, problem

URL = f"{FORGE}/team/handbook.git"
KEY = {"provider": "openai", "base_url": "https://provider.invalid/v1", "secret": "sk-first"}


@pytest.fixture
def api(site, ana):
    return site.program_of(ana)


def every(client, path, field="id", **query):
    """Follows the cursor through pages of two."""
    seen, query = [], query | {"limit": 2}
    while True:
        page = client.get(path, params=query).raise_for_status().json()
        seen += [item[field] for item in page["items"]]
        if page["next_cursor"] is None:
            return seen
        query["cursor"] = page["next_cursor"]


def stored_secret(site, account):
    [credential] = site.do(credentials.list_credentials, account.id)
    return site.do(credentials.reveal, site.vault, credential)


def test_a_project_is_added_changed_and_removed(site, api):
    added = api.post("/api/projects", json={"url": f" {URL} ", "model": "openai/some-model"}).json()
    assert (added["name"], added["url"], added["poll_seconds"]) == ("handbook", URL, 300)
    assert added["effective_forge"] == "none" and added["poll_at"] and site.wakes

    path = f"/api/projects/{added['id']}"
    changed = api.patch(path, json={"forge": "gitea", "poll_seconds": None}).json()
    assert (changed["effective_forge"], changed["poll_seconds"], changed["model"]) == ("gitea", None, added["model"])
    assert "already" in api.post("/api/projects", json={"url": URL}).json()["fields"]["url"]
    assert api.delete(path).status_code == 204
    assert api.get(path).status_code == 404


@pytest.mark.parametrize(
    "values",
    [
        {"url": ""},
        {"url": "/srv/repository.git"},
        {"url": "file:///srv/repository.git"},
        {"url": "git@forge.invalid:team/site.git"},
        {"url": f"{FORGE}:port/a/b"},
        {"name": "two\nlines"},
        {"name": "nul\0"},
        {"model": "unheard-of/model"},
        {"forge": "sourceforge"},
        {"forge_api_url": "ftp://forge.invalid"},
        {"poll_seconds": 1},
        {"forge_credential_id": 2**63},
        {"provider_credential_id": 1},
        {"allow_private": True},
        {"allowed_commands": [["true"]]},
    ],
    ids=str,
)
def test_a_wrong_project_is_refused_naming_the_field(site, api, values):
    site.credential(site.account("bo"))
    reply = api.post("/api/projects", json={"url": URL} | values)
    assert reply.status_code == 422 and reply.json()["fields"].keys() == values.keys()
    assert api.get("/api/projects").json() == {"items": [], "next_cursor": None}


@pytest.mark.parametrize(
    ("url", "operator", "advice"),
    [
        ("git@forge.invalid:team/site.git", True, "no SSH key"),
        ("ssh://git@forge.invalid/team/site.git", False, "no SSH key"),
        ("forge.invalid/team/site", True, "starting with https://"),
        ("/srv/repository.git", False, "Only an operator"),
    ],
)
def test_a_url_that_the_server_cannot_use_says_which_to_enter(site, url, operator, advice):
    api = site.program_of(site.account("ana", operator))
    assert advice in api.post("/api/projects", json={"url": url}).json()["fields"]["url"]


def test_a_stored_key_is_never_pointed_at_another_address(site, ana, api):
    path = f"/api/credentials/{api.post('/api/credentials', json=KEY).json()['id']}"
    assert api.patch(path, json={"name": "Docs"}).json()["base_url"] == KEY["base_url"]
    assert "secret" in api.patch(path, json={"base_url": "https://other.invalid"}).json()["fields"]
    assert stored_secret(site, ana) == "sk-first"

    moved = api.patch(path, json={"base_url": "https://other.invalid/", "secret": " sk-second\n"}).json()
    assert (moved["name"], moved["base_url"], stored_secret(site, ana)) == (
        "Docs",
        "https://other.invalid",
        "sk-second",
    )
    assert api.delete(path).status_code == 204 and api.get(path).status_code == 404


@pytest.mark.parametrize(
    ("values", "wrong"),
    [
        (KEY | {"secret": None}, {"secret"}),
        (KEY | {"secret": "sk-1\nsk-2"}, {"secret"}),
        (KEY | {"provider": "ollama", "secret": None}, set()),
        (KEY | {"kind": "forge_token"}, {"provider", "base_url"}),
        ({"kind": "forge_token", "secret": "user:password"}, set()),
        ({"kind": "github_app", "secret": "no key"}, {"secret", "app_id"}),
    ],
)
def test_a_credential_must_fit_its_kind(api, values, wrong):
    assert api.post("/api/credentials", json=values).json().get("fields", {}).keys() == wrong


def test_a_github_app_takes_a_private_key(site, ana, api):
    pem = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    api.post("/api/credentials", json={"kind": "github_app", "app_id": "7", "secret": pem.decode()}).raise_for_status()
    assert stored_secret(site, ana) == pem.decode().strip()


def test_lists_are_paged_and_filtered(site_on_each_database):
    site = site_on_each_database
    ana = site.account("ana")
    api = site.program_of(ana)
    projects = [site.project(ana, name) for name in ("One", "Two", "100%", "Four", "Five")]
    failure = {"failure": problem(kind=FailureKind.CATALOG)}
    items = [{"name": f"{number}.md"} | (failure if number % 2 == 0 else {}) for number in range(5)]
    sessions = [site.session(project, items=items).id for project in projects]
    failed = site.session(projects[0], Ending.ERROR, problem()).id
    keys = [site.credential(ana).id for _ in range(3)]

    assert every(api, "/api/projects", "name") == ["Five", "Four", "100%", "Two", "One"]
    assert every(api, "/api/projects", "name", search="%") == ["100%"]
    assert every(api, "/api/projects", "name", search="tWO") == ["Two"]
    assert every(api, "/api/projects", "latest_session")[-1]["id"] == failed
    assert every(api, "/api/sessions") == [failed, *reversed(sessions)]
    assert every(api, "/api/sessions", project_id=projects[0].id) == [failed, sessions[0]]
    assert every(api, "/api/sessions", state="failed") == [failed]
    assert every(api, f"/api/sessions/{sessions[0]}/items", "position") == [0, 1, 2, 3, 4]
    assert every(api, f"/api/sessions/{sessions[0]}/items", "position", result="failed") == [0, 2, 4]
    assert every(api, "/api/credentials") == keys[::-1]
    for path in f"/sessions/{2**63}", f"/sessions/{2**63 - 1}", f"/sessions/1/items/{2**31}", "/sessions/1/items/5":
        assert api.get(f"/api{path}").status_code == 404
    assert api.get("/api/projects", params={"limit": 101}).status_code == 422
    assert api.get("/api/projects", params={"search": "\0"}).json()["items"] == []


def test_run_cancel_and_retry(site, ana, api):
    run = f"/api/projects/{site.project(ana).id}/run"
    first = api.post(run).json()["id"]
    assert api.post(run).json()["id"] == first
    assert api.post(f"/api/sessions/{first}/cancel").json()["state"] == "cancelled"
    assert api.post(f"/api/sessions/{first}/cancel").status_code == 409
    retried = api.post(f"/api/sessions/{first}/retry").json()
    assert (retried["state"], retried["trigger"]) == ("queued", "retry") and retried["id"] != first


def test_a_session_shows_its_lineage_and_items_but_not_its_fencing_token(site, ana, api):
    items = [{"pairs": [("Open", "Öffnen")]}]
    stopped = site.session(site.project(ana), Ending.PROVIDER_STOP, problem(), items, cost="0.25")
    reply = api.get(f"/api/sessions/{stopped.id}")
    assert [session["parent_id"] for session in reply.json()["lineage"]] == [None, stopped.id]
    assert reply.json()["cost"] == "0.25" and stopped.token not in reply.text
    assert api.get(f"/api/sessions/{stopped.id}/items/0").json()["pairs"] == [
        {"source": "Open", "translation": "Öffnen"}
    ]


def test_what_was_never_text_does_not_break_a_reply(site):
    operator, odd = site.account("operator", True), "caf\udce9.md"
    api, failure = site.program_of(operator), problem(odd, odd, path=odd)
    items = [{"name": odd, "failure": failure, "notes": [odd], "pairs": [(odd, odd)]}]
    site.session(site.project(operator, requested_commands=[[odd]]), Ending.ERROR, failure, items)
    for path in "/api/projects", "/api/operator/projects", "/api/sessions/1/items/0", "/sessions/1":
        assert "caf?.md" in api.get(path).text
    for body in '{"url": "\\udce9"}', '{"\\udce9": 1}':
        assert api.post("/api/projects", content=body, headers={"Content-Type": "application/json"}).status_code == 422


def test_the_operator_allows_exact_commands_and_private_addresses(site_on_each_database):
    site = site_on_each_database
    ana, operator = site.account("ana"), site.program_of(site.account("operator", True))
    check, build = ["./check", " --strict"], ["make"]
    asking = site.project(ana, requested_commands=[check, build])
    for _ in range(4):
        site.project(ana, requested_commands=[build], allowed_commands=[["older"], build])
    local = site.project(site.account(COMMAND_LINE), requested_commands=[build])
    assert len(every(operator, "/api/operator/projects", "project_id")) == 5
    assert every(operator, "/api/operator/projects", "project_id", waiting=True) == [asking.id]
    assert operator.patch(f"/api/operator/projects/{local.id}", json={}).status_code == 404

    path = f"/api/operator/projects/{asking.id}"
    assert operator.patch(path, json={"allow_command": check}).json()["waiting_commands"] == [build]
    operator.patch(path, json={"allow_command": build, "allow_private": True})
    assert every(operator, "/api/operator/projects", "project_id", waiting=True) == []
    operator.patch(path, json={"revoke_command": build})
    assert (site.reread(asking).allowed_commands, site.reread(asking).allow_private) == ([tuple(check)], True)


def test_metrics_count_only_the_callers_recent_work(site_on_each_database):
    site = site_on_each_database
    ana, operator = site.account("ana"), site.account("operator", True)
    project = site.project(ana)
    old = site.session(project, input_tokens=1000)
    site.do(lifecycle.annotate, old, finished_at=now() - timedelta(hours=2))
    site.session(project, Ending.ERROR, problem(), input_tokens=7)
    site.do(lifecycle.enqueue, project, now() - timedelta(seconds=90))
    site.session(site.project(operator), None, input_tokens=30)

    def metrics(account, path):
        families = text_string_to_metric_families(site.program_of(account).get(path).text)
        samples = [sample for family in families for sample in family.samples if sample.value]
        return {
            " ".join([sample.name.removeprefix("dragoman_"), *sample.labels.values()]): sample.value
            for sample in samples
        }

    own = metrics(ana, "/metrics")
    assert own.pop("queue_wait_seconds") >= 90
    assert own == {"projects": 1, "active_sessions queued": 1, "recent_sessions failed": 1, "recent_tokens input": 7}
    assert metrics(operator, "/metrics") == {"projects": 1, "active_sessions running": 1, "recent_tokens input": 30}
    assert metrics(operator, "/metrics/server")["recent_tokens input"] == 37


def test_openapi_describes_the_api_and_its_token(api):
    description = api.get("/api/openapi.json").json()
    operations = [operation for path in description["paths"].values() for operation in path.values()]
    assert all(path.startswith("/api/") for path in description["paths"])
    assert len({operation["operationId"] for operation in operations}) == len(operations) > 20
    assert all(operation["security"] == [{"token": []}] and "4XX" in operation["responses"] for operation in operations)


def test_a_database_fault_is_logged_and_its_details_are_not_shown(site, api, tmp_path, caplog):
    broken = tmp_path / "broken.db"
    broken.write_text("This is no database. " * 100)
    site.database = Database(f"sqlite:///{broken}")
    site.configure()
    for path in "/api/projects", "/":
        reply = api.get(path)
        assert reply.status_code == 503 and "Try again" in reply.text and broken.name not in reply.text
    assert broken.name in caplog.text and api.get("/healthz").status_code == 200
