"""The paper's Section 7.3: is mean field as good as sequential Gibbs sampling, for hidden laterals?

Both infer h for the same images and the same fantasies. They are compared by the energies of the states
that they find, and by the updates that they give: ΔW = ⟨vhᵀ⟩_data − ⟨vhᵀ⟩_fantasies.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import LabError
from ..jobs import Job
from ..kernels.backend import Backend
from ..model.energy import energy
from ..model.layer import Layer
from ..sampling.fantasies import Chains
from ..sampling.inference import Inference, infer_hidden
from ..sampling.randomness import Purpose, key
from .images import binarize_for, prepared
from .subject import SEED, Subject

BATCH = 400
_FANTASY_STEPS = 100
_CHUNK = 64


@dataclass(frozen=True, eq=False)
class InferenceComparison:
    """What mean field and Gibbs sampling make of the same images."""

    mean_field_energies: np.ndarray  # E(v, h) of each image, with h drawn from the mean-field probabilities
    gibbs_energies: np.ndarray  # the same, with h from sequential Gibbs sampling
    update_ratio: float  # ‖ΔW_G − ΔW_M‖ / ‖ΔW_G‖

    def summary(self) -> dict[str, float]:
        """The numbers that `lrbm.evaluate` gives."""
        return {
            "mean_field_energy": float(self.mean_field_energies.mean()),
            "mean_field_energy_sd": float(self.mean_field_energies.std()),
            "gibbs_energy": float(self.gibbs_energies.mean()),
            "gibbs_energy_sd": float(self.gibbs_energies.std()),
            "update_ratio": self.update_ratio,
        }


def require_laterals(layer: Layer) -> None:
    if not layer.hidden.neighbours:
        raise LabError("This model has no laterals among its hidden units, so mean field has nothing to approximate.")


def compare_inference(subject: Subject, seed: int = SEED, count: int = BATCH) -> Job[InferenceComparison]:
    """Compare the two in the first layer, on `count` training images and as many chains that start at other ones."""
    require_laterals(subject.layers[0])
    backend, data, inference = subject.backend, subject.data, subject.inference
    seed = key(seed, Purpose.EVALUATION, 2)
    layer, random = subject.layers[0].converted(backend.upload), np.random.default_rng(seed)
    binarize = binarize_for(layer, "sample")
    methods = [replace(inference, gibbs=gibbs) for gibbs in (False, True)]
    energies, updates = np.zeros((2, count)), np.zeros((2, *layer.weights.shape))
    for first in range(0, count, _CHUNK):
        size = min(_CHUNK, count - first)
        images, starts = (
            prepared(data.train[random.integers(len(data.train), size=size)], layer.visible.grid, binarize, random)
            for _ in range(2)
        )
        chains = Chains(backend, [layer], inference, size, key(seed, first))
        chains.start_from(starts)
        for step in range(_FANTASY_STEPS):
            chains.advance(1, sampled=True)
            yield (first + size * step / _FANTASY_STEPS) / count
        fantasies = backend.unpack(chains.visible.state, size)
        for index, method in enumerate(methods):
            states, positive = _statistics(backend, layer, images, method, key(seed, first, index, 0))
            _, negative = _statistics(backend, layer, fantasies, method, key(seed, first, index, 1))
            energies[index, first : first + size] = energy(backend, layer, images, states)
            updates[index] += positive - negative
            yield (first + size) / count
    by_mean_field, by_gibbs = updates
    ratio = np.linalg.norm(by_gibbs - by_mean_field) / max(float(np.linalg.norm(by_gibbs)), 1e-30)
    return InferenceComparison(energies[0], energies[1], float(ratio))


def _statistics(
    backend: Backend, layer: Layer, visible: np.ndarray, inference: Inference, draw: int
) -> tuple[np.ndarray, np.ndarray]:
    """A sample of h for each image, and Σ vhᵀ from the probabilities, as in training."""
    hidden, products = infer_hidden(backend, layer, visible, inference, draw), backend.zeros(layer.weights.shape)
    backend.gradient(layer.windows, backend.pack(visible), hidden.probability, 1.0, products)
    return backend.unpack(hidden.state, len(visible)), backend.download(products)
