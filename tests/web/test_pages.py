"""The pages in a real Chromium, over records that are put in place directly."""

import re
import socket
import threading
from datetime import timedelta
from decimal import Decimal

import pytest
import uvicorn
from playwright.sync_api import expect

from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.store.projects import update_project
from dragoman.web.rendering import dollars, duration
from tests.web.records import FORGE, now, problem

MARKUP = """<img class=planted src=x onerror=alert(1)>"'{{7*7}}"""
DIGEST = "registry.invalid/dragoman@sha256:" + "ab" * 32

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@pytest.fixture
def operator(site, page, address):
    """Signed in, in `page`."""
    account = site.account("operator", True)
    page.context.add_cookies([{"name": "dragoman", "value": site.key(account, "login")[1], "url": address}])
    return account


def test_markup_stays_text_and_every_page_fits_a_phone(site, operator, page, address):
    long_markup = MARKUP + "w" * 50
    project = site.project(
        operator,
        long_markup,
        poll_error=MARKUP,
        default_branch=MARKUP,
        model=MARKUP,
        coverage={MARKUP: {"current": 1, "total": 2}},
        requested_commands=[[long_markup]],
        pull_request_url="javascript:alert(1)",
    )
    site.credential(operator, long_markup)
    failure = problem(MARKUP + "\udcff", long_markup, FailureKind.MARKDOWN_UNIT, MARKUP, 3)
    pairs = [(long_markup, f"<g1>{long_markup}</g1>")]
    items = [
        {"name": long_markup, "pairs": pairs, "notes": [MARKUP]},
        {"name": MARKUP, "pairs": pairs, "failure": failure},
    ]
    columns = {"engine": DIGEST, "release_verdict": MARKUP, "pull_request_url": "javascript:alert(1)"}
    site.session(project, Ending.ERROR, failure, items, **columns)

    page.set_viewport_size({"width": 360, "height": 740})
    for path in [
        *("/", "/operator", "/sessions", "/credentials", "/credentials/1", "/credentials/1/remove", "/projects/new"),
        *(f"/projects/1{tab}" for tab in ("", "/settings", "/webhook", "/remove")),
        *(f"/sessions/1{item}" for item in ("", "/items/0", "/items/1")),
    ]:
        page.goto(address + path)
        seen = page.evaluate("""() => ({
            text: document.body.textContent,
            planted: document.querySelectorAll(".planted, [href^=javascript]").length,
            unlabelled: [...document.querySelectorAll("input:not([type=hidden]), select")]
                .filter((field) => !field.labels.length && !field.ariaLabel).length,
            overflow: document.documentElement.scrollWidth - innerWidth,
        })""")
        assert MARKUP in seen.pop("text"), path
        assert seen == {"planted": 0, "unlabelled": 0, "overflow": 0}, path


def test_a_session_is_followed_live_and_cancelled_by_keyboard(site, operator, page, address):
    session = site.session(site.project(operator), None, items_planned=2, progress=0.1)
    page.goto(f"{address}/sessions/{session.id}")
    expect(page.locator("dt:text-is('Engine') + dd")).to_have_text("Not recorded.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for _ in "Projects", "Site", "Cancel":
        page.keyboard.press("Tab")

    site.item(session, 0, locale="ar_EG", pairs=[("Open <g1/>", "افتح <g1/>")])
    wait = {"wait_reason": "The provider is limiting requests.", "wait_until": now() + timedelta(minutes=5)}
    site.do(lifecycle.annotate, session, progress=0.5, requests=1, pull_request_url=f"{FORGE}/pulls/7", **wait)
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.5")
    expect(page.locator("#status")).to_contain_text("The provider is limiting requests.")
    expect(page.locator("dt:text-is('Cost') + dd")).to_have_text("Unknown")
    expect(page.locator("td[lang=ar-EG]")).to_have_css("direction", "rtl")
    expect(page.locator("td[lang=ar-EG] code")).to_have_css("direction", "ltr")

    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#state")).to_have_text("Cancelled")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#state")).to_have_text("Queued")


def test_a_failed_session_gives_its_reasons_and_the_command_can_be_allowed(site, operator, page, address):
    project = site.project(operator, requested_commands=[["./check", "é  x"]])
    failure = problem("The reply lost <g2/>.", "Run again.", FailureKind.MARKDOWN_UNIT, "docs/3.md", 48)
    items = [{"name": f"{number}.md", "failure": failure} for number in range(11)]
    columns = {"engine": DIGEST, "release_verdict": "It failed before the rollout.", "cost": "1.5", "requests": 2}
    site.session(project, Ending.ITEMS_FAILED, problem(), items, **columns)
    page.goto(f"{address}/sessions/1")
    shown = page.inner_text("main")
    for fact in (
        DIGEST,
        "before the rollout",
        "waiting will not mend",
        "$1.50",
        "docs/3.md:48",
        "lost <g2/>",
        "Run again",
    ):
        assert fact in shown
    page.locator("#failures").get_by_role("link", name="Next page").click()
    expect(page.locator("#failures h3")).to_have_text(["docs/de/10.md"])

    page.get_by_role("link", name="review and allow it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Permissions")
    site.do(update_project, project.id, requested_commands=[["./swapped"]])
    page.get_by_role("button", name="Allow this command").click()
    expect(page.get_by_role("button", name="Revoke this command")).to_be_visible()
    assert site.reread(project).allowed_commands == [("./check", "é  x")]


def test_forms_keep_their_input_and_change_only_what_was_changed(site, operator, page, address):
    page.goto(f"{address}/projects/new")
    page.get_by_label("Repository URL").fill(f"{FORGE}/team/site.git")
    page.get_by_label("Forge", exact=True).select_option("gitlab")
    page.get_by_label("Look for new commits").select_option("")
    page.get_by_text("More settings").click()
    page.get_by_label("Publish drafts").check()
    page.get_by_label("Model (optional)").fill("gpt")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_focused()
    expect(page.locator("[aria-invalid]")).to_have_accessible_description(re.compile("no known provider prefix"))
    page.get_by_label("Model (optional)").fill("pseudo")
    page.keyboard.press("Enter")

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Name").fill("Renamed")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your changes are saved.")).to_be_visible()
    saved = page.request.get(f"{address}/api/projects/1").json()
    wanted = {"name": "Renamed", "forge": "gitlab", "poll_seconds": None, "allow_drafts": True, "model": "pseudo"}
    assert wanted.items() <= saved.items()

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Remove the project").click()
    page.get_by_role("button", name="Remove the project").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Add your first project")


@pytest.mark.parametrize(
    ("cost", "shown"),
    [(None, "Unknown"), ("0", "$0.00"), ("0.0004", "Under $0.001"), ("0.0123", "$0.012"), ("1234.5", "$1,234.50")],
)
def test_a_cost_is_never_rounded_to_nothing(cost, shown):
    assert dollars(cost and Decimal(cost)) == shown


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0.2, "1 second"), (59, "59 seconds"), (300, "5 minutes"), (86400, "1 day")]
)
def test_a_duration_is_told_in_its_largest_unit(seconds, shown):
    assert duration(seconds) == shown
