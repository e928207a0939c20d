"""A lecturer's picture, data and Python, in the lab that runs in a browser."""

from playwright.sync_api import expect


def test_a_lesson_with_a_picture_data_and_python_is_worked_to_its_end(site_server, new_tab):
    tab = new_tab(site_server.url).open(page="learn", lesson="corners")
    picture = tab.page.get_by_role("img", name="Four images, each with ink in one corner")
    expect(picture).to_have_js_property("naturalWidth", 416)

    tab.until("figure", "shown.scene")
    blank = tab.shown("figure")["scene"]["numbers"]
    tab.page.locator(".stage [data-label='Paint']").click(force=True)  # the image lies above it
    expect(tab.page.locator(".stage")).to_contain_text("1 pixels have ink")
    assert tab.shown("figure")["scene"]["numbers"] != blank

    tab.page.evaluate("async () => (await import('lab/wire.js')).send('page', 'answer', {choice: 0})")
    expect(tab.page.locator(".feedback")).to_contain_text("Right.")
    assert float(tab.page.locator(".feedback .measured").inner_text()) > 2

    tab.click("Open in Explore")
    tab.until("page", "shown.source?.data === 'corners.csv'")
