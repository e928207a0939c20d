"""A student's own drawing in the lessons on memories and on the score."""

import pytest
from direct import Direct
from hands import WITH_FIGURES, drag, open_figure
from playwright.sync_api import expect

RECALL, _, CROWDING, *_ = (place for place in WITH_FIGURES if place.startswith("memories/"))
INK = """canvas => {
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, 16, 16).data.buffer)
    return [...pixels.keys()].filter((at) => pixels[at] !== pixels[0])
}"""


def test_a_drawing_is_recalled_and_is_still_there_in_a_later_step_after_a_reload(server, new_tab):
    tab = new_tab(server.url).open(page="learn")
    stage = open_figure(tab, RECALL)
    stage.get_by_role("button", name="Page 8").click()
    drag(tab, stage.locator('.surface[data-label="Paint the picture"]'), (0.22, 0.1), (0.22, 0.85), (0.85, 0.85))
    letter = [16 * row + 3 for row in range(1, 14)] + [16 * 13 + column for column in range(4, 14)]
    state = stage.locator('canvas[data-term="state"]')
    assert state.evaluate(INK) != letter
    stage.get_by_role("button", name="Recall").click()
    expect(stage.locator(".says")).to_have_text("The state is at rest, exactly page 8.")
    assert state.evaluate(INK) == letter
    tab.reload()
    assert open_figure(tab, CROWDING).locator("canvas").first.evaluate(INK) == letter


PAINTING = {"page": "learn", "lesson": "score", "step": "1"}


def work(tab, label, *points):
    tab.send("figure", "work", figure=tab.shown["figure"]["about"]["id"], label=label, points=list(points))
    return tab


def points(tab):
    numbers = tab.finish_work()["figure"]["scene"]["numbers"]
    return int(numbers[0]["text"]) if numbers else 0


def test_all_tabs_and_frames_share_one_painting_and_none_writes_over_it():
    first = Direct(query=PAINTING)
    second, ring = first.other_tab(**PAINTING), points(first)
    work(first, "Paint data", [0.5, 0.5])
    work(second, "Learn")
    assert points(first) == points(second) == ring + 8
    frame = Direct(first.files, history=first.history, name="3", query=PAINTING, embedded=["figure"])
    work(frame, "Paint data", [0.2, 0.2])
    assert points(first) == points(first.save().restarted(**PAINTING)) == ring + 16


@pytest.mark.parametrize("button", ["Clear", "Ring"])
def test_undo_brings_back_a_painting_after_a_restart_too(button):
    tab = work(Direct(query=PAINTING), "Clear")
    assert not tab.entries()  # the ring is nobody's work
    work(work(tab, "Paint data", [0.5, 0.5]), button)
    assert points(tab) != 8
    tab = tab.save().restarted(**PAINTING)
    assert tab.send("history", "download") and tab.send("history", "undo")
    assert points(tab) == 8


def test_a_page_that_was_drawn_on_gets_its_first_picture_back_and_undo_the_drawing():
    tab = Direct(query={"page": "learn", "lesson": "memories", "step": "1"})

    def page():
        return tab.finish_work()["figure"]["scene"]["rows"][0][1]["marks"]

    first = page()
    work(tab, "Paint the picture", [0.1, 0.1])
    own = page()
    work(work(tab, "Wipe or restore"), "Wipe or restore")
    assert page() == first != own
    assert tab.send("history", "undo")
    assert page() == own
