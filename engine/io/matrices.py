"""Reading and checking dense weights from other tools, or from `lrbm export`.

Required: W (pixels × units, or its transpose), visible_bias and hidden_bias. Optional: the laterals L or I; sigma,
which makes the pixels Gaussian; and a stack's further layers as W_2, visible_bias_2, hidden_bias_2 and so on.
Letter case does not matter.

A message here is a clause, to follow "Cannot use …:".
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import LabError

_REQUIRED = ("W", "visible_bias", "hidden_bias")
_NAMES = re.compile(r"(?P<matrix>[WLI](_\d+)?)|(visible_bias|hidden_bias|pool)(_\d+)?|sigma", re.IGNORECASE)
# Fields are summed in float32, which holds nothing after the point beyond this.
_LARGEST_VALUE = 1e6
_LEAST_SIGMA = 1e-4


def is_dense(arrays: Mapping[str, Any]) -> bool:
    """Whether an archive is meant as dense weights, and not as a saved run."""
    return "header" not in arrays or any(_NAMES.fullmatch(name) for name in arrays)


def by_our_names(arrays: Mapping[str, Any]) -> dict[str, Any]:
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


def suffixes(arrays: Mapping[str, Any]) -> list[str]:
    """What ends the names of each layer: "", "_2", and so on."""
    found = [""]
    while f"W{(suffix := f'_{len(found) + 1}')}" in arrays:
        found.append(suffix)
    return found


def weights_and_biases(arrays: Mapping[str, Any], suffix: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One layer's W as (pixels, units), and its flat visible and hidden biases."""
    if missing := [name + suffix for name in _REQUIRED if name + suffix not in arrays]:
        found = ", ".join(arrays)[:120] or "nothing"
        raise LabError(f"it lacks {' and '.join(missing)}. Dense weights need {', '.join(_REQUIRED)}; it has {found}.")
    weights, visible_bias, hidden_bias = (numbers(arrays, name + suffix) for name in _REQUIRED)
    sizes = visible_bias.size, hidden_bias.size
    if not weights.size or weights.shape not in (sizes, sizes[::-1]):
        raise LabError(f"W{suffix} has shape {weights.shape}, but the biases call for {sizes}.")
    return weights if weights.shape == sizes else weights.T, visible_bias.ravel(), hidden_bias.ravel()


def lateral_matrix(arrays: Mapping[str, Any], name: str, units: int) -> np.ndarray:
    """L or I, made exactly symmetric."""
    laterals = numbers(arrays, name)
    if laterals.shape != (units, units):
        raise LabError(f"{name} has shape {laterals.shape}, but the biases call for {(units, units)}.")
    if laterals.diagonal().any() or not np.allclose(laterals, laterals.T, rtol=1e-4, atol=1e-5):
        row, column = np.unravel_index(np.abs(laterals - laterals.T).argmax(), laterals.shape)
        fault = f"{name}[{row}, {column}] differs from {name}[{column}, {row}]"
        raise LabError(
            f"{name} must be symmetric with a zero diagonal: it enters the energy as −½sᵀ{name}s. "
            f"Here {'the diagonal is not zero' if laterals.diagonal().any() else fault}."
        )
    return (laterals + laterals.T) / 2


def numbers(arrays: Mapping[str, Any], name: str) -> np.ndarray:
    """That entry as float32."""
    try:
        values = np.asarray(arrays[name])
    except ValueError as error:
        raise LabError(f"{name} is not a rectangular array.") from error
    if values.dtype.kind not in "fiub":
        raise LabError(f"{name} holds {values.dtype}, not real numbers.")
    if not (np.abs(values.astype(np.float64)) <= _LARGEST_VALUE).all():
        raise LabError(f"{name} holds values that are not finite, or beyond ±{_LARGEST_VALUE:,.0f}.")
    return values.astype(np.float32)


def variances(arrays: Mapping[str, Any], pixels: int) -> np.ndarray | None:
    """Each pixel's σ², if `sigma` makes them Gaussian. One number stands for all."""
    if "sigma" not in arrays:
        return None
    sigma = numbers(arrays, "sigma").ravel()
    if sigma.size not in (1, pixels):
        raise LabError(f"sigma has {sigma.size:,} entries, but there are {pixels:,} pixels.")
    if sigma.min() < _LEAST_SIGMA:
        raise LabError(f"sigma must be at least {_LEAST_SIGMA}, not {sigma.min():g}.")
    if "I" in arrays and numbers(arrays, "I").any():
        raise LabError("it has both sigma and I: only binary pixels can have laterals.")
    return np.broadcast_to(sigma**2, pixels).copy()
