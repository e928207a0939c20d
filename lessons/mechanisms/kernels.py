"""The parts of a convolutional RBM: a kernel that slides, and a block of units with one seat."""

from functools import partial

import numpy as np

from ..experiment import array
from ..experiments.convolution import SOBEL, correlation, pooled_block
from ..experiments.enumeration import sigmoid
from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import A_THREE, digits
from .digit_pad import last_pixel
from .window_marks import cell_box

_HEAVIEST = 2
_UNITS = {"h₁": "blue", "h₂": "orange", "h₃": "green", "h₄": "pink"}
_STRONGEST_INPUT = 8


class Kernel(Mechanism):
    """The response is filled in wherever the student has slid the kernel."""

    title = "Slide a kernel"
    hint = "Drag the kernel over the digit: it leaves its response behind. Click one of its weights to change that."
    explore = {"preset": "crbm", "tool": "all_filters"}

    def start(self) -> None:
        self.kernel, self.digit, self.cell = SOBEL.copy(), A_THREE, (1, 1)
        self.seen = np.zeros(self.image.shape, bool)
        self.seen[self.cell] = True

    @property
    def image(self) -> np.ndarray:
        return digits([self.digit])[0]

    def slide(self, stroke: Stroke) -> None:
        columns, rows = stroke.points.astype(int).T
        self.seen[rows, columns], self.cell = True, last_pixel(stroke)

    def raise_weight(self, row: int, column: int) -> None:
        """From the heaviest it goes round to the most negative."""
        self.kernel[row, column] = (self.kernel[row, column] + _HEAVIEST + 1) % (2 * _HEAVIEST + 1) - _HEAVIEST

    def turn(self) -> None:
        self.kernel = np.rot90(self.kernel, -1).copy()

    def next_digit(self) -> None:
        self.digit = (self.digit + 1) % 1000

    def draw(self, scene: Scene) -> None:
        (row, column), response = self.cell, correlation(self.image, self.kernel)
        products = self.kernel * np.pad(self.image, 1)[row : row + 3, column : column + 3]
        scene.formula(r"\term{G}{G_{ij}} = \textstyle\sum_{u, v} \term{K}{K_{uv}}\, \term{F}{F_{i+u,\, j+v}}")
        pane = scene.picture("Kernel K", self.kernel, limit=1.5 * _HEAVIEST, term="K")
        for (y, x), weight in np.ndenumerate(self.kernel):
            pane.text(x + 0.5, y + 0.5, signed(weight, 0))
            label = f"Raise the weight in row {y + 1}, column {x + 1}"
            pane.button(label, x + 0.5, y + 0.5, partial(self.raise_weight, y, x))
        pane = scene.picture("Image F: drag here", self.image, term="F")
        pane.box((column - 1, column + 2), (row - 1, row + 2), width=3, term="K")
        pane.surface("Slide the kernel", self.slide, step=(1, 1))
        pane = scene.picture("Response G", response * self.seen, limit=max(np.abs(response).max(), 1), term="G")
        pane.dots(np.argwhere(~self.seen)[:, ::-1] + 0.5, "muted", radius=1)
        pane.box(*cell_box(self.cell), term="G")
        scene.button("Slide everywhere", lambda: self.seen.fill(True), enabled=not self.seen.all())
        scene.button("Turn the kernel", self.turn)
        scene.button("Next digit", self.next_digit)
        scene.number("Positive weights on ink", signed(products.clip(0).sum(), 0), term="K")
        scene.number("Negative weights on ink", signed(products.clip(None, 0).sum(), 0), term="K")
        scene.number("Response", signed(response[self.cell], 0), term="G")
        scene.say(f"At row {row + 1}, column {column + 1} the response is {signed(response[self.cell], 0)}.")


class Pooling(Mechanism):
    """Four inputs to drag, and the one probability that their units share with "none"."""

    title = "Four units, one seat"
    hint = "Drag the four inputs. What one unit gains of the seat, the others lose."
    settings = {"inputs": array("Inputs", [1, -1, -3, -2], "h")}
    explore = {"preset": "crbm"}

    def start(self) -> None:
        self.inputs = np.clip(self.values["inputs"], -_STRONGEST_INPUT, _STRONGEST_INPUT)

    def drag(self, unit: int, x: float, y: float) -> None:
        self.inputs[unit] = round(2 * y) / 2

    def draw(self, scene: Scene) -> None:
        shares, pooled = pooled_block(self.inputs)
        scene.formula(
            r"\term{p}{p(h_u = 1 \mid v)} = e^{\term{x}{x_u}} \big/ \big(\term{none}{1} +"
            r" \textstyle\sum_{u'} e^{\term{x}{x_{u'}}}\big)"
        )
        inputs = scene.pane("Inputs", (0, 4), (-_STRONGEST_INPUT, _STRONGEST_INPUT), axes=("", "x"), aspect=1.2)
        inputs.line([0, 4], [0, 0], "muted", width=1)
        seat, tops = scene.pane("Who has the seat", aspect=0.8), 1 - np.cumsum([0, *shares])
        for unit, (name, colour) in enumerate(_UNITS.items()):
            x, reading = self.inputs[unit], signed(self.inputs[unit])
            inputs.box((unit + 0.3, unit + 0.7), (0, x), colour, fill=1, width=0, term="x")
            inputs.text(unit + 0.5, x, f"{name}: {reading}", shift=(0, 24 if x > 5.5 or -5.5 < x < 0 else -24))
            drag = partial(self.drag, unit)
            inputs.handle(f"Input of {name}", unit + 0.5, x, drag, step=(0, 0.5), reading=reading, term="x")
            seat.box((0.1, 0.9), (tops[unit], tops[unit + 1]), colour, fill=1, width=1, term="p")
        seat.box((0.1, 0.9), (tops[-1], 0), "muted", width=1, term="none")
        for name, top, share in zip((*_UNITS, "none"), tops, (*shares, 1 - pooled), strict=True):
            if share > 0.06:  # a thinner slice has no room for words
                seat.text(0.5, top - share / 2, f"{name}: {share:.0%}")
        scene.number("h₁ on its own", f"{sigmoid(self.inputs[0]):.0%}")
        scene.number("h₁ in the block", f"{shares[0]:.0%}", term="p")
        scene.number("The pooling unit", f"{pooled:.0%}", term="p")
        scene.say(f"The seat stays empty {1 - pooled:z.0%} of the time.")


MECHANISMS = {"kernel": Kernel, "pooling": Pooling}
