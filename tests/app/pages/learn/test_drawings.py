"""A student's own drawing in the lesson on memories."""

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
