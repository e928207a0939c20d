"""Histograms of the energy of data and of fantasies."""

from typing import Any

from lrbm.engine.figures import Chart
from lrbm.engine.figures.energy_charts import energy_chart, energy_densities
from lrbm.engine.jobs import Job, restarting
from lrbm.engine.measures.energies import ROUNDS, Energies, energies
from lrbm.engine.measures.subject import Subject

from ..protocol.parts import Task
from ..training.selection import Selection
from .plain import Drawing, PlainView
from .view import subject_of

# While runs train, on a quiet and on a crowded server: the rounds of sampling, ...
_ROUNDS_IN_TRAINING = 2, 1
# ... and how many times their processor time the training gets before the next.
_TRAINING_FIRST = 12, 40


def _energies_of(subjects: list[Subject], rounds: int) -> Job[list[Energies]]:
    found = []
    for subject in subjects:
        found.append((yield from energies(subject, rounds)))
    return found


class EnergyView(PlainView):
    """The energies of test images and fantasies. They are too slow for a frame, so background work samples them."""

    title = "Energy"
    digits = 5

    def __init__(self, *selections: Selection) -> None:
        super().__init__(*selections)
        self._task = Task()
        self._found: list[Energies] = []
        self._models: object = None
        self._finished_for: object = None
        self._next_after = 0.0  # in the runs' training seconds
        self._drawn = self.draw()

    def drawing(self) -> Drawing:
        if not self._found:
            chart = Chart(self.title, empty="Sampling…")
        elif len(self._found) == 1:
            chart = energy_chart(self._found[0])
        else:
            chart = energy_densities(dict(zip(self.runs, self._found, strict=True)))
        if any(each.settings.algorithm == "score" and each.depth == 1 for each in self.selections):
            return Drawing([chart], "Score matching's fantasies lie higher: they have noise of σ.")
        if len(self.selections) == 1:
            return Drawing([chart], "Exact, of samples. In a good model they overlap.")
        return Drawing([chart], "Data and fantasies should overlap. A lower level is not better.")

    def show(self) -> dict[str, Any]:
        selections, is_training = self.selections, self.is_training
        choices = self.choices(), [selection.settings for selection in selections]
        inputs = choices, ([selection.state.update for selection in selections], is_training)
        if (models := [(selection.lineage, selection.depth) for selection in selections]) != self._models:
            self._models, self._next_after = models, 0.0
            self._task.cancel()
        seconds = sum(selection.seconds for selection in selections)
        waits = is_training and seconds < self._next_after
        if inputs != self._drawn_from and self._task.progress is None and not waits:
            self._drawn_from, self._next_after = inputs, seconds
            rounds = _ROUNDS_IN_TRAINING[self.is_crowded] if is_training else ROUNDS
            subjects = [subject_of(each) for each in selections]
            self._task.start(restarting(lambda: _energies_of(subjects, rounds)), self._finish)
        return self._drawn | {"stale": self._finished_for != choices}

    def _finish(self, found: list[Energies]) -> None:
        self._found, self._finished_for = found, self._drawn_from[0]
        self._drawn = self.draw()

    def work(self) -> bool:
        if self._task.progress is None:
            return False
        seconds = self._task.work_a_turn()
        if self.is_training:
            self._next_after += _TRAINING_FIRST[self.is_crowded] * seconds
        return True


VIEW = EnergyView
