"""A unit's projected lateral interaction, which the student adds up neighbour by neighbour."""

import numpy as np

from lrbm.engine.jobs import Job
from lrbm.engine.kernels import host_backend
from lrbm.engine.model import projection

from ..figures import signed
from ..mechanism import Mechanism
from ..panes import Stroke
from ..scenes import Scene
from .digit_models import pretrained
from .digit_pad import last_pixel
from .window_marks import Cell, cell_box, window_box


class Interaction(Mechanism):
    """Each neighbour brings its own filter, times its link to the unit."""

    title = "Add up the neighbours"
    hint = (
        "Sweep over the map to add neighbours to the sum, each filter times its link. Drag the knob to another unit j."
    )
    explore = {"preset": "lsrbm"}

    def start(self) -> Job[None]:
        self.layer = (yield from pretrained("lsrbm")).layers[0]
        self.choose(0, (6, 6))

    def choose(self, map_: int, cell: Cell) -> None:
        side = self.layer.hidden
        assert side.neighbours
        self.map, self.cell = map_ % side.grid.maps, cell
        self.links = side.neighbours.picture(side.laterals, self._number(cell))[self.map]
        self.added, self.last = np.zeros(self.links.shape, bool), cell

    def _number(self, cell: Cell) -> int:
        return int(np.ravel_multi_index((self.map, *cell), self.layer.hidden.grid))

    def move(self, x: float, y: float) -> None:
        """Whoever has added all neighbours wants the whole sum of the next unit too."""
        had_all = self.has_all
        self.choose(self.map, (int(y), int(x)))
        self.added[...] = had_all

    @property
    def has_all(self) -> bool:
        return bool(self.added[self.links != 0].all())

    def add(self, stroke: Stroke) -> None:
        columns, rows = stroke.points.astype(int).T
        self.added[rows, columns], self.last = True, last_pixel(stroke)

    @property
    def total(self) -> np.ndarray:
        """The sum so far, on the image."""
        backend, layer = host_backend(), self.layer
        pattern, pixels = np.zeros((1, *layer.hidden.grid), np.float32), backend.units(layer.visible.grid, 1)
        pattern[0, self.map] = self.links * self.added
        no_bias = backend.zeros(layer.visible.grid)
        backend.down(layer.windows, layer.weights, no_bias, backend.pack(pattern), pixels, None)
        return backend.unpack(pixels.field, 1)[0, 0]

    def draw(self, scene: Scene) -> None:
        (row, column), total, own = self.cell, self.total, window_box(self.layer.windows, self.cell)
        whose = "j" if self.last == self.cell else "k"
        scene.formula(
            r"\term{sum}{\text{interaction of } j} = \textstyle\sum_k \term{L}{L_{kj}} \cdot"
            r" \term{filter}{(\text{filter of unit } k)}"
        )
        pane = scene.picture("Links of unit j", self.links, limit=np.abs(self.links).max(), term="L")
        pane.dots(np.argwhere(self.added & (self.links != 0))[:, ::-1] + 0.5, "text", radius=1.5)
        pane.box(*cell_box(self.last), "green")
        pane.surface("Add neighbours", self.add, step=(1, 1))
        reading = f"row {row + 1}, column {column + 1}"
        pane.handle("Unit j", column + 0.5, row + 0.5, self.move, step=(1, 1), reading=reading)
        (filter_,) = projection.filters([self.layer], [self._number(self.last)])
        pane = scene.picture(f"Filter of {whose}", filter_, limit=np.abs(filter_).max(), term="filter")
        pane.box(*window_box(self.layer.windows, self.last), "green", term="filter")
        pane = scene.picture("Sum, and j's window", total, limit=np.abs(total).max(), term="sum")
        pane.box(*own)
        scene.button("Add all", lambda: self.added.fill(True), enabled=not self.has_all)
        scene.button("Clear", lambda: self.choose(self.map, self.cell), enabled=bool(total.any()))
        scene.button("Next map", lambda: self.choose(self.map + 1, self.cell))
        count = np.count_nonzero(self.links * self.added)
        scene.number("Neighbours added", f"{count} of {np.count_nonzero(self.links)}", term="sum")
        scene.number("Link of the last, k", signed(self.links[self.last], 3) if whose == "k" else "–", term="L")
        (left, right), (top, bottom) = np.array(own, int)
        inside = np.abs(total[top:bottom, left:right]).sum() / max(np.abs(total).sum(), 1e-30)
        scene.say(f"{1 - inside:z.0%} of the sum lies outside j's own window." if total.any() else "The sum is empty.")


MECHANISMS = {"interaction": Interaction}
