"""Probability as something to share out: what one image gains, the others lose."""

import numpy as np

from lrbm.engine.io.data import as_grids, built_in

from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene

_IMAGES = 2**9
_TALLEST = 0.25
_BUDGET_FROM, _TOP = 0.29, 0.33  # the heights between which a strip shows all the probability there is
_LEAST = 1e-4  # a bar that is dragged to the floor keeps a finite logarithm
_ASPECT = 2.2


class Shares(Mechanism):
    """A model with no weights at all: the student sets the probability of each bar or stripe by hand."""

    title = "Be the model"
    hint = "Drag the bars to give each pattern its probability. You start as nine fair coins. How high can you score?"
    explore = {"preset": "bars-and-stripes", "tool": "evaluate"}

    def start(self) -> None:
        self.patterns = as_grids(built_in("bars-and-stripes-3").train, 0)[:, 0]
        self.p = np.full(len(self.patterns), 1 / _IMAGES)
        self.record = self.score

    @property
    def score(self) -> float:
        return float(np.log(self.p).mean())

    def give(self, pattern: int, share: float) -> None:
        """It comes from the images that are no pattern and, once those have none left, from the other patterns."""
        others = np.arange(len(self.p)) != pattern
        self.p[pattern] = min(max(share, _LEAST), _TALLEST)
        spare = self.p[others] - _LEAST
        if (excess := self.p.sum() - 1) > 0:
            self.p[others] -= excess * spare / spare.sum()
        self.record = max(self.record, self.score)

    def paint(self, stroke: Stroke) -> None:
        for x, y in stroke.points:
            self.give(int(x), y)

    def level(self) -> None:
        self.p[...] = self.p.mean()
        self.record = max(self.record, self.score)

    def draw(self, scene: Scene) -> None:
        count, rest, floor = len(self.p), max(1 - self.p.sum(), 0), -0.075
        scene.formula(
            r"\term{score}{\text{score}} = \tfrac{1}{14} \textstyle\sum_{\term{data}{\text{patterns}}} \log"
            r" \term{p}{p(v)}"
        )
        pane = scene.pane("p(v) of the 14 bars and stripes, in %", (0, count), (floor, _TOP), aspect=_ASPECT)
        tile = 0.76 / count * _ASPECT * (_TOP - floor)
        for at, (pattern, p) in enumerate(zip(self.patterns, self.p, strict=True)):
            pane.image(pattern, (at + 0.12, at + 0.88), (-0.01 - tile, -0.01), term="data")
            pane.box((at + 0.12, at + 0.88), (0, p), "blue", fill=1, width=1, term="p")
            pane.text(at + 0.5, p, f"{100 * p:.{int(p < 0.0095)}f}", shift=(0, -10))
        pane.box((0, count), (_BUDGET_FROM, _TOP), "muted", width=1, term="rest")
        pane.box((0, count * (1 - rest)), (_BUDGET_FROM, _TOP), "blue", fill=1, width=0, term="p")
        pane.text(count, (_BUDGET_FROM + _TOP) / 2, f"rest: {rest:.0%}", anchor="end", shift=(-6, 0))
        pane.surface("Set the probabilities", self.paint, step=(1, 0.01))
        scene.button("Level the bars", self.level, enabled=np.ptp(self.p) > 0)
        scene.number("Score, nats", signed(self.score, 2), term="score")
        scene.number("Your best", signed(self.record, 2))
        scene.number(f"Rest, for the other {_IMAGES - count} images", f"{rest:.0%}", term="rest")
        spent = "Nothing is left: one bar can rise only if the others sink."
        scene.say(spent if rest < 1e-9 else f"{rest:.0%} of the probability is on images that never occur.")


MECHANISMS = {"shares": Shares}
