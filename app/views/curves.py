"""The learning curves with their marks, the hidden units' activity, or tempering's swap rates."""

from lrbm.engine.figures.learning_charts import activity_chart, error_chart, swaps_chart, weights_chart
from lrbm.engine.measures.units import ACTIVITY_IMAGES, hidden_activity

from .plain import Drawing, PlainView
from .view import subject_of


class CurvesView(PlainView):
    """How training has gone so far."""

    title = "Learning"
    kinds = "error", "weights", "activity", "swaps"
    digits = 3
    every = 4, 6
    answers = ()

    @property
    def _planned(self) -> int:
        return max(selection.run.planned for selection in self.selections)

    def choices(self) -> tuple[object, ...]:
        return *super().choices(), self._planned

    def drawing(self) -> Drawing:
        if self.kind == "activity":
            found = {name: hidden_activity(subject_of(selection)) for name, selection in self.runs.items()}
            return Drawing(
                [activity_chart(found)], f"How sure the hidden units are, over {ACTIVITY_IMAGES} test images."
            )
        if self.kind == "swaps":
            ladders = {name: selection.state.ladder for name, selection in self.runs.items()}
            rates = {name: ladder.swaps.rates for name, ladder in ladders.items() if ladder}
            return Drawing([swaps_chart(rates)], "If swaps are rare, add rungs or cool the hottest.")
        curves = {name: selection.state.curves for name, selection in self.runs.items()}
        if self.kind == "weights":
            return Drawing([weights_chart(curves, self._planned)], "The exact root mean square of each kind of weight.")
        return Drawing([error_chart(curves, self._planned)], "Only a proxy: a poor model can reconstruct well.")


VIEW = CurvesView
