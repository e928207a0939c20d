"""Two hills of probability, and how little their score says about their heights."""

import numpy as np

from ..experiments import plane
from ..experiments.scores import EXPLORE
from ..mechanism import Mechanism, slider
from ..scenes import Scene

_X = np.linspace(*plane.ACROSS, 201)
_LINE = np.column_stack([_X, np.full_like(_X, 0.5)])  # through both peaks
_PEAKS = 0.5 - plane.ISLANDS_APART / 2, 0.5 + plane.ISLANDS_APART / 2
_LEAST_SHARE = 0.05


class TwoHills(Mechanism):
    """An RBM with one hidden unit, whose bias sets the shares."""

    title = "Two hills"
    hint = "Drag the left hill, and watch the score. Then raise σ."
    settings = {"sigma": slider("Noise σ", 0.05, 0.04, 0.25, 0.01)}
    controls = ("sigma",)
    explore = EXPLORE

    def start(self) -> None:
        self.left = 0.5

    def set_share(self, x: float, y: float) -> None:
        self.left = round(min(max(y, _LEAST_SHARE), 1 - _LEAST_SHARE), 2)

    def draw(self, scene: Scene) -> None:
        sigma = self.values["sigma"]
        model, even = (plane.two_hills(left, plane.ISLANDS_APART, sigma) for left in (self.left, 0.5))
        # On this scale, a hill that stands alone is as high as its share.
        heights = 2 * np.pi * sigma**2 * np.exp(model.log_density(_LINE))
        score, even_score = model.score(_LINE)[:, 0], even.score(_LINE)[:, 0]
        scene.formula(
            r"\term{p}{p} = \term{w}{w}\, p_1 + (1 - \term{w}{w})\, p_2"
            r" \qquad \term{s}{s} = \nabla \log \term{p}{p}"
        )
        pane = scene.pane("Density", plane.ACROSS, (0, 1.08), axes=("v", ""), aspect=1.2)
        pane.line(_X, heights, "blue", width=3, term="p")
        for x, share, shift in zip(_PEAKS, (self.left, 1 - self.left), (42, -42), strict=True):
            pane.text(x, share, f"{share:.0%}", shift=(shift, 0), term="w")
        reading = f"{self.left:.0%} on the left"
        pane.handle("The left hill", _PEAKS[0], self.left, self.set_share, step=(0, 0.05), reading=reading, term="w")

        reach = max(0.32, 1.05 * sigma**2 * np.abs(score).max())
        pane = scene.pane(
            "Score: above 0 is to the right", plane.ACROSS, (-reach, reach), axes=("v", "σ² · s"), aspect=1.2
        )
        pane.line(plane.ACROSS, [0, 0], "line", width=1)
        pane.line(_X, sigma**2 * score, "orange", width=3, term="s", name="the score")
        pane.line(_X, sigma**2 * even_score, "text", width=1.5, dashed=True, name="the score of equal hills")

        change = np.average(np.abs(score - even_score), weights=heights) / np.average(
            np.abs(even_score), weights=heights
        )
        scene.number("Share of the left hill", f"{self.left:.0%}", term="w")
        scene.number("Change of the score, where the probability is", f"{change:.1%}", term="s")
        scene.say(f"The hills hold {self.left:.0%} and {1 - self.left:.0%} of the probability.")


MECHANISMS = {"two-hills": TwoHills}
