"""The pieces that the experiments' reports are made of."""

from collections.abc import Iterable, Sequence

import numpy as np


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is text, and the others are figures."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def number(value: float | None, places: int) -> str:
    return "" if value is None else f"{value:,.{places}f}".replace("-", "−")


def over_seeds(values: Sequence[float], places: int) -> str:
    """The median, with the lowest and the highest in brackets."""
    low, median, high = (number(value, places) for value in np.percentile(values, [0, 50, 100]))
    return median if low == high else f"{median} ({low} to {high})"
