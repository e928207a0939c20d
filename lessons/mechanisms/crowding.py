"""One picture among ever more random patterns, until their crosstalk drowns it."""

import numpy as np

from ..experiment import whole
from ..experiments.hopfield import Network, hebb, random_patterns
from ..experiments.sketches import SIDE, ink
from ..mechanism import Mechanism
from ..scenes import Scene
from .sketchbook import Sketchbook

_UNITS = SIDE**2
_MOST = 90
_DOTS_KEPT = 400


class Crowding(Mechanism):
    """Random patterns are as unlike a drawing as they are unlike each other, so it fares as any of them does."""

    title = "How much fits?"
    hint = "Drag the knob to store more random patterns beside your picture. The network always starts on the picture."
    settings = {"patterns": whole("Patterns", 10, 1, _MOST)}
    explore = {"preset": "classroom"}
    drawing_of = "memories"

    def start(self) -> None:
        self.book = Sketchbook(self.drawing)
        self._seen: dict[tuple[int, int], None] = {}  # each load that was tried, with what came of it
        self.draw_others()

    def draw_others(self) -> None:
        self.others = random_patterns(_MOST - 1, _UNITS, self.rng)
        self._recall()

    def store(self, load: float, _: float) -> None:
        self.values["patterns"] = int(np.clip(round(load * _UNITS), 1, _MOST))
        self._recall()

    def _repainted(self) -> None:
        self._seen = {}
        self._recall("A new picture, so the chart starts afresh. ")

    def _recall(self, event: str = "") -> None:
        self._event = event
        picture, count = self.book.pattern, self.values["patterns"]
        network = Network(hebb(np.vstack([picture, self.others[: count - 1]])), picture)
        self.outvoted, self.votes = network.outvoted, picture * network.inputs
        # The same order of updates each time, so that a load gives the same end whenever the knob comes back to it.
        self.end = network.settle(np.random.default_rng(0))
        self.wrong = int((self.end != picture).sum())
        self._seen = dict.fromkeys([*self._seen, (count, self.wrong)][-_DOTS_KEPT:])

    def draw(self, scene: Scene) -> None:
        count, first = self.values["patterns"], len(self.outvoted)
        scene.formula(
            r"a_i \approx \term{pictures}{x_i} + \term{crosstalk}{\text{crosstalk}} \qquad"
            r"\text{its typical size} = \sqrt{\term{load}{P / N}}"
        )
        page = self.book.show_page(scene, "Your picture x", self._repainted)
        places = np.column_stack(divmod(self.outvoted, SIDE))[:, ::-1] + 0.5
        page.dots(places, "orange", radius=4, term="crosstalk", name="outvoted by crosstalk")
        scene.picture("Where it settles", ink(self.end))
        self._draw_chart(scene, count)
        scene.number("Patterns P", f"{count} = {count / _UNITS:.2f} N", term="load")
        scene.number("Size of the crosstalk", f"{self.votes.std():.2f}", term="crosstalk")
        scene.number("Outvoted at first", f"{first}", term="crosstalk")
        scene.number("Wrong at the end", f"{self.wrong}")
        scene.button("Other random patterns", self.draw_others)
        outvoted = f"Crosstalk outvotes {first} of the {_UNITS} pixels, which leads to {self.wrong} wrong."
        scene.say(self._event + (outvoted if first else "No pixel is outvoted, so the picture stays."))

    def _draw_chart(self, scene: Scene, count: int) -> None:
        load, axes = count / _UNITS, ("patterns for each unit, P / N", "wrong pixels, %")
        pane = scene.pane("What you have tried", (0, _MOST / _UNITS), (-9, 55), axes=axes, aspect=1.3)
        pane.dots(np.array([*self._seen]) * [1 / _UNITS, 100 / _UNITS], radius=3, opacity=0.6)
        pane.line([load, load], [-9, 55], "muted", width=1, dashed=True, term="load")
        pane.dots([load, 100 * self.wrong / _UNITS], radius=6)
        reading = f"{count} patterns"
        pane.handle("Patterns stored", load, -9, self.store, step=(2 / _UNITS, 0), reading=reading, term="load")


MECHANISMS = {"crowding": Crowding}
