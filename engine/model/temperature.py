"""A layer at another temperature."""

from dataclasses import replace

import numpy as np

from .layer import Layer, Side


def at_temperature(layer: Layer, temperature: float) -> Layer:
    """The layer whose energy is E / T. Its arrays are NumPy's."""
    if temperature == 1:
        return layer
    beta = np.float32(1 / temperature)

    def scaled(side: Side) -> Side:
        laterals = beta * side.laterals if side.neighbours else None
        kind = side.kind.converted(lambda variance: variance / beta)  # only Gaussian units have an array of their own
        return replace(side, bias=beta * side.bias, laterals=laterals, kind=kind)

    return replace(layer, weights=beta * layer.weights, visible=scaled(layer.visible), hidden=scaled(layer.hidden))
