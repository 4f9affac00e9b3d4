"""From end to end: Chromium, the real server and its workers, a real Gitea and its webhook."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.programs import eventually
from tests.support.provider import KEY, accented, rate_limited

expect.set_options(timeout=90_000)


@pytest.fixture
def remote(gitea, repository):
    repository.configure("de", "ar")
    repository.write("docs/index.md", "# Welcome\n\nRead the guide.\n")
    repository.commit()
    remote = gitea.create_repository()
    remote.push(repository)
    return remote


@pytest.fixture
def short_pauses(tmp_path):
    """An environment in which workers make their eight attempts without the minutes between them."""
    (tmp_path / "sitecustomize.py").write_text(
        "from dragoman.providers import pacing, retry\nretry.MAX_BACKOFF = pacing.MAX_SPACING = 0.01\n"
    )
    return {"PYTHONPATH": str(tmp_path)}


def sign_in_and_add_project(page, server, provider, remote, forge_token):
    page.goto(server.link)
    page.get_by_role("button", name="Sign in").click()

    page.get_by_role("link", name="Add a provider key").click()
    page.get_by_label("API key").fill(KEY)
    page.get_by_label("Base URL").fill(provider.url)
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Add a credential").click()
    page.get_by_role("link", name="Forge token").click()
    page.get_by_label("Token", exact=True).fill(forge_token)
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Add a project").click()
    page.get_by_label("Repository URL").fill(remote.url)
    page.get_by_label("Forge", exact=True).select_option("gitea")
    page.get_by_label("Look for new commits").select_option(label="Only when a webhook arrives")
    page.get_by_role("button", name="Add and translate").click()


def test_from_signing_in_through_a_push_to_an_updated_pull_request(page, servers, provider, gitea, remote, repository):
    server, forge_token = servers.start().ready(), gitea.create_token()
    sign_in_and_add_project(page, server, provider, remote, forge_token)
    expect(page.get_by_role("row", name="#1")).to_contain_text("Completed")
    expect(page.get_by_role("row", name="Arabic")).to_contain_text("100%")

    page.get_by_role("link", name="Webhook", exact=True).click()
    page.get_by_role("button", name="Make a secret").click()
    secret = page.get_by_label("Secret").input_value()
    remote.add_webhook(page.get_by_label("URL").input_value(), secret)
    page.reload()
    expect(page.get_by_role("button", name="Replace the secret")).to_be_visible()
    page.get_by_role("link", name="Overview", exact=True).click()

    provider.requests.clear()
    repository.write("docs/index.md", "# Welcome\n\nRead the guide.\n\nThen ask us.\n")
    commit = repository.commit()
    remote.push(repository)
    page.get_by_role("link", name="#2").click()
    expect(page.locator("#state")).to_have_text("Completed")
    expect(page.locator("#status")).to_contain_text(commit[:12])
    expect(page.locator("dt:text-is('Cost') + dd")).to_have_text("Unknown")
    page.get_by_role("link", name="out/ar/index.md", exact=True).click()
    expect(page.locator("td[lang=ar][dir=rtl]")).to_have_text(accented("Then ask us."))
    expect(page.locator("td[lang=en][dir=ltr]")).to_have_text("Then ask us.")
    assert provider.units == ["Then ask us."] * 2
    assert {request.headers["Authorization"] for request in provider.requests} == {f"Bearer {KEY}"}

    page.go_back()
    [pull] = remote.pulls("all")
    expect(page.get_by_role("link", name="Open the pull request")).to_have_attribute("href", pull["html_url"])
    assert accented("Then ask us.") in remote.read("out/de/index.md")

    # Gitea also tells of Dragoman's own push, which must start nothing.
    eventually(lambda: server.output.count("POST /webhooks/1 202") >= 2)
    assert len(page.request.get(f"{server.url}/api/sessions").json()["items"]) == 2
    assert server.stop() == 0
    assert not [hidden for hidden in (KEY, forge_token, secret) if hidden in server.output]
    assert server.output.count(server.link.partition("=")[2]) == 1


def test_a_throttled_session_is_continued(page, servers, provider, gitea, remote, short_pauses):
    provider.fault = lambda exchange: len(provider.served) and rate_limited(0)
    provider.script += [None, rate_limited(0)]
    server = servers.start(**short_pauses).ready()
    sign_in_and_add_project(page, server, provider, remote, gitea.create_token())

    page.get_by_role("link", name="#1").first.click()
    expect(page.locator("#status")).to_contain_text(
        re.compile("8 attempts.*Continuation 1 of 6 follows after 60", re.S)
    )
    expect(page.locator("#failures h3")).to_have_text(["Stopped with the session"])
    page.get_by_role("link", name="Go to the continuation").click()
    expect(page.locator("#status")).to_contain_text("Waiting to start")

    provider.fault = lambda exchange: None
    server.skip_delay(2)
    expect(page.locator("#state")).to_have_text("Completed")
    expect(page.locator("#lineage .badge")).to_have_text(["Completed", "Failed"])
    assert sorted(provider.units) == ["Read the guide."] * 2 + ["Welcome"] * 2
    assert len(remote.pulls("all")) == 1 and remote.read("out/de/index.md") and remote.read("out/ar/index.md")
