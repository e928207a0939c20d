"""Every filter of a layer, a sheet at a time."""

from typing import Any

import numpy as np

from lrbm.engine.measures.orientation import orientations
from lrbm.engine.measures.receptive_fields import filter_pictures, middle_units, window_filters

from ....protocol.encoding import MOST_PIXELS, peaks, pictures
from . import Tool

_MOST_ON_A_SHEET = 256


class AllFilters(Tool):
    """The sheet of filters that holds the selected unit's."""

    _drawn: tuple[object, dict[str, Any]] = None, {}

    def _sheet(self) -> tuple[np.ndarray, int, int, bool]:
        """All distinct units, how many go on a sheet, the selected one's place, and whether to show only windows."""
        selection, layer = self.selection, self.selection.layers[-1]
        grid, image, side = layer.hidden.grid, selection.layers[0].visible.grid, 2 * layer.windows.radius - 1
        is_cut = selection.depth == 1 and side < min(image[1:])
        count = int(np.clip(MOST_PIXELS // (image.maps * side**2 if is_cut else image.size), 4, _MOST_ON_A_SHEET))
        units, place, positions = np.arange(grid.size), selection.unit, grid.height * grid.width
        if layer.windows.shared:
            units, place = middle_units(layer), place // positions
        elif 16 <= positions <= count:
            count = positions  # a sheet is a map
        return units, count, place, is_cut

    def on_turn(self, by: int) -> None:
        units, count, place, _ = self._sheet()
        self.selection.on_unit(int(units[(place // count + by) % -(-len(units) // count) * count]))

    def show(self) -> dict[str, Any]:
        selection, layer = self.selection, self.selection.layers[-1]
        if self._drawn[0] == (inputs := (selection.state, selection.depth, selection.unit)):
            return self._drawn[1]
        units, count, place, is_cut = self._sheet()
        first = place - place % count
        shown = units[first : first + count]
        data, chosen = selection.state.data, shown.tolist()
        filters = window_filters(layer, chosen, data) if is_cut else filter_pictures(selection.layers, chosen, data)
        grid = layer.hidden.grid
        limit = float(np.percentile(peaks(filters), 75))
        is_map = count == grid.height * grid.width and not layer.windows.shared
        sheet = {"units": shown, "selected": place - first, "first": first, "total": len(units)}
        sheet |= {"columns": grid.width if is_map else None, "limit": float(f"{limit:.2g}")}
        sheet["orientation"] = round(float(np.median(orientations(filters))), 2) if data.is_photographic else None
        self._drawn = inputs, {"images": pictures(filters, limit), "sheet": sheet}
        return self._drawn[1]


TOOL = AllFilters
