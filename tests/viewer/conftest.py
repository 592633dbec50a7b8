import os
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import EXAMPLE
from playwright.sync_api import expect, sync_playwright

from cobkit.base.settings import Settings
from cobkit.sim.discovery import find_units
from cobkit.viewer.server import ViewServer
from cobkit.viewer.studio import Studio
from cobkit.workspace import Workspace

WINDOWS = {"laptop": {"width": 1280, "height": 720}, "narrow": {"width": 380, "height": 760}}
PATIENCE_MILLISECONDS = 60_000
BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]


@pytest.fixture
def game(write):
    """A copy of the example game, in the working folder."""
    return Path(shutil.copytree(EXAMPLE, "game"))


@pytest.fixture
def serve():
    """Starts a server for a path, and stops it after the test."""
    with ExitStack() as stack:

        def start(path):
            refs = find_units([str(path)], Workspace()).units
            server = stack.enter_context(ViewServer(Studio(refs, None, Settings(), Workspace, [str(path)])))
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


# While Playwright runs, it holds the thread's event loop, which the tests of other folders need.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture(params=WINDOWS)
def page(browser, request):
    """A tab of each width. An error in the page, or a request to another place, fails the test."""
    # Half the pixels each way keep drawing without a graphics card quick.
    page = browser.new_page(viewport=WINDOWS[request.param], device_scale_factor=0.5, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    problems, addresses = [], []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda sent: addresses.append(sent.url))
    yield page
    home = page.url.partition("#")[0]
    page.close()
    assert problems == []
    assert [address for address in addresses if not address.startswith((home, "data:"))] == []
