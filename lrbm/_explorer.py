"""`Explorer`: the lab's controller and views, with Panel's widgets in the place of its page."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import panel as pn
import param

from lrbm.app.protocol.host import Host
from lrbm.app.server.courses import current_course
from lrbm.app.training.controller import RunController, opened
from lrbm.app.training.selection import Selection
from lrbm.engine.errors import LabError
from lrbm.engine.model.layer_spec import MOST_BYTES
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import DECLARED

from ._explorer_cards import CARDS, Card
from ._explorer_controls import SETTINGS, Controls
from ._run import Run
from ._warnings import warn_of_ignored_settings, warn_of_stand_in

_LEAST_REST = 0.25  # seconds of training between two frames, and at least as long as a frame takes
_FRAME = {"min-width": "0", "max-width": "1200px"}
_WARNING = {"padding": "6px 10px", "border-radius": "6px", "color": "#a32a0c", "background": "#fde9e1"}


def _declared(kind: Any, name: str) -> Any:
    """A parameter like the setting of that name."""
    about = {
        slot: getattr(DECLARED[name], slot) for slot in ("default", "bounds", "softbounds", "step", "label", "doc")
    }
    return kind(allow_refs=True, **about)


class Explorer(pn.viewable.Viewer):
    """A live copy of a run, with Explore's views and sliders, for a notebook or a Panel app of your own.

    `radius`, `lateral_radius`, `damping` and `playing` are params: set them, watch them, or link them to widgets.
    `updates_done` can only be watched.

    Args:
        run (Run): it stays as it is.
        views: which to show, in order, of "fantasies", "filters", "laterals", "energy", "mean-field" and "curves".
        controls (bool): show Play, Reset and the sliders.
        params: first values, or widgets and params to follow.

    Example:
        >>> explorer = lrbm.Explorer(lrbm.load("classroom"), views=["fantasies", "filters"])
        >>> explorer.radius = 3
        >>> explorer.run.settings["radius"]
        3
    """

    radius = _declared(param.Integer, "radius")
    lateral_radius = _declared(param.Integer, "lateral_radius")
    damping = _declared(param.Number, "damping")
    playing = param.Boolean(False, doc="Whether it is training.")
    updates_done = param.Integer(0, constant=True, doc="As of the last frame.")

    def __init__(self, run: Run, *, views: Any = tuple(CARDS), controls: bool = True, **params: Any) -> None:
        if not isinstance(run, Run):
            raise LabError(f"Explorer needs a Run, as lrbm.load or lrbm.train gives, not {type(run).__name__}.")
        names = [views] if isinstance(views, str) else list(views)
        if unknown := [name for name in names if name not in CARDS]:
            raise LabError(f"An Explorer has no view {unknown[0]!r}; choose from {', '.join(CARDS)}.")
        host = Host(run._engine.backend.name, MOST_BYTES, 0, partial(current_course, None))
        self._controller = RunController(host, opened(run._engine.state()))
        self._names, self._has_controls = names, controls
        self._player: object = None  # stands for the one loop that may train
        # These are made when it is first shown: until then nothing is measured or drawn.
        self._layout: Any = None
        self._parts: list[Card | Controls] = []
        super().__init__(**{name: run.settings[name] for name in SETTINGS} | params)
        self._apply_settings()
        self.param.watch(self._apply_settings, list(SETTINGS))
        self.param.watch(self._play_or_pause, "playing")
        self.playing = params.get("playing", False)

    @property
    def run(self) -> Run:
        """A copy of the run as it stands."""
        return Run(TrainingRun(self._controller.state(0), self._controller.runs[0].backend))

    def reset(self) -> None:
        """Go back to an untrained model with the same settings, and wait there."""
        self._controller.reset()
        self._show()

    def __panel__(self) -> Any:
        if self._layout is None:
            selection = Selection(self._controller)
            controls = [Controls(selection, self._by_hand, self.reset)] if self._has_controls else []
            cards = [CARDS[name](selection) for name in self._names]
            self._parts = [*controls, *cards]
            self._message = pn.pane.HTML(visible=False, sizing_mode="stretch_width", styles=_WARNING, margin=0)
            self._show()
            rows = *(each.panel for each in controls), self._message, *(card.panel for card in cards)
            self._layout = pn.FlexBox(*rows, gap="10px 16px", sizing_mode="stretch_width", styles=_FRAME, margin=10)
        return self._layout

    def _by_hand(self, **values: Any) -> None:
        """Set params as the controls do."""
        self._message.visible = False
        self._telling(lambda: self.param.update(values))

    def _apply_settings(self, *_events: Any) -> None:
        controller, (settings,) = self._controller, self._controller.settings
        changes = {name: value for name in SETTINGS if (value := getattr(self, name)) != getattr(settings, name)}
        if _events and not changes:  # `_show` has set them
            return
        try:
            controller.change([changes])
        finally:  # what the run refuses, the params give back
            self._show()
        warn_of_ignored_settings(changes, controller.settings)

    def _play_or_pause(self, *_events: Any) -> None:
        if self.playing and not self._controller.playing:
            warn_of_stand_in(self._controller.data.name)
            self._controller.play()
            self._player = player = object()
            pn.state.execute(partial(self._play, player))
        elif not self.playing and self._controller.playing:
            self._controller.pause()
            self._show()

    async def _play(self, player: object) -> None:
        """Train in slices, between which the event loop serves everyone else. It ends with its session."""
        controller, session = self._controller, getattr(pn.state.curdoc, "session_context", None)
        due = time.monotonic() + _LEAST_REST
        try:
            while controller.playing and player is self._player:
                self._telling(controller.work)
                if session and session.destroyed:
                    controller.pause()
                if (start := time.monotonic()) > due or not controller.playing:
                    self._telling(self._show)
                    due = time.monotonic() + max(_LEAST_REST, time.monotonic() - start)
                await asyncio.sleep(0.001)
        finally:
            if player is self._player:
                self.playing = False

    def _telling(self, action: Callable[[], object]) -> None:
        """Carry out what has no caller to raise to. A refusal appears above the views."""
        try:
            action()
        except LabError as error:
            if self._layout is None:
                raise
            self._message.param.update(object=f'<span role="alert">{escape(str(error))}</span>', visible=True)
            self._show()

    def _show(self) -> None:
        """Bring the params, and whatever is shown, level with the controller."""
        controller, (settings,) = self._controller, self._controller.settings
        values = {name: getattr(settings, name) for name in SETTINGS} | {"playing": controller.playing}
        # Setting a param ends its link, so only those that differ are set.
        self.param.update({name: value for name, value in values.items() if value != getattr(self, name)})
        with param.edit_constant(self):
            self.updates_done = controller.update
        for part in self._parts:
            part.show()
