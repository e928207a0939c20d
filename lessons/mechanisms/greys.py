"""A Gaussian pixel: its hills of probability, and a photograph made of their greys."""

from functools import partial

import numpy as np

from ..experiments.gaussian_rbm import GaussianRbm
from ..experiments.grey_photographs import small_photograph
from ..experiments.photographs import EXPLORE
from ..mechanism import Mechanism, slider
from ..scenes import Scene

_PHOTOGRAPH = "camera"  # it has three distinct greys
_GREYS = np.linspace(0, 1, 256)
_BINS = 48
_LEAST_WEIGHT = 0.02
_TOP = 9  # of the density's axis


class Greys(Mechanism):
    """The hidden biases follow the means, so that neighbouring hills stay equally high."""

    title = "A pixel with many greys"
    hint = "Drag the hills to the photograph's commonest greys. Then add units."
    settings = {"hidden": slider("Hidden units", 1, 1, 5, 1), "sigma": slider("Noise σ", 0.03, 0.025, 0.15, 0.005)}
    controls = ("hidden", "sigma")
    explore = EXPLORE

    def start(self) -> None:
        self.levels = np.rint(255 * small_photograph(_PHOTOGRAPH)).astype(np.uint8)
        self.histogram = np.histogram(small_photograph(_PHOTOGRAPH), _BINS, (0, 1), density=True)
        self.changed("hidden")

    def changed(self, control: str) -> None:
        if control == "hidden":
            self.means = np.linspace(0.25, 0.75, round(self.values["hidden"]) + 1)

    def move(self, hill: int, x: float, y: float) -> None:
        """A hill pushes the others before it, so that they keep their order."""
        offsets = _LEAST_WEIGHT * (np.arange(len(self.means)) - hill)
        bounds = np.clip(x, -offsets[0], 1 - offsets[-1]) + offsets
        self.means = np.concatenate(
            [np.minimum(self.means, bounds)[:hill], bounds[hill : hill + 1], np.maximum(self.means, bounds)[hill + 1 :]]
        )

    def draw(self, scene: Scene) -> None:
        model = GaussianRbm.of_hills(self.means[:, None], np.ones(len(self.means)), self.values["sigma"])
        scene.formula(
            r"\term{p}{p(v \mid h)} = \mathcal{N}(\term{b}{b} + \textstyle\sum_j \term{w}{w_j} h_j,"
            r"\; \term{sigma}{\sigma}^2)"
        )
        pane = scene.pane("One pixel", (0, 1), (0, _TOP), axes=("brightness v", ""), aspect=1.5)
        heights, borders = self.histogram
        pane.line(borders.repeat(2)[1:-1], heights.repeat(2), "muted", width=1.5, name="the photograph's pixels")
        pane.line(_GREYS, np.exp(model.log_density(_GREYS[:, None])), "blue", width=3, term="p", name="the model")
        places = np.column_stack([self.means, np.full(len(self.means), 0.88 * _TOP)])
        pane.segments(places, places * [1, 0], "line", width=1)
        pane.segments(places[:-1], places[1:], "orange", width=2, term="w")
        for hill, (x, y) in enumerate(places):
            term, name = ("w", f"w{'₁₂₃₄₅'[hill - 1]}") if hill else ("b", "b")
            middle = (x + self.means[hill - 1]) / 2 if hill else x
            pane.text(middle, y, name, "orange" if hill else "text", shift=(0, -18), term=term)
            pane.handle(
                f"Hill {hill + 1}", x, y, partial(self.move, hill), step=(0.02, 0), reading=f"{x:.2f}", term=term
            )
        rebuilt = model.denoised(_GREYS[:, None])[self.levels, 0]
        scene.picture("Each pixel, up and down", rebuilt, photograph=True)
        scene.number("Error of the picture", f"{np.sqrt(np.square(rebuilt - self.levels / 255).mean()):.3f}")
        scene.say(f"The means are {', '.join(f'{mean:.2f}' for mean in self.means)}.")


MECHANISMS = {"greys": Greys}
