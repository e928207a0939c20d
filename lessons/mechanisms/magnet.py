"""A magnet that is heated and cooled by hand, through its critical temperature."""

from collections import deque

import numpy as np

from lrbm.engine.io.data.ising import CRITICAL_TEMPERATURE

from ..experiment import number
from ..experiments.lattices import EXPLORE, energies, exact_magnetisation, gibbs_chains, torus
from ..figures import signed
from ..mechanism import Mechanism, switch
from ..panes import Stroke
from ..scenes import Scene
from .spin_brush import SpinBrush

_SIDE = 48
_COLDEST, _HOTTEST = 1, 4
_SWEEPS_A_MOVE, _SWEEPS_A_TICK = 25, 5
_FLOOR = -0.15  # of the chart, where the knob runs


class Magnet(Mechanism):
    """The rule for one spin changes smoothly with the temperature, and the whole lattice does not."""

    title = "A magnet"
    hint = "Drag the knob to heat the magnet: each move runs 25 sweeps and leaves a dot. Paint on the spins, and run."
    settings = {"temperature": number("Temperature T", 1.2, _COLDEST, _HOTTEST), "exact": switch("Exact curve", False)}
    controls = ("exact",)
    explore = EXPLORE

    def start(self) -> None:
        self.chain, self._brush = gibbs_chains(np.ones((_SIDE, _SIDE)), self.values["temperature"], 0), SpinBrush()
        self.seen: deque[tuple[float, float]] = deque(maxlen=300)
        self.run(_SWEEPS_A_MOVE)

    def heat(self, temperature: float, _: float = 0) -> None:
        self.values["temperature"] = round(temperature, 2)
        self.chain.field = torus(self.values["temperature"])
        self.run(_SWEEPS_A_MOVE)

    def run(self, sweeps: int = _SWEEPS_A_TICK) -> None:
        for _ in range(sweeps):
            self.chain.sweep()
        if sweeps == _SWEEPS_A_MOVE or self.chain.sweeps % _SWEEPS_A_MOVE == 0:
            self.seen.append((self.values["temperature"], abs(self.chain.spins.mean())))

    def paint(self, stroke: Stroke) -> None:
        self.chain.spins = self._brush.painted(self.chain.spins, stroke, radius=4)

    def draw(self, scene: Scene) -> None:
        temperature, m = self.values["temperature"], self.chain.spins.mean()
        scene.formula(
            r"p(\term{spins}{s}) \propto e^{-\term{energy}{E(s)} / \term{temperature}{T}} \qquad"
            r"\term{m}{m} = \text{the mean of all } \term{spins}{s_i}"
        )
        pane = scene.picture("The spins: ink is up", self.chain.images, term="spins")
        pane.surface("Paint the spins", self.paint, step=(3, 3))
        self._draw_chart(scene, temperature, abs(m))
        scene.number("Temperature T", f"{temperature:.2f}", term="temperature")
        scene.number("Magnetisation m", signed(m, 2), term="m")
        scene.number("Energy of a spin", signed(energies(self.chain.spins) / _SIDE**2, 2), term="energy")
        scene.number("Sweeps", f"{self.chain.sweeps:,}")
        scene.player("Run", self.run)
        scene.say(f"At T = {temperature:.2f}, {(1 + m) / 2:.0%} of the spins are up.")

    def _draw_chart(self, scene: Scene, temperature: float, order: float) -> None:
        axes = "temperature T", "|m|"
        pane = scene.pane("What you have seen", (_COLDEST, _HOTTEST), (_FLOOR, 1.05), axes=axes, aspect=1.6)
        if self.values["exact"]:
            fine = np.append(np.linspace(_COLDEST, CRITICAL_TEMPERATURE, 80), [CRITICAL_TEMPERATURE + 1e-9, _HOTTEST])
            pane.line(fine, exact_magnetisation(fine), "green", term="m", name="an infinite lattice, in equilibrium")
        pane.dots(self.seen, radius=3, opacity=0.5, term="m")
        pane.line([temperature] * 2, [_FLOOR, 1.05], "muted", width=1, dashed=True, term="temperature")
        pane.dots([temperature, order], "orange", radius=6, term="m")
        reading = f"T = {temperature:.2f}"
        pane.handle("Temperature", temperature, _FLOOR, self.heat, step=(0.05, 0), reading=reading, term="temperature")


MECHANISMS = {"magnet": Magnet}
