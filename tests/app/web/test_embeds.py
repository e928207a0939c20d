"""One view or one lesson step alone, in the frames of another origin's page."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest
from browser import FORBID_DATABASES, FORBID_STORAGE, Tab, before_the_worker_starts, expect
from direct import Direct
from static_site import SiteServer

TINY = {"preset": "classroom", "data": "bars-and-stripes-3", "start": "new", "updates": "30"}
FITS = """() => [document.documentElement, document.getElementById("page")].every(
    (each) => each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight)"""


@pytest.fixture
def course_page(tmp_path):
    """course_page(tab, host, *html) shows those frames on a page from that host, and returns a `Tab` for each."""
    (folder := tmp_path / "course" / "week").mkdir(parents=True)

    def show(tab, host, *html):
        (folder / "index.html").write_text(f"<!DOCTYPE html><link rel=icon href=data:,>{''.join(html)}", "utf-8")
        tab.page.goto(url := blog.url.replace("127.0.0.1", host))
        tab.faults.remove(f"A request to {url}")
        return [in_frame(each.content_frame()) for each in tab.page.query_selector_all("iframe")]

    with SiteServer(folder) as blog:
        yield show


def in_frame(frame):
    """A `Tab` that acts in that frame."""
    tab = Tab.__new__(Tab)
    tab.page = frame
    return tab


def iframe(tab, query, height=300):
    return f'<iframe src="{tab.url}?{query}" width="650" height="{height}"></iframe>'


def shared_html(tab, view):
    tab.click("Share")
    tab.set("What to embed", view)
    tab.set("Colours", "dark")
    html = tab.page.get_by_label("The HTML to embed").input_value()
    tab.click("Close")
    return html


def test_a_frame_gets_only_its_parts_and_leaves_the_history_alone(nothing_unexpected):
    own = Direct(query=TINY).train_to(5).save()
    before = dict(own.files.contents)
    frame = Direct(own.files, history=own.history, name="e1", query=TINY | {"seed": "3"}, embedded=["filters"])
    frame.train_to(9).send("page", "reset")
    assert set(frame.shown) == {"lab", "page", "filters"}
    frame.train_to(2).save().visitor.close()
    assert (frame.notices, own.save().files.contents, own.entries()) == ([], before, [])


def test_frames_from_share_leave_the_visitors_run_and_add_to_their_answers(tab, course_page):
    own = tab.open(**TINY, seed=5).until("page", "shown.progress.finished")
    view_html = shared_html(tab, "filters")
    address = urlsplit(unescape(re.search(r'src="([^"]+)"', view_html)[1]))
    assert dict(parse_qsl(address.query)) == tab.shown("lab")["link"] | {"embed": "filters", "theme": "dark"}
    tab.page.get_by_role("link", name="Learn").click()
    tab.page.get_by_role("link", name="Start:").click()
    tab.until("page", "shown.step")
    step_html = shared_html(tab, "step")

    # Another port of the same host: the frames see the storage of the lab that this very tab has just shown.
    view, step = course_page(tab.saved(), urlsplit(tab.url).hostname, view_html, step_html)
    view.ready().until("page", "shown.progress.finished")
    assert view.page.evaluate(FITS)
    expect(view.page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(view.page.locator(".card")).to_have_count(1)
    expect(view.page.locator(".controls label")).to_have_text(["Impact radius r", "Lateral radius r′"])
    view.set("Impact radius r", 1)
    view.click("Reset")
    expect(view.page.get_by_role("link", name="Open in LRBM Lab")).to_have_attribute(
        "href", re.compile(r"^\?page=explore&preset=classroom(?!.*embed).*&radius=1&")
    )
    step.page.frame_element().scroll_into_view_if_needed()
    step.ready().page.locator(".choice").first.click()
    step.click("Lock in and run")
    expect(step.page.locator(".feedback")).not_to_be_empty()
    expect(step.page.locator("span.unkept")).to_be_hidden()
    step.saved()

    assert tab.open().shown("page")["settings"] == own["settings"]
    assert (tab.shown("page")["progress"], tab.shown("history")["count"]) == (own["progress"], 0)
    tab.page.get_by_role("link", name="Learn").click()
    expect(tab.page.locator(".feedback")).not_to_be_empty()


@pytest.mark.on_site_too
def test_frames_work_on_another_site_without_storage_and_name_a_wrong_view(tab, course_page):
    # A private window refuses another site's frame all storage. Chromium's headless shell has no such rule.
    tab.page.add_init_script(FORBID_STORAGE)
    before_the_worker_starts(tab, FORBID_DATABASES)
    other_site = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}[urlsplit(tab.url).hostname]
    queries = "embed=settling&inhibition=1", "embed=step&lesson=2&step=4", "embed=<b>", "page=sweep&embed=curves"
    settling, step, wrong_view, wrong_page = course_page(tab, other_site, *(iframe(tab, query) for query in queries))
    expect(settling.ready().page.locator(".verdict")).to_contain_text("oscillates")
    settling.set("Damping α", 0.7)
    expect(settling.page.locator(".verdict")).to_contain_text("settles")
    assert settling.page.evaluate("async () => (await import('lab/storage.js')).canStore") is False
    expect(step.ready().page.get_by_text("Answers are not kept in this frame")).to_be_visible()
    expect(wrong_view.page.get_by_role("alert")).to_contain_text("has no view “<b>”; choose from fantasies, image")
    expect(wrong_page.page.get_by_role("alert")).to_contain_text("“sweep” has no views to embed")


def test_every_view_is_drawn_and_fits_its_frame(tab):
    tab.open(embed="curves")
    embeds = tab.page.evaluate("async () => (await import('lab/embed/link.js')).EMBEDS")
    for page in ("explore", "compare"):
        for name, about in embeds[page].items():
            tab.open(page=page, embed=name, data="bars-and-stripes-3", maps=2, updates=3)
            for width in (340, 680, 960):
                tab.page.set_viewport_size({"width": width, "height": about["height"]})
                expect(tab.page.locator(".card canvas").first).to_be_visible()
                tab.page.wait_for_function(FITS)
            expect(tab.page.locator(".notice")).to_have_count(0)
