"""`compare_spins`: the physics of data and of draws, side by side."""

from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.figures import COLOURS, SideBySide
from lrbm.engine.figures.spin_charts import spin_charts
from lrbm.engine.measures.spins import SpinStatistics, spin_statistics, spin_table

from ._checks import real_values


class SpinComparison(dict[str, SpinStatistics]):
    """The statistics of each set by its name. It prints as a table."""

    def __repr__(self) -> str:
        rows = [["", *self], *spin_table(self)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)

    def plot(self) -> Any:
        """Three charts, as a HoloViews layout."""
        from lrbm.engine.figures.rendering import to_holoviews  # it is slow to load

        return to_holoviews(SideBySide([*spin_charts(self).values()]))


def compare_spins(**sets: np.ndarray) -> SpinComparison:
    """Magnetisation, energy and correlations of images, taken as Ising spins on a torus.

    The result prints as a table, and its `plot()` gives charts. Under each name it has `magnetisation` (⟨|m|⟩) and
    `energy` (of a spin), and by `distances`, `correlation` and `border_correlation`. Add `_error` to a name for its
    standard error. `magnetisations` and `energies` have a value for each image.

    Args:
        sets: arrays (N, H, W) of independent images, under names of your choice. Values above ½ are +1, and the others
            −1, so pixels in [0, 1] and spins of ±1 both work.

    Example:
        >>> found = lrbm.compare_spins(cold=np.ones((2, 4, 4)), data=lrbm.load_data("ising-4").test)
        >>> found["cold"].energy, round(found["data"].energy, 1)
        (-2.0, -1.6)
    """
    if not 1 <= len(sets) <= len(COLOURS):
        raise LabError(
            f"Name from 1 to {len(COLOURS)} sets, as in compare_spins(data=run.data.test, draws=run.draw())."
        )
    return SpinComparison({name: spin_statistics(_checked(name, images)) for name, images in sets.items()})


def _checked(name: str, images: object) -> np.ndarray:
    is_whole = isinstance(images, np.ndarray) and images.dtype.kind in "iu"
    array = real_values(name, np.asarray(images, np.float32) if is_whole else images)
    if array.ndim != 3 or min(array.shape) < 2:
        raise LabError(f"{name} must have shape (N, H, W), with each at least 2, not {array.shape}.")
    return array
