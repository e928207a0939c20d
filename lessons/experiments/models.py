"""The trained model that an experiment looks at. Experiments that ask for the same one share its training."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import param

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import CATALOGUE, Dataset, built_in
from lrbm.engine.io.runs import load_run
from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.images import prepared, spread_over
from lrbm.engine.measures.subject import SEED
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.training.presets import PRESETS, get_preset, has_pretrained, pretrained_path, settings_for
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import DECLARED, Settings
from lrbm.engine.training.state import RunState

from ..authored.own_data import OwnData
from ..experiment import Values, choice
from ..sharing import Shared

MOST_UPDATES = 20_000
MOST_BYTES = 32 * 2**20
_OWN = [name for name in DECLARED if name != "seed"]
# These apply to a finished model.
_INFERENCE = ("inference", "damping", "iterations", "binarize")
LEARNING = ("algorithm", "gibbs_steps", "batch_size", "updates", "learning_rate", "schedule", "momentum")
_SNAPSHOT_SHARES = (0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1)
_TRAININGS: Shared[list[RunState]] = Shared(24)

SETTINGS = {
    "preset": param.Selector(default="classroom", objects=list(PRESETS), label="Preset"),
    "data": choice("Data", *CATALOGUE),
    "pretrained": param.Boolean(False, label="Open the preset's finished run"),
    **{name: DECLARED[name] for name in _OWN},
}
# `shared` gives the scores of `lrbm evaluate`. Hand-ins of version 1 were scored with the lesson's seed and less
# effort, and are replayed that way.
SCORING = {"scoring": choice("Scoring", "shared", "version-1")}
# What a hand-in was run with if it does not name these settings, because it is older than they are.
EARLIER_DEFAULTS = {"scoring": "version-1"}


def resolve(given: Values) -> dict[str, Any]:
    """The preset's values under the given ones."""
    preset, changes = given.get("preset", "classroom"), {name: given[name] for name in _OWN if name in given}
    data = given.get("data", get_preset(preset).data)
    if given.get("pretrained"):
        if fixed := [name for name in given if name in (*_OWN, "data") and name not in _INFERENCE]:
            raise LabError(f"{fixed[0]} cannot be set for a pretrained run.")
        if not has_pretrained(preset):
            raise LabError(f"The preset {preset} has no pretrained run.")
    settings = settings_for(preset, changes)
    if not given.get("pretrained") and settings.updates > MOST_UPDATES:
        raise LabError(f"A lesson trains for at most {MOST_UPDATES:,} updates, not {settings.updates:,}.")
    if not given.get("pretrained"):
        layer_specs(settings, (data if isinstance(data, OwnData) else built_in(data)).shape, MOST_BYTES)
    return {**given, **{name: getattr(settings, name) for name in _OWN}, "preset": preset, "data": data}


def settings_of(values: Values, seed: int) -> Settings:
    return Settings(seed=seed, **{name: values[name] for name in _OWN})


def data_of(values: Values) -> Dataset:
    """The images that the settings name: built-in ones, or a lesson's own."""
    data = values["data"]
    return data.dataset if isinstance(data, OwnData) else built_in(data)


@cache
def _pretrained(preset: str) -> RunState:
    return load_run(pretrained_path(preset))


def started(values: Values, seed: int) -> TrainingRun:
    return TrainingRun.start(settings_of(values, seed), data_of(values), host_backend())


def _training(values: Values, seed: int, snapshots: list[RunState]) -> Job[None]:
    run = started(values, seed)
    snapshots.append(run.state())
    for stop in sorted({round(share * run.planned) for share in _SNAPSHOT_SHARES} - {0}):
        yield from part(run.training(stop - run.update), run.update / run.planned, stop / run.planned)
        snapshots.append(run.state())


def trained(values: Values, seed: int, watch: Callable[[RunState], object] = lambda state: None) -> Job[RunState]:
    """The finished run. `watch` sees a few states on the way there, the first and the last included."""
    if values["pretrained"]:
        state = _pretrained(values["preset"])
        watch(state := replace(state, settings=state.settings.changed({name: values[name] for name in _INFERENCE})))
        return state
    uses = settings_of(values, seed).uses
    key = values["data"], seed, *(values[name] for name in _OWN if uses(name))
    training = _TRAININGS.get(key, [], lambda snapshots: _training(values, seed, snapshots))
    snapshots, seen = training.work, 0
    following = training.following()
    while (share := next(following, None)) is not None or seen < len(snapshots):
        if seen < len(snapshots):
            watch(snapshots[seen])
            seen += 1
        yield training.share if share is None else share
    return snapshots[-1]


def measuring_seed(values: Values, seed: int) -> int:
    """The seed to score with. A pretrained model has no training for a lesson's seed to vary, so it varies this."""
    return seed if values["pretrained"] else SEED


def unseen_images(state: RunState, count: int, seed: int) -> np.ndarray:
    """Unseen images as the model takes them: (count, 1, height, width)."""
    images, grid = spread_over(state.data.test, count), state.layers[0].visible.grid
    return prepared(images, grid, state.settings.binarize, np.random.default_rng(seed))
