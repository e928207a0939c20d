"""What figures of local models draw alike: sheets of maps, a unit's window, and the knob that resizes it."""

from collections.abc import Callable

import numpy as np

from lrbm.engine.model.geometry import Windows

from ..panes import Pane, Range
from ..scenes import Scene

Cell = tuple[int, int]  # a row and a column
_GAP = 0.05  # around each picture of a sheet, as a share of its side


def sheet(
    scene: Scene, title: str, pictures: np.ndarray, columns: int, *, limit: float | None = None, term: str = ""
) -> Pane:
    """A square pane with room for `columns` rows of square pictures. Its coordinates count pictures."""
    pane = scene.pane(title, (0, columns), (columns, 0))
    for at, picture in enumerate(pictures):
        row, column = divmod(at, columns)
        pane.image(picture, (column + _GAP, column + 1 - _GAP), (row + _GAP, row + 1 - _GAP), limit=limit, term=term)
    return pane


def place_on_sheet(picture: int, columns: int, shares: np.ndarray) -> np.ndarray:
    """The y and x of a point that lies those shares down and across one of a sheet's pictures."""
    return np.array(divmod(picture, columns)) + _GAP + (1 - 2 * _GAP) * shares


def cell_box(cell: Cell) -> tuple[Range, Range]:
    """Its x and y, as `Pane.box` takes them."""
    return (cell[1], cell[1] + 1), (cell[0], cell[0] + 1)


def window_box(windows: Windows, cell: Cell) -> tuple[Range, Range]:
    """What the unit in that cell sees of the grid below it."""
    (left, right), (top, bottom) = windows.columns[cell[1], :2].tolist(), windows.rows[cell[0], :2].tolist()
    return (left, right), (top, bottom)


def unit_over(windows: Windows, pixel: Cell) -> Cell:
    """The cell of the unit whose window is centred on that pixel, or next to it."""
    return pixel[0] // windows.stride, pixel[1] // windows.stride


def draw_window(pane: Pane, x: Range, y: Range, colour: str = "orange", *, term: str) -> None:
    """A tinted frame. Only the frame has the term, since a tint that lights up would hide the pixels under it."""
    pane.box(x, y, colour, fill=0.22, width=0)
    pane.box(x, y, colour, width=3, term=term)


def radius_handle(
    pane: Pane, name: str, centre: Cell, side: int, radius: int, resize: Callable[[int], None], *, term: str
) -> None:
    """A knob on a corner of the window around `centre`: the corner with the most room, in a grid of that `side`."""
    down, across = (1 if place < side / 2 else -1 for place in centre)
    y, x = centre[0] + 0.5, centre[1] + 0.5
    corner = x + across * (radius - 0.5), y + down * (radius - 0.5)

    def dragged(to_x: float, to_y: float) -> None:
        resize(round(across * (to_x - x) + 0.5))

    pane.handle(f"Drag {name}", *corner, dragged, step=(1, 0), reading=f"{name} = {radius}", term=term)
