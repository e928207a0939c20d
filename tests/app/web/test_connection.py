"""A page in a hostile place: no socket, no storage, a limit on changes of address."""

import asyncio
import re

import pytest
from bokeh.util.token import generate_jwt_token, generate_session_id
from browser import FORBID_STORAGE
from playwright.sync_api import expect
from tornado.websocket import websocket_connect

# Sockets go to a path that the lab does not have, until the page has been loaded that often.
BLOCK_SOCKETS = """
if (window === top) sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1
if (sessionStorage.loads <= %d) {
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols) { super(url.replace("/ws", "/blocked"), protocols) }
  }
}"""


def forgive_sockets(tab):
    tab.faults[:] = [fault for fault in tab.faults if not re.search("websocket|connect", fault, re.IGNORECASE)]


@pytest.mark.short
def test_a_session_that_a_returning_socket_makes_names_no_other_host(server):
    async def pull_document():
        token = generate_jwt_token(generate_session_id())
        socket = await websocket_connect(f"ws{server.url[4:]}ws", subprotocols=["bokeh", token])
        for _ in range(3):  # the server reads nothing before it has sent this greeting
            await socket.read_message()
        for piece in ('{"msgid": "1", "msgtype": "PULL-DOC-REQ"}', "{}", "{}"):
            await socket.write_message(piece)
        pieces = [await socket.read_message() for _ in range(3)]
        socket.close()
        return pieces[-1]

    document = asyncio.run(asyncio.wait_for(pull_document(), 60))
    assert "connectLab" in document
    assert not re.findall(r"https?://\S+", document)


def test_a_blocked_socket_is_tried_again_and_then_explained(tab):
    tab.page.add_init_script(BLOCK_SOCKETS % 3)
    tab.page.goto(f"{tab.url}?page=learn")
    expect(tab.page.locator("#status")).to_contain_text("(a WebSocket) does not get through")
    assert tab.page.evaluate("sessionStorage.loads") == "3"
    tab.page.get_by_role("button", name="Try again").click()
    expect(tab.ready().page.locator(".contents")).to_be_visible()
    forgive_sockets(tab)


def test_an_unlisted_host_is_told_the_flag(server, new_tab):
    host = f"unlisted.localhost:{server.port}"
    tab = new_tab(f"http://{host}/")
    tab.page.goto(tab.url)
    expect(tab.page.locator("#status")).to_contain_text(f"--allow-host {host}")
    forgive_sockets(tab)


def test_without_storage_the_lab_works_and_says_what_it_cannot_keep(tab):
    tab.page.add_init_script(FORBID_STORAGE)
    tab.open(page="learn", lesson=2, step=2)
    expect(tab.page.locator(".notice")).to_have_count(0)  # the cookie finds the work again

    tab.page.route("**/remember", lambda route: route.fulfill(body=""))
    tab.reload()
    expect(tab.page.locator(".notice")).to_contain_text("will not be found again")
    tab.click("Projector")
    tab.click("Switch between light and dark")
    expect(tab.page.locator("html")).to_have_attribute("data-theme", "dark")


def test_the_address_keeps_within_webkits_limit_and_catches_up(tab):
    changes, link = tab.open(page="learn").page.evaluate("""async () => {
        const {currentLink, showAddress} = await import("lab/address.js"), replace = history.replaceState.bind(history)
        let changes = 0
        history.replaceState = (...rest) => { changes++; replace(...rest) }
        for (let step = 1; step <= 500; step++) showAddress({step}, false)
        return [changes, currentLink()]
    }""")
    assert changes < 40
    assert link == f"{tab.url}?step=500"
    expect(tab.page).to_have_url(link)
