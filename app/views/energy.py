"""Histograms of E(v, h): for data with h by mean field, for data with h by Gibbs sampling, and for fantasies."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lrbm.app.encoding import rounded
from lrbm.app.focus import Focus
from lrbm.app.parts import Task
from lrbm.app.views.view import View
from lrbm.engine.energy import energy
from lrbm.engine.fantasies import Chains
from lrbm.engine.inference import Activity, Inference, hidden_stages
from lrbm.engine.jobs import Job
from lrbm.engine.layer import Layer
from lrbm.engine.randomness import Purpose, key

_BINS = 24
_STEPS_BETWEEN_DRAWS = 4
_STEPS_FROM_DATA = 100
# While the run trains, it gets this many times the processor time that the histograms take.
_TRAINING_FIRST = 12, 40  # on a quiet and on a crowded server


def _data_energies(focus: Focus, layer: Layer, visible: np.ndarray, inference: Inference, draw: int) -> Job[np.ndarray]:
    backend = focus.backend
    hidden = Activity(backend, layer.hidden, len(visible))
    for _ in hidden_stages(backend, layer, backend.pack(visible), hidden, inference, draw):
        yield 0.0
    return energy(backend, layer, visible, backend.unpack(hidden.state, len(visible)))


def energies(focus: Focus, layers: Sequence[Layer], rounds: int) -> Job[dict[str, np.ndarray]]:
    backend, state, layer, inference = focus.backend, focus.state, layers[-1], focus.inference
    count = 48 if layer.hidden.grid.size <= 8192 else 16
    random = np.random.default_rng(0)
    seen = []
    for turn in range(rounds):
        images = focus.test_images(turn * count, count)
        if state.settings.binarize != "none":
            images = (images > (0.5 if state.settings.binarize == "threshold" else random.random(images.shape))) * 1.0
        seen.append(focus.passed_up(images.astype(np.float32)))
    chains = Chains(backend, [layer], inference, count, state.settings.seed)
    trained = state.chains if len(layers) == len(state.layers) else None
    if trained:
        chains.start_from(
            backend.unpack(trained[0], state.settings.batch_size)[np.arange(count) % state.settings.batch_size]
        )
    else:
        chains.start_from(seen[0])
    ways = {"mean-field": False, "gibbs": True} if layer.hidden.neighbours else {"data": False}
    found: dict[str, list[np.ndarray]] = {name: [] for name in (*ways, "fantasies")}
    for turn, visible in enumerate(seen):
        for name, gibbs in ways.items():
            way, draw = replace(inference, gibbs=gibbs), key(turn, gibbs, Purpose.VIEW)
            found[name].append((yield from _data_energies(focus, layer, visible, way, draw)))
        for _ in range(_STEPS_BETWEEN_DRAWS if turn else 1 if trained or not state.update else _STEPS_FROM_DATA):
            chains.advance(1, sampled=True)
            yield 0.0
        v, h = (backend.unpack(units.state, count) for units in (chains.visible, chains.hidden))
        found["fantasies"].append(energy(backend, layer, v, h))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def histograms(samples: dict[str, np.ndarray]) -> dict[str, Any]:
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), _BINS)
    return {
        "edges": rounded(edges, 6),
        "series": {
            name: {"counts": np.histogram(values, edges)[0], "mean": round(float(values.mean()), 1)}
            for name, values in samples.items()
        },
    }


class EnergyView(View):
    """Too slow for a frame, so it is drawn by background work."""

    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self.samples: dict[str, np.ndarray] = {}
        self._task = Task()
        self._model: object = None
        self._finished_for: object = None
        self._next_after = 0.0  # in the bench's training seconds

    def show(self) -> dict[str, Any]:
        focus, bench = self.focus, self.focus.bench
        inputs = (*self.choices(), bench.settings), (focus.state.update, bench.playing)
        # The job reads the focus as it goes, so it cannot outlive the model that it began on.
        model = bench.lineage, focus.depth
        if model != self._model:
            self._model, self._next_after = model, 0.0
            self._task.cancel()
        waits = bench.playing and bench.seconds < self._next_after
        if inputs != self._drawn_from and self._task.progress is None and not waits:
            self._drawn_from, self._next_after = inputs, bench.seconds
            self._task.start(energies(focus, focus.layers, 2 - self.is_crowded if bench.playing else 6), self._finish)
        return self._drawn | {"stale": self._finished_for != inputs[0]}

    def _finish(self, samples: dict[str, np.ndarray]) -> None:
        self._finished_for = self._drawn_from[0]
        self.samples, self._drawn = samples, {"histograms": histograms(samples)}

    def work(self) -> bool:
        if self._task.progress is None or self._model != (self.focus.bench.lineage, self.focus.depth):
            return False
        start = time.thread_time()
        while self._task.work() and time.thread_time() - start < 0.003:
            pass
        self._next_after += _TRAINING_FIRST[self.is_crowded] * (time.thread_time() - start) * self.focus.bench.playing
        return True
