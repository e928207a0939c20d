"""Declaring a setting once, as a dataclass field, and reading its value as people type it.

The field's annotation serves type checkers. Its `param` parameter holds the bounds and the words that flags,
controls and help are made of.
"""

import inspect
import math
import numbers
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

import numpy as np
import param

from ..errors import LabError

Documented = TypeVar("Documented")


def declare(kind: Any, default: Any, label: str, doc: str, **details: Any) -> Any:
    """A dataclass field that is described by a parameter of that `kind`, such as `param.Integer`."""
    return field(default=default, metadata={"parameter": kind(default=default, label=label, doc=doc, **details)})


def parameters_of(dataclass: Any) -> dict[str, Any]:
    """The parameter of each field of a dataclass, by name."""
    parameters = {each.name: each.metadata["parameter"] for each in fields(dataclass)}
    param.parameterized_class(dataclass.__name__, parameters)  # a parameter is complete only once a class holds it
    return parameters


def check_fields(instance: Any, declared: Mapping[str, Any]) -> None:
    """Replace each field of a new frozen dataclass by its checked value."""
    vars(instance).update({name: read_value(declared, name, getattr(instance, name)) for name in declared})


def listing_settings(declared: Mapping[str, Any]) -> Callable[[Documented], Documented]:
    """A decorator that ends a docstring with each setting, its default and its meaning, for `help`."""
    entries = (f"{name}={parameter.default!r}: {parameter.doc}" for name, parameter in declared.items())
    lines = [textwrap.fill(entry, 100, initial_indent=" " * 4, subsequent_indent=" " * 8) for entry in entries]

    def decorate(target: Documented) -> Documented:
        target.__doc__ = "\n".join(
            [inspect.cleandoc(target.__doc__ or ""), "", "Settings, with their defaults:", *lines]
        )
        return target

    return decorate


def read_value(declared: Mapping[str, Any], name: str, value: Any) -> Any:
    """`value`, which may be text, as the parameter `declared[name]` takes it."""
    if name not in declared:
        close = get_close_matches(str(name), declared, n=1)
        raise LabError(f"There is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else "."))
    parameter = declared[name]
    if isinstance(value, np.generic):
        value = value.item()
    if parameter.allow_None and str(value).strip().lower() in ("none", "", "auto"):
        return None
    if isinstance(parameter, param.Number):
        return _read_number(name, parameter, value)
    if isinstance(parameter, param.String):
        if not isinstance(value, str):
            raise LabError(f"{name} must be text, not {value!r}.")
        return "" if value.strip().lower() == "none" else value.strip()
    word = str(value).strip().lower().replace("_", "-")
    if isinstance(parameter, param.Boolean):
        if word not in ("true", "on", "yes", "1", "false", "off", "no", "0"):
            raise LabError(f"{name} must be on or off, not {value!r}.")
        return word in ("true", "on", "yes", "1")
    if word not in (choices := {each.lower(): each for each in parameter.objects}):
        raise LabError(f"{name} must be one of {', '.join(parameter.objects)}, not {value!r}.")
    return choices[word]


def _read_number(name: str, parameter: Any, value: Any) -> int | float:
    whole, (low, high) = isinstance(parameter, param.Integer), parameter.bounds
    plain = _without_separators(value, whole) if isinstance(value, str) else value
    try:
        number = float(plain) if isinstance(plain, str | numbers.Real) and not isinstance(plain, bool) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not low <= number <= high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise LabError(f"{name} must be {kind} from {low:,} to {high:,}, not {value!r}.")
    return int(number) if whole else number


def _without_separators(text: str, whole: bool) -> str:
    """10,000 or 10 000 as 10000. Where fractions are allowed, a comma could be a decimal one, and so it stays."""
    if whole and re.fullmatch(r"[1-9][0-9]{0,2}([,\s][0-9]{3})+", text.strip()):
        return re.sub(r"[,\s]", "", text)
    return text
