import io

import numpy as np
import pytest

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset, as_grids, from_grids
from lrbm.engine.io.data.whitening import Whitening
from lrbm.engine.io.datasets import read_dataset, write_dataset

SHAPES = [(6, 5), (4, 6, 3)]


def smooth(shape, count=600):
    """Random walks along rows and columns, whose neighbouring pixels are alike, as in a photograph."""
    walks = np.random.default_rng(0).normal(0, 4, (count, *shape)).cumsum(axis=1).cumsum(axis=2)
    return (128 + walks).clip(0, 255).astype(np.uint8)


def whitened(shape):
    images = smooth(shape)
    return Dataset("walks", images[:500], images[500:], are_patches=True).whitened()


@pytest.mark.parametrize("shape", SHAPES)
def test_whitened_images_have_unit_variance_and_neighbours_that_are_far_less_alike(shape):
    def likeness(images):
        return np.corrcoef(images[:, :, 1:].ravel(), images[:, :, :-1].ravel())[0, 1]

    data = whitened(shape)
    assert (data.train.mean(), data.train.var()) == pytest.approx((0, 1), abs=1e-3)
    assert likeness(data.train) < 0.5 < 0.85 < likeness(data.pixels.train)


@pytest.mark.parametrize("shape", SHAPES)
def test_whitening_is_undone_exactly_inside_any_margin(shape):
    data = whitened(shape)
    pixels = data.as_pixels(from_grids(as_grids(data.test, 2)))
    np.testing.assert_allclose(pixels[:, 2:-2, 2:-2], data.pixels.test / 255, atol=1e-5)
    np.testing.assert_allclose(data.prepared(pixels[:, 2:-2, 2:-2]), data.test, atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_log_determinant_is_that_of_the_map(shape):
    whitening, size = whitened(shape).whitening, np.prod(shape)
    matrix = whitening.applied(np.eye(size, dtype=np.float32).reshape(size, *shape) + whitening.mean)
    assert whitening.log_determinant == pytest.approx(np.linalg.slogdet(matrix.reshape(size, size))[1], abs=1e-3)


def test_a_file_holds_the_pixels_and_their_preprocessing():
    data = whitened((4, 4, 3))
    write_dataset(data, file := io.BytesIO())
    read = read_dataset(io.BytesIO(file.getvalue()), "data.npz", "walks")
    assert read.are_patches and read.digest == data.digest != data.pixels.digest
    np.testing.assert_array_equal(read.train, data.train)


def test_images_that_are_all_alike_stay_finite_and_a_damaged_whitening_is_refused():
    flat = np.full((3, 4, 4), 7, np.uint8)
    assert np.abs(Dataset("flat", flat, flat).whitened().train).max() < 0.01
    with pytest.raises(LabError, match="out of range"):
        Whitening(np.zeros((), np.float32), np.zeros((4, 4), np.float32))
