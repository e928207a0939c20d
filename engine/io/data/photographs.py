"""The photographs that ship, and the built-in data sets of their patches. assets/CREDITS.md names their authors."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from lrbm import assets

from ...sampling.randomness import key, uniforms
from ..png import png_levels
from .dataset import Dataset, in_colour
from .patches import Cutter, mixed
from .whitening import Whitening

TRAINED_ON = ("astronaut", "rocket", "grass", "brick")
# No pretrained model has seen these, and no setting was chosen on them. name: title
HELD_OUT = {"chelsea": "Cat", "coffee": "Coffee", "camera": "Camera, in grey"}


def photograph(name: str) -> np.ndarray:
    """Bytes of shape (height, width), or in colour (height, width, 3)."""
    return png_levels(assets.path(f"photographs/{name}.png").read_bytes())


def photograph_patches(name: str, side: int) -> Dataset:
    return _patches(name, side).whitened()


def levelled_patches(name: str, side: int) -> Dataset:
    """Patches to learn restoring from. Four photographs hold few colours and directions, so these are varied."""
    train = (patches := _patches(name, side)).train.copy()
    for first, colours in enumerate(permutations(range(3))):
        train[first::6] = train[first::6][..., colours]
    train[::2] = train[::2].swapaxes(1, 2).copy()
    tinted = train[: len(train) // 3]
    tints = (uniforms(key(side, 0), (len(tinted), 3)) * 320).astype(np.uint16).clip(32, 256)  # in 256ths
    tinted[...] = tinted * tints[:, None, None] >> 8
    return replace(patches, train=train).whitened(Whitening.levelling(patches.shape))


def _patches(name: str, side: int) -> Dataset:
    """Patches in colour, labelled with their photograph.

    Those to test on are from a strip of each photograph that no other patch touches.
    """
    cutter, blocks, in_strip = Cutter(side, True, len(TRAINED_ON), has_test_part=False, seed=0), [], []
    for picture in (in_colour(photograph(each)[None]) for each in TRAINED_ON):
        places = cutter.places(*picture.shape[:3])
        blocks.append(places.cut(picture))
        in_strip.append(places.in_strip)
    order = mixed(is_test := np.concatenate(in_strip))
    patches, sources = np.concatenate(blocks), np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    train, test = np.split(order, [np.count_nonzero(~is_test)])
    # Most patches are nearly flat, and the page opens on the first.
    test = np.roll(test, -patches[test[:16]].std(axis=(1, 2)).sum(axis=1).argmax())
    parts = patches[train], patches[test], sources[train], sources[test]
    return Dataset(name, *parts, TRAINED_ON, is_built_in=True, are_patches=True)
