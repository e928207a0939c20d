"""One update in slow motion."""

from typing import Any

import numpy as np

from lrbm.engine.io.data import from_grids
from lrbm.engine.measures.updates import UpdateTrace
from lrbm.engine.training.trainer import Stage

from ..protocol.encoding import as_maps, largest, peaks, pictures
from ..training.selection import Selection
from .view import View


class PhasesView(View):
    """The stages of the update that is being stepped through, as far as it has come."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._update: UpdateTrace | None = None
        self._reached: object = None
        self._steps = 0

    def _position(self) -> object:
        run = self.selection.run
        return run, run.settings, run.update, run.phase

    def choices(self) -> tuple[object, ...]:
        return self._position(), self._steps, self.selection.unit, self.selection.depth

    def on_close(self) -> None:
        self._update, self._steps = None, self._steps + 1

    def step(self) -> None:
        """Carry out the next phase, and keep its numbers."""
        selection = self.selection
        if self._reached != self._position() or self._update is None:
            selection.controller.rewind_update()
        selection.controller.step("phase")
        run = selection.run
        assert run.phase
        if run.phase.stage is Stage.BATCH or self._update is None:
            self._update = UpdateTrace.of(run)
        self._update.record(run)
        self._reached, self._steps = self._position(), self._steps + 1

    def draw(self) -> dict[str, Any]:
        selection, update, phase = self.selection, self._update, self.selection.run.phase
        if update is None or phase is None or self._reached != self._position():
            return {"where": None}
        settings = selection.settings
        layer = len(selection.state.layers)  # the one in training
        is_selected = selection.depth == layer
        unit = selection.unit if is_selected else 0
        where = {
            "update": update.number,
            "layer": layer,
            "selected": is_selected,
            "stage": list(Stage).index(phase.stage),
            "step": phase.step + 1,
            "steps": settings.gibbs_steps,
            "iteration": phase.iteration,
            "gibbs": settings.inference == "gibbs",
            "persistent": settings.algorithm != "cd",
            "denoising": update.noisy is not None,
            "gaussian": update.before.visible.is_gaussian,
            "batch": settings.batch_size,
            "rate": float(f"{update.rate:.3g}"),
        }
        shown: dict[str, Any] = {"where": where}
        for stage, iterates in update.iterates.items():
            is_hidden = stage in (Stage.DATA_HIDDEN, Stage.FANTASY_HIDDEN)
            maps = [as_maps(units) for _, units in iterates]
            chosen = unit // maps[0][0].size if is_hidden else 0
            images = np.array([units[chosen] for units in maps])
            if layer == 1 and not is_hidden:
                images = selection.state.data.shown(from_grids(np.array([units for _, units in iterates])))
            elif stage is Stage.FANTASY_HIDDEN and update.noisy is not None:
                images = abs(images) / largest(images)
            shown[stage.name.lower()] = {
                "images": pictures(images),
                "iterations": [phase.iteration for phase, _ in iterates],
                "values": [round(float(units.ravel()[unit] if is_hidden else units.sum()), 3) for _, units in iterates],
            }
        if phase.stage is Stage.UPDATE:
            found = update.filter_change(selection.state, unit)
            window = np.array([found.data, found.fantasies, found.change])
            # Adam's step is not the sum of the two terms, and has a scale of its own.
            limit = largest(window) if update.noisy is None else peaks(window)
            shown["change"] = {"images": pictures(window, limit), "largest": [largest(c) for c in window]}
        return shown
