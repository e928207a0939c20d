import pytest
from browser import Server, Tab, launch
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


# Not for the whole session: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def new_tab(chromium):
    """new_tab(url, **context options) is another visitor. No test may leave a script error or an outside request."""
    tabs = []

    def make(url, **options):
        options = {"viewport": {"width": 1366, "height": 768}} | options
        tabs.append(Tab(chromium.new_context(**options), url))
        return tabs[-1]

    yield make
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.page.context.close()
    assert not faults


@pytest.fixture
def tab(server, new_tab):
    """A visitor of the shared server, who has yet to `open` a page."""
    logged = len(server.log)
    yield new_tab(server.url)
    assert "Traceback" not in server.log[logged:]
