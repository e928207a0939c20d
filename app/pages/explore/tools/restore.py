"""Damage a whole photograph, and watch a Gaussian model mend it, beside filters that need no model."""

import math
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data.dataset import in_colour, in_unit_range
from lrbm.engine.io.data.entries import Upload
from lrbm.engine.io.data.one_photograph import Photograph, read_photograph
from lrbm.engine.io.data.photographs import HELD_OUT, photograph
from lrbm.engine.io.data.pixels import stored
from lrbm.engine.io.png import png_bytes
from lrbm.engine.jobs import Job, part, restarting
from lrbm.engine.measures.restoring import psnr, simply_filtered, with_noise
from lrbm.engine.sampling.inference import Inference
from lrbm.engine.sampling.restoring import PatchDenoiser, Restoration, why_unfit
from lrbm.engine.training.presets import PHOTOGRAPH_PRESETS, RESTORING_PRESET

from ....protocol.encoding import pictures
from ....protocol.parts import Task, one_of, within
from ....protocol.transfers import UploadedFiles
from ....training.controller import pretrained
from ....views.sketch import ink_of
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

_MOST_NOISE = 75  # out of 255
_PEN = 1 / 200  # its radius, as a share of the longer side
_OWN, _THE_RUN, _ORIGINAL = "own", "run", "original"
_SECONDS_BETWEEN_PICTURES = 0.25, 3.0  # on a quiet and on a crowded server: each is about a megabyte
_COPIES_OF_PIXELS = 24
_LESS_MEMORY = "Take a smaller photograph."


def _drawn(picture: np.ndarray) -> dict[str, Any]:
    return pictures(in_colour(picture[None]), most_pixels=math.inf)


class Restore(Tool):
    """A photograph, the noise and the scribbles on it, and what a model and simple filters make of that."""

    def __init__(self, page: "ExplorePage") -> None:
        super().__init__(page)
        self._reading, self._mending = Task(), Task()
        self._own: Photograph | None = None
        self._noise, self._model = 25.0, RESTORING_PRESET
        self.on_photograph(next(iter(HELD_OUT)))

    # The damage

    def on_photograph(self, name: str) -> None:
        if name == _OWN and self._own:
            self._take(self._own, _OWN)
        else:
            self._take(Photograph(one_of("The photograph", name, HELD_OUT), in_unit_range(photograph(name))), name)

    def on_upload(self, files: UploadedFiles) -> None:
        def reserve(size: int) -> None:
            self.visitor.host.memory.claim(self._reading, len(files[0][1]) + 3 * size, _LESS_MEMORY)

        upload, decoder = Upload(files, reserve), self.visitor.host.picture_decoder
        self._reading.start(restarting(lambda: read_photograph(upload, decoder)), lambda own: self._take(own, _OWN))

    def _take(self, chosen: Photograph, name: str) -> None:
        self.visitor.host.memory.claim(self, _COPIES_OF_PIXELS * chosen.pixels.nbytes, _LESS_MEMORY)
        self._reading.cancel()
        self._own = chosen if name == _OWN else self._own
        self._name, self._photograph, self._clean = name, chosen, chosen.pixels
        self._original = _drawn(self._clean)
        self._holes: np.ndarray = np.zeros(self._clean.shape[:2], bool)
        self.on_noise(self._noise)

    def on_noise(self, noise: float) -> None:
        self._noise = within("The noise", noise, 0, _MOST_NOISE)
        self._noisy = with_noise(self._clean, noise / 255, seed=0)
        self._noisy_picture = _drawn(self._noisy)
        self._scribble(self._holes)

    def on_stroke(self, points: list[list[float]], erase: bool) -> None:
        """The eraser, which is wider, takes scribbles away."""
        shape = self._holes.shape
        ink = ink_of(points, shape, max(_PEN * max(shape), 1) * (4 if erase else 1)) > 0.5
        self._scribble(self._holes & ~ink if erase else self._holes | ink)

    def on_wipe(self) -> None:
        self._scribble(np.zeros_like(self._holes))

    def _scribble(self, holes: np.ndarray) -> None:
        self._holes, self._damaged = holes, self._noisy.copy()
        self._damaged[holes] = 1
        # Where each run of scribbled pixels starts and stops: far less to send than the picture again.
        self._edges = np.flatnonzero(np.diff(holes.ravel(), prepend=False, append=False)).tolist()
        self._scores = {"damaged": self._score("Damaged", self._damaged)}
        self._filtered: dict[str, dict[str, Any]] = {}
        self._beside = _ORIGINAL
        self._forget_the_model()

    def _score(self, title: str, picture: np.ndarray) -> dict[str, Any]:
        found = psnr(picture, self._clean)
        return {"title": title, "psnr": round(found, 2) if math.isfinite(found) else None}

    # The mending

    def on_model(self, name: str) -> None:
        one_of("The model", name, (*PHOTOGRAPH_PRESETS, _THE_RUN))
        if name == _THE_RUN and (why := why_unfit(self.selection.state.layers[0], self.selection.state.data)):
            raise LabError(why)
        self._model = name
        self._forget_the_model()

    def _forget_the_model(self) -> None:
        self._mending.cancel()
        self._restoration: Restoration | None = None
        self._guess: np.ndarray | None = None
        self._restored: dict[str, Any] | None = None
        self._drawn_at, self._is_whitened = -math.inf, False
        self._scores = {name: score for name, score in self._scores.items() if name != "model"}

    def on_restore(self) -> None:
        if not self._noise and not self._holes.any():
            raise LabError("Nothing is damaged yet: add some noise, or scribble on the photograph.")
        state = self.selection.state if self._model == _THE_RUN else pretrained(self._model).states[0]
        denoiser = PatchDenoiser(self.selection.backend, state.layers[0], state.data, Inference.of(state.settings))

        def begin() -> Job[None]:
            self._restoration = Restoration(denoiser, self._damaged, self._noise / 255, ~self._holes)
            return self._mended(self._restoration)

        self._forget_the_model()
        self._is_whitened = denoiser.is_whitened
        self._mending.start(restarting(begin))

    def _mended(self, restoration: Restoration) -> Job[None]:
        yield from part(restoration.mending(), 0, 0.95)
        found = yield from part(simply_filtered(self._damaged, ~self._holes, self._clean, self._noise > 0), 0.95, 1)
        self._filtered = {name: _drawn(picture) for name, (_, picture) in found.items()}
        self._scores = {"damaged": self._scores["damaged"]} | {name: self._score(*each) for name, each in found.items()}
        self._beside = max(found, key=lambda name: self._scores[name]["psnr"] or math.inf)
        self._draw(restoration.picture)

    def _draw(self, guess: np.ndarray) -> None:
        self._guess, self._restored, self._drawn_at = guess, _drawn(guess), time.monotonic()
        self._scores = self._scores | {"model": self._score("The model", guess)}

    def on_cancel(self) -> None:
        self._reading.cancel()
        self._forget_the_model()

    def on_beside(self, name: str) -> None:
        self._beside = one_of("The picture", name, (_ORIGINAL, *self._filtered))

    def on_download(self) -> None:
        if self._guess is None or self._mending.progress is not None:
            raise LabError("Restore the photograph first.")
        self.visitor.download("restored.png", png_bytes(stored(self._guess, np.uint8)))

    def work(self) -> bool:
        if self._reading.work():
            return True
        self.visitor.host.memory.note(self._reading, 0)
        return self._mending.work()

    def show(self) -> dict[str, Any]:
        is_due = time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_PICTURES[self.is_crowded]
        if self._restoration and self._restoration.picture is not self._guess and is_due:
            self._draw(self._restoration.picture)
        return {
            "photographs": HELD_OUT | ({_OWN: self._own.name} if self._own else {}),
            "chosen": {"photograph": self._name, "model": self._model, "noise": self._noise, "beside": self._beside},
            "most_noise": _MOST_NOISE,
            "is_shrunk": self._photograph.is_shrunk,
            "is_whitened": self._is_whitened,
            "noisy": self._noisy_picture,
            "scribbles": self._edges,
            "restored": self._restored,
            "beside": self._filtered.get(self._beside, self._original),
            "scores": self._scores,
            "reading": self._reading.progress,
            "progress": self._mending.progress,
        }


TOOL = Restore
