"""Ten filters around the selected unit's, and below each its projected lateral interaction."""

from typing import Any

import numpy as np

from lrbm.engine.figures.sheets import PAGE, shared_limit
from lrbm.engine.measures.receptive_fields import browsing_order, receptive_fields

from ..protocol.encoding import pictures
from ..training.selection import Selection
from .view import View


def _row(images: np.ndarray, kind: str) -> dict[str, Any]:
    limit = shared_limit(images)
    return {"images": pictures(images, limit), "limit": float(f"{limit:.2g}"), "kind": kind}


class FiltersView(View):
    """A page of filters, which turns with the selected unit."""

    every = 2, 5

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._order: tuple[object, np.ndarray] = None, np.empty(0)

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self.selection.unit

    def _browsing(self) -> tuple[np.ndarray, int]:
        """All units in browsing order, and the place of the selected one."""
        selection, layer = self.selection, self.selection.layers[-1]
        if self._order[0] != (inputs := (selection.lineage, selection.depth)):
            self._order = inputs, browsing_order(layer)
        order = self._order[1].copy()
        if layer.windows.shared:
            order[selection.unit // layer.hidden.bias[0].size] = selection.unit
        return order, int(np.flatnonzero(order == selection.unit)[0])

    def on_turn(self, by: int) -> None:
        order, place = self._browsing()
        pages = -(-len(order) // PAGE)
        self.selection.on_unit(int(order[(place // PAGE + by) % pages * PAGE]))

    def draw(self) -> dict[str, Any]:
        layers, (order, place) = self.selection.layers, self._browsing()
        first = place - place % PAGE
        units = order[first : first + PAGE].tolist()
        found = receptive_fields(layers, units, self.selection.state.data)
        return {
            "filters": _row(found.filters, found.connections),
            "laterals": None if found.laterals is None else _row(found.laterals, found.lateral_side),
            "is_gaussian": layers[0].visible.is_gaussian,
            "is_whitened": self.selection.state.data.whitening is not None,
            "page": {"units": units, "selected": place - first, "first": first, "total": len(order)},
        }
