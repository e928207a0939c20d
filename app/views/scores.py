"""What two runs are worth: their fantasies' distance, variety and ink, and their likelihood."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any

from lrbm.engine.jobs import Job, part, restarting
from lrbm.engine.measures.consistency import fantasy_scores, real_quality
from lrbm.engine.measures.likelihood import EFFORTS, likelihood
from lrbm.engine.measures.quality import FANTASIES
from lrbm.engine.measures.subject import Subject
from lrbm.engine.training.state import RunState

from ..protocol.allowance import Allowance, NotEnoughMemory
from ..protocol.parts import Part, Task
from ..training.controller import RunController
from ..training.footprint import measuring

_FANTASIES_IN_TRAINING = 64
# Training gets this many processor seconds before the first look at it, and then so many times what a look took.
_FIRST_LOOK_AFTER, _TRAINING_FIRST = 1.0, 5
_POINTS_OF_ERROR = 8  # of the learning curve, each from one batch


class ScoresView(Part):
    """The scores of A and B, both at one update: in full whenever they stand still, and in brief as they train."""

    def __init__(self, controller: RunController, memory: Allowance) -> None:
        self._controller, self._memory, self._task = controller, memory, Task()
        self._measured: dict[str, Any] | None = None
        self._runs = self._runs_now
        self._settled_at: float | None = None  # the position whose full scores were made, begun or cancelled
        self._is_brief = False
        self._next_look = _FIRST_LOOK_AFTER  # in the runs' training seconds
        self._real: tuple[object, float] = None, 0.0  # some data, and the distance of its test images

    @property
    def _runs_now(self) -> object:
        return self._controller.lineage, self._controller.settings

    def _forget_other_runs(self) -> None:
        """Scores stand while the same runs train on, and go when the runs or their settings change."""
        if self._runs != self._runs_now:
            self._task.cancel()
            self._runs, self._measured, self._settled_at = self._runs_now, None, None
            self._next_look = _FIRST_LOOK_AFTER

    @property
    def measured(self) -> dict[str, Any] | None:
        """The latest scores, as plain data. Each is a pair, or None until it is known."""
        self._forget_other_runs()
        return self._measured

    def take_up(self, measured: dict[str, Any] | None) -> None:
        """Scores that were kept with the runs. Those of an earlier update, or unfinished ones, are measured again."""
        self._forget_other_runs()
        self._measured = measured
        if measured and measured["likelihood"] and measured["update"] == self._update:
            self._settled_at = self._controller.position

    @property
    def _update(self) -> int:
        return max(run.update for run in self._controller.runs)

    def on_measure(self) -> None:
        self._forget_other_runs()
        self._start(is_brief=False)

    def on_cancel(self) -> None:
        self._task.cancel()
        self._settled_at, self._is_brief = self._controller.position, False

    def _start(self, is_brief: bool) -> None:
        controller, self._is_brief = self._controller, is_brief
        states = controller.present.states
        self._next_look = sum(controller.seconds) + _FIRST_LOOK_AFTER
        self._settled_at = None if is_brief else controller.position
        self._task.cancel()
        largest = max(states, key=lambda state: state.nbytes)
        job = restarting(partial(self._measuring, states, controller.seconds.copy(), is_brief))
        self._task.start(measuring(job, largest, self._memory))

    def _measuring(self, states: Sequence[RunState], seconds: list[float], is_brief: bool) -> Job[None]:
        (a, b), count = map(Subject.of, states), _FANTASIES_IN_TRAINING if is_brief else FANTASIES
        if self._real[0] is not a.data:
            self._real = a.data, real_quality(a.data).distance
        of_a = yield from part(fantasy_scores(a, count=count), 0, 0.15)
        of_b = yield from part(fantasy_scores(b, count=count), 0.15, 0.3)
        self._measured = measured = {
            "update": max(state.update for state in states),
            "fantasies": count,
            "quality": [asdict(of_a.quality), asdict(of_b.quality)],
            "real_distance": self._real[1],
            "errors": [_recent_error(state) for state in states],
            "seconds": seconds,
            "likelihood": None,
        }
        if not is_brief:
            under_a = yield from part(likelihood(a, EFFORTS["adaptive"]), 0.3, 0.65)
            under_b = yield from part(likelihood(b, EFFORTS["adaptive"]), 0.65, 1)
            self._measured = measured | {"likelihood": [asdict(under_a), asdict(under_b)]}

    def _start_what_is_due(self) -> None:
        controller = self._controller
        self._forget_other_runs()
        if not controller.position:
            return
        if not controller.playing:
            if controller.position != self._settled_at:
                self._start(is_brief=False)
        elif self._task.progress is None and sum(controller.seconds) >= self._next_look and not self.is_crowded:
            with suppress(NotEnoughMemory):  # nobody has asked for this look
                self._start(is_brief=True)

    def work(self) -> bool:
        self._start_what_is_due()
        if self._task.progress is None:
            return False
        seconds = self._task.work_a_turn()
        if self._is_brief:
            self._next_look += _TRAINING_FIRST * seconds
        return True

    def show(self) -> dict[str, Any]:
        self._start_what_is_due()
        return {"measured": self._measured, "progress": None if self._is_brief else self._task.progress}


def _recent_error(state: RunState) -> float | None:
    """The reconstruction error at the end of the learning curve, if it has begun."""
    points = state.curves.points[-_POINTS_OF_ERROR:]
    return fmean(point.reconstruction for point in points) if points else None
