"""A live vote, as the lecturer and a student see it."""

import pytest
from browser import expect

STEP = {"page": "learn", "lesson": "gibbs", "step": "count-the-visits"}


def shares(tab):
    return [label.locator(".share").all_inner_texts() for label in tab.page.locator(".choice:visible").all()]


@pytest.mark.on_site_too
def test_a_room_votes_twice_before_anyone_learns_the_answer(tab, server, on_site, new_tab):
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    tab.open(**STEP).click("Projector")
    start = tab.page.get_by_role("button", name="Start a vote")
    if on_site:
        expect(tab.page.locator(".choice .letter").first).to_have_text("A")
        assert start.is_hidden()
        assert not [url for url in asked if url.endswith("/votes")]
        return
    student = new_tab(server.url, viewport={"width": 390, "height": 800}).open(page="learn")
    start.click()
    tab.page.get_by_label("Lecturer's key").fill(server.key)
    tab.click("Unlock")
    try:
        student.click("Go to the vote")
        ballot, count = student.page.locator(".ballot"), tab.page.locator(".answered")
        ballot.get_by_role("radio").nth(0).check()
        expect(count).to_have_text("1 has answered")
        expect(student.reload().page.locator(".ballot input").first).to_be_checked()
        ballot.get_by_role("radio").nth(1).check()
        expect(ballot).to_contain_text("Your vote for B is counted")
        assert student.page.get_by_role("button", name="Lock in and run").is_hidden()
        assert student.page.get_by_role("group", name="Vote").is_hidden()

        tab.reload().page.get_by_role("button", name="Show the split").dblclick()
        expect(ballot).to_contain_text("You voted B")
        assert shares(tab)[:3] == shares(student)[:3] == [["0%"], ["100%"], ["0%"]]
        expect(count).to_have_text("1 has answered")
        tab.click("Vote again")
        ballot.get_by_role("radio").nth(2).check()
        expect(ballot).to_contain_text("Your vote for C is counted")
        assert student.shown("page")["record"]["answer"] is None
        tab.click("Show the split")
        expect(ballot).to_be_hidden()
    finally:  # the server is shared
        tab.page.evaluate("document.querySelector('.desk [title^=Let]:not([hidden])')?.click()")
    assert shares(tab)[:3] == [["0%", "0%"], ["100%", "0%"], ["0%", "100%"]]
    tab.page.wait_for_function("document.querySelector('.question').getBoundingClientRect().bottom <= innerHeight")
    expect(student.page.get_by_role("button", name="Lock in and run")).to_be_in_viewport()
    student.click("Lock in and run")
    assert student.shown("page")["record"]["answer"] == 2

    tab.click("Join")
    assert server.key not in tab.page.content() + tab.page.url + "".join(asked) + server.log
