import numpy as np
import pytest
from own_files import levels, names, npy, picture, read, with_orientation

import lrbm
from lrbm.engine.errors import LabError
from lrbm.engine.io.data.collection import dataset_of

pytestmark = pytest.mark.filterwarnings("ignore::lrbm._warnings.LabWarning")
COLOURED = np.random.default_rng(0).integers(0, 256, (12, 5, 7, 3), np.uint8)


def map_of(number, height, width):
    """A picture in which each pixel's colour is its picture's number, its row and its column."""
    return np.stack([np.full((height, width), number), *np.indices((height, width))], axis=-1).astype(np.uint8)


def covered(patches):
    return set(map(tuple, np.unique(np.rint(patches * 255).reshape(-1, 3), axis=0)))


@pytest.mark.parametrize(
    "sizes", [[(30, 41)], [(40, 21), (9, 9), (12, 50)], [(9, 10), (11, 8)], [(9 + n, 20 - n) for n in range(12)]]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_no_pixel_is_in_both_a_training_and_a_test_patch(sizes, seed):
    pictures = [map_of(number, *size) for number, size in enumerate(sizes)]
    files = {f"{number:02}.png": picture(each) for number, each in enumerate(pictures)}
    data = read(files, patches=6, colour=True, split_seed=seed)
    train, test = covered(data.train), covered(data.test)
    assert train and test and not train & test
    assert len(train | test) == sum(height * width for height, width in sizes)
    for patch in levels(data).astype(int)[::7]:
        number, row, column = patch[0, 0]
        np.testing.assert_array_equal(patch, pictures[number][row : row + 6, column : column + 6])
    from_arrays = lrbm.load_data(pictures, patches=6, colour=True, split_seed=seed)
    np.testing.assert_array_equal(from_arrays.images, data.images)


def test_patches_keep_the_part_and_the_label_of_their_picture():
    folders = ["train/cat", "train/dog", "test/cat"]
    files = {f"{folder}/a.png": picture(map_of(number, 9 + number, 9)) for number, folder in enumerate(folders)}
    data = read(files, patches=4, colour=True)
    numbers = levels(data)[:, 0, 0, 0].astype(int)
    assert names(data) == [folders[number][-3:] for number in numbers]
    np.testing.assert_array_equal(data.is_test, numbers == 2)
    again = lrbm.load_data(data, patches=3)
    np.testing.assert_array_equal(again.is_test, levels(again)[:, 0, 0, 0] == 2)
    given = lrbm.load_data(
        [map_of(0, 9, 9), map_of(1, 9, 9), map_of(2, 2, 2)], patches=4, colour=True, labels=[7, 8, 9]
    )
    assert names(given) == [str(7 + int(number)) for number in levels(given)[:, 0, 0, 0]]


def test_a_large_photograph_is_shrunk_and_a_thumbnail_skipped():
    stripes = np.tile(np.array([0, 200], np.uint8), (40, 600))
    data = read({"large.png": picture(stripes), "thumb.png": picture(stripes[:3, :3])}, patches=8)
    assert set(np.unique(levels(data))) == {100}
    assert "shrunk" in data.notes[0] and "thumb.png" in data.notes[1]


@pytest.mark.parametrize(
    ("side", "cause"), [(12, "holds a patch of 12x12"), (8, "no room"), (1, "from 2 to 512"), ("4x5", "a square")]
)
def test_patches_that_cannot_be_cut_are_refused(side, cause):
    with pytest.raises(LabError, match=cause):
        read({"a.png": picture(map_of(0, 10, 11))}, patches=side)


def test_patches_are_never_split_again():
    with pytest.raises(LabError, match="would overlap"):
        lrbm.load_data(lrbm.load_data(map_of(0, 20, 20), patches=4), split_seed=3)


def test_colour_is_kept_only_where_it_is_asked_for_from_pictures_and_arrays_alike():
    pictures = {f"{number:02}.png": picture(image) for number, image in enumerate(COLOURED)}
    for files in (pictures, {"a.npy": npy(COLOURED)}, {"a.npy": npy(COLOURED.transpose(0, 3, 1, 2))}):
        np.testing.assert_array_equal(levels(read(files, colour=True)), COLOURED)
        assert read(files).shape == (5, 7)
        small = read(files, colour=True, resize="1x1", transpose=True)
        np.testing.assert_allclose(levels(small)[:, 0, 0], COLOURED.mean(axis=(1, 2)), atol=0.51)


def test_grey_transparent_and_turned_pictures_come_in_colour_as_a_viewer_shows_them():
    red_ink = np.zeros((5, 7, 4), np.uint8)
    red_ink[0, 0] = 200, 0, 0, 255
    turned = picture(np.ascontiguousarray(np.rot90(COLOURED[1])), exif=with_orientation(6))
    files = {"a.png": picture(COLOURED[0, ..., 0]), "b.png": picture(red_ink), "c.png": turned}
    grey, ink, upright = levels(read(files, colour=True))
    np.testing.assert_array_equal(grey, COLOURED[0, ..., :1].repeat(3, axis=2))
    assert ink[0, :2].tolist() == [[200, 0, 0], [255, 255, 255]]
    np.testing.assert_array_equal(upright, COLOURED[1])


def test_whitening_is_fitted_to_the_training_part_and_leaves_the_images_as_they_are():
    data = lrbm.load_data(COLOURED, colour=True, whiten=True)
    np.testing.assert_array_equal(levels(data), COLOURED)
    assert data.prepared(data.train).var() == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(data.prepared(data.test), dataset_of(data).test, atol=1e-5)
    assert lrbm.load_data("bars-and-stripes", whiten=True).name == "bars-and-stripes (altered)"
