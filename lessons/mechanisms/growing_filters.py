"""Filters that grow on patches of photographs, or on noise that is just as smooth."""

from functools import partial

import numpy as np

from lrbm.engine.jobs import Job

from .. import figures
from ..experiments.photographs import EXPLORE, PATCH_SETTINGS, filters_of, kinds_of_filter, started_on_patches
from ..mechanism import Mechanism
from ..scenes import Scene

_ROWS = _COLUMNS = 5
_UPDATES_A_TICK = 20


def _sheet(images: np.ndarray, between: float) -> np.ndarray:
    """The first few images as one, with lines of that value between them."""
    framed = np.pad(images[: _ROWS * _COLUMNS], ((0, 0), (0, 1), (0, 1)), constant_values=between)
    return np.vstack([np.hstack(list(row)) for row in np.split(framed, _ROWS)])[:-1, :-1]


class GrowingFilters(Mechanism):
    """Other data starts the learning afresh."""

    title = "Filters grow"
    hint = "Press Learn. Then change the data, and learn again."
    settings = PATCH_SETTINGS
    controls = ("patches", "pixels")
    explore = EXPLORE

    def start(self) -> Job[None]:
        run = started_on_patches(self.values, 0)
        yield 0.5
        self.run = run

    def changed(self, control: str) -> Job[None]:
        return self.start()

    def draw(self, scene: Scene) -> None:
        run, filters = self.run, filters_of(self.run)
        flat, oriented = kinds_of_filter(filters)
        scene.formula(r"p(h_j = 1 \mid \term{v}{v}) = \text{sigmoid}(c_j + \term{w}{w_j} \cdot \term{v}{v} / \sigma^2)")
        scene.picture("Patches", _sheet(0.5 + run.data.test / 5, 1), photograph=True, term="v")
        scene.picture("Filters", _sheet(filters / figures.peaks(filters), 0), limit=1, term="w")
        scene.number("Updates", f"{run.update:,} of {run.planned:,}")
        scene.number("Edge filters", f"{oriented:.0%}", term="w")
        scene.number("Flat filters", f"{flat:.0%}", term="w")
        scene.player("Learn", partial(run.train, _UPDATES_A_TICK), enabled=not run.finished)
        scene.say(
            "Red asks for light, and blue for dark." if run.update else "Not trained yet: the filters are random."
        )


MECHANISMS = {"growing-filters": GrowingFilters}
