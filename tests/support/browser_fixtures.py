"""Servers, sites and browsers, as fixtures.

Each imports its own driver, so that the engine's tests run on a machine that has none of them.
"""

import pytest
from static_site import TOLD_OF_CLEARING, SiteServer, built_site


def pytest_addoption(parser):
    parser.addoption("--on-site", action="store_true", help="run the pages' browser tests on a site, and not a server")


def pytest_generate_tests(metafunc):
    if "server" in metafunc.fixturenames:
        if metafunc.config.getoption("--on-site"):
            is_barred = metafunc.definition.get_closest_marker("server_only")
            marks = [pytest.mark.skip("it is about the server")] if is_barred else []
            metafunc.parametrize("server", [pytest.param("site", marks=marks)], indirect=True)
        elif metafunc.definition.get_closest_marker("on_site_too"):
            metafunc.parametrize("server", ["panel", "site"], indirect=True)


@pytest.fixture(scope="session")
def panel_server():
    from browser import Server

    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """A site, built once for all of pytest's processes. Change only a copy of it."""
    own = tmp_path_factory.getbasetemp()
    return built_site(own.parent if own.name.startswith("popen-gw") else own)


@pytest.fixture(scope="session")
def site_server(site_folder):
    with SiteServer(site_folder) as running:
        yield running


@pytest.fixture
def server(request):
    """The shared `lrbm serve`. A test that is marked `on_site_too` runs a second time, with a site in its place."""
    return request.getfixturevalue(f"{getattr(request, 'param', 'panel')}_server")


@pytest.fixture
def on_site(server):
    return isinstance(server, SiteServer)


# Not for the whole session: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    from browser import launch

    with sync_api.sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def new_tab(chromium):
    """new_tab(url, **context options) is another visitor. No test may leave a script error or an outside request."""
    from browser import Tab

    tabs = []

    def make(url, **options):
        options = {"viewport": {"width": 1366, "height": 768}} | options
        (context := chromium.new_context(**options)).add_init_script(TOLD_OF_CLEARING)
        tabs.append(Tab(context, url))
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


@pytest.fixture(scope="module")
def _running_firefox():
    import firefox as stock_firefox

    if not stock_firefox.PROGRAM:
        pytest.skip("Firefox is not installed")
    with stock_firefox.launch() as running:
        yield running


@pytest.fixture
def firefox(_running_firefox):
    """A module's one tab in Firefox. No test may leave a script error or an outside request."""
    _running_firefox.faults.clear()
    yield _running_firefox
    _running_firefox.resize(1366, 768)  # which also reads the last events
    assert not _running_firefox.faults
