"""A model's fantasies, and how close they come to real images: in small patches, and as a whole."""

from functools import lru_cache

import numpy as np

from lrbm.engine.io.data import Dataset, as_grids
from lrbm.engine.jobs import Job, part
from lrbm.engine.measures.consistency import ScoredFantasies, fantasy_scores, first_chains, real_quality
from lrbm.engine.measures.quality import quality
from lrbm.engine.measures.subject import Subject
from lrbm.engine.sampling.binarising import thresholded
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.schedule import MEAN_FIELD_STEPS, SAMPLED_STEPS, STEPS, scheduled_steps
from lrbm.engine.training.state import RunState

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, whole
from . import models
from .filters import show_filters

_VERSION_1_CHAINS = 128
_SHOWN = 16
_COLUMNS = 8
_FRAMES = (1, 10, 50, SAMPLED_STEPS, SAMPLED_STEPS + 20, STEPS)
PATCH = 4
REAL_IMAGES = 2000


def patch_codes(images: np.ndarray) -> np.ndarray:
    """Each 4×4 patch that has any ink, as a number."""
    side = min(PATCH, *images.shape[1:])
    height, width = (length - side + 1 for length in images.shape[1:])
    codes, ink = np.zeros((len(images), height, width), np.uint16), thresholded(images)
    for y, x in np.ndindex(side, side):
        codes = 2 * codes + ink[:, y : y + height, x : x + width]
    return codes[codes > 0]


@lru_cache(maxsize=16)
def real_patches(data: Dataset) -> np.ndarray:
    """For each patch's number, how often it occurs in real images."""
    codes = patch_codes(as_grids(data.train[:REAL_IMAGES], 0)[:, 0])
    return np.bincount(codes, minlength=2 ** (PATCH**2))


@lru_cache(maxsize=16)
def _real_distance(data: Dataset, scoring: str) -> float:
    if scoring == "shared":
        return real_quality(data).distance
    return quality(as_grids(data.test[:_VERSION_1_CHAINS], 0)[:, 0], data).distance


def _film(chains: Chains, outputs: Outputs) -> Job[None]:
    """Take the chains through the schedule, and show the first of them on their way."""
    note = f"From noise: {SAMPLED_STEPS} sampled steps, then {MEAN_FIELD_STEPS} on probabilities."
    for step in scheduled_steps(chains):
        if step in _FRAMES:
            outputs.show("fantasies", figures.images("Fantasies", note, chains.images()[:_SHOWN], _COLUMNS), step)
        yield step / STEPS


def _film_and_score(subject: Subject, values: Values, seed: int, outputs: Outputs) -> Job[ScoredFantasies]:
    if values["scoring"] == "shared":
        seed = models.measuring_seed(values, seed)
        yield from part(_film(first_chains(subject, _SHOWN, seed), outputs), 0, 0.1)
        return (yield from part(fantasy_scores(subject, seed), 0.1, 1))
    chains = Chains(subject.backend, subject.layers, subject.inference, _VERSION_1_CHAINS, seed)
    yield from _film(chains, outputs)
    images = chains.images()
    return ScoredFantasies(images, quality(images, subject.data))


def _fantasies(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    def watch(state: RunState) -> None:
        show_filters(outputs, state)
        if state.chains and len(state.layers) == 1:
            pixels = np.moveaxis(state.chains[0][0, :, :, :_SHOWN], -1, 0)
            outputs.show(
                "fantasies", figures.images("Fantasies", f"Still training: update {state.update:,}.", pixels, _COLUMNS)
            )

    state = yield from part(models.trained(values, seed, watch), 0, 0.75)
    # The clock now counts the chains' steps.
    outputs.show("filters", outputs.films["filters"][-1][1])
    outputs.films.pop("fantasies", None)
    found = yield from part(_film_and_score(Subject.of(state, values["depth"]), values, seed, outputs), 0.75, 1)
    yield 1
    scores, real_distance = found.quality, _real_distance(state.data, values["scoring"])
    patches = real_patches(state.data)[patch_codes(found.images)] > 0
    pixels = models.unseen_images(state, _SHOWN, seed)[:, 0]
    outputs.show("real", figures.images("Real images", "", pixels, _COLUMNS))
    outputs.report(distance=scores.distance, variety=scores.variety or 0, ink=scores.ink, real_distance=real_distance)
    outputs.report(patches=patches.sum() / max(len(patches), 1), parameters=state.parameter_count)


EXPERIMENTS = {
    "fantasies": Experiment(
        _fantasies,
        models.SETTINGS | models.SCORING | {"depth": whole("Layers used", 6, 1, 6)},
        ("fantasies", "real", "filters"),
        {
            "distance": Number("Distance to the nearest real image", ".2f", "proxy"),
            "real_distance": Number("The same, for unseen real images", ".2f", "proxy"),
            "variety": Number("Variety, in classes", ".1f", "proxy"),
            "ink": Number("Pixels with ink", ".0f", "proxy"),
            "patches": Number("4×4 patches that real images have too", ".0%", "proxy"),
            "parameters": Number("Parameters", ",.0f"),
        },
        clock="step",
        resolve=models.resolve,
    )
}
