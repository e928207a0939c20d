"""Images as they were read, and their split into a training and a test part."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...errors import LabError
from ...sampling.randomness import key, uniforms
from .dataset import Dataset, in_unit_range

TEST_SHARE = 0.1
_MOST_TEST_IMAGES = 10_000
NO_LABEL = -1


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Images that `load_data` has read. Whatever takes `data` takes this.

    `labels` holds an index into `classes` for each image, or −1 for one without; it is None if none has a label.
    `is_test` marks the test part, and `notes` says what was skipped or looks amiss.
    """

    name: str
    _pixels: np.ndarray
    labels: np.ndarray | None
    classes: tuple[str, ...]
    is_test: np.ndarray
    notes: tuple[str, ...] = ()
    _built_in: Dataset | None = field(default=None, kw_only=True)
    _split_is_drawn: bool = field(default=False, kw_only=True)  # the images came without a test part
    _pictures: np.ndarray | None = field(default=None, kw_only=True)  # for patches, the picture that each is from
    _picture_count: int = field(default=0, kw_only=True)
    _is_whitened: bool = field(default=False, kw_only=True)

    def __len__(self) -> int:
        return len(self._pixels)

    def __repr__(self) -> str:
        return f"<Data: {self.name}, shape {self._pixels.shape}, classes: {len(self.classes):,}>"

    @property
    def shape(self) -> tuple[int, ...]:
        """Height and width, and in colour 3."""
        return self._pixels.shape[1:]

    @property
    def images(self) -> np.ndarray:
        """All of them, in the order of their files: (N, H, W) or in colour (N, H, W, 3), float32 in [0, 1]."""
        return in_unit_range(self._pixels)

    @property
    def train(self) -> np.ndarray:
        """The training part, as `images`."""
        return self.images if self.is_test.all() else in_unit_range(self._pixels[~self.is_test])

    @property
    def test(self) -> np.ndarray:
        """The test part, as `images`."""
        return in_unit_range(self._pixels[self.is_test])

    def prepared(self, images: np.ndarray) -> np.ndarray:
        """`images`, in [0, 1] and of its own `shape`, as a model sees them: whitened, if that was asked for."""
        array = np.asarray(images)
        if array.shape[1:] != self.shape or array.dtype.kind not in "buif":
            raise LabError(
                f"images must be numbers of shape (N, {', '.join(map(str, self.shape))}), not {array.shape}."
            )
        return self._dataset.prepared(in_unit_range(array).astype(np.float32))

    @property
    def _is_photographic(self) -> bool:
        """As `Dataset.is_photographic`, without making one."""
        return self._pictures is not None or len(self.shape) == 3 or self._is_whitened

    @cached_property
    def _dataset(self) -> Dataset:
        if self._built_in:
            return self._built_in
        dataset = replace(self._in_parts(), are_patches=True) if self._pictures is not None else self._in_parts()
        return dataset.whitened() if self._is_whitened else dataset

    def _in_parts(self) -> Dataset:
        test = np.flatnonzero(self.is_test)
        train = test if self.is_test.all() else np.flatnonzero(~self.is_test)
        if self.labels is None:
            return Dataset(self.name, self._pixels[train], self._pixels[test])
        if np.count_nonzero(np.diff(self.labels[train])) < len(self.classes):
            # One class after another. Pages and measures that take the first so many must see them all.
            train = train[shuffled(len(train), 0)]
        labels = [None if NO_LABEL in self.labels[part] else self.labels[part] for part in (train, test)]
        if labels[0] is not None and labels[1] is not None and not np.isin(labels[1], labels[0]).any():
            labels[1] = None  # a test error of 100% would say nothing of the classifier
        return Dataset(self.name, self._pixels[train], self._pixels[test], labels[0], labels[1], self.classes)


def dataset_of(data: Data) -> Dataset:
    return data._dataset


def data_of(dataset: Dataset) -> Data:
    """A data set's training part, then its test part."""
    plain = dataset.pixels
    parts = ("test",) if plain.train is plain.test else ("train", "test")
    pixels, labels = ([getattr(plain, part + what) for part in parts] for what in ("", "_labels"))
    is_test = np.repeat([part == "test" for part in parts], [len(part) for part in pixels])
    joined = None if any(part is None for part in labels) else np.concatenate(labels)
    data = Data(dataset.name, np.concatenate(pixels), joined, dataset.classes, is_test, _built_in=dataset)
    # Which picture a patch is from is forgotten, so each counts as its own.
    pictures = np.arange(len(data)) if dataset.are_patches else None
    return replace(data, _pictures=pictures, _picture_count=len(data), _is_whitened=dataset.whitening is not None)


def shuffled(count: int, seed: int) -> np.ndarray:
    # NumPy's generators may change between versions, and a split must not.
    return np.argsort(uniforms(key(seed, count), (1, count))[0], kind="stable")


def split(count: int, seed: int) -> np.ndarray:
    """Which images are held out: a tenth, and at least one."""
    is_test = np.zeros(count, bool)
    is_test[shuffled(count, seed)[: min(math.ceil(count * TEST_SHARE), _MOST_TEST_IMAGES)]] = True
    return is_test


def numbered(labels: Sequence[str]) -> tuple[np.ndarray | None, tuple[str, ...]]:
    """Each label's index, and the classes: numbers by value, then words. An empty label is none."""
    names = {label: _class_name(unicodedata.normalize("NFC", label)) for label in set(labels) if label}
    classes = sorted(set(names.values()), key=lambda name: (not _is_whole(name), _is_whole(name) and int(name), name))
    places = {name: place for place, name in enumerate(classes)}
    indices = np.array([places[names[label]] if label else NO_LABEL for label in labels], np.int32)
    return indices if classes else None, tuple(classes)


def lookalikes(classes: Sequence[str]) -> tuple[str, str] | None:
    """Two classes that differ only in case or punctuation. Single letters, such as a and A, are meant to."""
    seen: dict[str, str] = {}
    for name in classes:
        bare = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
        if sum(map(str.isalpha, bare)) > 1 and seen.setdefault(bare, name) != name:
            return seen[bare], name
    return None


def _is_whole(name: str) -> bool:
    return len(name) < 16 and name.removeprefix("-").isdecimal()


def _class_name(label: str) -> str:
    """`numpy.savetxt` writes the label 7 as 7.000e+00, and an East Asian keyboard as ７."""
    if label.isdecimal():
        return "".join(str(int(digit)) for digit in label)
    try:
        value = float(label.replace(",", "."))
    except ValueError:
        return label
    is_whole = value.is_integer() and abs(value) < 1e15
    return str(int(value)) if is_whole and re.search(r"[.,]|[eE][+-]", label) else label
