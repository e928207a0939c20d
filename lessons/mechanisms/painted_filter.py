"""A hidden unit whose weights the student paints, and the digits that it then looks for."""

import numpy as np

from ..experiment import choice
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import digit_labels, digits
from .digit_pad import brushed, first_pixel
from .window_marks import sheet

_DIGITS = 1000
_SHOWN = 9
_COUNTED = 50


class PaintedFilter(Mechanism):
    """A filter is the pattern that a unit looks for."""

    title = "Paint a filter"
    hint = "Paint one unit's weights: red wants ink, and blue wants paper. Can you make it look for a 0, or a 7?"
    settings = {"brush": choice("Brush", "+1 (red)", "−1 (blue)")}
    controls = ("brush",)
    explore = {"preset": "table1-rbm", "tool": "all_filters"}

    def start(self) -> None:
        self.digits, self.labels = digits(slice(_DIGITS)), digit_labels()[:_DIGITS]
        self.weights, self.paints = np.zeros(self.digits.shape[1:], np.float32), 1
        self.weights[3:13, 7:9], self.weights[5:11, 4:6], self.weights[5:11, 10:12] = 1, -1, -1

    @property
    def brush(self) -> int:
        return 1 if self.values["brush"].startswith("+") else -1

    def paint(self, stroke: Stroke) -> None:
        """A stroke that begins on its own colour erases."""
        if stroke.begins:
            self.paints = 0 if self.weights[first_pixel(stroke)] == self.brush else self.brush
        self.weights[brushed(stroke, len(self.weights))] = self.paints

    def draw(self, scene: Scene) -> None:
        inputs = (self.digits * self.weights).sum(axis=(1, 2))
        order = np.argsort(-inputs, kind="stable")
        scene.formula(r"\term{input}{\text{input}} = \textstyle\sum_i \term{w}{w_i}\, \term{v}{v_i}")
        pane = scene.picture(f"Filter: paint {self.values['brush']}", self.weights, limit=1.3, term="w")
        pane.box((0, len(self.weights)), (0, len(self.weights)), "red" if self.brush > 0 else "blue", width=3)
        pane.surface("Paint the weights", self.paint, step=(1, 1))
        sheet(scene, "Turn it on most", self.digits[order[:_SHOWN]], 3, term="v")
        sheet(scene, "Turn it on least", self.digits[order[: -_SHOWN - 1 : -1]], 3, term="v")
        scene.button("Clear", lambda: self.weights.fill(0), enabled=bool(self.weights.any()))
        scene.number("Weights in use", f"{np.count_nonzero(self.weights)} of {self.weights.size}", term="w")
        scene.number("Largest input", f"{inputs.max():z.0f}".replace("-", "−"), term="input")
        scene.number("Smallest input", f"{inputs.min():z.0f}".replace("-", "−"), term="input")
        counts = np.bincount(self.labels[order[:_COUNTED]])
        favourites = f"Of its {_COUNTED} favourites among {_DIGITS:,} digits, {counts.max()} are a {counts.argmax()}."
        scene.say(favourites if np.ptp(inputs) else "With these weights, all digits are the same to the unit.")


MECHANISMS = {"painted-filter": PaintedFilter}
