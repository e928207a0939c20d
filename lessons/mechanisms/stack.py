"""The paper's stack of three: how far a unit of each layer sees, and what each depth dreams."""

from functools import partial

import numpy as np

from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.model import projection
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.inference import Inference, pass_up

from ..experiment import choice
from ..mechanism import Mechanism
from ..panes import Range, Stroke
from ..scenes import Scene
from .digit_models import A_THREE, digits, pretrained
from .digit_pad import DigitPad, last_pixel
from .window_marks import Cell, cell_box, draw_window, sheet, window_box

_STEPS_A_TICK = 4


def _square(units: np.ndarray) -> np.ndarray:
    """The first map of a local layer, or all units of a dense one, laid out as a square."""
    return units[0] if units.shape[1] > 1 else units.reshape(-1, int(units.size**0.5))


class Reach(Mechanism):
    """A unit sees a window of the layer below, whose units see windows in their turn."""

    title = "Windows on windows"
    hint = "Click or drag in any layer. The frames show all that reaches that unit, and the image shows its filter."
    explore = {"preset": "stack"}

    def start(self) -> Job[None]:
        self.layers, self.maps = (yield from pretrained("stack")).layers, []
        units = digits([A_THREE], "mnist", 2)[None]
        for layer in self.layers:
            units = pass_up(host_backend(), [layer], units, Inference())
            self.maps.append(_square(units[0]))
        self.depth, self.cell = 1, (5, 7)

    def pick(self, depth: int, stroke: Stroke) -> None:
        self.depth, self.cell = depth, last_pixel(stroke)

    def boxes(self) -> list[tuple[Range, Range]]:
        """What reaches the unit, in the image and in each layer up to its own."""
        is_dense = self.layers[self.depth - 1].hidden.grid.width == 1
        found = [cell_box((0, 0) if is_dense else self.cell)]
        for layer in reversed(self.layers[: self.depth]):
            first, last = (window_box(layer.windows, corner) for corner in _corners(*found[0])[::3])
            found.insert(0, ((first[0][0], last[0][1]), (first[1][0], last[1][1])))
        return [*found[:-1], cell_box(self.cell)]

    def draw(self, scene: Scene) -> None:
        boxes, (row, column) = self.boxes(), self.cell
        (left, right), (top, bottom) = boxes[0]
        scene.formula(
            r"\term{reach}{\text{reach}} = (\term{units}{\text{units in a row}} - 1) \cdot \text{stride}"
            r" + \term{window}{\text{window}}"
        )
        unit = row * len(self.maps[self.depth - 1]) + column
        (pixels,) = projection.filters(self.layers[: self.depth], [unit])
        pane = scene.picture("Image", pixels, limit=np.abs(pixels).max())
        for corner in dict.fromkeys(_corners(*boxes[1])):
            pane.box(*window_box(self.layers[0].windows, corner), "green", width=1.5, term="window")
        pane.box(*boxes[0], width=3, term="reach")
        for depth, units in enumerate(self.maps, 1):
            if depth == 2:
                scene.new_row()
            pane = scene.picture(f"Layer {depth}", 0.5 * units)
            if depth <= self.depth:
                draw_window(pane, *boxes[depth], term="units" if depth == 1 else "")
            pane.surface(f"Choose a unit of layer {depth}", partial(self.pick, depth), step=(1, 1))
        across, down = (f"{high - low:.0f}" for low, high in boxes[1])
        scene.number("Units of layer 1, in each map", f"{across}×{down}", term="units")
        scene.number("Pixels that reach it", f"{right - left:.0f}×{bottom - top:.0f}", term="reach")
        share = (right - left) * (bottom - top) / pixels.size
        scene.say(f"This unit of layer {self.depth} depends on {share:.0%} of the image.")


def _corners(x: Range, y: Range) -> list[Cell]:
    """The cells in the corners of a box, from the top left to the bottom right."""
    return [(int(row), int(column)) for row in (y[0], y[1] - 1) for column in (x[0], x[1] - 1)]


class Dream(DigitPad):
    """A painted image goes up to one RBM of the stack, which dreams on from there."""

    title = "Dream from a scribble"
    hint = "Scribble, or damage the digit. It goes up to the top layer, which dreams on. Try each layer as the top."
    settings = {"depth": choice("Top layer", "1", "2", "3")}
    controls = ("depth",)
    explore = {"preset": "stack"}
    source = "mnist", 2

    def start(self) -> Job[None]:
        self.layers = (yield from pretrained("stack")).layers
        self.chains = {depth: Chains(host_backend(), self.layers[: int(depth)], Inference(), 1, 0) for depth in "123"}
        self.load_digit()
        self.look()

    @property
    def chain(self) -> Chains:
        return self.chains[self.values["depth"]]

    def look(self) -> None:
        self.chain.start_from(self.batch)
        self.chain.advance(1, sampled=True)

    def draw(self, scene: Scene) -> None:
        chain, depth = self.chain, int(self.values["depth"])
        ups = "".join(rf" \to h^{below}" for below in range(1, depth))
        downs = "".join(rf" \to h^{below}" for below in range(depth - 1, 0, -1))
        top = rf"\term{{depth}}{{\rightleftarrows h^{depth}}}"
        scene.formula(rf"\term{{v}}{{v}}{ups} \; {top}{downs} \to \term{{dream}}{{\hat v}}")
        self.draw_pad(scene)
        state = host_backend().unpack(chain.hidden.state, 1)[0]
        maps = state if state.shape[1] > 1 else _square(state)[None]
        sheet(scene, f"Layer {depth}, sampled", maps, int(np.ceil(len(maps) ** 0.5)), term="depth")
        scene.picture("Passed down", chain.images()[0], term="dream")
        scene.player("Dream", partial(chain.advance, _STEPS_A_TICK, sampled=True))
        scene.number("Gibbs steps at the top", f"{chain.steps:,}", term="depth")
        scene.number("Units on", f"{state.sum():.0f} of {state.size:,}", term="depth")
        below = "paints the pixels itself" if depth == 1 else "the layers below only pass its dream down"
        scene.say(f"Layer {depth} samples, and {below}.")


MECHANISMS = {"reach": Reach, "dream": Dream}
