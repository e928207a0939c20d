"""How much of a gap between two test errors may be luck."""

from functools import partial

import numpy as np

from ..experiment import choice, number
from ..mechanism import Mechanism
from ..scenes import Scene

_LOW, _HIGH = 0.4, 2.6  # test errors, in per cent
_MOST_TESTS = 100
_NETWORKS = {"first": ("A", "blue"), "second": ("B", "orange")}


class ErrorBars(Mechanism):
    """Two networks with known error rates, each measured on test sets of its own."""

    title = "The luck of the test set"
    hint = "Take these as two networks' true errors. Test both again and again on new images, then drag them apart."
    settings = {
        "first": number("True error of A, %", 1.39, _LOW, _HIGH),
        "second": number("True error of B, %", 1.49, _LOW, _HIGH),
        "images": choice("Images n", "10,000", "100,000", "1,000,000"),
    }
    controls = ("images",)
    explore = {"preset": "stack", "tool": "classify"}

    def start(self) -> None:
        self.measured = np.zeros((0, 2))

    def changed(self, control: str) -> None:
        self.start()

    @property
    def images(self) -> int:
        return int(self.values["images"].replace(",", ""))

    @property
    def errors(self) -> np.ndarray:
        return np.array([self.values[name] for name in _NETWORKS]) / 100

    def drag(self, name: str, x: float, y: float) -> None:
        self.values[name] = round(x, 2)
        self.start()

    def test(self) -> None:
        if len(self.measured) < _MOST_TESTS:
            self.measured = np.vstack([self.measured, 100 * self.rng.binomial(self.images, self.errors) / self.images])

    def draw(self, scene: Scene) -> None:
        errors, spreads = 100 * self.errors, 100 * np.sqrt(self.errors * (1 - self.errors) / self.images)
        scene.formula(
            r"\term{spread}{\text{standard error}} = \sqrt{\term{e}{e}\,(1 - \term{e}{e}) / \term{images}{n}}"
        )
        pane = scene.pane("", (_LOW, _HIGH), (0, 2), axes=("test error, %", ""), aspect=2.9)
        for at, (name, (letter, colour)) in enumerate(_NETWORKS.items()):
            floor, error, z = 1.2 - at, errors[at], np.linspace(-4, 4, 41)
            pane.line(error + spreads[at] * z, floor + 0.7 * np.exp(-(z**2) / 2), colour, term="spread images")
            pane.line(error + spreads[at] * np.array([-1, 1]), [floor] * 2, colour, width=5, term="spread")
            heights = floor + 0.1 + 0.5 * np.arange(len(self.measured)) / _MOST_TESTS
            pane.dots(np.column_stack([self.measured[:, at], heights]), colour, radius=2.5, opacity=0.8)
            pane.text(_LOW, floor + 0.4, f"{letter}: {error:.2f}%", colour, anchor="start", term="e")
            drag, reading = partial(self.drag, name), f"{error:.2f}%"
            pane.handle(f"True error of {letter}", error, floor, drag, step=(0.05, 0), reading=reading, term="e")
        scene.player("Test again", self.test, enabled=len(self.measured) < _MOST_TESTS)
        scene.number("Gap, points", f"{abs(errors[0] - errors[1]):.2f}", term="e")
        scene.number("Standard error of A", f"{spreads[0]:.2f}", term="spread")
        scene.number("Of B", f"{spreads[1]:.2f}", term="spread")
        wins, losses = ((sign * np.diff(self.measured) > 0).sum() for sign in (1, -1))
        tally = f"Tests so far: {len(self.measured)}. A did better in {wins}, and B in {losses}."
        scene.say(tally if len(self.measured) else "Each bell shows where a measured error may fall.")


MECHANISMS = {"error-bars": ErrorBars}
