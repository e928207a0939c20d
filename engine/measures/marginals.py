"""Summing one side of a layer out, given the other.

Everything here works on batches, (maps, height, width, lanes), of a back end whose arrays are NumPy's.
"""

import math

import numpy as np

from ..kernels.backend import Backend, Units
from ..model.layer import Layer, Side


def lane_sums(values: np.ndarray) -> np.ndarray:
    """The sum over all units, for each lane."""
    return values.reshape(-1, values.shape[-1]).sum(axis=0, dtype=np.float64)


def binary_states(numbers: np.ndarray, units: int) -> np.ndarray:
    """The binary digits of each number, as a column."""
    return (numbers >> np.arange(units)[:, None] & 1).astype(np.float32)


def _times_all_states(rows: np.ndarray) -> np.ndarray:
    """rows @ the `binary_states` of all numbers, at one addition an entry: each further unit doubles the list."""
    sums = np.zeros((len(rows), 2 ** rows.shape[1]), np.float32)
    for unit in range(rows.shape[1]):
        np.add(sums[:, : 2**unit], rows[:, unit, None], out=sums[:, 2**unit : 2 ** (unit + 1)])
    return sums


def summing_cost(side: Side) -> float:
    """The terms that `summed_out` adds up for each lane."""
    maps, height, width = side.grid
    if not side.neighbours:
        return side.grid.size
    return maps * 2.0 ** (height * width) if height * width <= 20 else math.inf


def summed_out(side: Side, field: np.ndarray) -> np.ndarray:
    """log Σₛ exp(s·field + ½sᵀLs), over every state of the side."""
    if not side.neighbours:
        return lane_sums(side.kind.log_block_sums(field))
    # Laterals stay within a map, so the sum is a product over the maps.
    size = side.grid.height * side.grid.width
    states, laterals = binary_states(np.arange(2**size), size), side.neighbours.to_matrix(side.laterals)
    total = np.zeros(field.shape[-1])
    for map_, inputs in enumerate(field):
        own = slice(map_ * size, (map_ + 1) * size)
        pairs = (states * _times_all_states(laterals[own, own])).sum(axis=0) / 2
        terms = _times_all_states(inputs.reshape(size, -1).T) + pairs
        top = terms.max(axis=1)
        total += top + np.log(np.exp(np.maximum(terms - top[:, None], -40)).sum(axis=1, dtype=np.float64))
    return total


def lateral_terms(backend: Backend, side: Side, states: np.ndarray, scratch: Units | None = None) -> np.ndarray:
    """½sᵀLs"""
    if not side.neighbours:
        return np.zeros(states.shape[-1])
    units = scratch or backend.units(side.grid, states.shape[-1])
    backend.up(side.neighbours, side.laterals, backend.zeros(side.grid), states, units, None)
    return lane_sums(states * units.field) / 2


def own_terms(backend: Backend, side: Side, states: np.ndarray) -> np.ndarray:
    """bias·s + ½sᵀLs, and for Gaussian units − Σ sᵢ² / 2σᵢ²"""
    linear = lane_sums(states * side.bias[..., None])
    return linear + lateral_terms(backend, side, states) + side.kind.log_weights(states)


def field_on_other_side(backend: Backend, layer: Layer, side: Side, states: np.ndarray) -> np.ndarray:
    """Wᵀv + hidden_bias, or Wh + visible_bias, for `states` of `side`."""
    product, other = (backend.up, layer.hidden) if side is layer.visible else (backend.down, layer.visible)
    units = backend.units(other.grid, states.shape[-1])
    product(layer.windows, layer.weights, other.bias, states, units, None)
    return units.field


def log_marginal(backend: Backend, layer: Layer, side: Side, states: np.ndarray) -> np.ndarray:
    """log p*(s) = log Σ exp(−E) over the other side, for `states` of `side`."""
    other = layer.hidden if side is layer.visible else layer.visible
    field, offset = (
        field_on_other_side(backend, layer, side, states),
        layer.visible.kind.energy_offset(layer.visible.bias),
    )
    return own_terms(backend, side, states) + summed_out(other, field) - offset
