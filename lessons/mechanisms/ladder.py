"""A ladder of copies of one magnet, each at its own temperature, whose neighbours swap states."""

from collections import deque
from functools import partial

import numpy as np
import param

from lrbm.engine.io.data.ising import CRITICAL_TEMPERATURE
from lrbm.engine.sampling.tempering import SwapRates, swap_chances

from ..experiment import choice, number
from ..experiments.lattices import Crossings, Ladders, energies, even_rungs
from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Pane
from ..scenes import Scene
from .spin_trace import TRACE_LENGTH, draw_trace

_SIDE, _COLDEST, _HOTTEST = 10, 1.8, 50
_MOST_RUNGS = 6
_WARM_UP = 8  # sweeps, after which each rung looks like its temperature
_STEPS_A_TICK = 2
_NEAREST = 0.004  # two rungs' 1/T
# The pane's x is 1/T, in which a good ladder is about evenly spaced. It falls from left to right, so hot is right.
_LEFT, _RIGHT = 0.6, -0.02
_ASPECT = 1.8
_WIDTH = 0.145  # of a lattice, as a share of the pane's
_TOP, _AXIS = 0.9, 0.15
_TICKS = {1.8: "1.8", CRITICAL_TEMPERATURE: "2.27", 3: "3", 5: "5", 10: "10", 50: "T = 50"}


class Ladder(Mechanism):
    """A copy warms up, turns over where that is easy, and cools down in the other valley."""

    title = "A ladder of temperatures"
    hint = "Press ⇄ to offer two neighbours a swap, or run and follow one letter. Drag the knobs to move the rungs."
    settings = {
        "rungs": param.Integer(5, bounds=(1, _MOST_RUNGS), step=1, label="Rungs"),
        "hottest": number("Hottest rung", 3.5, 2, _HOTTEST),
        "chart": choice("Chart", "mean spin", "energies"),
    }
    controls = ("rungs", "chart")
    explore = {"preset": "bars-and-stripes"}

    def start(self) -> None:
        temperatures = even_rungs(_COLDEST, self.values["hottest"], self.values["rungs"])
        self.ladders = Ladders(_SIDE, temperatures, 1, int(self.rng.integers(2**31)))
        for _ in range(_WARM_UP):
            self.ladders.step()
        self.ladders.walk.swaps = SwapRates()
        self.letters = list("ABCDEF"[: len(temperatures)])  # they travel with the states
        self.crossings, self.steps_down, self._event = Crossings(), 0, ""
        self.trace: deque[tuple[int, float]] = deque(maxlen=TRACE_LENGTH)
        self.energies: deque[np.ndarray] = deque(maxlen=TRACE_LENGTH)
        self._look()

    def changed(self, control: str) -> None:
        if control == "rungs":
            self.start()

    @property
    def steps(self) -> int:
        return self.ladders.steps - _WARM_UP

    @property
    def betas(self) -> np.ndarray:
        return np.array(self.ladders.walk.betas)

    @property
    def chances(self) -> np.ndarray:
        """Of a swap between each rung and the next hotter one, as they stand."""
        return swap_chances(self.ladders.walk.betas, self.energies[-1][:, None])[:, 0]

    def _look(self) -> None:
        self.spins = self.ladders.spins[:, 0]
        self.trace.append((self.steps, self.spins[0].mean()))
        self.energies.append(energies(self.spins))
        self.crossings.see(self.spins[:1].mean(axis=(1, 2)))

    def _swap_letters(self, cold: int) -> None:
        self.letters[cold], self.letters[cold + 1] = self.letters[cold + 1], self.letters[cold]

    def run(self, steps: int = _STEPS_A_TICK) -> None:
        for _ in range(steps):
            self.ladders.step()
            for cold, lanes in self.ladders.walk.swapped.items():
                if 0 in lanes:
                    self._swap_letters(cold)
            self._look()
            self.steps_down += self.spins[0].sum() < 0
        self._event = ""

    def offer(self, cold: int) -> None:
        chance, draw, pair = self.chances[cold], self.rng.random(), " and ".join(self.letters[cold : cold + 2])
        self._event = f"{pair} had a chance of {chance:.0%} and drew {draw:.2f}: "
        self._event += "they swap." if draw < chance else "they stay."
        if draw < chance:
            spins = self.ladders.spins
            spins[[cold, cold + 1]] = spins[[cold + 1, cold]]
            self.ladders.spins = spins
            self._swap_letters(cold)
            self._look()

    def move(self, rung: int, beta: float, _: float = 0) -> None:
        """A rung stays between its neighbours. The hottest takes the others along."""
        betas = self.betas
        if rung == len(betas) - 1:
            beta = np.clip(beta, 1 / _HOTTEST, 1 / 2)
            betas = betas[0] + (betas - betas[0]) * (beta - betas[0]) / (betas[-1] - betas[0])
            self.values["hottest"] = float(1 / beta)
        else:
            room = min(_NEAREST, (betas[rung - 1] - betas[rung + 1]) / 2)
            betas[rung] = np.clip(beta, betas[rung + 1] + room, betas[rung - 1] - room)
        self.ladders.walk.betas, self.ladders.walk.swaps = betas.tolist(), SwapRates()
        self.energies, self._event = deque([self.energies[-1]], maxlen=TRACE_LENGTH), ""

    def draw(self, scene: Scene) -> None:
        steps, rates = self.steps, self.ladders.walk.swaps.rates
        scene.formula(
            r"\term{swap}{P(\text{swap})} = \min\big(1,\ \exp[\term{temperature}{(1/T - 1/T')}"
            r"\,\term{energy}{(E - E')}]\big)"
        )
        pane = scene.pane("The copies, with their energies E", (_LEFT, _RIGHT), aspect=_ASPECT)
        self._draw_axis(pane)
        self._draw_rungs(pane)
        if self.values["chart"] == "energies":
            self._draw_energies(scene)
        else:
            draw_trace(scene, "The coldest rung", self.trace, TRACE_LENGTH, aspect=0.85)
        scene.number("Sweeps", f"{steps:,}")
        scene.number("Coldest: crossings", f"{self.crossings.count:,}")
        scene.number("Coldest: time down", f"{self.steps_down / max(steps, 1):.0%}")
        scene.number("Lowest swap rate", f"{min(rates):.0%}" if rates else "–", term="swap")
        scene.player("Run", self.run)
        side = "down" if self.spins[0].sum() < 0 else "up"
        scene.say(self._event or f"Copy {self.letters[0]} is on the coldest rung, and is mostly {side}.")

    def _draw_axis(self, pane: Pane) -> None:
        pane.line([_LEFT, 0], [_AXIS, _AXIS], "muted", width=1, term="temperature")
        for temperature, text in _TICKS.items():
            pane.text(1 / temperature, _AXIS, text, "muted", shift=(0, 21), term="temperature")

    def _draw_rungs(self, pane: Pane) -> None:
        betas, half = self.betas, _WIDTH * (_LEFT - _RIGHT) / 2
        middles, bottom = np.linspace(_LEFT - half, _RIGHT + half, max(len(betas), 2)), _TOP - _WIDTH * _ASPECT
        for rung, (x, beta) in enumerate(zip(middles, betas, strict=False)):
            pane.image(self.spins[rung] > 0, (x + half, x - half), (bottom, _TOP))
            pane.text(x, _TOP, self.letters[rung], shift=(0, -10))
            pane.text(x, bottom, signed(self.energies[-1][rung], 0), shift=(0, 10), term="energy")
            pane.line([x, x, beta], [bottom - 0.11, bottom - 0.27, _AXIS], "muted", width=1, term="temperature")
            if rung:
                label, reading = f"Temperature of rung {rung + 1}", f"T = {1 / beta:.2f}"
                move = partial(self.move, rung)
                pane.handle(label, beta, _AXIS, move, step=(0.01, 0), reading=reading, term="temperature")
        pane.dots([betas[0], _AXIS], "text", radius=5, term="temperature")
        for cold, chance in enumerate(self.chances):
            x, y = middles[cold : cold + 2].mean(), bottom - 0.19
            pane.box((x + 1.08 * half, x - 1.08 * half), (y - 0.06, y + 0.06), fill=0.08, width=1, term="swap")
            pane.text(x, y, f"⇄{chance:.0%}", term="swap")
            pane.button(f"Offer rungs {cold + 1} and {cold + 2} a swap", x, y, partial(self.offer, cold), term="swap")

    def _draw_energies(self, scene: Scene) -> None:
        seen, count = np.array(self.energies) / _SIDE**2, len(self.betas)
        pane = scene.pane("Each rung's range", (0.4, count + 0.6), (-2.1, 0.4), axes=("", "E / spins"), aspect=0.85)
        for rung, (low, high) in enumerate(np.quantile(seen, [0.02, 0.98], axis=0).T, 1):
            pane.box((rung - 0.5, rung + 0.5), (low, high), "blue", fill=0.25, width=1, term="energy")
        pane.dots(np.column_stack([np.arange(1, count + 1), seen[-1]]), term="energy")


MECHANISMS = {"ladder": Ladder}
