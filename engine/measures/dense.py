"""Dense weights from other tools, or from `lrbm export`, as layers.

Required: W (pixels × units, or its transpose), visible_bias and hidden_bias. Optional: the laterals L or I,
and a stack's further layers as W_2, visible_bias_2, hidden_bias_2 and so on. Letter case does not matter.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import LabError
from ..model.geometry import Grid, Windows
from ..model.layer import Layer, Side

_REQUIRED = ("W", "visible_bias", "hidden_bias")
_NAMES = re.compile(r"(?P<matrix>[WLI](_\d+)?)|(visible|hidden)_bias(_\d+)?|pool", re.IGNORECASE)
# Fields are summed in float32, which holds nothing after the point beyond this.
_LARGEST_VALUE = 1e6


def dense_layers(arrays: Mapping[str, Any], image_shape: tuple[int, ...]) -> tuple[Layer, ...]:
    """The layers that `arrays` describe, on images of that shape with the margin that the weights call for."""
    arrays = _by_our_names(arrays)
    if "pool" in arrays:
        raise LabError("it comes from a pooled model, and matrices do not say where the blocks lie: use the saved run.")
    layers = [_layer(arrays, "", image_shape)]
    while f"W{(suffix := f'_{len(layers) + 1}')}" in arrays:
        layers.append(_layer(arrays, suffix, layers[-1].hidden.grid))
    return tuple(layers)


def is_dense(arrays: Mapping[str, Any]) -> bool:
    """Whether an archive is meant as dense weights, and not as a saved run."""
    return "header" not in arrays or any(_NAMES.fullmatch(name) for name in arrays)


def _by_our_names(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Other entries keep their names, for a message, and are never read."""
    found: dict[str, Any] = {}
    for given in arrays:
        if not (match := _NAMES.fullmatch(str(given))):
            found[str(given)] = None
        elif (name := given.upper() if match["matrix"] else given.lower()) in found:
            raise LabError(f"it has both {' and '.join(other for other in arrays if other.lower() == name.lower())}.")
        else:
            found[name] = arrays[given]
    return found


def _layer(arrays: Mapping[str, Any], suffix: str, below: Grid | tuple[int, ...]) -> Layer:
    if missing := [name + suffix for name in _REQUIRED if name + suffix not in arrays]:
        found = ", ".join(arrays)[:120] or "nothing"
        raise LabError(f"it lacks {' and '.join(missing)}. Dense weights need {', '.join(_REQUIRED)}; it has {found}.")
    weights, visible_bias, hidden_bias = (_numbers(arrays, name + suffix) for name in _REQUIRED)
    sizes = visible_bias.size, hidden_bias.size
    if not weights.size or weights.shape not in (sizes, sizes[::-1]):
        raise LabError(f"W{suffix} has shape {weights.shape}, but the biases call for {sizes}.")
    if weights.shape != sizes:
        weights = weights.T
    source = below if isinstance(below, Grid) else _image_grid(*sizes, below)
    if source.size != sizes[0]:
        raise LabError(f"W{suffix} has {sizes[0]:,} inputs, but the layer below has {source.size:,} units.")
    # All units lie in one row of one map, so that L may join any two. With stride 0, each sees the whole source.
    windows = Windows(source, Grid(1, 1, sizes[1]), 0, max(source[1:]))
    visible = _side(arrays, f"I{suffix}", visible_bias.reshape(source))
    hidden = _side(arrays, f"L{suffix}", hidden_bias.reshape(windows.target))
    if visible.neighbours and (hidden.neighbours or suffix):
        raise LabError(f"I{suffix} cannot be evaluated: laterals may join the pixels or the hidden units, not both.")
    return Layer(windows, np.ascontiguousarray(weights.T).reshape(windows.shape), visible, hidden)


def _numbers(arrays: Mapping[str, Any], name: str) -> np.ndarray:
    try:
        values = np.asarray(arrays[name])
    except ValueError as error:
        raise LabError(f"{name} is not a rectangular array.") from error
    if values.dtype.kind not in "fiub":
        raise LabError(f"{name} holds {values.dtype}, not real numbers.")
    if not (np.abs(values.astype(np.float64)) <= _LARGEST_VALUE).all():
        raise LabError(f"{name} holds values that are not finite, or beyond ±{_LARGEST_VALUE:,.0f}.")
    return values.astype(np.float32)


def _image_grid(pixels: int, units: int, shape: tuple[int, ...]) -> Grid:
    def padded_to(size: int) -> Grid | None:
        pad = 0
        while (grid := Grid(1, shape[0] + 2 * pad, shape[1] + 2 * pad)).size < size:
            pad += 1
        return grid if grid.size == size else None

    if grid := padded_to(pixels):
        return grid
    advice = "are the two biases swapped?" if padded_to(units) else "name the data that the model was trained on."
    raise LabError(
        f"visible_bias has {pixels:,} entries, which fits the data's {shape[0]}×{shape[1]} pixels "
        f"with no even margin: {advice}"
    )


def _side(arrays: Mapping[str, Any], name: str, bias: np.ndarray) -> Side:
    grid, mean = Grid(*bias.shape), np.full(bias.shape, 0.5, np.float32)
    if name not in arrays or not (laterals := _numbers(arrays, name)).any():
        return Side(bias, mean)
    if laterals.shape != (grid.size, grid.size):
        raise LabError(f"{name} has shape {laterals.shape}, but the biases call for {(grid.size, grid.size)}.")
    if laterals.diagonal().any() or not np.allclose(laterals, laterals.T, rtol=1e-4, atol=1e-5):
        raise LabError(f"{name} must be symmetric with a zero diagonal: it enters the energy as −½sᵀ{name}s.")
    first, second = (np.array(np.unravel_index(units, grid)) for units in laterals.nonzero())
    neighbours = Windows(grid, grid, 1, int(np.abs(first - second).max()) + 1, lateral=True)
    return Side(bias, mean, neighbours, neighbours.from_matrix((laterals + laterals.T) / 2))
