"""The built-in data sets. Saved runs name them, so what a name stands for never changes."""

import gzip
import itertools
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from lrbm import assets

from ...errors import LabError
from .dataset import Dataset, DeferredDataset
from .ising import ISING_NAMES, Lattice, is_ising_name, ising_data
from .landscapes import landscapes
from .photographs import levelled_patches, photograph_patches


def _mnist_file(name: str, header_bytes: int, *shape: int) -> np.ndarray:
    values = np.empty(shape, np.uint8)
    with gzip.open(assets.path(f"mnist/{name}-ubyte.gz")) as file:
        file.read(header_bytes)
        for block in np.split(values, 20):  # or all would be in memory twice, and a browser's never shrinks
            file.readinto(block.data)
    return values


def _mnist() -> Dataset:
    test = _mnist_file("t10k-images-idx3", 16, 10_000, 28, 28)
    labels = _mnist_file("train-labels-idx1", 8, 60_000), _mnist_file("t10k-labels-idx1", 8, 10_000)
    read_train = partial(_mnist_file, "train-images-idx3", 16, 60_000, 28, 28)
    return DeferredDataset.of("mnist", read_train, test, *labels, tuple("0123456789"))


def _shrunk_mnist(part: str) -> np.ndarray:
    """Each new pixel is the mean of the 1¾ × 1¾ old ones that it covers."""
    overlap = np.eye(28, dtype=np.uint16).repeat(4, axis=0).reshape(16, 7, 28).sum(axis=1, dtype=np.uint16)

    def shrunk_rows(values: np.ndarray) -> np.ndarray:
        # Not a matrix product: most of `overlap` is 0, and a browser has no tuned BLAS.
        return np.stack([sum(values[old] * shares[old] for old in np.flatnonzero(shares)) for shares in overlap])

    def shrunk(images: np.ndarray) -> np.ndarray:
        rows = shrunk_rows(images.transpose(1, 2, 0).astype(np.uint16, order="C"))
        return ((shrunk_rows(rows.swapaxes(0, 1)) + 24) // 49).astype(np.uint8).transpose(2, 1, 0)

    images = getattr(built_in("mnist"), part)
    return np.ascontiguousarray(np.concatenate([shrunk(block) for block in np.split(images, len(images) // 500)]))


def _mnist_16() -> Dataset:
    mnist = built_in("mnist")
    labels = mnist.train_labels, mnist.test_labels
    return DeferredDataset.of(
        "mnist-16", partial(_shrunk_mnist, "train"), _shrunk_mnist("test"), *labels, mnist.classes
    )


def _bars_and_stripes(name: str, side: int) -> Dataset:
    """Each distinct pattern once, to train and to test on: the best log-likelihood is −ln(2ⁿ⁺¹ − 2)."""
    lines = np.array(list(itertools.product((0, 255), repeat=side)), np.uint8)
    stripes = lines[:, :, None].repeat(side, axis=2)
    bars = stripes.transpose(0, 2, 1)[1:-1]  # the blank and the full image are among the stripes
    images, labels = np.concatenate([stripes, bars]), np.repeat([0, 1], [len(stripes), len(bars)])
    return Dataset(name, images, images, labels, labels, ("stripes", "bars"), is_built_in=True)


# name: (title, maker)
CATALOGUE: dict[str, tuple[str, Callable[[], Dataset]]] = {
    "mnist": ("MNIST digits", _mnist),
    "mnist-16": ("MNIST digits, 16×16", _mnist_16),
    "landscapes": ("Landscapes, 64×64", landscapes),
    "bars-and-stripes": ("Bars and stripes, 4×4", partial(_bars_and_stripes, "bars-and-stripes", 4)),
    **{
        f"bars-and-stripes-{side}": (
            f"Bars and stripes, {side}×{side}",
            partial(_bars_and_stripes, f"bars-and-stripes-{side}", side),
        )
        for side in (3, 8)
    },
    **{
        f"patches-{side}": (f"Photographs, {side}×{side}", partial(photograph_patches, f"patches-{side}", side))
        for side in (8, 16)
    },
    "patches-levelled": ("Photographs, levelled", partial(levelled_patches, "patches-levelled", 8)),
    "ising": (Lattice().title, partial(ising_data, Lattice())),
}
BUILT_IN_NAMES = ", ".join([*CATALOGUE, ISING_NAMES])  # for messages and help
# These names come before a file or folder of the same name. No later one may, or it would hide somebody's own images.
_BEFORE_FILES = ("mnist", "mnist-16", "landscapes", "bars-and-stripes", "bars-and-stripes-3", "bars-and-stripes-8")


def _is_known(name: str) -> bool:
    """Whether `built_in` answers for that name: those of `CATALOGUE`, and Ising data of any size and temperature."""
    return name in CATALOGUE or is_ising_name(name)


def names_built_in(text: str) -> bool:
    """Whether text that may be a path stands for built-in data, which is then `built_in(text.lower())`."""
    return text in _BEFORE_FILES or (_is_known(text.lower()) and not Path(text).exists())


def title_of(name: str) -> str:
    return lattice.title if (lattice := Lattice.named(name)) else CATALOGUE[name][0]


def built_in(name: str) -> Dataset:
    """That data set, held once however many runs use it."""
    if not _is_known(name):
        raise LabError(f"There is no built-in data {name[:40]!r}; choose from {BUILT_IN_NAMES}.")
    return ising_data(lattice) if (lattice := Lattice.named(name)) else _listed(name)


@cache
def _listed(name: str) -> Dataset:
    return CATALOGUE[name][1]()
