"""The cards of an `Explorer`. Each takes what it shows from one of the lab's own views."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import panel as pn

from lrbm.app.training.selection import Selection
from lrbm.app.views.curves import CurvesView
from lrbm.app.views.energy import EnergyView
from lrbm.app.views.fantasies import FantasiesView
from lrbm.app.views.filters import FiltersView
from lrbm.app.views.plain import PlainView
from lrbm.app.views.settling import SettlingView
from lrbm.engine.figures import Figure, Sheet, sheets
from lrbm.engine.measures.receptive_fields import receptive_fields
from lrbm.engine.sampling.fantasies import Chains

from ._live_plot import LivePlot

_STEPS_A_FRAME, _STEPS_AFTER_A_CHANGE = 15, 100


class Card:
    """A heading, plots side by side, and a line on how to read them. A subclass gives `show`."""

    def __init__(self, flex: str) -> None:
        self._plots: list[LivePlot] = []
        self._heading, self._hint = (pn.pane.HTML(sizing_mode="stretch_width", margin=0) for _ in range(2))
        self._row = pn.Row(sizing_mode="stretch_width")
        styles = {"flex": flex, "min-width": "0", "width": "auto"}
        self.panel = pn.Column(self._heading, self._row, self._hint, styles=styles, margin=0)

    def show(self) -> None:
        """Draw again whatever has changed."""
        raise NotImplementedError

    def _draw(self, heading: str, figures: Sequence[Figure], hint: str) -> None:
        self._plots += [LivePlot() for _ in figures[len(self._plots) :]]
        for plot, each in zip(self._plots, figures, strict=False):
            plot.draw(each)
        if (panes := [plot.pane for plot in self._plots[: len(figures)]]) != self._row.objects:
            self._row.objects = panes
        self._heading.object = f'<strong role="heading" aria-level="3">{escape(heading)}</strong>'
        self._hint.object = f'<span style="opacity: 0.8">{escape(hint)}</span>'

    def _draw_sheet(self, sheet: Sheet) -> None:
        heading, _, hint = sheet.title.partition(": ")
        scale = f" The scale ends at ±{sheet.limit:.2g}." if sheet.limit else ""
        self._draw(heading, [sheet], f"{hint[:1].upper()}{hint[1:]}.{scale}")


class _FantasiesCard(Card):
    """The chains move only when the model does, so that an Explorer at rest costs nothing."""

    def __init__(self, selection: Selection) -> None:
        super().__init__("1 1 100%")
        self._view, self._selection = FantasiesView(selection), selection
        self._state: object = None

    def show(self) -> None:
        if (state := self._selection.state) is not self._state:
            self._state, chains = state, self._view.chains
            assert isinstance(chains, Chains)
            chains.advance(_STEPS_A_FRAME if self._selection.playing else _STEPS_AFTER_A_CHANGE, sampled=True)
            self._draw_sheet(sheets.fantasy_sheet(state.data.shown(chains.images())))


class _WeightsCard(Card):
    """The page of filters that Explore opens with, or their laterals."""

    def __init__(self, sheet_of: Callable[..., Any], selection: Selection) -> None:
        super().__init__("1 1 100%")
        self._sheet_of, self._view, self._selection = sheet_of, FiltersView(selection), selection
        self._shown: object = None

    def show(self) -> None:
        if (shown := self._view.show()) is not self._shown:
            self._shown, selection, units = shown, self._selection, shown["page"]["units"]
            figure = self._sheet_of(receptive_fields(selection.layers, units, selection.state.data), units)
            if isinstance(figure, Sheet):
                self._draw_sheet(figure)
            else:
                self._draw(figure.title, [], figure.empty)


class _ChartsCard(Card):
    """Any plain view."""

    def __init__(self, view_type: type[PlainView], selection: Selection) -> None:
        super().__init__(f"{view_type.width} 1 {300 * view_type.width:.0f}px")
        self._view = view_type(selection)
        self._charts: object = None

    def show(self) -> None:
        view = self._view
        view.show()
        while view.work():
            pass
        if (drawn := view.show()["charts"]) is not self._charts:
            self._charts, (charts, hint, badge) = drawn, view.drawing()
            heading = f"{view.title} {badge.text}" if badge else view.title
            self._draw(heading, charts, hint)


CARDS: dict[str, Callable[[Selection], Card]] = {
    "fantasies": _FantasiesCard,
    "filters": partial(_WeightsCard, sheets.filter_sheet),
    "laterals": partial(_WeightsCard, sheets.lateral_sheet),
    "energy": partial(_ChartsCard, EnergyView),
    "mean-field": partial(_ChartsCard, SettlingView),
    "curves": partial(_ChartsCard, CurvesView),
}
