"""The fine-tuning loop: the added layers first, then all, by AdamW on the cross-entropy."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import LabError
from ..io.data import Dataset
from ..jobs import Job, part
from ..kernels import host_backend
from ..kernels.backend import HostBackend, lanes_for
from ..model.layer_spec import MOST_BYTES
from ..sampling.randomness import Purpose, key
from ..training.state import RunState
from .examples import batches, split
from .network import Architecture, Link, NeuralNetwork, unrolled
from .prediction import Score, scoring
from .propagation import Backpropagation, Backward
from .recipe import Recipe

CURVE_POINTS = 20
_TRAINING_IMAGES_A_POINT = 1024
_MOST_CLASSES = 1000
# At the full rate, the steps of a code unit's many weights add up and drive the decoder into saturation.
# Those of a Gaussian pixel, which nothing squashes either, overshoot.
_CODE_PACE = 0.1


class ErrorPoint(NamedTuple):
    """A point of the error curves, measured without dropout. Validation's are None where nothing is held out."""

    update: int
    training_loss: float
    training_error: float
    validation_loss: float | None
    validation_error: float | None


@dataclass(frozen=True, eq=False)
class Finetuned:
    """A snapshot of fine-tuning: all that views and files need. It never changes."""

    network: NeuralNetwork
    recipe: Recipe
    update: int = 0
    curve: tuple[ErrorPoint, ...] = ()
    validation: Score | None = None
    test: Score | None = None  # only once training has ended, and for a classifier only if the test images have labels


class _AdamW:
    """One link's optimiser. It counts its own steps, which start late for a link that was frozen."""

    def __init__(self, backend: HostBackend, link: Link, gradient: Backward, decay: float) -> None:
        self._backend = backend
        self._steps, self._pace = 0, _CODE_PACE if link.activation == "linear" else 1.0
        self._parameters = [
            (values.reshape(-1), slope.reshape(-1), tuple(backend.zeros((2, values.size))), pull)
            for values, slope, pull in ((link.weights, gradient.weights, decay), (link.bias, gradient.bias, 0.0))
        ]

    def step(self, rate: float) -> None:
        self._steps += 1
        for values, slope, (first, second), decay in self._parameters:
            self._backend.adamw(values, slope, first, second, self._steps, rate * self._pace, decay)


class Finetuning:
    """A network in training, made from a run's layers.

    Not thread-safe: one thread drives `training()`, and any other may read `latest` and `update`.
    """

    def __init__(
        self,
        state: RunState,
        recipe: Recipe,
        threads: int = 1,
        data: Dataset | None = None,
        most_bytes: int = MOST_BYTES,
    ) -> None:
        """`data` takes the place of the run's own, as when it was pretrained on images without labels."""
        self.recipe, self.data, self.update = recipe, data or state.data, 0
        if self.data.shape != state.data.shape:
            ours, theirs = ("×".join(map(str, each.shape)) for each in (state.data, self.data))
            raise LabError(
                f"The run learned from images of {ours} pixels, but those of {self.data.name} have {theirs}."
            )
        if self.data.whitening is not (whitening := state.data.whitening):
            self.data = self.data.whitened(whitening) if whitening else self.data.pixels
        classes = _classes(self.data) if recipe.task == "classify" else None
        self._backend = backend = host_backend(threads)
        self.examples, self.held_out = split(self.data, recipe)
        preprocessing = self.data.whitening, self.data.are_patches
        architecture = Architecture(state.settings, self.data.shape, len(state.layers), classes, *preprocessing)
        random = np.random.default_rng(key(recipe.seed, Purpose.WEIGHTS))
        blank = NeuralNetwork(architecture, architecture.blank(recipe.batch_size, most_bytes))
        self.latest = Finetuned(unrolled(blank, state.layers, recipe.pretrained, random), recipe)
        self._network = self.latest.network.converted(backend.upload)

        links, dropout = self._network.links, [0.0] * len(self._network.links)
        dropout[0], dropout[architecture.depth] = recipe.dropout, recipe.hidden_dropout
        self._passes = Backpropagation(backend, links, recipe.batch_size, dropout)
        self._optimisers = [
            _AdamW(backend, link, gradient, recipe.weight_decay)
            for link, gradient in zip(links, self._passes.gradients, strict=True)
        ]
        self._added = [at for at, link in enumerate(links) if link.added]
        self._batches = batches(self.examples, recipe.batch_size, recipe.seed)
        self._indices = np.zeros(lanes_for(recipe.batch_size), np.int64)
        self._targets = backend.batch(links[-1].windows.target, recipe.batch_size) if classes else self._passes.images
        self._class_numbers = np.arange(len(classes or ())).reshape(-1, 1, 1, 1)

    @property
    def thaw(self) -> int:
        """The update from which all layers learn. Random weights need no protection from the added layers' errors."""
        return round(self.recipe.frozen * self.recipe.updates) if self.recipe.pretrained else 0

    def snapshot(self) -> Finetuned:
        """The network as it stands, between two updates. It has scores only at a point of the curve."""
        if self.latest.update == self.update:
            return self.latest
        return Finetuned(self._network.converted(np.copy), self.recipe, self.update, self.latest.curve)

    def training(self) -> Job[Finetuned]:
        """Train to the end, and then score the test images. A job that was dropped is taken up by the next."""
        total, interval = self.recipe.updates, -(-self.recipe.updates // CURVE_POINTS) or 1
        while True:
            share = 0.98 * self.update / max(total, 1)
            is_due = self.update % interval == 0 or self.update in (self.thaw, total)
            if is_due and (not self.latest.curve or self.latest.update < self.update):
                yield from part(self._recording(), share, share)
            if self.update == total:
                break
            self._step()
            yield share
        if not self.latest.test and (self._network.decoder or self.data.test_labels is not None):
            data, everything = self.data, np.arange(len(self.data.test))
            job = scoring(self._backend, self._network, data.test, data.test_labels, everything)
            self.latest = replace(self.latest, test=(yield from part(job, 0.98, 1)))
        return self.latest

    def _step(self) -> None:
        recipe, labels = self.recipe, self.data.train_labels
        self._indices[: recipe.batch_size] = next(self._batches)
        self._backend.load(self.data.train, self._indices, self._passes.images)
        if recipe.task == "classify" and labels is not None:
            np.equal(self._class_numbers, labels[self._indices], out=self._targets)
        learning = self._added if self.update < self.thaw else range(len(self._optimisers))
        self._passes.measure(self._targets, key(recipe.seed, self.update, Purpose.NOISE), learning)
        for at in learning:
            self._optimisers[at].step(recipe.learning_rate * (1 - self.update / recipe.updates))
        self.update += 1

    def _recording(self) -> Job[None]:
        def score(chosen: np.ndarray) -> Job[Score]:
            return scoring(self._backend, self._network, self.data.train, self.data.train_labels, chosen)

        training = yield from score(self.examples[:_TRAINING_IMAGES_A_POINT])
        validation = (yield from score(self.held_out)) if len(self.held_out) else None
        held_out = (validation.loss, validation.error) if validation else (None, None)
        curve = (*self.latest.curve, ErrorPoint(self.update, training.loss, training.error, *held_out))
        self.latest = Finetuned(self._network.converted(np.copy), self.recipe, self.update, curve, validation)


def _classes(data: Dataset) -> tuple[str, ...]:
    if data.train_labels is None:
        raise LabError(
            f"The images of {data.name} have no labels, so there is nothing to classify: "
            "use labelled data, such as a folder with a subfolder for each class, or the task autoencode."
        )
    if not 2 <= len(data.classes) <= _MOST_CLASSES:
        raise LabError(f"A classifier takes 2 to {_MOST_CLASSES:,} classes, but {data.name} has {len(data.classes):,}.")
    return data.classes
