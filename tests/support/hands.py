"""Working a lesson's figure: without a page, and with a browser's mouse and keyboard."""

import numpy as np

from lrbm.engine.jobs import complete
from lrbm.lessons.course import BUILT_IN, load_course
from lrbm.lessons.mechanism import scene_of
from lrbm.lessons.panes import Stroke

COURSE = load_course(BUILT_IN)
STEPS = {f"{lesson.name}/{step.name}": step for lesson in COURSE.lessons.values() for step in lesson.steps}
WITH_FIGURES = {place: step.figure for place, step in STEPS.items() if step.figure}
# For each figure, the step that gives it the most controls.
ONE_OF_EACH = {
    figure.name: place for place, figure in sorted(WITH_FIGURES.items(), key=lambda entry: len(entry[1].controls))
}


def inputs_of(scene):
    return [each for row in scene["rows"] for pane in row for each in pane["inputs"]]


class Hand:
    """Works the figure of a step, such as "gibbs/one-half-step", as the page would."""

    def __init__(self, place):
        self.setup = WITH_FIGURES[place]
        self.figure = complete(self.setup.starting({}))

    @property
    def scene(self):
        return scene_of(self.figure).data

    @property
    def numbers(self):
        return {each["label"]: each["text"] for each in self.scene["numbers"]}

    def work(self, label, *points, times=1):
        for _ in range(times):
            list(scene_of(self.figure).actions[label](Stroke(np.array(points or [(0.5, 0.5)]), True)) or ())

    def set(self, **controls):
        for name, value in controls.items():
            list(self.setup.set_control(self.figure, name, value) or ())


def open_figure(tab, place):
    """Turn an open Learn page to that step, and return its figure once it is drawn."""
    lesson, step = place.split("/")
    turn = "async place => (await import('lab/wire.js')).send('page', 'open', place)"
    assert tab.page.evaluate(turn, {"lesson": lesson, "step": step})
    return at_rest(tab)


def at_rest(tab):
    # A hand's inputs go one after the other, so between two of them no command is waiting for a moment.
    tab.page.evaluate("""async () => {
        for (let calm = 0; calm < 2; calm = Number(document.body.dataset.waiting) ? 0 : calm + 1)
            await new Promise((resolve) => setTimeout(resolve, 4))
    }""")
    (stage := tab.page.locator(".stage[data-state=ready]")).locator(".axes").first.wait_for(state="attached")
    return stage


def element_of(stage, about):
    """The element of one of a scene's inputs."""
    if about["kind"] == "surface":
        return stage.locator(f'.surface[data-label="{about["label"]}"]')
    return stage.get_by_role("button" if about["kind"] == "button" else "slider", name=about["label"], exact=True)


def point_in(element, x, y):
    """The window's coordinates of a place in that input's pane, which is given in shares."""
    element.scroll_into_view_if_needed()
    box = element.evaluate("element => element.closest('.area').getBoundingClientRect().toJSON()")
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(tab, element, *places):
    mouse = tab.page.mouse
    mouse.move(*point_in(element, *places[0]))
    mouse.down()
    for place in places[1:]:
        mouse.move(*point_in(element, *place))
    mouse.up()
    at_rest(tab)
