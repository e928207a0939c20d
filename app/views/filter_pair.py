"""The filters and lateral interactions of two runs, each kind on one colour scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lrbm.engine.measures.receptive_fields import browsing_order, filter_pictures, lateral_pictures

from ..protocol.encoding import peaks, pictures
from ..training.selection import Selection
from .view import View

_PAGE = 6


def _on_one_scale(rows: Mapping[str, np.ndarray | None]) -> dict[str, Any] | None:
    """Both sides' pictures. The few largest weights saturate, so that the rest can be seen."""
    highest = [peaks(row) for row in rows.values() if row is not None]
    if not highest:
        return None
    limit = float(f"{max(np.median(row) or row.max() for row in highest):.2g}")
    return {"limit": limit} | {side: None if row is None else pictures(row, limit) for side, row in rows.items()}


class FilterPairView(View):
    """A page of A's filters beside a page of B's."""

    every = 4, 8

    def __init__(self, selections: Mapping[str, Selection]) -> None:
        super().__init__(*selections.values())
        self._sides, self._page = selections, 0

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self._page

    def on_turn(self, by: int) -> None:
        self._page += int(np.sign(by))

    def draw(self) -> dict[str, Any]:
        filters, laterals, units = {}, {}, {}
        for side, selection in self._sides.items():
            order = browsing_order(selection.layers[-1])
            units[side] = order[(self._page * _PAGE + np.arange(min(_PAGE, len(order)))) % len(order)].tolist()
            filters[side] = filter_pictures(selection.layers, units[side], selection.state.data)
            laterals[side] = lateral_pictures(selection.layers, units[side], selection.state.data)
        return {"filters": _on_one_scale(filters), "laterals": _on_one_scale(laterals), "units": units}
