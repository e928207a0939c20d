"""A Hopfield network that stores a student's drawings, and recalls one from a damaged cue."""

from functools import partial

import numpy as np

from ..experiment import choice
from ..experiments.hopfield import RULES, Network, blend, damaged, weights_for
from ..experiments.sketches import SIDE, ink
from ..figures import signed
from ..mechanism import Mechanism, slider, switch
from ..panes import Stroke
from ..scenes import Scene
from .sketchbook import PAGES, Sketchbook
from .spin_brush import SpinBrush

_UNITS = SIDE**2
_FLIPS_A_TICK = 5
_SCRIBBLE_RADIUS = 1.5
_SIGN = r"\term{state}{s_i} \leftarrow \mathrm{sign}(a_i)"
_COIN = r"P(\term{state}{s_i} = +1) = \sigma(2 a_i / \term{temperature}{T})"
_INPUT = r"\term{input}{a_i} = \textstyle\sum_j w_{ij} \term{state}{s_j}"
_WEIGHTS = {
    "hebb": r"w_{ij} = \tfrac1N \textstyle\sum \term{pictures}{x_i x_j}",
    "projection": r"w_{ij} = \tfrac1N \textstyle\sum \term{pictures}{\tilde x_i \tilde x_j}",
}


class Memories(Mechanism):
    """Each picture is a valley of the energy, and recall rolls down into the nearest."""

    title = "A memory for your drawings"
    hint = "Pick a page and draw on it. Then scribble on the network's state, or rub half of it out, and press Recall."
    settings = {
        "rule": choice("Rule", *RULES),
        "noise": slider("Share flipped", 0.25, 0, 1, 0.01),
        "temperature": slider("Temperature T", 0, 0, 1.5, 0.05),
        "input": switch("Show the input", False),
        "start": choice("Start", "picture", "blend"),
    }
    controls = ("rule", "noise", "temperature", "input")
    explore = {"preset": "classroom"}

    def start(self) -> None:
        self.book, self._brush = Sketchbook(self.drawing), SpinBrush()
        self._order = self.rng.permutation(_UNITS)  # in which damage reaches the pixels
        self._stored()
        if self.values["start"] == "blend":
            self._blend(self.pictures[:3])

    def changed(self, control: str) -> None:
        if control == "temperature":
            self.network.sweep(self.values["temperature"], self.rng)
            self._event = ""
        elif control != "input":
            self._stored()

    def _stored(self) -> None:
        """Work out the weights anew, and start from the open page."""
        self.pictures = self.book.patterns[self.book.used]
        cue = damaged(self.book.pattern, self.values["noise"], self._order)
        self.network, self._event = Network(weights_for(self.pictures, self.values["rule"]), cue), ""

    def _put(self, state: np.ndarray, event: str = "") -> None:
        self.network, self._event = Network(self.network.weights, state), event

    def turn_to(self, page: int) -> None:
        self.book.turn_to(page)
        self._order = self.rng.permutation(_UNITS)
        self._stored()
        self._event = f"It starts afresh from page {page + 1}. "

    def wipe_or_restore(self) -> None:
        self.has_erased = self.book.is_own
        self.book.wipe_or_restore()
        self._stored()

    def scribble(self, stroke: Stroke) -> None:
        self._put(self._brush.painted(self.network.state.reshape(SIDE, SIDE), stroke, _SCRIBBLE_RADIUS).ravel())

    def _blend(self, pictures: np.ndarray) -> None:
        self._put(blend(pictures), "A blend of three. " if len(pictures) == 3 else "")

    def blend_others(self) -> None:
        self._blend(self.rng.permutation(self.pictures)[:3])

    def recall(self) -> None:
        if temperature := self.values["temperature"]:
            self.network.sweep(temperature, self.rng)
        else:
            self.network.visit(self.rng.permutation(self.network.outvoted)[:_FLIPS_A_TICK], 0, self.rng)
        self._event = ""

    def draw(self, scene: Scene) -> None:
        network, temperature = self.network, self.values["temperature"]
        is_noisy = temperature or self.values["start"] == "blend"
        parts = (_COIN, _INPUT) if is_noisy else (_SIGN, _INPUT, _WEIGHTS[self.values["rule"]])
        scene.formula(r"\qquad\allowbreak".join(f"{{{part}}}" for part in parts))
        self._draw_pages(scene)
        self.book.show_page(scene, f"Page {self.book.page + 1}: draw here", self._stored)
        state = scene.picture("State s: scribble here", ink(network.state), term="state")
        state.surface("Damage the network's state", self.scribble, step=(1, 1))
        if self.values["input"]:
            scene.picture("Input a: red is ink", network.inputs.reshape(SIDE, SIDE), limit=1.5, term="input")
        scene.number("Pictures stored", f"{len(self.pictures)}", term="pictures")
        scene.number("Energy", signed(network.energy))
        moves = bool(temperature or len(network.outvoted))
        scene.player("Recall", self.recall, enabled=moves)
        if self.values["start"] == "blend":
            scene.button("Another blend", self.blend_others, enabled=len(self.pictures) > 2)
        else:
            is_wipeable = self.book.page in self.book.used or self.book.can_restore
            scene.button("Wipe or restore", self.wipe_or_restore, enabled=is_wipeable)
        scene.say(self._event + self._whereabouts(moves))

    def _draw_pages(self, scene: Scene) -> None:
        pane = scene.pane("Pages", (0, 2), (PAGES / 2, 0))
        for page, pattern in enumerate(self.book.patterns):
            row, column = divmod(page, 2)
            x, y = (column + 0.08, column + 0.92), (row + 0.92, row + 0.08)
            pane.image(ink(pattern), x, y, term="pictures")
            is_open = page == self.book.page
            if is_open:
                pane.box((column, column + 1), (row, row + 1), width=2.5)
            pane.button(f"Page {page + 1}", column + 0.5, row + 0.5, partial(self.turn_to, page), pressed=is_open)

    def _whereabouts(self, moves: bool) -> str:
        if not len(self.pictures):
            return "Nothing is stored: draw on a page."
        overlaps = self.pictures @ self.network.state
        nearest = int(np.abs(overlaps).argmax())
        wrong, page = round((_UNITS - abs(overlaps[nearest])) / 2), self.book.used[nearest] + 1
        picture = f"{'the negative of ' if overlaps[nearest] < 0 else ''}page {page}"
        place = f"{wrong} pixel{'s' * (wrong > 1)} away from {picture}" if wrong else f"exactly {picture}"
        if temperature := self.values["temperature"]:
            return f"At T = {temperature:g} the state is {place}."
        return f"The state is {place}." if moves else f"The state is at rest, {place}."


MECHANISMS = {"memories": Memories}
