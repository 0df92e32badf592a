"""A real browser, for tests of the gallery."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def opened(browser, address, **options):
    """Yield a page, which must have no error in its scripts, and ask for nothing outside its own folder."""
    with browser.new_context(**options) as context:
        page = context.new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        yield page
    assert not errors
    assert all(url.startswith((address.rpartition("/")[0], "data:")) for url in requests)


def top_of(page, selector):
    return page.locator(selector).evaluate("element => element.getBoundingClientRect().top")
