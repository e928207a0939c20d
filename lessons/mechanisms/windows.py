"""What a window costs: the weights of a local model, and the units that a budget buys."""

import math

import numpy as np
import param

from lrbm.engine.model.geometry import Grid, Windows

from ..experiment import choice, whole
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import A_THREE, digits
from .digit_pad import last_pixel
from .window_marks import Cell, cell_box, draw_window, radius_handle, unit_over, window_box

_MAPS, _STRIDE = 4, 2
_SIDE = 16
_CROWD_COLUMNS = 26


def _windows(side: int, radius: int) -> Windows:
    image = Grid(1, side, side)
    return Windows(image, image.shrunk(_MAPS, _STRIDE), _STRIDE, radius)


class Window(Mechanism):
    """Each place in a map has its window on the image, and each pixel in that window is a weight."""

    title = "One unit, one window"
    hint = "Drag the window over the digit, and pull its corner to change r. Then give the model a larger image."
    settings = {
        "radius": param.Integer(3, bounds=(1, 8), step=1, label="Impact radius r"),
        "side": choice("Image side", "16", "32", "64"),
    }
    controls = ("radius", "side")
    explore = {"preset": "lrbm"}

    def start(self) -> None:
        self.place = np.array([0.3, 0.45])  # as shares of the image, so that it stays put when that grows

    @property
    def windows(self) -> Windows:
        return _windows(int(self.values["side"]), self.values["radius"])

    @property
    def cell(self) -> Cell:
        row, column = (self.place * self.windows.target.width).astype(int).tolist()
        return row, column

    def move(self, cell: Cell) -> None:
        self.place = np.add(cell, 0.25) / self.windows.target.width

    def drag_window(self, stroke: Stroke) -> None:
        self.move(unit_over(self.windows, last_pixel(stroke)))

    def resize(self, radius: int) -> None:
        self.values["radius"] = int(np.clip(radius, *self.settings["radius"].bounds))

    def draw(self, scene: Scene) -> None:
        windows, (row, column) = self.windows, self.cell
        side, cells, (x, y) = windows.source.width, windows.target.width, window_box(windows, self.cell)
        scene.formula(
            r"\term{local}{\text{local}} \le \term{units}{\text{units}} \cdot (2\term{radius}{r} - 1)^2 \qquad"
            r" \term{dense}{\text{dense}} = \term{units}{\text{units}} \cdot \term{side}{\text{pixels}}"
        )
        digit = digits([A_THREE])[0] if side == _SIDE else digits([A_THREE], "mnist", 2)[0]
        pane = scene.picture(f"{side}×{side} pixels", np.kron(digit, np.ones((side // len(digit),) * 2)), term="side")
        draw_window(pane, x, y, term="radius")
        pane.surface("Drag the window", self.drag_window, step=(_STRIDE, _STRIDE))
        centre = _STRIDE * row, _STRIDE * column
        radius_handle(pane, "r", centre, side, windows.radius, self.resize, term="radius")
        pane = scene.picture(f"One of {_MAPS} maps", np.zeros((cells, cells)), term="units")
        lines = np.column_stack([np.arange(1, cells), np.zeros(cells - 1)])
        pane.segments([lines, lines[:, ::-1]], [lines + np.array([0, cells]), lines[:, ::-1] + np.array([cells, 0])])
        pane.box(*cell_box(self.cell), fill=0.8)
        pane.surface("Choose a unit", lambda stroke: self.move(last_pixel(stroke)), step=(1, 1))
        own = (x[1] - x[0]) * (y[1] - y[0])
        scene.number("This unit's weights", f"{own:.0f}", term="radius")
        scene.number("Units", f"{windows.target.size:,}", term="units")
        scene.number("All local weights", f"{windows.count:,}", term="local")
        scene.number("If it were dense", f"{side**2 * windows.target.size:,}", term="dense")
        scene.say(f"The unit in row {row + 1}, column {column + 1} sees {own:.0f} of the {side**2:,} pixels.")


class Budget(Mechanism):
    """A fixed number of parameters buys a few units that see everything, or many that see little."""

    title = "Spend the budget"
    hint = "Pull the window's corner. The more each unit sees, the fewer units the same parameters buy."
    # The default is what four maps with r = 3 have on these digits.
    settings = {
        "radius": param.Integer(3, bounds=(2, _SIDE), step=1, label="Impact radius r"),
        "budget": whole("Parameters", 5988, 1000, 6200),
    }
    controls = ("radius",)
    explore = {"preset": "table1-lrbm"}

    def resize(self, radius: int) -> None:
        self.values["radius"] = int(np.clip(radius, *self.settings["radius"].bounds))

    def draw(self, scene: Scene) -> None:
        radius, budget, middle = self.values["radius"], self.values["budget"], _SIDE // 2 - 1
        windows = _windows(_SIDE, radius)
        each = windows.count / windows.target.size
        units = math.ceil((budget - _SIDE**2) / (each + 1))
        scene.formula(
            r"\term{budget}{\text{parameters}} = \term{units}{\text{units}} \cdot"
            r" (\term{radius}{\text{weights a unit}} + 1) + \term{pixels}{\text{pixels}}"
        )
        # The widest window reaches across the image even from a corner, so from the middle it hangs over.
        ends = middle + 0.5 - _SIDE, middle + 0.5 + _SIDE
        pane = scene.pane("A unit's window", ends, ends[::-1])
        pane.image(digits([A_THREE])[0], (0, _SIDE), (0, _SIDE), term="pixels")
        reach = middle + 1 - radius, middle + radius
        pane.box(reach, reach, width=1, term="radius")
        inside = max(reach[0], 0), min(reach[1], _SIDE)
        draw_window(pane, inside, inside, term="radius")
        radius_handle(pane, "r", (middle, middle), _SIDE, radius, self.resize, term="radius")
        pane = scene.pane("The units that it buys", (-1, _CROWD_COLUMNS), (_CROWD_COLUMNS, -1))
        pane.dots(np.column_stack(np.divmod(np.arange(units), _CROWD_COLUMNS)[::-1]), radius=3, term="units")
        scene.number("Weights a unit, on average", f"{each:.0f}", term="radius")
        scene.number("Units", f"{units}", term="units")
        scene.number("Parameters", f"about {round(budget, -3):,}", term="budget")
        sight = "the whole image: the model is dense" if each == _SIDE**2 else f"{each / _SIDE**2:.0%} of the image"
        scene.say(f"Each of {units} units sees {sight}.")


MECHANISMS = {"window": Window, "budget": Budget}
