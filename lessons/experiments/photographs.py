"""What photographs are like, and what a Gaussian RBM learns from them with and without whitening."""

import numpy as np

from lrbm.engine.io.data import Dataset
from lrbm.engine.io.data.whitening import from_waves, to_waves
from lrbm.engine.jobs import Job, part
from lrbm.engine.kernels import host_backend
from lrbm.engine.measures.orientation import orientations
from lrbm.engine.model import projection
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.run import TrainingRun

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, number, whole
from ..scenes import Scene
from .edge_units import ANGLES, CONTRAST, EdgeUnits, edges
from .enumeration import sigmoid
from .grey_photographs import correlation, grey_patches, pairs

EXPLORE = {"preset": "photos"}
PATCH_SETTINGS = {"patches": choice("Data", "photographs", "noise"), "pixels": choice("Pixels", "whitened", "plain")}
# The preset `photos`, cut down to about a second.
_QUICKLY = {"hidden": 96, "sigma": 1.6, "learning_rate": 0.1, "weight_decay": 0.05, "updates": 2000, "batch_size": 128}
_FRAMES = (0, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1)  # as shares of a run's length
_SIGNS = "Red asks for light, and blue for dark."
_STRONGEST = 8
_ORIENTED, _FLAT = 0.6, 0.5


def _patches(values: Values) -> Dataset:
    return grey_patches(values["patches"] == "noise", values["pixels"] == "whitened")


def started_on_patches(values: Values, seed: int) -> TrainingRun:
    """`values` has the `PATCH_SETTINGS`."""
    data = _patches(values)
    return TrainingRun.start(settings_for("photos", _QUICKLY | {"seed": seed}), data, host_backend())


def filters_of(run: TrainingRun) -> np.ndarray:
    return projection.filters(run.state().layers, range(run.settings.hidden))


def kinds_of_filter(filters: np.ndarray) -> tuple[float, float]:
    """The shares of flat filters, whose squared weights lie mostly in their mean, and of oriented ones."""
    is_flat = filters.mean(axis=(1, 2)) ** 2 > _FLAT * np.square(filters).mean(axis=(1, 2))
    return float(is_flat.mean()), float((~is_flat & (orientations(filters) > _ORIENTED)).mean())


def _variance(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    patches = _patches(values).train
    yield 0.5
    power = to_waves(patches).var(axis=-1, dtype=np.float64).ravel()
    order = np.argsort(-power, kind="stable")[:_STRONGEST]
    shares, labels = power[order] / power.sum(), [f"{place + 1}" for place in range(_STRONGEST)]
    waves = from_waves(np.eye(power.size, dtype=np.float32)[:, order].reshape(*patches.shape[1:], -1))
    note, captions = f"Every patch is a sum of 64 such waves. {_SIGNS}", [f"{share:.1%}" for share in shares]
    title = "The strongest waves, with their shares of the variance"
    outputs.show("waves", figures.images(title, note, waves, _STRONGEST, limit=0.25, captions=captions))
    note, axes = f"The strongest {_STRONGEST} of 64 waves.", ("wave", "share of the variance")
    outputs.show("shares", figures.bars("Variance", note, axes, labels, {"": shares}))
    detail = 1 - power.reshape(patches.shape[1:])[:2, :2].sum() / power.sum()
    outputs.report(brightness=power[0] / power.sum(), detail=detail, alike=correlation(pairs(patches)))


def _patch_training(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    run = started_on_patches(values, seed)
    for share in _FRAMES:
        yield from part(run.training(round(share * run.planned) - run.update), run.update / run.planned, share)
        shown = (filters := filters_of(run))[:20]
        outputs.show("filters", figures.images("Filters", _SIGNS, shown, 10, limit=figures.peaks(shown)), run.update)
    flat, oriented = kinds_of_filter(filters)
    outputs.report(flat=flat, oriented=oriented, alike=correlation(pairs(run.data.train)))


def _edge_tuning(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    model, angle = (yield from EdgeUnits.opening()), values["angle"]
    unit, rival = model.keenest(angle), model.keenest(angle + 180)
    patches = edges(angle + np.array([0, 90, 180]), contrast=values["contrast"])
    answers = sigmoid(model.inputs(patches))
    tuning = sigmoid(model.inputs(edges(ANGLES, contrast=values["contrast"])))
    lines = figures.line("the unit", ANGLES, tuning[:, unit]), figures.line("another", ANGLES, tuning[:, rival])
    axes = "direction of the bright side, degrees", "P(on)"
    chart = figures.curves("Tuning", "The edge turns in place.", axes, *lines, timed=False)
    outputs.show("tuning", chart | {"y": chart["y"] | {"low": 0, "high": 1.05}})
    scene, weights = Scene(), model.filters([unit])[0]
    scene.picture("Its filter", weights, limit=np.abs(weights).max())
    for name, patch, answer in zip(("Edge", "Turned", "Swapped"), patches, answers[:, unit], strict=True):
        scene.picture(f"{name}: {answer:.0%}", patch, photograph=True)
    outputs.show("edges", figures.scene("The unit, and its P(on) for three edges", _SIGNS, scene))
    outputs.report(own=answers[0, unit], turned=answers[1, unit], swapped=answers[2, unit], other=answers[2, rival])
    outputs.report(awake=(answers[0] > 0.5).sum(), units=answers.shape[1])


_ALIKE = Number("Correlation of neighbours", ".2f")
EXPERIMENTS = {
    "patch-variance": Experiment(
        _variance,
        PATCH_SETTINGS,
        ("waves", "shares"),
        {
            "brightness": Number("Variance in the overall brightness", ".0%"),
            "detail": Number("Variance in the 60 finest waves", ".0%"),
            "alike": _ALIKE,
        },
        seeded=False,
        explore=EXPLORE,
    ),
    "patch-training": Experiment(
        _patch_training,
        PATCH_SETTINGS,
        ("filters",),
        {"flat": Number("Flat filters", ".0%"), "oriented": Number("Edge filters", ".0%"), "alike": _ALIKE},
        clock="update",
        explore=EXPLORE,
    ),
    "edge-tuning": Experiment(
        _edge_tuning,
        {"angle": whole("Direction, degrees", 180, 0, 360), "contrast": number("Contrast", CONTRAST, 0, 1)},
        ("edges", "tuning"),
        {
            "own": Number("P(on) for its edge", ".0%"),
            "turned": Number("Turned by 90°", ".0%"),
            "swapped": Number("Light and dark swapped", ".0%"),
            "other": Number("Another unit, for the swapped edge", ".0%"),
            "awake": Number("Units that the edge turns on", ".0f"),
            "units": Number("Hidden units", ".0f"),
        },
        seeded=False,
        explore=EXPLORE,
    ),
}
