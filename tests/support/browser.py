"""Headless Chromium, for pages that must work from a file with no network.

A test module takes the fixture with `chromium = browser.chromium`.
"""

import io
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def chromium():
    """For one module at a time, since Playwright keeps an event loop running in this thread."""
    program = next(filter(None, map(shutil.which, NAMES)), None)
    assert program, "these tests need chromium on the PATH; `make browser` installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def opened(chromium, path, place="", **options):
    """The page, with Playwright's options for a context. It may raise no error and ask for nothing
    outside its own folder; a request that its security policy blocks counts as an error."""
    path, faults = Path(path).resolve(), []
    allowed = (f"{path.parent.as_uri()}/", "blob:", "data:", "about:")
    with chromium.new_context(
        **{"viewport": {"width": 960, "height": 600}, "offline": True} | options
    ) as context:
        context.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda failure: faults.append(failure.error.message))
        page = context.new_page()
        page.goto(path.as_uri() + place)
        yield page
    assert faults == []


def pixels_of(page_or_element):
    """What is on the screen, as rows of RGB."""
    return np.array(Image.open(io.BytesIO(page_or_element.screenshot())).convert("RGB"), int)
