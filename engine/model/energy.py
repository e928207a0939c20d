"""Energy and free energy. States are NumPy arrays of shape (count, maps, height, width); sums are float64."""

import numpy as np

from ..kernels.backend import Backend
from ..sampling.inference import Inference, infer_hidden
from .layer import Layer, Side


def hidden_field(backend: Backend, layer: Layer, visible: np.ndarray) -> np.ndarray:
    """Wᵀv + hidden_bias"""
    units = backend.units(layer.hidden.grid, len(visible))
    backend.up(layer.windows, layer.weights, layer.hidden.bias, backend.pack(visible), units, None)
    return backend.unpack(units.field, len(visible))


def lateral_field(backend: Backend, side: Side, states: np.ndarray) -> np.ndarray:
    """Lh, or Iv"""
    if not side.neighbours:
        return np.zeros_like(states)
    units = backend.units(side.grid, len(states))
    backend.up(side.neighbours, side.laterals, backend.zeros(side.grid), backend.pack(states), units, None)
    return backend.unpack(units.field, len(states))


def _visible_energy(backend: Backend, layer: Layer, visible: np.ndarray) -> np.ndarray:
    """−visible_bias·v − ½vᵀIv, or for Gaussian units Σ (vᵢ − visible_biasᵢ)² / 2σᵢ²"""
    side = layer.visible
    kind, bias = side.kind.converted(backend.download), backend.download(side.bias)
    return kind.energy(visible, bias + lateral_field(backend, side, visible) / 2) + kind.energy_offset(bias)


def energy(backend: Backend, layer: Layer, visible: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """E(v, h) = −vᵀWh − ½hᵀLh − ½vᵀIv − visible_bias·v − hidden_bias·h"""
    field = hidden_field(backend, layer, visible) + lateral_field(backend, layer.hidden, hidden) / 2
    return _visible_energy(backend, layer, visible) + layer.hidden.kind.energy(hidden, field)


def free_energy(backend: Backend, layer: Layer, visible: np.ndarray, inference: Inference) -> np.ndarray:
    """F(v) = −log Σₕ exp(−E(v, h)).

    Hidden laterals make that sum intractable. The result is then the mean-field free energy
    E(v, q) − H(q), which is never below F(v).
    """
    if layer.hidden.neighbours:
        q = backend.unpack(infer_hidden(backend, layer, visible, inference).probability, len(visible))
        return energy(backend, layer, visible, q) - layer.hidden.kind.entropy(q)
    field = hidden_field(backend, layer, visible)
    return _visible_energy(backend, layer, visible) - layer.hidden.kind.log_partition(field)
