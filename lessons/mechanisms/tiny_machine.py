"""The RBM of four pixels and three hidden units: its states and their energies, and how one unit decides."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..experiment import choice
from ..experiments import tiny_rbm
from ..experiments.enumeration import SmallRbm, names, numbers_of, sigmoid
from ..experiments.tiny_rbm import HIDDEN, VISIBLE
from ..figures import short, signed
from ..mechanism import Mechanism
from ..panes import Pane
from ..scenes import Scene

_PIXELS = np.column_stack([np.arange(4), np.zeros(4)])
_UNITS = np.column_stack([np.arange(3) + 0.5, np.ones(3)])
_MOST_INPUT = 6


class _TinyMachine(Mechanism):
    """What the figures share: the graph, with pixels to click."""

    settings = tiny_rbm.SETTINGS | {"start": choice("Start", *names(4))}
    explore = {"preset": "bars-and-stripes"}

    def start(self) -> None:
        self.rbm: SmallRbm = tiny_rbm.machine(self.values)
        self.visible = np.array(list(self.values["start"]), np.float64)

    def flip_pixel(self, pixel: int) -> None:
        self.visible[pixel] = 1 - self.visible[pixel]

    def _graph(self, scene: Scene, live: np.ndarray, hidden: Sequence[float | None], label_at: float) -> Pane:
        """`live` (4, 3) marks the links that count now. Their weights stand that share of the way up."""
        pane = scene.pane("The machine", (-0.4, 3.4), (-0.3, 1.3), aspect=1.1)
        for pixel, unit in np.argwhere(~live):
            pane.segments(_PIXELS[pixel], _UNITS[unit], width=1)
        for pixel, unit in np.argwhere(live):
            weight = self.rbm.weights[pixel, unit]
            pane.segments(
                _PIXELS[pixel], _UNITS[unit], "red" if weight > 0 else "blue", width=1 + abs(weight), term="w"
            )
        for pixel, unit in np.argwhere(live):
            x, y = _PIXELS[pixel] + label_at * (_UNITS[unit] - _PIXELS[pixel])
            pane.text(x, y, short(self.rbm.weights[pixel, unit]), term="w")
        for pixel, (x, y) in enumerate(_PIXELS):
            pane.unit(x, y, VISIBLE[pixel], self.visible[pixel], term="v")
            pane.button(
                f"Pixel {pixel + 1}", x, y, partial(self.flip_pixel, pixel), pressed=self.visible[pixel], term="v"
            )
        for unit, (x, y) in enumerate(_UNITS):
            pane.unit(x, y, HIDDEN[unit], hidden[unit])
        return pane

    def _hidden_buttons(self, pane: Pane, action: Callable[[int], None], pressed: Sequence[object]) -> None:
        for unit, (x, y) in enumerate(_UNITS):
            pane.button(f"Hidden unit {unit + 1}", x, y, partial(action, unit), pressed=bool(pressed[unit]))


class States(_TinyMachine):
    """Only what is on at both ends counts towards the energy."""

    title = "One state and its energy"
    hint = "Click any unit to switch it on or off. Can you find the lowest energy?"

    def start(self) -> None:
        super().start()
        self.hidden = np.array([0.0, 0, 1])

    def flip_unit(self, unit: int) -> None:
        self.hidden[unit] = 1 - self.hidden[unit]

    def draw(self, scene: Scene) -> None:
        rbm, v, h = self.rbm, self.visible, self.hidden
        scene.formula(
            r"\textstyle \term{E}{E} = -\term{a}{\sum_i a_i v_i} - \term{b}{\sum_j b_j h_j}"
            r" - \term{w}{\sum_{i,j} v_i w_{ij} h_j}"
        )
        pane = self._graph(scene, np.outer(v, h) > 0, h.tolist(), 0.3)
        self._hidden_buttons(pane, self.flip_unit, h.tolist())
        for (x, y), bias in zip(_PIXELS, rbm.visible_bias, strict=True):
            pane.text(x, y, short(bias), "muted", shift=(0, 27), term="a")
        for (x, y), bias in zip(_UNITS, rbm.hidden_bias, strict=True):
            pane.text(x, y, short(bias), "muted", shift=(0, -27), term="b")
        energy = rbm.energies[numbers_of(v), numbers_of(h)]
        self._draw_sum(scene, [-v @ rbm.visible_bias, -h @ rbm.hidden_bias, -v @ rbm.weights @ h], energy)
        scene.number("Energy E", signed(energy), term="E")
        scene.number("Score, exp(−E)", np.format_float_positional(np.exp(-energy), 3, fractional=False, trim="-"))
        above = energy - rbm.energies.min()
        scene.say(f"The lowest energy is {short(above)} further down." if above > 1e-9 else "No state is lower.")

    def _draw_sum(self, scene: Scene, parts: list[float], energy: float) -> None:
        reach = np.abs(self.rbm.energies).max() + 2
        pane = scene.pane("The sum", (0, 4), (-reach, reach), axes=("", "energy"), aspect=0.8)
        pane.line([0, 4], [0, 0], "line", width=1)
        ends = np.cumsum(parts)
        bars = zip("abwE", [0, *ends[:-1], 0], [*ends, energy], strict=True)
        for at, (term, start, end) in enumerate(bars):
            pane.box((at + 0.15, at + 0.85), (start, end), "text" if term == "E" else "green", fill=0.6, term=term)
            pane.text(at + 0.5, -reach, term, shift=(0, -8), term=term)


class OneUnit(_TinyMachine):
    """A hidden unit adds up its input, and tosses a weighted coin."""

    title = "One unit decides"
    hint = "Click the pixels, and the bar slides. Drag the bar to add a bias, and draw."

    def start(self) -> None:
        super().start()
        self.bias = self.rbm.hidden_bias.copy()
        self.choose(2)

    def choose(self, unit: int) -> None:
        self.unit = unit
        self.draws: list[float] = []

    def flip_pixel(self, pixel: int) -> None:
        super().flip_pixel(pixel)
        self.draws = []

    def drag(self, total: float, _: float) -> None:
        self.bias[self.unit] = round(total - self.visible @ self.rbm.weights[:, self.unit], 1)
        self.draws = []

    def toss(self) -> None:
        self.draws.append(self.rng.random())

    def draw(self, scene: Scene) -> None:
        unit, weights = self.unit, self.rbm.weights[self.visible > 0, self.unit]
        total = self.bias[unit] + weights.sum()
        p = float(sigmoid(total))
        scene.formula(
            r"\textstyle \term{p}{p(h_j = 1 \mid v)} ="
            r" \term{sigma}{\sigma}\big(\term{b}{b_j} + \sum_i \term{v}{v_i}\, \term{w}{w_{ij}}\big)"
        )
        is_chosen, bits = np.arange(3) == unit, np.array(self.draws) < p
        hidden = [float(bits[-1]) if chosen and self.draws else None for chosen in is_chosen]
        pane = self._graph(scene, np.outer(self.visible, is_chosen) > 0, hidden, 0.45)
        pane.text(_UNITS[unit, 0], 1, f"bias {short(self.bias[unit])}", shift=(0, -27), term="b")
        self._hidden_buttons(pane, self.choose, is_chosen.tolist())
        self._draw_sigmoid(scene, total, p)
        scene.player("Keep drawing", self.toss, seconds=0.15)
        scene.button("Draw once", self.toss)
        terms = " + ".join(short(each) for each in (self.bias[unit], *weights)).replace("+ −", "− ")
        scene.number(f"σ({terms})", f"{p:.2f}", term="p")
        scene.number("Times on", f"{bits.sum()} of {len(bits)}")
        if self.draws:
            outcome = "below the probability, so it is on" if bits[-1] else "above the probability, so it is off"
            scene.say(f"{HIDDEN[unit]} drew {self.draws[-1]:.2f}: {outcome}.")
        else:
            scene.say(f"{HIDDEN[unit]} has the input {short(total)}, and has not drawn yet.")

    def _draw_sigmoid(self, scene: Scene, total: float, p: float) -> None:
        reach = (-_MOST_INPUT, _MOST_INPUT)
        pane = scene.pane("Its coin", reach, (0, 1), axes=("input", "P(on)"), aspect=1.2)
        inputs, x = np.linspace(*reach, 61), float(np.clip(total, *reach))
        pane.box((x - 0.3, x + 0.3), (p, 1), "line", fill=1, width=0)
        pane.box((x - 0.3, x + 0.3), (0, p), "blue", fill=1, width=0, term="p")
        pane.line(inputs, sigmoid(inputs), term="sigma")
        pane.handle("Input", x, p, self.drag, step=(0.5, 0), reading=short(total), term="b")
        if self.draws:
            recent = self.draws[-30:]
            pane.dots([(x, each) for each in recent], "orange", radius=3, opacity=0.5)
            pane.dots([x, recent[-1]], "orange", radius=7, name="the draw")


MECHANISMS = {"states": States, "one-unit": OneUnit}
