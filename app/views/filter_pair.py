"""The filters and lateral interactions of two runs, each kind on one colour scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lrbm.app.encoding import pictures
from lrbm.app.focus import Focus
from lrbm.app.views.filters import browsing_order
from lrbm.app.views.view import View
from lrbm.engine import projection

_PAGE = 6


def _on_one_scale(rows: Mapping[str, np.ndarray | None]) -> dict[str, Any] | None:
    """As in Explore, the few largest weights saturate, so that the rest can be seen."""
    peaks = [np.abs(row).max(axis=(1, 2)) for row in rows.values() if row is not None]
    if not peaks:
        return None
    limit = float(f"{max(np.median(row) or row.max() for row in peaks):.2g}")
    return {"limit": limit} | {side: None if row is None else pictures(row, limit) for side, row in rows.items()}


class FilterPairView(View):
    every = 4, 8

    def __init__(self, foci: Mapping[str, Focus]) -> None:
        super().__init__(foci["a"])
        self._foci, self._page = foci, 0

    def choices(self) -> tuple[object, ...]:
        other = self._foci["b"]
        # A may have finished while B goes on, as a stack does.
        beyond = other.bench.run.update if self.focus.bench.run.finished else None
        return *super().choices(), other.bench.lineage, other.bench.settings, other.depth, beyond, self._page

    def on_turn(self, by: int) -> None:
        self._page += int(np.sign(by))

    def draw(self) -> dict[str, Any]:
        filters, laterals, units = {}, {}, {}
        for side, focus in self._foci.items():
            order = browsing_order(focus.layers[-1])
            units[side] = order[(self._page * _PAGE + np.arange(min(_PAGE, len(order)))) % len(order)].tolist()
            filters[side] = projection.filters(focus.layers, units[side])
            laterals[side] = projection.lateral_interactions(focus.layers, units[side])
        return {"filters": _on_one_scale(filters), "laterals": _on_one_scale(laterals), "units": units}
