"""The run of the open step's experiment, as it goes on and as the page is sent it."""

import time
from collections.abc import Callable
from typing import Any

from lrbm.lessons.experiment_run import ExperimentRun

from ...protocol.parts import Task
from . import documents

_BAR_STEPS = 25  # each move of the progress bar costs a frame
# An experiment that is ready within this many seconds arrives with the answer to its command.
_AT_ONCE = 0.01


class Trials:
    """One run at a time. `finished` is called with each that ends, unless it is a preview."""

    def __init__(self, finished: Callable[[ExperimentRun], None]) -> None:
        self._report, self._task, self._count = finished, Task(), 0
        self._trial: ExperimentRun | None = None
        self._is_preview = False  # it only supplies the figures that come before the prediction
        self._films: dict[str, Any] | None = None

    def start(self, trial: ExperimentRun, is_preview: bool = False) -> None:
        self._trial, self._is_preview, self._films = trial, is_preview, None
        self._count += 1
        self._task.start(trial.running(), self._finished)
        deadline = time.monotonic() + _AT_ONCE
        while time.monotonic() < deadline and self.work():
            pass

    def cancel(self) -> None:
        self._task.cancel()
        self._trial = self._films = None

    def work(self) -> bool:
        try:
            return self._task.work()
        except Exception:
            self.cancel()
            raise

    def show(self) -> dict[str, Any]:
        progress = self._task.progress
        if self._films is None or progress is not None:
            self._films = self._experiment()
        return self._films | {"progress": progress and round(progress * _BAR_STEPS) / _BAR_STEPS}

    def _finished(self, trial: ExperimentRun) -> None:
        self._films = None
        if not self._is_preview:
            self._report(trial)

    def _experiment(self) -> dict[str, Any]:
        """Each picture of each film is a value of its own, so that no frame grows too large."""
        if not (trial := self._trial):
            return {"run": None}
        finished, preview = self._task.progress is None, self._is_preview
        films = trial.films(trial.setup.before if preview else trial.setup.views)
        wanted = slice(1) if preview else slice(None if finished else -1, None)
        stills = [
            {"run": self._count, "finished": finished, "film": place, "at": at, "figure": figure}
            for place, film in enumerate(films)
            for at, figure in film[wanted]
        ]
        run = {"id": self._count, "finished": finished, "preview": preview, "stills": len(stills)}
        run |= documents.experiment_run(trial, with_numbers=finished and not preview)
        return {"run": run} | {f"still{place}": still for place, still in enumerate(stills)}
