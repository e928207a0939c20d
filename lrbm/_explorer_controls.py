"""The buttons and sliders of an `Explorer`."""

from collections.abc import Callable
from html import escape
from typing import Any

import panel as pn

from lrbm.app.training.selection import Selection
from lrbm.engine.training.settings import DECLARED

SETTINGS = ("radius", "lateral_radius", "damping")


class Controls:
    """They show the run as it is, and hand what a person asks for to `set_params` or `reset`."""

    def __init__(self, selection: Selection, set_params: Callable[..., None], reset: Callable[[], None]) -> None:
        self._selection, self._set_params = selection, set_params
        self._play = pn.widgets.Button(color="primary", width=84, margin=0)
        self._play.on_click(lambda _: set_params(playing=not selection.playing))
        again = pn.widgets.Button(label="Reset", margin=0, on_click=lambda _: reset())
        self._sliders = {name: self._slider(name) for name in SETTINGS}
        self._status = pn.pane.HTML(sizing_mode="stretch_width", margin=0)
        parts = self._play, again, *self._sliders.values(), self._status
        self.panel = pn.FlexBox(*parts, gap="6px 12px", align_items="center", sizing_mode="stretch_width", margin=0)

    def _slider(self, name: str) -> Any:
        about = DECLARED[name]
        kind = pn.widgets.IntSlider if isinstance(about.default, int) else pn.widgets.FloatSlider
        start, end = about.softbounds
        slider = kind(label=about.label, start=start, end=end, step=about.step or 1, width=130, margin=(0, 6))

        def moved(event: Any) -> None:
            if event.new != getattr(self._selection.settings, name):  # or else `show` has moved it
                self._set_params(**{name: round(event.new, 6)})

        slider.param.watch(moved, "value")
        return slider

    def show(self) -> None:
        controller, state = self._selection.controller, self._selection.state
        settings = state.settings
        self._play.label = "Pause" if controller.playing else "Train on" if controller.finished else "Play"
        for name, slider in self._sliders.items():
            value = getattr(settings, name)
            slider.param.update(disabled=not settings.uses(name), end=max(slider.end, value), value=value)
        status = (
            f"{settings.model.upper()} on {state.data.name} · {state.parameter_count:,} parameters · "
            f"update {controller.update:,} of {controller.planned:,}."
        )
        if state.learned_at:
            status += " It last learned at r = {}, r′ = {}. A new radius is no training, and can ruin it.".format(
                *state.learned_at
            )
        self._status.object = escape(status)
