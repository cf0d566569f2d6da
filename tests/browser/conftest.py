import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from driver import Viewer
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def visit(browser):
    """Opens a file or an address. The test fails on any console error or outside request."""
    viewers = []

    def open_viewer(target, **options):
        url = target.resolve().as_uri() if isinstance(target, Path) else target
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 1000}, **options})
        viewers.append(Viewer(page, url))
        return viewers[-1]

    yield open_viewer
    for viewer in viewers:
        viewer.page.close()
    assert [problem for viewer in viewers for problem in viewer.problems] == []


@pytest.fixture
def write_page(cem):
    def write(*arguments, status=0):
        done = cem.run(*arguments, "--html", "page.html")
        assert done.returncode == status, done.stderr
        return Path("page.html")

    return write


@pytest.fixture
def eval_page(write_page, policy):
    return write_page("eval", policy, "--episodes", 5)


@pytest.fixture
def serve(cem):
    """Starts `cem view` and returns its address."""
    with ExitStack() as servers:

        def start(target):
            command = [cem.path, "view", target, "--port", "0"]
            server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            servers.enter_context(server)
            servers.callback(server.terminate)
            return re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

        yield start
