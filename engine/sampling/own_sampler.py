"""A sampler that a researcher writes as one function on NumPy matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from ..errors import LabError
from ..io.runs import dense_arrays
from ..kernels.backend import Backend
from ..model.energy import energy
from ..model.layer import Layer, Side
from .inference import Clamp


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """What a sampler is given. `visible` and `hidden` have a row for each chain, and are its own to change."""

    visible: np.ndarray
    hidden: np.ndarray
    random: np.random.Generator  # seeded afresh for each step, so that a run repeats and resumes exactly
    energy: Callable[[np.ndarray, np.ndarray], np.ndarray]  # E(v, h) / T of each pair of rows
    _parameters: Callable[[], dict[str, np.ndarray]]

    @property
    def parameters(self) -> dict[str, np.ndarray]:
        """Those of that energy, as `Run.matrices` lays them out."""
        return self._parameters()


# It returns the chains' next (visible, hidden).
OwnSampler: TypeAlias = Callable[[Step], Any]


class OwnWalk:
    """Chains that `sampler` moves. Dense matrices are built once for each layer, so its arrays must not change."""

    def __init__(self, backend: Backend, layer: Layer, count: int, sampler: OwnSampler) -> None:
        self._backend, self._count, self._sampler = backend, count, sampler
        self._follow(layer)

    def _follow(self, layer: Layer) -> None:
        self._layer = layer
        self._matrices = cache(lambda: dense_arrays((layer.converted(self._backend.download),)))

    def place(self, v: np.ndarray, h: np.ndarray) -> None:
        self._states = v, h

    def states(self) -> tuple[np.ndarray, np.ndarray]:
        return self._states

    def step(self, layer: Layer, draw: int, clamp: Clamp | None = None) -> None:
        if clamp:
            raise LabError("A sampler of your own cannot be given known pixels: let it keep them as they start.")
        if layer is not self._layer:
            self._follow(layer)
        v, h = (batch[..., : self._count].reshape(-1, self._count).T.copy() for batch in self._states)
        given = Step(v, h, np.random.default_rng(draw), partial(_energy, self._backend, layer), self._matrices)
        moved = self._sampler(given)
        if not isinstance(moved, tuple | list) or len(moved) != 2:
            raise LabError(f"The sampler must return a pair (visible, hidden), not {type(moved).__name__}.")
        self._states = self._batch("visible", layer.visible, moved[0]), self._batch("hidden", layer.hidden, moved[1])

    def _batch(self, name: str, side: Side, rows: object) -> np.ndarray:
        """States that the sampler returned, if the side can take them."""
        states = _grids(f"The sampler's {name}", side, rows)
        if len(states) != self._count:
            raise LabError(f"The sampler's {name} has {len(states):,} rows, but there are {self._count:,} chains.")
        if not np.array_equal(side.kind.compact(states), states):
            raise LabError(f"The sampler's {name} must hold states, 0 or 1, and not probabilities.")
        batch = self._backend.download(self._backend.pack(states))
        if side.pool > 1 and side.kind.block_members(batch).sum(axis=0).max() > 1:
            raise LabError(f"The sampler's {name} has two units on in one pooling block, which the model forbids.")
        return batch


def _grids(name: str, side: Side, rows: object) -> np.ndarray:
    try:
        array = np.asarray(rows, np.float32)
    except (TypeError, ValueError) as error:
        raise LabError(f"{name} is not an array of numbers.") from error
    if array.ndim != 2 or array.shape[1] != side.grid.size or not len(array):
        raise LabError(f"{name} has shape {array.shape}, but needs a row of {side.grid.size:,} for each chain.")
    if not np.isfinite(array).all():
        raise LabError(f"{name} holds values that are not finite.")
    return array.reshape(-1, *side.grid)


def _energy(backend: Backend, layer: Layer, visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    v, h = _grids("energy's visible", layer.visible, visible), _grids("energy's hidden", layer.hidden, hidden)
    if len(v) != len(h):
        raise LabError(f"energy was given {len(v):,} rows of visible, but {len(h):,} of hidden.")
    return energy(backend, layer, v, h)
