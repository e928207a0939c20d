"""Weights as pictures on the image: the paper's Figures 2 and 3. Layers here hold NumPy arrays."""

from collections.abc import Sequence

import numpy as np

from ..io.data import from_grids
from ..kernels import host_backend
from .layer import Layer


def _project(layers: Sequence[Layer], patterns: np.ndarray) -> np.ndarray:
    """Multiply patterns on the top layer's hidden grid down to the image."""
    backend = host_backend()
    for layer in reversed(layers):
        if patterns.shape[1:] != layer.hidden.grid:  # patterns on the pooling units
            patterns = layer.hidden.kind.spread(patterns, layer.hidden.grid)
        units, no_bias = backend.units(layer.visible.grid, len(patterns)), backend.zeros(layer.visible.grid)
        weights = np.ascontiguousarray(layer.weights)  # a kernel reads memory in order, whatever the strides
        backend.down(layer.windows, weights, no_bias, backend.pack(patterns), units, None)
        patterns = backend.unpack(units.field, len(patterns))
    return patterns


def _as_images(layers: Sequence[Layer], patterns: np.ndarray) -> np.ndarray:
    """A Gaussian layer holds W / σ², and a picture shows W."""
    pixels = layers[0].visible
    return from_grids(patterns * pixels.variance if pixels.is_gaussian else patterns)


def filters(layers: Sequence[Layer], units: Sequence[int]) -> np.ndarray:
    """The top layer's filters, multiplied down through the layers below: (units, height, width[, 3])."""
    *below, top = layers
    return _as_images(layers, _project(below, np.stack([top.windows.picture(top.weights, unit) for unit in units])))


def lateral_interactions(layers: Sequence[Layer], units: Sequence[int]) -> np.ndarray | None:
    """Σᵢ Lᵢⱼ · (filter of unit i) for each unit j of the top layer, or None if it has no laterals."""
    side = layers[-1].hidden
    if not side.neighbours:
        return None
    patterns = np.stack([side.neighbours.picture(side.laterals, unit) for unit in units])
    return _as_images(layers, _project(layers, patterns))
