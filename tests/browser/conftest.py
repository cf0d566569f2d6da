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
