"""The walls between up and down in a cold magnet: what they cost, and how they keep a chain in its valley."""

from collections import deque

import numpy as np
import param

from ..experiment import number, whole
from ..experiments.lattices import EXPLORE, Crossings, gibbs_chains, island, torus
from ..mechanism import Mechanism, slider
from ..panes import Stroke
from ..scenes import Scene
from .spin_brush import SpinBrush
from .spin_trace import TRACE_LENGTH, draw_trace


def walls(spins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends (x, y) of the straight stretches between unlike neighbours, round the torus."""
    starts, ends = [], []
    for lines, axes in ((spins, [1, 0]), (spins.T, [0, 1])):
        # In each line, +1 marks where a wall to the line before begins, and −1 where it has ended.
        turns = np.diff((lines != np.roll(lines, 1, axis=0)).astype(int), prepend=0, append=0)
        starts.append(np.argwhere(turns > 0)[:, axes])
        ends.append(np.argwhere(turns < 0)[:, axes])
    return np.concatenate(starts), np.concatenate(ends)


class Walls(Mechanism):
    """A lattice's energy is the length of its walls, so they pull themselves short."""

    title = "Walls"
    hint = "Run the chain, and watch the orange walls. Paint islands and bands: opposite edges are neighbours."
    settings = {
        "temperature": slider("Temperature T", 1.5, 0.5, 3, 0.05),
        "side": param.Integer(32, bounds=(4, 32), step=1, label="Side L"),
        "share": number("Share of the island", 0.56, 0, 1),
        "pace": whole("Sweeps at a time", 4, 1, 50),
    }
    controls = ("temperature", "side")
    explore = EXPLORE

    def start(self) -> None:
        image, seed = island(self.values["side"], self.values["share"]), int(self.rng.integers(2**31))
        self.chain, self._brush = gibbs_chains(image, self.values["temperature"], seed), SpinBrush()
        self.crossings = Crossings()
        self.trace = deque([(0, self.chain.spins.mean())], maxlen=TRACE_LENGTH)

    def changed(self, control: str) -> None:
        if control == "side":
            self.start()
        else:
            self.chain.field = torus(self.values["temperature"])
            self.run()

    def run(self) -> None:
        for _ in range(self.values["pace"]):
            self.chain.sweep()
            self.crossings.see(self.chain.spins.mean().reshape(1))
        self.trace.append((self.chain.sweeps, self.chain.spins.mean()))

    def paint(self, stroke: Stroke) -> None:
        self.chain.spins = self._brush.painted(self.chain.spins, stroke, radius=self.values["side"] / 13)
        self.trace.append((self.chain.sweeps, self.chain.spins.mean()))

    def draw(self, scene: Scene) -> None:
        spins, side = self.chain.spins, self.values["side"]
        starts, ends = walls(spins)
        length = int((ends - starts).sum())
        scene.formula(
            r"{E = \text{lowest} + 2 \times \term{walls}{\text{walls}}} \qquad"
            r"{p \propto e^{-E / \term{temperature}{T}}}"
        )
        pane = scene.picture(f"{side}×{side} spins: ink is up", self.chain.images)
        pane.segments(starts, ends, "orange", width=2.5, term="walls")
        pane.surface("Paint the spins", self.paint, step=(1, 1))
        draw_trace(scene, "Mean spin along the chain", self.trace, TRACE_LENGTH * self.values["pace"], aspect=1.6)
        scene.number("Length of the walls", f"{length:,}", term="walls")
        scene.number("Sweeps", f"{self.chain.sweeps:,}")
        scene.number("Crossings", f"{self.crossings.count:,}")
        scene.player("Run", self.run)
        scene.say(f"At T = {self.values['temperature']:g}, {(spins < 0).mean():.0%} of the spins are down.")


MECHANISMS = {"walls": Walls}
