"""A Chromium page that fails its test on a console error or a request that leaves the origin."""

import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.lab import Lab

PATIENCE_MS = 15_000


@pytest.fixture(scope="package")
def chromium():
    found = os.environ.get("STEEPEST_CHROMIUM") or shutil.which("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=found, args=["--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()


@contextmanager
def _watched(chromium, origin, options):
    defaults = {
        "viewport": {"width": 1366, "height": 768},
        "permissions": ["clipboard-read", "clipboard-write"],
    }
    context = chromium.new_context(**defaults | options)
    context.set_default_timeout(PATIENCE_MS)
    lab = Lab(context.new_page(), origin)
    errors = []
    lab.page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    lab.page.on("pageerror", lambda error: errors.append(error.stack))
    yield lab
    context.close()
    assert [e for e in errors if not any(text in e for text in lab.expected_errors)] == []
    own = (f"{origin}/", f"blob:{origin}/", "data:")
    assert [request.url for request in lab.requests if not request.url.startswith(own)] == []


@pytest.fixture
def new_lab(chromium, server):
    """Makes a `Lab` on a blank page. Keyword arguments are those of Playwright's `new_context`."""
    with ExitStack() as labs:
        yield lambda origin=server, **options: labs.enter_context(
            _watched(chromium, origin, options)
        )


@pytest.fixture
def blank(new_lab):
    return new_lab()


@pytest.fixture
def lab(blank):
    """The opening comparison."""
    return blank.open()
