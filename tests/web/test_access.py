"""Who gets in, and who gets nothing."""

import logging
import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from dragoman.store.schema import whole_schema
from tests.web.records import now

PRIVATE = "ana-only"
OPEN = {"/healthz", "/sign-in", "/static"}


def routes(app, ids):
    """Every method and path of the application, with the given ids filled in."""
    found = [
        (method, route.path, route.path.format(**ids))
        for route in iter_route_contexts(app.routes)
        for method in sorted(route.methods or ["GET"])
    ]
    assert len(found) > 50
    return [route for route in found if route[1] not in OPEN]


def contents(site):
    """All that is stored, but for the times at which keys were used."""
    with site.database.transaction(read_only=True) as connection:
        return {
            name: connection.execute(select(*(c for c in table.c if c.name not in ("used_at", "expires_at")))).all()
            for name, table in whole_schema().tables.items()
        }


@pytest.fixture
def ids(site, ana):
    """Of one of each thing, all Ana's."""
    project = site.project(ana, PRIVATE, f"https://forge.invalid/{PRIVATE}/site.git", requested_commands=[[PRIVATE]])
    session = site.session(project, None, items=[{"name": PRIVATE, "pairs": [(PRIVATE, PRIVATE)]}], input_tokens=98765)
    return {
        "project_id": project.id,
        "session_id": session.id,
        "position": 0,
        "credential_id": site.credential(ana, PRIVATE).id,
        "token_id": site.key(ana, "token")[0].id,
    }


@pytest.mark.parametrize("claim", ["nothing", "made-up token", "made-up cookie", "link as token", "token as cookie"])
def test_a_stranger_gets_nothing_from_any_route(site, ana, ids, claim):
    options = {
        "nothing": {},
        "made-up token": {"headers": {"Authorization": "Bearer dragoman_0"}},
        "made-up cookie": {"cookies": {"dragoman": "dragoman_0"}},
        "link as token": {"headers": {"Authorization": f"Bearer {site.key(ana, 'link')[1]}"}},
        "token as cookie": {"cookies": {"dragoman": site.key(ana, "token")[1]}},
    }
    stranger, before = site.stranger(**options[claim]), contents(site)
    unrouted = [("GET", None, path) for path in ("/docs", "/openapi.json", "/healthz/", "/sign-in/x", "/static/a/b")]
    for method, _, path in routes(site.app, ids) + unrouted:
        reply = stranger.request(method, path)
        assert reply.status_code == 401 and PRIVATE not in reply.text, (method, path)
    assert contents(site) == before


@pytest.mark.parametrize("operator", [False, True])
def test_another_account_gets_nothing_from_any_route(site, ana, ids, operator):
    other = site.account("bo", operator)
    browser, program, before = site.browser_of(other), site.program_of(other), contents(site)
    for method, pattern, path in routes(site.app, ids):
        if path == "/sign-out" or (operator and re.search("/operator|/metrics/server", path)):
            continue
        if path.startswith(("/api", "/metrics", "/webhooks")):
            reply = program.request(method, path, json={})
        else:
            reply = browser.get(path) if method == "GET" else browser.submit(path)
        assert PRIVATE not in reply.text and "98765" not in reply.text, (method, path)
        if "{" in pattern or re.search("/operator|/metrics/server", path):
            assert reply.status_code == (401 if path.startswith("/webhooks") else 404), (method, path)
    for path in "/sessions", "/api/sessions":
        assert browser.get(path, params={"project_id": ids["project_id"]}).status_code == 404
    assert contents(site) == before


def test_the_owner_can_read_every_route(site, ana, ids):
    browser = site.browser_of(ana)
    for method, _, path in routes(site.app, ids):
        if method == "GET" and not re.search("/operator|/metrics/server", path):
            reply = browser.get(path)
            assert reply.status_code == 200, path
            assert "default-src 'none'" in reply.headers["content-security-policy"]
            assert reply.headers["cache-control"] == "no-store"


def test_no_route_changes_anything_for_a_forged_request(site, ana, ids):
    browser = site.browser_of(ana)
    token = re.search(r'name="form_token" value="(\w+)"', browser.get("/account").text)[1]
    others = re.search(r'name="form_token" value="(\w+)"', site.browser_of(ana).get("/account").text)[1]
    before = contents(site)
    for method, _, path in routes(site.app, ids):
        if method != "GET" and not path.startswith("/webhooks"):
            for form_token, headers in [
                ("", {}),
                (others, {}),
                (token, {"Origin": "http://testserver:81"}),
                (token, {"Sec-Fetch-Site": "same-site"}),
            ]:
                reply = browser.request(method, path, data={"form_token": form_token}, headers=headers)
                assert reply.status_code == 403, (method, path, headers)
    assert contents(site) == before


def test_a_link_survives_previews_and_signs_in_once(site_on_each_database):
    site = site_on_each_database
    _, key = site.key(site.account("ana"), "link")
    preview, first, second = site.stranger(), site.stranger(), site.stranger()
    assert preview.get("/sign-in", params={"key": key}).status_code == 200
    assert preview.get("/").status_code == 401
    assert preview.post("/sign-in", data={"key": key}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403

    cookie = first.post("/sign-in", data={"key": key}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert "Add your first project" in first.get("/").text
    assert "has been used" in second.post("/sign-in", data={"key": key}).text
    assert second.get("/").status_code == 401


def test_links_and_idle_logins_expire_but_a_login_in_use_goes_on(site, ana):
    _, link = site.key(ana, "link", now() - timedelta(hours=25))
    assert site.stranger().post("/sign-in", data={"key": link}).status_code == 401
    _, idle = site.key(ana, "login", now() - timedelta(days=31))
    assert site.stranger(cookies={"dragoman": idle}).get("/").status_code == 401

    _, used = site.key(ana, "login", now() - timedelta(days=29))
    assert site.stranger(cookies={"dragoman": used}).get("/").status_code == 200
    site.key(ana, "token", now() + timedelta(days=29))  # Sweeps what has expired by then.
    assert site.stranger(cookies={"dragoman": used}).get("/").status_code == 200


def test_signing_out_ends_the_login_itself(site, ana):
    browser = site.browser_of(ana)
    copy = site.stranger(cookies=dict(browser.cookies))
    assert browser.submit("/sign-out").status_code == 303
    assert copy.get("/").status_code == 401


def test_behind_https_the_cookie_is_secure_and_urls_are_public(site, ana):
    site.configure(public_url="https://dragoman.example")
    site.project(ana)
    behind_proxy = site.stranger(base_url="https://replica", headers={"Origin": "https://dragoman.example"})
    cookie = behind_proxy.post("/sign-in", data={"key": site.key(ana, "link")[1]}).headers["set-cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie
    assert behind_proxy.get("/api/projects/1").json()["webhook_url"] == "https://dragoman.example/webhooks/1"


def test_a_token_works_until_it_is_revoked(site, ana):
    browser = site.browser_of(ana)
    secret = re.search(r'id="token" value="(\w+)"', browser.submit("/account", name="Deploys").text)[1]
    program = site.stranger(headers={"Authorization": f"Bearer {secret}"})
    [token] = program.get("/api/tokens").json()["items"]
    assert token["name"] == "Deploys" and token["used_at"] and secret not in browser.get("/account").text
    browser.submit(f"/tokens/{token['id']}/revoke")
    assert program.get("/api/tokens").status_code == 401


def test_no_secret_is_stored_plainly_shown_again_or_logged(site, ana, ids, caplog):
    caplog.set_level(logging.INFO, "dragoman")
    browser, program, link = site.stranger(), site.program_of(ana), site.key(ana, "link")[1]
    browser.post("/sign-in", data={"key": link})
    key = "sk-very-secret"
    secrets = [key, link, browser.cookies["dragoman"], program.headers["Authorization"].split()[1]]
    secrets.append(program.post(f"/api/projects/{ids['project_id']}/webhook").json()["secret"])
    good = {"provider": "openai", "base_url": "https://provider.invalid/v1", "secret": key}
    replies = [
        program.post("/api/credentials", json=good),
        program.post("/api/credentials", json=good | {"provider": "unknown"}),
        program.post("/api/credentials", json=good | {"secret": [key]}),
        program.post("/api/credentials", json=good | {"secret": key * 2000}),
        program.post("/api/credentials", json=good | {"base_url": f"https://provider.invalid/?key={key}"}),
        program.post("/api/credentials", json=[good]),
        program.post("/api/credentials", content=f'{{"secret": "{key}"', headers={"Content-Type": "application/json"}),
        program.post("/api/projects", json={"url": f"https://ana:{key}@forge.invalid/a/b.git"}),
        browser.submit("/credentials/new", **good | {"base_url": f"https://provider.invalid/?key={key}"}),
        browser.submit("/credentials/new?kind=github_app", secret=key),
        browser.submit("/projects/new", url=f"https://ana:{key}@forge.invalid/a/b.git"),
    ]
    assert [reply.status_code for reply in replies] == [201] + [422] * 10
    replies += [browser.get(f"/sign-in/{link}"), browser.get("/nowhere", params={"key": link})]
    replies += [browser.get(path) for method, _, path in routes(site.app, ids) if method == "GET"]

    logged = "\n".join(record.getMessage() for record in caplog.records if record.name.startswith("dragoman"))
    assert "ana POST /api/credentials 201" in logged
    seen = "\n".join([logged, str(contents(site)), *(reply.text for reply in replies)])
    assert [secret for secret in secrets if secret in seen] == []


def test_a_large_request_is_refused_however_it_is_sent(site, ana):
    program, stranger = site.program_of(ana), site.stranger()
    json, form = {"Content-Type": "application/json"}, {"Content-Type": "application/x-www-form-urlencoded"}

    def chunks(megabytes):
        yield from [b"a=" + b"1" * 99_997 + b"&"] * (10 * megabytes + 1)

    assert program.post("/api/projects", content=b" " * 1_000_001, headers=json).status_code == 413
    assert program.post("/api/projects", content=chunks(1), headers=json).status_code == 413
    assert stranger.post("/sign-in", content=chunks(1), headers=form).status_code == 413
    assert stranger.post("/webhooks/1", content=chunks(1)).status_code == 401
    assert stranger.post("/webhooks/1", content=chunks(5)).status_code == 413
