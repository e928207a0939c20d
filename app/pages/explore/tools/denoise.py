"""An Ising-type random field cleans a noisy picture, one sweep a frame."""

import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.figures import to_data
from lrbm.engine.figures.denoising_charts import denoising_charts
from lrbm.engine.figures.lettering import SHAPE, lettering
from lrbm.engine.io.data import Dataset, as_grids
from lrbm.engine.measures.denoising import DenoisingScore, denoising_score
from lrbm.engine.model.random_field import METHODS, Denoiser, Field, with_noise
from lrbm.engine.sampling.binarising import thresholded

from ....protocol.encoding import pictures
from ....protocol.parts import one_of, within
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

RANGES = {"noise": (0, 0.5), "coupling": (-1, 3), "fidelity": (0, 4), "bias": (-2, 2)}
_HEIGHT, _WIDTH = SHAPE
_LEAST_SIDE = 28  # in a smaller image strokes are one pixel wide, and the field takes them for noise
_SWEEPS_A_PLAY = 80
_SWEEPS_CHARTED = 200


def _mosaic(data: Dataset) -> np.ndarray:
    """Test images side by side: small ones are enlarged, and a large one is thinned out."""
    data, size = data.pixels, data.shape[:2]
    side = max(size)
    zoom, step = math.ceil(_LEAST_SIDE / side), math.ceil(side / _WIDTH)
    height, width = (math.ceil(length / step) * zoom for length in size)
    rows, columns = max(1, _HEIGHT // height), max(1, _WIDTH // width)
    tiles = thresholded(as_grids(data.test[np.arange(rows * columns) % len(data.test), ::step, ::step], 0).mean(axis=1))
    tiles = tiles.repeat(zoom, axis=1).repeat(zoom, axis=2)
    return tiles.reshape(rows, columns, height, width).swapaxes(1, 2).reshape(rows * height, -1)


class Denoise(Tool):
    """A noisy picture, the spins that clean it, and their energy and error after each sweep."""

    def __init__(self, page: "ExplorePage") -> None:
        super().__init__(page)
        self._picture, self._noise, self._seed = "lettering", 0.15, 0
        self._begin(Field(), "gibbs")

    def _begin(self, field: Field, method: str) -> None:
        self._data = self.page.controller.data
        self._clean = lettering() if self._picture == "lettering" else _mosaic(self._data)
        self._denoiser = Denoiser(with_noise(self._clean, self._noise, self._seed), field, method, self._seed)
        self._stills = {"clean": pictures(self._clean[None]), "noisy": pictures(self._denoiser.images[None])}
        self._noisy_share = denoising_score(self._denoiser, self._clean).wrong
        self._scores: list[DenoisingScore] = []
        self._stop_at, self._stuck = 0, False
        self._record()

    def _record(self) -> None:
        self._scores = [*self._scores[-_SWEEPS_CHARTED:], denoising_score(self._denoiser, self._clean)]
        energy, wrong = denoising_charts(self._scores)
        self._moving = {
            "spins": pictures(self._denoiser.images[None]),
            "score": asdict(self._scores[-1]),
            "energy": to_data(energy, digits=4),
            "wrong": to_data(wrong, digits=4),
        }
        self._seen = False

    @property
    def _playing(self) -> bool:
        return self._denoiser.sweeps < self._stop_at

    def on_play(self) -> None:
        self._stop_at, self._stuck = self._denoiser.sweeps + _SWEEPS_A_PLAY, False

    def on_pause(self) -> None:
        self._stop_at = 0

    def on_step(self) -> None:
        self.on_pause()
        self._sweep()

    def on_restart(self) -> None:
        self._begin(self._denoiser.field, self._denoiser.method)

    def on_new_noise(self) -> None:
        self._seed += 1
        self.on_restart()

    def on_picture(self, name: str) -> None:
        self._picture = one_of("The picture", name, ("lettering", "data"))
        self.on_restart()

    def on_method(self, name: str) -> None:
        self._denoiser.method = one_of("The method", name, METHODS)
        self._carry_on()

    def on_set(self, name: str, value: float) -> None:
        within(name, value, *RANGES[one_of("The setting", name, RANGES)])
        if name == "noise":
            self._noise = value
            self.on_restart()
        else:
            changes: dict[str, Any] = {name: value}
            self._denoiser.field = replace(self._denoiser.field, **changes)
            self._carry_on()

    def _carry_on(self) -> None:
        """Spins that came to rest by themselves answer a change; those that were paused wait."""
        if self._stop_at:
            self.on_play()
        self._stuck = False

    def _sweep(self) -> None:
        self._stuck = not self._denoiser.sweep() and self._denoiser.method == "greedy"
        if self._stuck:
            self._stop_at = min(self._stop_at, self._denoiser.sweeps)
        self._record()

    def work(self) -> bool:
        if self._playing and self._seen:
            self._sweep()
        return False

    def show(self) -> dict[str, Any]:
        if self._picture == "data" and self._data is not self.page.controller.data:
            self.on_restart()
        self._seen, denoiser = True, self._denoiser
        return {
            **self._stills,
            **self._moving,
            "ranges": RANGES,
            "settings": asdict(denoiser.field) | {"noise": self._noise},
            "choices": {"picture": self._picture, "method": denoiser.method},
            "status": {"playing": self._playing, "stuck": self._stuck, "noisy": self._noisy_share},
        }


TOOL = Denoise
