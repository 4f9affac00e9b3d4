"""A real Chromium, driven by Playwright."""

import pytest

from tests.support.programs import require

# No calls home: the tests need nothing but loopback.
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


# Playwright holds an event loop while it runs, so it must be gone before another module's async tests start.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=require("chromium"), args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab with no cookies. A script error, or anything that the content security policy blocks, fails the test."""
    context = browser.new_context(viewport={"width": 1180, "height": 800})
    context.set_default_timeout(60_000)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert not faults
