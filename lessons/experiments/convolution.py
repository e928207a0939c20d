"""Shared filters: a kernel that slides, probabilistic max-pooling, and what sharing does to a model."""

from dataclasses import replace
from typing import Any

import numpy as np

from lrbm.engine.io.data import as_grids, built_in
from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.model.energy import free_energy
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.model.layer import Layer
from lrbm.engine.sampling.fantasies import pass_down
from lrbm.engine.sampling.inference import Inference, infer_hidden
from lrbm.engine.training.run import TrainingRun

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, array, choice
from ..figures import signed
from . import models
from .enumeration import sigmoid
from .filters import show_filters

SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
_KERNELS = {
    "left-right": SOBEL,
    "top-bottom": SOBEL.T,
    "blur": np.outer([1, 2, 1], [1, 2, 1]) / 16,
    "identity": np.pad([[1]], 1),
}
_DIGITS = 7, 0, 4  # the scene, from left to right
_SIDE = 16
_STOPS = 12
COPYING_WEIGHT = 12


def correlation(image: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The input of one map of hidden units that all hold `kernel`."""
    backend, grid = host_backend(), Grid(1, *image.shape)
    windows, units = Windows(grid, grid, 1, len(kernel) // 2 + 1, shared=True), backend.units(grid, 1)
    weights = backend.upload(kernel * windows.mask())
    backend.up(windows, weights, backend.zeros(grid), backend.pack(image[None, None]), units, None)
    return backend.unpack(units.field, 1)[0, 0]


def _sliding(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    data, name = built_in("mnist-16"), values["kernel"]
    examples = {digit: as_grids(data.test[data.test_labels == digit][:1], 0)[0, 0] for digit in _DIGITS}
    scene = np.hstack(list(examples.values()))
    if name in _KERNELS:
        kernel = _KERNELS[name]
    else:  # that digit as a template: on an odd side, and with its mean taken out
        kernel = examples[int(name[-1])][1:, 1:]
        kernel = kernel - kernel.mean()
    response, half = correlation(scene, kernel), len(kernel) // 2
    limit, note = np.abs(response).max(), "Red is positive, blue negative."
    outputs.show("kernel", figures.images("The kernel", note, kernel[None], 1, limit=np.abs(kernel).max()))
    peak = np.unravel_index(response.argmax(), response.shape)
    for stop in np.linspace(0, scene.size, _STOPS + 1).astype(int)[1:].tolist():
        # The sweep runs column by column, and ends on the strongest response.
        x, y = peak[::-1] if stop == scene.size else divmod(stop - len(scene) // 2, len(scene))
        done = (stop if stop == scene.size else x * len(scene) + y) >= np.arange(scene.size).reshape(
            scene.shape[::-1]
        ).T
        window = (0, y - half, x - half, len(kernel), len(kernel))
        outputs.show("image", figures.images("The image", "", scene[None], 1, boxes=[window]), stop)
        pixels, note = (response * done)[None], "Each pixel is Σ kernel × window. The frame ends on the largest."
        outputs.show(
            "response", figures.images("The response", note, pixels, 1, limit=limit, boxes=[(0, y, x, 1, 1)]), stop
        )
    rising, falling = (np.abs(step) > 0.25 for step in np.gradient(scene)[::-1])
    outputs.report(found=_DIGITS[peak[1] // _SIDE], upright=np.abs(response[rising & ~falling]).mean())
    outputs.report(level=np.abs(response[falling & ~rising]).mean())
    yield 1


def pooled_block(inputs: np.ndarray) -> tuple[np.ndarray, float]:
    """How often each of four units with those inputs is on in one block, and how often their pooling unit is."""
    backend = host_backend()
    units, pooled = backend.units(Grid(1, 2, 2), 1), backend.batch(Grid(1, 1, 1), 1)
    units.field[0] = inputs.reshape(2, 2, 1)
    backend.pool(2, units, pooled, None)
    return units.probability[..., 0].ravel(), float(pooled.ravel()[0])


def _pooling(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    inputs = np.array(values["inputs"])
    (shares, pooled), alone = pooled_block(inputs), sigmoid(inputs)
    labels = [f"{name}: {signed(value)}" for name, value in zip(("h₁", "h₂", "h₃", "h₄"), inputs, strict=True)]
    series, note = {"each on its own": alone, "pooled": shares}, "In a pooled block at most one unit is on."
    outputs.show("block", figures.bars("One 2×2 block", note, ("unit and its input", "p(on)"), labels, series))
    outputs.report(alone=alone[0], first=shares[0], pooled=pooled)
    yield 1


def _reconstructions(layer: Layer, images: np.ndarray) -> np.ndarray:
    backend = host_backend()
    hidden = backend.unpack(infer_hidden(backend, layer, images, Inference()).output, len(images))
    return pass_down(backend, layer, hidden, Inference())


def _moving(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    state = yield from part(models.trained(values, seed, lambda state: show_filters(outputs, state)), 0, 0.95)
    layer, digits = state.layers[0], models.unseen_images(state, 64, seed)
    shifts = np.arange(0, (layer.visible.grid.width - state.data.shape[1]) // 2 + 2, state.settings.stride)
    moved = [np.roll(digits, (shift, shift), axis=(2, 3)) for shift in shifts]
    energies = np.array([free_energy(host_backend(), layer, each, Inference()).mean() for each in moved])
    pixels, captions = np.stack([each[0, 0] for each in moved]), [str(shift) for shift in shifts]
    outputs.show("moved", figures.images("One digit, moved", "", pixels, len(pixels), captions=captions))
    note, curve = "The rise in free energy, over 64 digits.", figures.line("", shifts, energies - energies[0])
    outputs.show("surprise", figures.curves("Surprise", note, ("pixels moved", "nats"), curve, timed=False))
    outputs.report(surprise=energies[-1] - energies[0], parameters=state.parameter_count)


def with_identity_filter(layer: Layer, weight: float) -> Layer:
    """The layer in which each unit has only that weight, to the pixel below it, and neither prefers on to off."""
    sides = (replace(side, bias=np.full_like(side.bias, -weight / 2)) for side in (layer.visible, layer.hidden))
    return Layer(layer.windows, np.float32(weight) * layer.windows.mask(1), *sides)


def _copying(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    """Plant the identity filter in a new model, and see whether training gets rid of it."""
    state = models.started(values, seed).state()
    layer, digits = with_identity_filter(state.layers[0], COPYING_WEIGHT), models.unseen_images(state, 64, seed)
    weights, run = layer.weights, TrainingRun(replace(state, layers=(layer,)), host_backend())
    noise = np.random.default_rng(seed).permuted(digits.reshape(len(digits), -1), axis=1).reshape(digits.shape)
    images, total = np.concatenate([digits[:3], noise[:3]]), max(run.planned, 1)
    for stop in np.unique(np.linspace(0, run.planned, 9).astype(int)).tolist():
        yield from part(run.training(stop - run.update), run.update / total, stop / total)
        layer = run.state().layers[0]
        show_filters(outputs, run.state())
        pixels, note = (
            np.concatenate([images, _reconstructions(layer, images)])[:, 0],
            "Three digits, and three of noise.",
        )
        outputs.show("copies", figures.images("Top: shown. Below: reconstructed", note, pixels, len(images)), stop)
    digits_kept, noise_kept = ((_reconstructions(layer, each) * each).sum() / each.sum() for each in (digits, noise))
    outputs.report(digits=digits_kept, noise=noise_kept, change=np.abs(layer.weights - weights).max())


def _resolve_copier(given: Values) -> dict[str, Any]:
    fixed = {"model": "crbm", "maps": 1, "stride": 1, "pool": 1, "above": "", "pretrained": False}
    return models.resolve({"radius": 3, "schedule": "constant", **given, **fixed})


EXPERIMENTS = {
    "sliding": Experiment(
        _sliding,
        {"kernel": choice("Kernel", *_KERNELS, *(f"digit-{digit}" for digit in _DIGITS))},
        ("kernel", "image", "response"),
        {
            "found": Number("Digit with the largest response", ".0f"),
            "upright": Number("Mean |response| at upright edges", ".2f"),
            "level": Number("Mean |response| at level edges", ".2f"),
        },
        clock="position",
        seeded=False,
        explore={"preset": "crbm", "tool": "all_filters"},
    ),
    "pooling": Experiment(
        _pooling,
        {"inputs": array("Inputs", [3, 3, 3, 3], "h")},
        ("block",),
        {
            "alone": Number("h₁ on its own", ".0%"),
            "first": Number("h₁ in the block", ".0%"),
            "pooled": Number("The pooling unit", ".0%"),
        },
        seeded=False,
        explore={"preset": "crbm"},
    ),
    "moving": Experiment(
        _moving,
        models.SETTINGS,
        ("filters", "moved", "surprise"),
        {"surprise": Number("Surprise at the furthest move, nats", ".1f"), "parameters": Number("Parameters", ",.0f")},
        clock="update",
        resolve=models.resolve,
    ),
    "copying": Experiment(
        _copying,
        {name: models.SETTINGS[name] for name in ("radius", "binarize", *models.LEARNING)},
        ("filters", "copies"),
        {
            "digits": Number("Ink kept, of digits", ".0%", "proxy"),
            "noise": Number("Ink kept, of noise", ".0%", "proxy"),
            "change": Number("Largest change of a weight", ".2f"),
        },
        clock="update",
        resolve=_resolve_copier,
    ),
}
