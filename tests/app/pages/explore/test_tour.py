"""The tour of Explore, and the links from its views to their lessons."""

from browser import expect

from lrbm.app.lesson_links import STEPS, lesson_links
from lrbm.app.pages.explore.tools import TOOLS
from lrbm.app.views.plain import PLAIN_VIEWS
from lrbm.lessons.course import BUILT_IN, load_course

IN_SIGHT = """(element) => {
    const {left, right, top, bottom} = element.getBoundingClientRect()
    return [top + 4, bottom - 4].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y)))
}"""


def test_every_link_names_a_step_of_the_course_and_a_course_without_it_has_none(tmp_path):
    lessons = load_course(BUILT_IN).lessons
    missing = [(name, step) for places in STEPS.values() for name, step in places if not lessons[name].step(step)]
    assert not missing
    assert {*PLAIN_VIEWS["explore"], *PLAIN_VIEWS["compare"]} <= set(STEPS)
    assert {name.removeprefix("tool-") for name in STEPS if name.startswith("tool-")} <= set(TOOLS)

    (tmp_path / "course.yaml").write_text("lessons: [local, judging]\nhidden: [mean-field]\n")
    (tmp_path / "judging.md").write_text("# Our own judging\n\nIn the place of the other.\n\n## Welcome\n\nHello.\n")
    links = lesson_links(load_course(BUILT_IN, tmp_path))
    assert {link["lesson"] for link in links.values()} == {"local"}
    assert (links["filters"]["step"], links["filters"]["title"]) == ("watch-the-filters", "Watch the filters")


def test_a_newcomer_moves_three_sliders_by_keyboard_and_sees_what_each_does(server, new_tab):
    tab = new_tab(server.url, viewport={"width": 1280, "height": 720}, reduced_motion="reduce").open()
    page, opening = tab.page, tab.shown("page")["settings"]
    tour = page.get_by_role("region", name="Tour")
    assert tour.is_hidden()
    tab.click("No tour, thanks")
    page.get_by_role("link", name="Learn").click()
    page.locator(".contents").wait_for()
    tab.click("Help")
    tab.click("Take a one-minute tour")

    def slide(stop, label, key, times, view, says):
        expect(tour).to_contain_text(f"{stop} of 3")
        expect(page.get_by_label(label, exact=True).and_(page.locator(":focus"))).to_be_in_viewport()
        page.keyboard.press("Enter")  # too early
        expect(tour.get_by_role("button", name="Next")).to_be_disabled()
        assert tab.view(view).evaluate(IN_SIGHT)
        before = tab.until(view, "!shown.badge || shown.badge.text === 'α = 0.00 oscillates'")
        for _ in range(times):
            page.keyboard.press(key)
        tab.settle()
        expect(tour).to_contain_text(says)
        after = tab.shown(view)
        page.set_viewport_size({"width": 390, "height": 700})  # the other stops are on a phone
        page.keyboard.press("Enter")
        return before, after

    before, after = slide(1, "Impact radius r", "ArrowLeft", 4, "filters", "3×3 pixels")
    assert before["filters"] != after["filters"]
    before, after = slide(2, "Lateral radius r′", "Home", 1, "filters", "lower row is gone")
    assert (bool(before["laterals"]), after["laterals"]) == (True, None)
    _, after = slide(3, "Damping α", "PageUp", 5, "settling", "The zigzag dies away")
    assert after["badge"]["tone"] == "good"
    expect(tour).to_contain_text("You have moved")
    page.keyboard.press("Enter")
    expect(tour).to_be_hidden()
    assert (tab.shown("page")["settings"], tab.shown("focus")["inhibition"]) == (opening, 0)
    assert page.locator(".tour-offer, .card:not(:has(.lesson-link))").count() == 0

    tab.view("settling").get_by_role("link", name="Lesson: Break it, then mend it").click()
    expect(page.get_by_role("heading", name="Break it, then mend it")).to_be_visible()
    page.wait_for_url("**?page=learn&lesson=mean-field&step=break-it-then-mend-it")
