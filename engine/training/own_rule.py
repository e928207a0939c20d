"""A learning rule that a researcher writes as one function on NumPy matrices."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ..errors import LabError
from ..kernels.backend import Array, Backend
from ..model.geometry import Windows
from ..model.layer import Layer

_MATRIX_NAMES = {"weights": "W", "hidden_laterals": "L", "visible_laterals": "I"}


@dataclass(frozen=True, eq=False, repr=False)
class Update:
    """What a learning rule is given. The four batches have a row for each image or chain.

    `parameters` and `changes` are keyed and laid out as `Run.matrices` does it, for the layer in training.
    """

    number: int  # the updates made before this one
    rate: float  # the learning rate that will multiply the changes
    data: np.ndarray
    data_hidden: np.ndarray  # P(h = 1 | data)
    fantasy: np.ndarray
    fantasy_hidden: np.ndarray  # P(h = 1 | fantasy)
    _as_matrices: Callable[[Mapping[str, Array]], dict[str, np.ndarray]]
    _parameters: Mapping[str, Array]
    _changes: Mapping[str, Array]

    @cached_property
    def parameters(self) -> dict[str, np.ndarray]:
        return self._as_matrices(self._parameters)

    @cached_property
    def changes(self) -> dict[str, np.ndarray]:
        """What the built-in rule would do."""
        return self._as_matrices(self._changes)


# It returns changes by name. A parameter that it leaves out gets the built-in change.
OwnRule: TypeAlias = Callable[[Update], Mapping[str, Any]]


class DenseView:
    """Converts between one layer's stencils on a back end and the dense matrices of an own rule."""

    def __init__(self, backend: Backend, layer: Layer) -> None:
        self._backend, self._is_shared = backend, layer.windows.shared
        self.parameters = layer.arrays()
        self._names = {_MATRIX_NAMES.get(name, name): name for name in layer.linear_arrays()}
        # A Gaussian layer holds W / σ² and visible_bias / σ².
        variance = backend.download(layer.visible.variance).ravel() if layer.visible.is_gaussian else None
        self._factors = {} if variance is None else {"W": variance[:, None], "visible_bias": variance}
        self._windows: dict[str, Windows | None] = {
            "weights": layer.windows,
            "hidden_laterals": layer.hidden.neighbours,
            "visible_laterals": layer.visible.neighbours,
        }

    def matrices(self, arrays: Mapping[str, Array]) -> dict[str, np.ndarray]:
        found = {}
        for public, name in self._names.items():
            values, windows = self._backend.download(arrays[name]), self._windows.get(name)
            found[public] = (windows.to_matrix(values) if windows else values.ravel()) * self._factors.get(public, 1)
        if self._factors and arrays is self.parameters:
            found["sigma"] = np.sqrt(self._factors["visible_bias"])
        return found

    def write(self, given: object, changes: Mapping[str, Array]) -> None:
        """Put what a rule returned into `changes`, keeping laterals symmetric and shared filters shared."""
        if not isinstance(given, Mapping):
            raise LabError(f"The rule must return a dict of changes, such as {{'W': …}}, not {type(given).__name__}.")
        for public, values in given.items():
            if public not in self._names:
                raise LabError(f"The rule changes {public!r}, but this layer has only {', '.join(self._names)}.")
            out, windows = changes[self._names[public]], self._windows.get(self._names[public])
            factor = self._factors.get(public, 1)
            if windows:
                matrix = _checked(public, values, (windows.source.size, windows.target.size)) / factor
                change = windows.from_matrix((matrix + matrix.T) / 2 if windows.lateral else matrix)
            else:
                change = (_checked(public, values, (int(np.prod(out.shape)),)) / factor).reshape(out.shape)
            if self._is_shared:
                change = _tied(change, windows.mask() if windows else np.ones(out.shape, bool))
            self._backend.copy(self._backend.upload(change), out)


def _tied(change: np.ndarray, exists: np.ndarray) -> np.ndarray:
    """Each copy of a shared parameter gets the mean over the copies that exist."""
    return exists * change.sum(axis=(1, 2), keepdims=True) / exists.sum(axis=(1, 2), keepdims=True).clip(1)


def _checked(name: str, values: object, shape: tuple[int, ...]) -> np.ndarray:
    """A change as float32. A single number, such as 0, stands for all its entries."""
    try:
        array = np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise LabError(f"The rule's change of {name} is not an array of numbers.") from error
    if array.shape not in (shape, ()):
        raise LabError(f"The rule's change of {name} has shape {array.shape}, but {name} has {shape}.")
    if not np.isfinite(array).all():
        raise LabError(f"The rule's change of {name} holds values that are not finite.")
    return np.broadcast_to(array, shape)
