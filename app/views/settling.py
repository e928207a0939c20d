"""Whether mean field settles on the current image."""

from lrbm.engine.figures.settling_charts import NOTHING_TO_SETTLE, residual_chart, restless_chart
from lrbm.engine.io.data import as_grids
from lrbm.engine.jobs import complete
from lrbm.engine.measures.settling import has_laterals, long_trace

from .plain import Badge, Drawing, PlainView

_VERDICTS = {
    "settles": (Badge("settles", "good"), "The residual, the largest |σ(input) − h|, falls to 0."),
    "oscillates": (Badge("oscillates", "bad"), "Units flip back and forth together: raise the damping α."),
    "creeps": (Badge("settles slowly", "doubtful"), "No oscillation, but the residual |σ(input) − h| lingers."),
}


class SettlingView(PlainView):
    """The first layer's mean field, followed for longer than training does."""

    title = "Does mean field settle?"
    width = 1.15
    digits = 3
    every = 8, 14
    answers = ("damping", "iterations")

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self.selection.sketch, id(self.selection.sketch.image)

    def drawing(self) -> Drawing:
        layer, inference = self.selection.layers[0], self.selection.inference
        if not has_laterals(layer):
            return Drawing([NOTHING_TO_SETTLE])
        seen = as_grids(self.selection.state.data.prepared(self.selection.sketch.image[None]), 0)[0]
        trace = complete(long_trace(layer, seen, inference))
        (verdict, tone), hint = _VERDICTS[trace.verdict]
        charts = residual_chart(trace, inference.iterations), restless_chart(trace)
        return Drawing(charts, hint, Badge(f"α = {inference.damping:.2f} {verdict}", tone))


VIEW = SettlingView
