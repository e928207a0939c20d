"""Checks of what callers pass to the public functions."""

import numbers
import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.dataset import LARGEST_SIDE

PathLike: TypeAlias = str | os.PathLike[str]


def file_path(name: str, value: object) -> Path:
    """The argument `name` as a path."""
    if not isinstance(value, str | os.PathLike):
        raise LabError(f"{name} must be a path, not {type(value).__name__}.")
    return Path(value)


def check_functions(**arguments: object) -> None:
    """Each of those arguments must be a function, or None."""
    for name, value in arguments.items():
        if value is not None and not callable(value):
            raise LabError(f"{name} must be a function, not {type(value).__name__}.")


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """The argument `name` as an int from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise LabError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def number(name: str, value: object, low: float, high: float) -> float:
    """The argument `name` as a float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        raise LabError(f"{name} must be a number from {low:,} to {high:,}, not {value!r}.")
    return float(value)


def layer_number(value: object, layers: int) -> int:
    """Which of so many layers `value` names, from 1. Negative numbers count from the top."""
    if isinstance(value, numbers.Integral) and -layers <= int(value) < 0:
        return layers + 1 + int(value)
    return whole_number("layer", value, 1, layers)


def image_shape(name: str, value: Any) -> tuple[int, ...]:
    """The argument `name` as (height, width), or in colour (height, width, 3)."""
    if not isinstance(value, tuple | list) or len(value) < 2 or tuple(value[2:]) not in ((), (3,)):
        raise LabError(f"{name} must be (height, width), or in colour (height, width, 3), not {value!r}.")
    return tuple(whole_number(f"Each side of {name.lower()}", side, 1, LARGEST_SIDE) for side in value)


def _numbers(name: str, values: object) -> np.ndarray:
    try:
        array = np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise LabError(f"{name} must be an array of numbers.") from error
    if not array.size:
        raise LabError(f"{name} is empty.")
    return array


def real_values(name: str, values: object) -> np.ndarray:
    """As `unit_values`, but fractions may be any finite numbers, as a Gaussian model's own draws are."""
    array = _numbers(name, values)
    is_real = np.asarray(values).dtype.kind == "f" and np.isfinite(array).all()
    return array if is_real else unit_values(name, array)


def unit_values(name: str, values: object) -> np.ndarray:
    """An array of numbers from 0 to 1, as float32."""
    array = _numbers(name, values)
    if not (array.min() >= 0 and array.max() <= 1):
        raise LabError(
            f"{name} must lie between 0 and 1, not {array.min():g} and {array.max():g}: divide bytes by 255."
        )
    return array
