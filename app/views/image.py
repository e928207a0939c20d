"""The image, its hidden maps, and the selected unit's windows and equation."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import as_grids
from lrbm.engine.measures.receptive_fields import impact_area, neighbourhood
from lrbm.engine.measures.units import unit_equation
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.restoring import PatchDenoiser, Restoration
from lrbm.engine.sampling.schedule import STEPS, scheduled_steps

from ..protocol.encoding import as_maps, pictures
from ..training.selection import Selection
from .sketch import Sketch
from .view import View, subject_of

_REPAIR_SECONDS = 1.6  # slow enough to watch

Repair = Iterator[tuple[float, np.ndarray]]  # the share that is done, and the image so far


class ImageView(View):
    """The image that a person draws on and repairs, and what the hidden units make of it."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._edits = 0
        self._repair: tuple[Repair, Sketch, float] | None = None  # with its sketch, and when it began
        self._done = 0.0

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self.selection.unit, self.selection.sketch, self._edits

    def on_stroke(self, points: list[list[float]], erase: bool) -> None:
        self.selection.sketch.stroke(points, erase)
        self._repair, self._edits = None, self._edits + 1

    def on_clear(self) -> None:
        sketch = self.selection.sketch
        sketch.image, sketch.touched = np.zeros_like(sketch.image), np.zeros_like(sketch.touched)
        self._repair, self._edits = None, self._edits + 1

    def on_repair(self) -> None:
        """The pixels that were drawn over or erased are free, and all others clamped."""
        selection, sketch = self.selection, self.selection.sketch
        if not sketch.touched.any():
            raise LabError("First draw on the image, or erase a piece of it. Repair then fills in those pixels.")
        # Each whitened value depends on every pixel, so none can be clamped.
        steps = self._restoring(sketch) if selection.state.data.whitening else self._sampling(sketch)
        self._repair, self._done, self._edits = (steps, sketch, time.monotonic()), 0, self._edits + 1

    def _sampling(self, sketch: Sketch) -> Repair:
        selection = self.selection
        chain = Chains(selection.backend, selection.layers[:1], selection.inference, 1, self._edits)
        chain.start_from(as_grids(sketch.image[None], 0), ~sketch.touched[None, None])
        return ((steps / STEPS, chain.images()[0]) for steps in scheduled_steps(chain))

    def _restoring(self, sketch: Sketch) -> Repair:
        selection = self.selection
        denoiser = PatchDenoiser(selection.backend, selection.layers[0], selection.state.data, selection.inference)
        restoration = Restoration(denoiser, sketch.image, 0, ~sketch.touched)
        return ((done, restoration.picture) for done in restoration.mending())

    def work(self) -> bool:
        if self._repair is None:
            return False
        steps, sketch, began = self._repair
        if self._done > (time.monotonic() - began) / _REPAIR_SECONDS:
            return False
        if sketch is self.selection.sketch and (step := next(steps, None)):
            self._done, sketch.image = step
        else:
            self._repair = None
        self._edits += 1
        return self._repair is not None

    def draw(self) -> dict[str, Any]:
        selection, sketch = self.selection, self.selection.sketch
        layers, unit, data = selection.layers, selection.unit, selection.state.data
        side, seen = layers[-1].hidden, data.prepared(sketch.image[None])[0]
        equation = unit_equation(subject_of(selection), seen, unit)
        terms = {"input": equation.input, "bias": equation.bias, "neighbours": equation.neighbours}
        return {
            "image": pictures(data.drawn(sketch.image[None])),
            "free": pictures(sketch.touched[None].astype(np.float32)) if sketch.touched.any() else None,
            "maps": pictures(as_maps(equation.maps)),
            "repairing": self._repair is not None,
            "unit": {
                "number": unit,
                "grid": side.grid,
                "place": tuple(map(int, np.unravel_index(unit, side.grid))),
                "shape": sketch.touched.shape,
                "window": impact_area(layers, unit),
                "neighbourhood": neighbourhood(side, unit),
                "pooled": side.pool > 1,
                "depth": len(layers),
                "terms": {name: round(value, 2) for name, value in terms.items() if value is not None},
                "probability": round(equation.probability, 2),
            },
        }
