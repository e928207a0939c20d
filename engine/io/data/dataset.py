"""Images to learn from."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import LabError
from ...turns import pieces
from .whitening import Whitening, within_margin

LARGEST_SIDE = 512
PARTS = ("train", "test", "train_labels", "test_labels")
_NUMBERS_FOR_A_WHITENING = 2**21
_NUMBERS_AT_A_TIME = 2**20


@dataclass(frozen=True, eq=False)
class Dataset:
    """Unpadded images as a model sees them, of shape (count, height, width), or in colour (count, height, width, 3).

    They are uint8 in 0–255 or float32 in 0–1, but those of a `WhitenedDataset` are float32 of any sign. `prepared`
    leads from pixels to such values, and `as_pixels` back.

    A label is an index into `classes`. The arrays are shared between runs, and never change.
    """

    name: str
    train: np.ndarray
    test: np.ndarray
    train_labels: np.ndarray | None = None
    test_labels: np.ndarray | None = None
    classes: tuple[str, ...] = ()
    is_built_in: bool = field(default=False, kw_only=True)
    are_patches: bool = field(default=False, kw_only=True)  # cut from larger pictures, as other data must then be

    def __post_init__(self) -> None:
        # The kernels read these arrays unchecked.
        for part in ("train", "test"):
            images, labels = np.ascontiguousarray(getattr(self, part)), getattr(self, f"{part}_labels")
            object.__setattr__(self, part, images)
            if images.ndim < 3 or images.shape[3:] not in ((), (3,)) or not images.size:
                raise LabError(f"The {part} images of {self.name} have the shape {images.shape}.")
            if images.shape[1:] != self.train.shape[1:]:
                raise LabError(f"The {part} images of {self.name} have the shape {images.shape}.")
            if max(images.shape[1:]) > LARGEST_SIDE:
                raise LabError(f"The images of {self.name} are larger than the limit, {LARGEST_SIDE} pixels a side.")
            in_range = images.dtype == np.float32 and images.min() >= 0 and images.max() <= 1
            if images.dtype != np.uint8 and not in_range:
                raise LabError(f"The {part} images of {self.name} are neither bytes nor numbers from 0 to 1.")
            if labels is not None and not (
                labels.shape == (len(images),)
                and labels.dtype.kind in "iu"
                and 0 <= labels.min() <= labels.max() < len(self.classes)
            ):
                raise LabError(f"The {part} labels of {self.name} do not match its images and classes.")

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one image: (height, width), or in colour (height, width, 3)."""
        return self.test.shape[1:]

    @property
    def whitening(self) -> Whitening | None:
        return None

    @property
    def pixels(self) -> "Dataset":
        """The same images before any whitening."""
        return self

    @property
    def is_photographic(self) -> bool:
        """Whether a value stands for light, and so is drawn the same in any theme. Otherwise it stands for ink."""
        return self.are_patches or len(self.shape) == 3 or self.whitening is not None

    def whitened(self, whitening: Whitening | None = None) -> "Dataset":
        """Its pixels under that whitening, or under one that is fitted to the training part."""
        if whitening is None:
            train = self.pixels.train
            count = min(len(train), 1 + _NUMBERS_FOR_A_WHITENING // train[0].size)
            whitening = Whitening.fitted(in_unit_range(train[np.arange(count) * len(train) // count]))
        return WhitenedDataset.of(self.pixels, whitening)

    def prepared(self, pixels: np.ndarray) -> np.ndarray:
        """Images in 0–1, with or without a margin, as the model sees them."""
        return within_margin(pixels, self.shape, self.whitening.applied, 0) if self.whitening else pixels

    def as_pixels(self, images: np.ndarray) -> np.ndarray:
        """Images as the model sees them, with or without a margin, with any whitening undone. They may leave 0–1."""
        if not self.whitening:
            return images
        return within_margin(images, self.shape, self.whitening.undone, self.whitening.mean)

    def drawn(self, pixels: np.ndarray) -> np.ndarray:
        """Pixels for a screen or a file. There three colours are drawn as they are, and one as ink on the ground."""
        return in_colour(pixels).clip(0, 1) if self.is_photographic else pixels.clip(0, 1)

    def shown(self, images: np.ndarray) -> np.ndarray:
        """Images as the model sees them, for a screen or a file."""
        return self.drawn(self.as_pixels(images))

    def filters_as_pixels(self, filters: np.ndarray) -> np.ndarray:
        """Signed patterns on the model's images, with any whitening undone."""
        return within_margin(filters, self.shape, self.whitening.undone_for_filters, 0) if self.whitening else filters

    @property
    def own_bytes(self) -> int:
        """The memory that it takes. Built-in data is held once for everyone, and so counts as none."""
        return 0 if self.is_built_in else sum(values.nbytes for values in self.arrays().values())

    def arrays(self) -> dict[str, np.ndarray]:
        """What a file holds of it, for `from_arrays`: the pixels, and any labels and preprocessing."""
        arrays = {part: values for part in PARTS if (values := getattr(self.pixels, part)) is not None}
        if self.are_patches:
            arrays["patches"] = np.array(self.shape[:1], np.int64)
        if self.whitening:
            arrays |= {"whitening_mean": self.whitening.mean, "whitening_gains": self.whitening.gains}
        return arrays

    @staticmethod
    def from_arrays(
        name: str, classes: tuple[str, ...], arrays: Any, prefix: str = "", is_built_in: bool = False
    ) -> "Dataset":
        """The inverse of `arrays`, each of which is under `prefix` and its name."""
        parts = {part: arrays[prefix + part] for part in PARTS if prefix + part in arrays}
        data = Dataset(
            name, classes=classes, is_built_in=is_built_in, are_patches=f"{prefix}patches" in arrays, **parts
        )
        if f"{prefix}whitening_gains" not in arrays:
            return data
        return data.whitened(Whitening(arrays[f"{prefix}whitening_mean"], arrays[f"{prefix}whitening_gains"]))

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of its `arrays`. Sweep folders store it, so its definition never changes."""
        digest = hashlib.sha256(repr(self.shape).encode())
        for values in self.arrays().values():
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    @cached_property
    def mean(self) -> np.ndarray:
        """Each pixel's mean over the training images, with bytes brought to 0–1."""
        return self.train.mean(axis=0, dtype=np.float64) / _white(self.train)

    @cached_property
    def thresholded_mean(self) -> np.ndarray:
        return (self.train > _white(self.train) / 2).mean(axis=0)


class DeferredDataset(Dataset):
    """A built-in data set whose training images are read when first used. A pretrained model needs none to be shown."""

    _read_train: Callable[[], np.ndarray]

    @classmethod
    def of(
        cls,
        name: str,
        read_train: Callable[[], np.ndarray],
        test: np.ndarray,
        train_labels: np.ndarray | None,
        test_labels: np.ndarray | None,
        classes: tuple[str, ...],
    ) -> Dataset:
        data = cls(name, test, test, test_labels, test_labels, classes, is_built_in=True)
        vars(data).update(train_labels=train_labels, _read_train=read_train)
        del vars(data)["train"]
        return data

    @cached_property
    def train(self) -> np.ndarray:
        return Dataset(self.name, self._read_train(), self.test, self.train_labels, None, self.classes).train


class WhitenedDataset(Dataset):
    """Whitened images. Files hold the pixels, which are smaller, so the training part is whitened when first used."""

    _pixels: Dataset
    _whitening: Whitening

    @classmethod
    def of(cls, pixels: Dataset, whitening: Whitening) -> Dataset:
        if whitening.gains.shape != pixels.shape:
            raise LabError(f"The whitening does not match the images of {pixels.name}.")
        data = object.__new__(cls)
        shared = ("name", "train_labels", "test_labels", "classes", "is_built_in", "are_patches")
        vars(data).update({name: getattr(pixels, name) for name in shared}, _pixels=pixels, _whitening=whitening)
        return data

    @cached_property
    def train(self) -> np.ndarray:
        return self._whitened(self._pixels.train)

    @cached_property
    def test(self) -> np.ndarray:
        return self._whitened(self._pixels.test)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._pixels.shape

    @property
    def whitening(self) -> Whitening:
        return self._whitening

    @property
    def pixels(self) -> Dataset:
        return self._pixels

    @property
    def own_bytes(self) -> int:
        return super().own_bytes + (0 if self.is_built_in else 4 * (self._pixels.train.size + self._pixels.test.size))

    def _whitened(self, pixels: np.ndarray) -> np.ndarray:
        out = np.empty(pixels.shape, np.float32)
        for piece in pieces(len(pixels), _NUMBERS_AT_A_TIME // pixels[0].size):
            out[piece] = self._whitening.applied(in_unit_range(pixels[piece]))
        return out


def _white(images: np.ndarray) -> int:
    return 255 if images.dtype == np.uint8 else 1


def in_unit_range(pixels: np.ndarray) -> np.ndarray:
    return pixels / np.float32(_white(pixels))


def in_colour(images: np.ndarray) -> np.ndarray:
    """Images (count, height, width[, 3]) with three colours, which for grey ones are alike."""
    return images if images.ndim == 4 else images[..., None].repeat(3, axis=3)


def as_grids(images: np.ndarray, pad: int) -> np.ndarray:
    """Images of a data set on a model's grid: padded float32 of shape (count, 1 or 3 colours, height, width)."""
    values = images.astype(np.float32) * np.float32(1 / _white(images))
    maps = values[:, None] if values.ndim == 3 else np.moveaxis(values, 3, 1)
    return np.ascontiguousarray(np.pad(maps, ((0, 0), (0, 0), (pad, pad), (pad, pad))))


def from_grids(grids: np.ndarray) -> np.ndarray:
    """The inverse of `as_grids`, but for the margin: (count, height, width), or in colour (count, height, width, 3)."""
    return grids[:, 0] if grids.shape[1] == 1 else np.moveaxis(grids, 1, 3)
