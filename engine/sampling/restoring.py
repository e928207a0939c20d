"""Restoring a whole photograph with a Gaussian model of small patches. docs/photographs.md explains the method.

Given a noisy patch v, the mean r(v) of the pixels under P(h | v) is the model's guess at the clean one. Score matching
trains just that. A photograph is cut into tiles in many ways, and each pixel takes the mean of its guesses.
"""

import numpy as np

from ..errors import LabError
from ..io.data import Dataset, as_grids, from_grids
from ..io.data.dataset import in_colour
from ..io.data.whitening import cosines, from_waves, scaled_waves, to_waves
from ..jobs import Job, part
from ..kernels.backend import Backend
from ..model.layer import Layer
from ..model.simple_filters import smoothly_filled
from .inference import Activity, Inference, finish, infer_hidden, visible_stages

TILINGS = 24
# Holes are denoised again and again, as if under some noise, and take the mean of the later steps.
_FILLING_STEPS, _SETTLING_STEPS = 24, 10
_FILLING_NOISE, _FILLING_NOISE_WHITENED = 0.1, 0.02
_NUMBERS_AT_A_TIME = 2**16
_SMALLEST_SIDE = 4
_LEAST_NOISE = 1e-4
_LEAST_MISS, _USUAL_MISS = 0.001, 0.1
# Multiples of these spread over the unit square more evenly than random points do (Roberts's sequence).
_OFFSET_STEPS = np.array([0.7548776662, 0.5698402910])


def why_unfit(layer: Layer, data: Dataset) -> str | None:
    """Why that first layer cannot restore photographs, if it cannot."""
    if not layer.visible.is_gaussian:
        return "Restoring needs a model with Gaussian pixels, such as the preset photos-restore."
    if min(data.shape[:2]) < _SMALLEST_SIDE:
        return f"Restoring needs a model of images of at least {_SMALLEST_SIDE} pixels a side."
    return None


class PatchDenoiser:
    """Takes noise out of patches in 0–1, with a first layer that has learned from `data`."""

    def __init__(self, backend: Backend, layer: Layer, data: Dataset, inference: Inference) -> None:
        if reason := why_unfit(layer, data):
            raise LabError(reason)
        self._backend, self._layer, self._inference, self.shape = backend, layer, inference, data.shape
        self.knows_places = not data.are_patches  # whole images, such as faces, differ from place to place
        self.is_whitened = data.whitening is not None and not data.whitening.only_levels
        self._sigma = float(np.sqrt(backend.download(layer.visible.variance).mean()))
        self._gains = data.whitening.gains if data.whitening else np.ones(data.shape, np.float32)
        self._level = np.float32(0) if data.whitening else data.mean.astype(np.float32)

    def denoised(self, patches: np.ndarray, noise: float, are_grey: bool) -> tuple[np.ndarray, np.ndarray]:
        """The patches without noise of that strength, and how far to trust each.

        If they `are_grey`, any three colours are copies, with the same noise.
        """
        noises = noise * self._gains  # in each wave, as the model sees it
        if are_grey and len(self.shape) == 3:
            noises = noises * np.array([np.sqrt(3), 0, 0], np.float32)
        # A photograph looks much the same at any contrast, so it is scaled until its noise is the model's σ.
        gains = self._gains * (self._sigma / noises.max())
        seen = scaled_waves(patches - patches.mean(axis=(1, 2), keepdims=True), gains) + self._level
        removed = to_waves(seen - self._rebuilt(seen))
        shares, misses = _shares_of_noise(removed / self._sigma, (noises / noises.max()) ** 2)
        return patches - from_waves(removed * shares / gains[..., None]), 1 / (misses + _USUAL_MISS)

    def _rebuilt(self, images: np.ndarray) -> np.ndarray:
        """r(v)"""
        backend, layer, (height, width) = self._backend, self._layer, self.shape[:2]
        pad = (layer.visible.grid.height - height) // 2
        hidden = infer_hidden(backend, layer, as_grids(images, pad), self._inference)
        visible = Activity(backend, layer.visible, len(images))
        finish(visible_stages(backend, layer, hidden.probability, visible, self._inference, None))
        return from_grids(backend.unpack(visible.probability, len(images)))[:, pad : pad + height, pad : pad + width]


def _shares_of_noise(removed: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much of each wave of v − r(v), in units of σ, is noise; and each patch's miss.

    Noise has the variance n in each wave: 1, or after whitening less in the slow ones. What the model removes beyond n
    is picture that it missed. With the power n + miss·room, the Wiener filter's share is n over that.
    """
    n = variances.copy()
    n[0, 0] = 0  # a patch keeps its mean
    room = (1.01 - n) * (n > 0)  # for picture to pass as the noise of 1 that the model expects
    room /= room.max()
    weights = room**4  # the waves with the most room tell the miss best
    excess = np.einsum("w,wp->p", weights.ravel(), np.square(removed).reshape(n.size, -1)) - (weights * n).sum()
    misses = (excess / (weights * room).sum()).clip(_LEAST_MISS)
    return n[..., None] / (n[..., None] + misses * room[..., None]).clip(1e-12), misses


class Restoration:
    """A photograph on its way to being restored: `mending` does the work, and `picture` is the best guess so far.

    It is float32 of shape (height, width), or in colour (height, width, 3). `known` is false in its holes.
    """

    def __init__(self, denoiser: PatchDenoiser, picture: np.ndarray, noise: float, known: np.ndarray) -> None:
        if not known.any():
            raise LabError("Nothing of the picture is left to restore it from.")
        self._denoiser, self._known = denoiser, known
        self._noise = noise if noise > _LEAST_NOISE else 0.0
        self.picture = picture

    def mending(self) -> Job[np.ndarray]:
        """Fill the holes, and then take out the noise."""
        filling = 0 if self._known.all() else 0.5 if self._noise else 1
        if filling:
            yield from part(self._filling(), 0, filling)
        if self._noise:
            yield from part(self._denoising(), filling, 1)
        return self.picture.clip(0, 1)

    def _filling(self) -> Job[None]:
        holes = ~self._known
        noise = max(_FILLING_NOISE_WHITENED if self._denoiser.is_whitened else _FILLING_NOISE, self._noise)
        self.picture = state = smoothly_filled(self.picture, self._known)
        for step in range(_FILLING_STEPS):
            sums = trust = np.zeros(1, np.float32)
            for tiling in (2 * step, 2 * step + 1):
                job = self._guessing(state, noise, tiling, holes)
                guess, weights = yield from part(job, *[step / _FILLING_STEPS] * 2)
                sums, trust = sums + guess * weights, trust + weights
            state = np.where(_like(holes, state), (sums / trust).clip(0, 1), state)
            self.picture = self.picture + (state - self.picture) / max(step + 1 - _SETTLING_STEPS, 1)
            yield (step + 1) / _FILLING_STEPS

    def _denoising(self) -> Job[None]:
        noisy, sums, trust, everywhere = self.picture, 0, 0, np.ones_like(self._known)
        for tiling in range(TILINGS):
            job = self._guessing(noisy, self._noise, tiling, everywhere)
            guess, weights = yield from part(job, tiling / TILINGS, (tiling + 1) / TILINGS)
            sums, trust = sums + guess * weights, trust + weights
            self.picture = (sums / trust).clip(0, 1)

    def _guessing(
        self, picture: np.ndarray, noise: float, tiling: int, wanted: np.ndarray
    ) -> Job[tuple[np.ndarray, np.ndarray]]:
        """The picture with each tile that holds a `wanted` pixel denoised, and how far to trust each pixel."""
        if picture.shape == self._denoiser.shape and self._denoiser.knows_places:
            tiling = 0
        grid = _Tiling(picture.shape, self._denoiser.shape, tiling)
        tiles = grid.tiles(picture)
        trust, chosen = np.ones(tiles.shape[:3], np.float32), np.flatnonzero(grid.tiles(wanted).any(axis=(1, 2)))
        step = max(1, _NUMBERS_AT_A_TIME // (3 * trust[0].size))
        for start in range(0, len(chosen), step):
            some = chosen[start : start + step]
            tiles[some], weights = self._in_the_models_colours(tiles[some], noise)
            trust[some] = weights[:, None, None]
            yield start / len(chosen)
        return grid.joined(tiles), _like(grid.joined(trust), picture)

    def _in_the_models_colours(self, tiles: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
        denoised, is_grey = self._denoiser.denoised, tiles.ndim == 3
        if tiles.shape[1:] == self._denoiser.shape:
            return denoised(tiles, noise, is_grey)
        if is_grey:
            clean, trust = denoised(in_colour(tiles), noise, True)
            return clean[..., 0], trust
        # A grey model takes the brightness and the two opponent colours, each as a picture.
        planes = [denoised(plane, noise, True) for plane in np.moveaxis(tiles @ cosines(3).T, -1, 0)]
        return np.stack([clean for clean, _ in planes], axis=-1) @ cosines(3), planes[0][1]


class _Tiling:
    """One way to cut a picture into tiles. Where they reach over its border, it is mirrored."""

    def __init__(self, size: tuple[int, ...], tile: tuple[int, ...], number: int) -> None:
        self._size, self._tile = size[:2], tile[:2]
        offsets = (number * _OFFSET_STEPS % 1 * self._tile).astype(int).tolist()
        self._margins = [(before, -(before + size[axis]) % tile[axis]) for axis, before in enumerate(offsets)]
        self._across = (size[1] + sum(self._margins[1])) // tile[1]

    def tiles(self, picture: np.ndarray) -> np.ndarray:
        (height, width), colours = self._tile, picture.shape[2:]
        padded = np.pad(picture, [*self._margins, (0, 0)][: picture.ndim], "symmetric")
        return (
            padded.reshape(-1, height, self._across, width, *colours)
            .swapaxes(1, 2)
            .reshape(-1, height, width, *colours)
        )

    def joined(self, tiles: np.ndarray) -> np.ndarray:
        rows = tiles.reshape(-1, self._across, *tiles.shape[1:]).swapaxes(1, 2)
        (top, _), (left, _) = self._margins
        padded = rows.reshape(-1, self._across * self._tile[1], *tiles.shape[3:])
        return padded[top : top + self._size[0], left : left + self._size[1]]


def _like(plane: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """A value for each pixel, in a shape that broadcasts over any colours."""
    return plane if picture.ndim == 2 else plane[..., None]
