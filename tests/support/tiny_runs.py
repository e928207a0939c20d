"""Runs that train in milliseconds, and ways to compare what they produce."""

import io

import numpy as np
from numpy.testing import assert_array_equal

from lrbm.engine.io.data import Dataset
from lrbm.engine.io.runs import load_run, write_run
from lrbm.engine.kernels import get_backend
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.run import TrainingRun

CPU = get_backend("cpu")
_IMAGES = np.random.default_rng(0).integers(0, 256, (60, 7, 8), np.uint8)
GREY = Dataset("grey", _IMAGES[:50], _IMAGES[50:])

# Every kind of run. They share a few tile shapes, since each shape is compiled separately.
KINDS = {
    "lsrbm": {},
    "lsrbm by gibbs": {"inference": "gibbs", "gibbs_steps": 2},
    "lrbm by cd": {"model": "lrbm", "algorithm": "cd", "centring": False, "binarize": "none"},
    "rbm with momentum": {"model": "rbm", "hidden": 8, "momentum": 0.5, "weight_decay": 0.01},
    "srbm": {"model": "srbm", "lateral_radius": 2, "binarize": "threshold"},
    "crbm": {"model": "crbm", "sparsity_strength": 1},
    "lsrbm by tempering": {"algorithm": "tempering", "rungs": 3, "gibbs_steps": 3},
    "stack on a torus": {"periodic": True, "lateral_radius": 2, "above": "4r2", "updates": 6},
    "stack": {"above": "4r2,8", "updates": 4, "momentum": 0.5},
}


def tiny_run(data=GREY, backend=CPU, **changes):
    small = {"radius": 3, "batch_size": 10, "updates": 12} | ({} if "model" in changes else {"lateral_radius": 3})
    return TrainingRun.start(settings_for("lsrbm", small | changes), data, backend)


def file_of(run):
    file = io.BytesIO()
    write_run(run.state(), file)
    return file


def reopened(run):
    return TrainingRun(load_run(file_of(run), "the run"), run.backend)


def assert_same_run(found, expected):
    """Bit for bit: settings, counters, curves, parameters, chains, velocities and cut weights."""
    a, b = found.state(), expected.state()
    assert (a.settings.values(), a.update, a.segment) == (b.settings.values(), b.update, b.segment)
    assert a.curves == b.curves
    assert (a.ladder and a.ladder.swaps) == (b.ladder and b.ladder.swaps)
    ours, theirs = _arrays(a), _arrays(b)
    assert ours.keys() == theirs.keys()
    for name, values in ours.items():
        assert_array_equal(values, theirs[name], err_msg=str(name))


def _arrays(state):
    arrays = {("velocity", name): values for name, values in state.velocities.items()}
    arrays |= {("attic", name): kept.weights for name, kept in state.cropped.items()}
    arrays |= {("chains", n): batch[..., : state.settings.batch_size] for n, batch in enumerate(state.chains or ())}
    for rung, batches in enumerate(state.ladder.rungs if state.ladder else ()):
        arrays |= {("rung", rung, n): batch[..., : state.settings.batch_size] for n, batch in enumerate(batches)}
    for depth, layer in enumerate(state.layers):
        named = layer.arrays() | {"μ": layer.visible.mean, "λ": layer.hidden.mean}
        arrays |= {(depth, name): values for name, values in named.items()}
    return arrays


def assert_drawn_from(draws, states, probabilities):
    """Each of `states` is among the independent `draws` as often as expected, within 4.5 standard errors."""
    rows = {state.tobytes(): row for row, state in enumerate(states.astype(bool))}
    found = [rows[draw.tobytes()] for draw in draws.reshape(len(draws), -1).astype(bool)]
    counts, expected = np.bincount(found, minlength=len(states)), len(draws) * probabilities
    # The square root steadies a count's standard error at ½, for rare states too (Anscombe).
    assert abs(np.sqrt(counts + 3 / 8) - np.sqrt(expected + 3 / 8)).max() < 4.5 / 2
