"""log Z by enumeration: list every state of one side, and sum the other side out."""

import math

import numpy as np

from ..jobs import Job
from ..kernels.backend import LANES, Backend
from ..model.layer import Layer, Side
from .marginals import binary_states, log_marginal, summing_cost

_TERMS_AT_A_TIME = 2**18
_MOST_UNITS = 40


def _cheaper_side(layer: Layer) -> tuple[float, float, Side]:
    """The terms in all, the terms for each state, and the side to list."""
    choices = []
    for side, other in ((layer.visible, layer.hidden), (layer.hidden, layer.visible)):
        terms = side.grid.size + summing_cost(other)
        can_be_listed = side.grid.size <= _MOST_UNITS and not side.is_gaussian
        choices.append((2.0**side.grid.size * terms if can_be_listed else math.inf, terms, side))
    return min(choices, key=lambda choice: choice[0])


def enumeration_cost(layer: Layer) -> float:
    """The terms that `exact_log_z` adds up."""
    return _cheaper_side(layer)[0]


def exact_log_z(backend: Backend, layer: Layer) -> Job[float]:
    """log Z = log Σₛ p*(s)"""
    _, terms, side = _cheaper_side(layer)
    count, lanes = 2**side.grid.size, LANES * math.ceil(_TERMS_AT_A_TIME / terms / LANES)
    total = -math.inf
    for first in range(0, count, lanes):
        numbers = np.arange(first, min(first + lanes, max(count, LANES)))
        states = backend.upload(binary_states(numbers, side.grid.size).reshape(*side.grid, -1))
        allowed = (numbers < count) & (side.kind.block_members(states).sum(axis=0).max(axis=(0, 1, 2)) <= 1)
        total = np.logaddexp.reduce(log_marginal(backend, layer, side, states)[allowed], initial=total)
        yield min(1, (first + lanes) / count)
    return float(total)
