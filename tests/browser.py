"""A real browser, for tests of the gallery."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")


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


def handout(page, path, paper):
    """Print the page, on which no sheet may end with a heading or a section's opening, and return its text."""
    page.pdf(path=path, format=paper)
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    headings = [_unspaced(words) for words in page.locator(".exhibit h3, .input > summary").all_text_contents()]
    openings = [_unspaced(words) for words in page.locator("section > header").all_text_contents()]
    for sheet in text.split("\f")[:-1]:
        *_, last_line, _page_number = filter(None, map(_unspaced, sheet.splitlines()))
        assert last_line not in headings
        assert not any(opening.endswith(last_line) for opening in openings), last_line
    return text


def _unspaced(text):
    return "".join(text.split())
