"""The mean log-likelihood of test images, by the best method that the model and the effort allow."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..io.data import Dataset
from ..jobs import Job, part
from ..kernels import host_backend
from ..kernels.backend import LANES, Backend
from ..model.layer import Layer
from ..sampling.binarising import BINARISATIONS
from ..sampling.randomness import Purpose, key
from . import annealing
from .annealing import Estimate
from .bounds import log_unnormalised, step_up
from .exact import enumeration_cost, exact_log_z
from .images import binarize_for, padding_for, prepared, spread_over
from .marginals import summing_cost
from .subject import SEED, Subject


class Effort(NamedTuple):
    """How much work a likelihood may take."""

    chains: int
    temperatures: int
    terms: int  # the longest sum that is worked out exactly
    images: int | None = None  # test images scored; None is all
    further: tuple[tuple[int, int], ...] = ()  # (chains, temperatures) to anneal with again, while there is a warning

    @property
    def first_try(self) -> tuple[int, int, int, int | None]:
        """The numbers by which the folder of a reproduction knows its finished steps."""
        return self.chains, self.temperatures, self.terms, self.images


EFFORTS = {
    "quick": Effort(32, 1000, 2**27, 1000),
    "adaptive": Effort(32, 1000, 2**27, 1000, further=((64, 4000), (128, 10_000))),
    "standard": Effort(128, 10_000, 2**30),
    "thorough": Effort(256, 50_000, 2**35),
}

# Beyond these an estimate gets a warning.
TRUSTED_GAP = 1.0  # nats between AIS and reverse AIS
TRUSTED_CHAINS = 8.0  # effective chains
_UNITS_AT_A_TIME = 2**17
_EXAMPLE_UNITS = 2**20
_MOST_EXAMPLES = 512
_FEWEST_STACK_DRAWS = 2048
# By whether anything was estimated, and whether log p*(v) is only bounded.
_KINDS = {
    (False, False): "exact",
    (False, True): "lower bound",
    (True, False): "estimate",
    (True, True): "estimated lower bound",
}


@dataclass(frozen=True)
class Likelihood:
    """A model's test log-likelihood, how it was found, and how far it can be trusted."""

    log_likelihood: float  # nats an image
    stderr: float  # the Monte Carlo error of that; 0 if nothing was estimated
    kind: str  # exact, lower bound, estimate or estimated lower bound
    binarisation: str  # sampled, thresholded or grey; for Gaussian pixels, real-valued or whitened
    method: str  # how log Z was found: exact or ais
    log_z: float  # of the top layer
    reverse_log_z: float | None
    effective_chains: float | None
    images: int
    parameters: int
    warnings: tuple[str, ...]
    preprocessing: str | None = None  # Gaussian pixels have a density, and this says of what
    pixel_log_likelihood: float | None = None  # that density as one of pixels in 0–1, with any whitening undone

    def __str__(self) -> str:
        error = f" ± {self.stderr:.2f}" if self.stderr else ""
        return f"{self.log_likelihood:.2f}{error} nats ({self.kind}, {self.binarisation} pixels)".replace("-", "−")


@dataclass(frozen=True)
class Normaliser:
    """log Z of a model's top layer."""

    log_z: float
    forward: Estimate | None = None
    reverse: Estimate | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self.forward or not self.reverse:
            return ()
        found = []
        if (gap := abs(self.reverse.log_z - self.log_z)) > TRUSTED_GAP:
            found.append(f"AIS and reverse AIS differ by {gap:.1f} nats, so the estimate may be off by that or more.")
        if (chains := self.forward.effective_chains) < TRUSTED_CHAINS:
            found.append(f"Only {chains:.1f} chains in effect carry the estimate, so its error bar is too small.")
        return tuple(f"{warning} Raise the effort." for warning in found)


def likelihood(
    subject: Subject,
    effort: Effort = EFFORTS["standard"],
    binarize: str = "sample",
    seed: int = SEED,
    *,
    test: np.ndarray | None = None,
) -> Job[Likelihood]:
    """Score `test`, or else the test part of the subject's data. AIS takes its base model from the training part."""
    return (yield from likelihoods(subject, effort, [binarize], seed, test=test))[binarize]


def likelihoods(
    subject: Subject,
    effort: Effort,
    binarisations: Sequence[str] = tuple(BINARISATIONS),
    seed: int = SEED,
    *,
    test: np.ndarray | None = None,
) -> Job[dict[str, Likelihood]]:
    """As `likelihood`, for each of several binarisations, from one estimate of log Z.

    Gaussian pixels are never binarised, so theirs is the same for each.
    """
    layers, backend, scores = subject.layers, subject.backend, {}
    images = subject.data.test if test is None else test
    padding_for(layers[0].visible.grid, images.shape[1:])  # refuse before the long part, not after it
    found = yield from part(normaliser(layers, subject.data, effort, seed, backend), 0, 0.9)
    stretches = itertools.pairwise(np.linspace(0.9, 1, len(binarisations) + 1).tolist())
    for binarize, stretch in zip(binarisations, stretches, strict=True):
        scores[binarize] = yield from part(score(layers, found, images, effort, binarize, seed, backend), *stretch)
        if layers[0].visible.is_gaussian:
            return dict.fromkeys(binarisations, _as_density(scores[binarize], subject.data))
    return scores


def _as_density(found: Likelihood, data: Dataset) -> Likelihood:
    """A density changes with the unit that it is measured in, so it has to name the values that it is of."""
    whitening, size = data.whitening, "×".join(map(str, data.shape[:2]))
    images = f"{size} {'colour' if len(data.shape) > 2 else 'grey'} {'patches' if data.are_patches else 'images'}"
    return replace(
        found,
        binarisation="whitened" if whitening else found.binarisation,
        preprocessing=f"{images}, {'whitened to unit variance' if whitening else 'with pixels from 0 to 1'}",
        pixel_log_likelihood=found.log_likelihood + (whitening.log_determinant if whitening else 0),
    )


def _scored_layers(layers: Sequence[Layer], backend: Backend) -> list[Layer]:
    """Laterals among the pixels make p(v | h), and with it a stack's bound, intractable for all but tiny images."""
    tractable = not layers[0].visible.neighbours or summing_cost(layers[0].visible) <= 2**16
    return [layer.converted(backend.upload) for layer in (layers if tractable else layers[:1])]


def normaliser(
    layers: Sequence[Layer], data: Dataset, effort: Effort, seed: int = SEED, backend: Backend | None = None
) -> Job[Normaliser]:
    """log Z, which one may `score` several sets of images with."""
    backend = backend or host_backend()
    *below, top = layers = _scored_layers(layers, backend)
    if enumeration_cost(top) <= effort.terms:
        return Normaliser((yield from exact_log_z(backend, top)))
    seed = key(seed, Purpose.EVALUATION, 0)
    count = int(np.clip(_EXAMPLE_UNITS // _widest(layers), LANES, _MOST_EXAMPLES))
    random = np.random.default_rng(seed)
    examples = random.permutation(spread_over(data.train, count))
    examples = prepared(examples, layers[0].visible.grid, binarize_for(layers[0], "sample"), random)
    for depth, layer in enumerate(below):
        examples = backend.unpack(
            step_up(backend, layer, backend.pack(examples), key(seed, 2, depth))[1], len(examples)
        )
        yield 0
    path = annealing.Path(backend, top, examples)
    sizes = (effort.chains, effort.temperatures), *effort.further
    # Later tries are longer but rarer, so each gets an equal share of the progress, and of a sweep's forecast.
    for done, (chains, temperatures) in enumerate(sizes):
        found = yield from part(_annealed(path, chains, temperatures, seed), done / len(sizes), (done + 1) / len(sizes))
        if not found.warnings:
            break
    return found


def _annealed(path: annealing.Path, chains: int, temperatures: int, seed: int) -> Job[Normaliser]:
    forward = yield from part(annealing.forward(path, chains, temperatures, seed), 0, 0.75)
    reverse = yield from part(annealing.reverse(path, max(chains // 4, LANES), temperatures, seed), 0.75, 1)
    return Normaliser(forward.log_z, forward, reverse)


def _widest(layers: Sequence[Layer]) -> int:
    return max(side.grid.size for layer in layers for side in (layer.visible, layer.hidden))


def score(
    layers: Sequence[Layer],
    found: Normaliser,
    images: np.ndarray,
    effort: Effort,
    binarize: str = "sample",
    seed: int = SEED,
    backend: Backend | None = None,
) -> Job[Likelihood]:
    """The mean of log p*(v) − log Z over `images`, which are as a `Dataset` holds them."""
    backend, warnings = backend or host_backend(), found.warnings
    scored, images = _scored_layers(layers, backend), spread_over(images, effort.images)
    if len(scored) < len(layers):
        warnings += ("Only the first layer is scored: a stack on laterals among the pixels has no tractable bound.",)
    top, stacked, binarize = scored[-1].hidden, len(scored) > 1, binarize_for(layers[0], binarize)
    summable = not top.neighbours or summing_cost(top) * len(images) <= effort.terms
    values = yield from _log_unnormalised(backend, scored, images, summable, binarize, key(seed, Purpose.EVALUATION, 1))
    # The images are fixed, so only the draws for each one add to the error.
    sampling_error = math.sqrt(values.var(axis=1, ddof=1).mean() / values.size) if stacked else 0.0
    estimated, bounded = stacked or found.forward is not None, stacked or not summable
    return Likelihood(
        float(values.mean() - found.log_z),
        math.hypot(found.forward.stderr if found.forward else 0, sampling_error),
        _KINDS[estimated, bounded],
        "real-valued" if layers[0].visible.is_gaussian else BINARISATIONS[binarize],
        "ais" if found.forward else "exact",
        found.log_z,
        found.reverse.log_z if found.reverse else None,
        found.forward.effective_chains if found.forward else None,
        len(images),
        sum(layer.parameter_count for layer in layers),
        warnings,
    )


def log_probabilities(layers: Sequence[Layer], found: Normaliser, images: np.ndarray, binarize: str) -> Job[np.ndarray]:
    """log p(v) of each image, or its bound. Unlike in `score`, the method does not depend on how many there are."""
    scored = _scored_layers(layers, backend := host_backend())
    summable = not (top := scored[-1].hidden).neighbours or summing_cost(top) <= 2**16
    values = yield from _log_unnormalised(backend, scored, images, summable, binarize, key(SEED, Purpose.EVALUATION, 1))
    return values.mean(axis=1) - found.log_z


def _log_unnormalised(
    backend: Backend, layers: Sequence[Layer], images: np.ndarray, summable: bool, binarize: str, seed: int
) -> Job[np.ndarray]:
    """log p*(v) or its bound, with a row for each image and a column for each of a stack's draws."""
    draws = max(2, math.ceil(_FEWEST_STACK_DRAWS / len(images))) if len(layers) > 1 else 1
    widest = max(_widest(layers), summing_cost(layers[-1].hidden) if summable else 0)
    lanes = LANES * int(np.clip(_UNITS_AT_A_TIME / widest // LANES, 1, 16))
    random, values = np.random.default_rng(seed), np.empty((len(images), draws))
    for first in range(0, len(images), lanes):
        chunk = prepared(images[first : first + lanes], layers[0].visible.grid, binarize, random)
        repeated, results = np.arange(len(chunk)).repeat(draws), []
        for start in range(0, len(repeated), lanes):
            batch = backend.pack(chunk[repeated[start : start + lanes]])
            results.append(log_unnormalised(backend, layers, batch, summable, key(seed, first, start)))
            yield (first + start / draws) / len(images)
        values[first : first + lanes] = np.concatenate(results)[: len(repeated)].reshape(-1, draws)
    return values
