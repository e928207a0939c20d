"""A Panel pane for a figure that keeps changing."""

from typing import Any

import holoviews as hv
import panel as pn

from lrbm.engine.figures import Figure
from lrbm.engine.figures.rendering import to_holoviews


class LivePlot:
    """`pane` is as wide as its place. Building its plot is slow and blinks, so that waits for other parts."""

    def __init__(self) -> None:
        # Linked axes would tie each plot's range to those of every other Explorer on the page.
        self.pane = pn.pane.HoloViews(backend="bokeh", linked_axes=False, margin=0)
        self._pipe: Any = None
        self._parts: object = None

    def draw(self, figure: Figure) -> None:
        plot = to_holoviews(figure, in_card=True)
        parts = [(type(layer), layer.label, layer.dimensions()) for layer in plot]
        if parts == self._parts:
            self._pipe.send(plot)
        else:
            self._parts, self._pipe = parts, hv.streams.Pipe(plot)
            self.pane.object = hv.DynamicMap(lambda data: data, streams=[self._pipe])
