"""Dense weights from other tools, or from `lrbm export`, as layers to measure."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import LabError
from ..io.matrices import by_our_names, lateral_matrix, numbers, suffixes, variances, weights_and_biases
from ..model.geometry import Grid, Windows
from ..model.layer import Layer, Side
from ..model.units import GaussianUnits


def dense_layers(arrays: Mapping[str, Any], image_shape: tuple[int, ...]) -> tuple[Layer, ...]:
    """The layers that `arrays` describe, on images of that shape with the margin that the weights call for."""
    arrays = by_our_names(arrays)
    if "pool" in arrays:
        raise LabError("it comes from a pooled model, and matrices do not say where the blocks lie: use the saved run.")
    layers = [_layer(arrays, "", image_shape)]
    for suffix in suffixes(arrays)[1:]:
        layers.append(_layer(arrays, suffix, layers[-1].hidden.grid))
    return tuple(layers)


def _layer(arrays: Mapping[str, Any], suffix: str, below: Grid | tuple[int, ...]) -> Layer:
    weights, visible_bias, hidden_bias = weights_and_biases(arrays, suffix)
    sizes = visible_bias.size, hidden_bias.size
    source = below if isinstance(below, Grid) else _image_grid(*sizes, below)
    if source.size != sizes[0]:
        raise LabError(f"W{suffix} has {sizes[0]:,} inputs, but the layer below has {source.size:,} units.")
    # All units lie in one row of one map, so that L may join any two. With stride 0, each sees the whole source.
    windows = Windows(source, Grid(1, 1, sizes[1]), 0, max(source[1:]))
    visible = _side(arrays, f"I{suffix}", visible_bias.reshape(source))
    hidden = _side(arrays, f"L{suffix}", hidden_bias.reshape(windows.target))
    if visible.neighbours and (hidden.neighbours or suffix):
        raise LabError(f"I{suffix} cannot be evaluated: laterals may join the pixels or the hidden units, not both.")
    if not suffix and (variance := variances(arrays, source.size)) is not None:
        weights, kind = weights / variance[:, None], GaussianUnits(variance.reshape(source))
        visible = replace(visible, bias=visible.bias / kind.variance, kind=kind)
    return Layer(windows, np.ascontiguousarray(weights.T).reshape(windows.shape), visible, hidden)


def _image_grid(pixels: int, units: int, shape: tuple[int, ...]) -> Grid:
    def padded_to(size: int) -> Grid | None:
        pad = 0
        while (grid := Grid(math.prod(shape[2:]), shape[0] + 2 * pad, shape[1] + 2 * pad)).size < size:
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
    if name not in arrays or not numbers(arrays, name).any():
        return Side(bias, mean)
    laterals = lateral_matrix(arrays, name, grid.size)
    first, second = (np.array(np.unravel_index(units, grid)) for units in laterals.nonzero())
    neighbours = Windows(grid, grid, 1, int(np.abs(first - second).max()) + 1, lateral=True)
    return Side(bias, mean, neighbours, neighbours.from_matrix(laterals))
