import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import from_the_guide, install_plugin


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """That of a server which has the guide's command installed."""
    install_plugin(
        folder := tmp_path_factory.mktemp("plugins"), "tally", "commands", "tally", from_the_guide("tally.py")
    )
    command = [sys.executable, "-m", "hginterop", "app", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, "PYTHONPATH": str(folder)}
    ) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="session")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, address):
    """The page on a laptop's screen. It must raise no error, and fetch nothing from elsewhere."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
    page.goto(address)
    yield page
    context.close()
    assert not faults
