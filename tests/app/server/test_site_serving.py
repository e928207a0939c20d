"""`lrbm serve --in-browser`."""

import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from browser import ROOM_ADDRESS, ROOM_NAME, Server, expect
from static_site import LESSON


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    (lessons := tmp_path_factory.mktemp("lessons")).joinpath("ours.md").write_text(LESSON)
    flags = "--address", ROOM_ADDRESS, "--password", "sesame", "--prefix", "class/lab/", "--lessons", lessons
    with Server("--in-browser", "--capacity", 3, *flags) as running:
        yield running


def log_in(tab, link):
    tab.page.goto(link)
    tab.page.get_by_label("Class password").fill("sesame")
    with tab.page.expect_navigation():
        tab.page.get_by_role("button", name="Enter").click()


def test_a_room_logs_in_and_trains_over_plain_http(room, new_tab):
    tab = new_tab(room.url.replace(ROOM_ADDRESS, ROOM_NAME))
    log_in(tab, f"{tab.url.rstrip('/')}?preset=classroom&start=new&updates=20")
    assert tab.ready().until("page", "shown.progress.finished")["progress"]["backend"] == "wasm"
    assert tab.page.evaluate("[isSecureContext, navigator.serviceWorker, crypto.subtle]") == [False, None, None]
    tab.click("Share")
    expect(tab.page.get_by_role("dialog", name="Share")).to_contain_text("The link is copied.")
    tab.click("Close")
    tab.page.get_by_role("link", name="Learn").click()
    tab.page.get_by_role("link", name="Our own lesson").click()
    tab.click("Join")
    if sys.platform == "linux":
        assert tab.shown("page")["join"]["url"].startswith(f"{room.url}?page=learn&lesson=")
    tab.click("Close")

    tab.page.get_by_role("link", name="All lessons").click()
    tab.page.get_by_role("link", name="Gibbs sampling").click()
    tab.click("Projector")
    tab.click("Start a vote")
    tab.page.get_by_label("Lecturer's key").fill(room.key)
    tab.click("Unlock")
    expect(tab.page.locator(".ballot")).to_contain_text("0 have answered")
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{room.url}votes")
    assert "Traceback" not in room.log


def test_no_file_and_no_offline_copy_is_had_without_the_password(room, new_tab):
    tab = new_tab(room.url)
    log_in(tab, f"{room.url}?embed=none")  # a page that does not start the engine
    script = tab.page.evaluate("async () => (await import('lab/facts.js')).facts.site.workers") + "worker.js"
    assert tab.page.request.get(room.url + script).ok
    assert tab.page.request.get(f"{room.url}files/missing.bin").status == 404
    with pytest.raises(HTTPError, match="403"):
        urlopen(room.url + script)
    assert "Class password" in urlopen(f"{room.url}index.html").read().decode()

    tab.page.evaluate("""async () => {
        await caches.open(`lrbm:${new URL(".", location)}:an earlier build`)
        await navigator.serviceWorker.register("service-worker.js")
        setInterval(async () => { window.left = [...await caches.keys(), ...await navigator.serviceWorker.getRegistrations()] }, 50)
    }""")  # noqa: E501
    tab.page.wait_for_function("window.left?.length === 0")


def test_flags_for_a_computing_server_are_named_and_a_busy_port_costs_no_build(room, cli):
    assert "--in-browser ignores --capacity, --autosaves:" in room.log
    assert "Cannot listen" in cli.refusal("serve", "--in-browser", "--address", ROOM_ADDRESS, "--port", room.port)
