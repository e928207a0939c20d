"""A new experiment or figure needs only a file of its own."""

import pkgutil
from importlib import import_module
from typing import Any


def listed_in(package: str, table: str) -> dict[str, Any]:
    """The entries of all dictionaries named `table` in that package's modules, in the order of the alphabet."""
    files = pkgutil.iter_modules(import_module(package).__path__)
    tables = [getattr(import_module(f"{package}.{file.name}"), table, {}) for file in files]
    return dict(sorted(entry for each in tables for entry in each.items()))
