"""A run's preprocessing follows it everywhere, and a Gaussian model restores whole photographs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from scipy.special import expit

import lrbm
from lrbm.engine.errors import LabError
from lrbm.engine.io.data.photographs import photograph
from lrbm.engine.jobs import complete
from lrbm.engine.measures.restoring import best_blur, estimated_noise, psnr, with_noise
from lrbm.engine.model.simple_filters import blurred, median_filtered, smoothly_filled

NOISE = 25 / 255
CUP, MAN = (
    photograph("coffee")[60:150, 250:371] / np.float32(255),
    photograph("camera")[90:190, 200:291] / np.float32(255),
)


@pytest.fixture(scope="module")
def photos():
    return lrbm.load("photos-restore", backend="cpu")


@pytest.fixture
def album(tmp_path):
    """Pictures of mixed sizes in two classes."""
    for place, (label, name) in enumerate([("cup", "coffee"), ("rocket", "rocket")] * 2):
        (tmp_path / "album" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(photograph(name)[place::14, :: 14 + place]).save(tmp_path / "album" / label / f"{place}.png")
    return tmp_path / "album"


def test_a_saved_run_cuts_colours_and_whitens_whatever_it_later_sees(cli, album, tmp_path):
    run, network, other = (tmp_path / name for name in ("run.npz", "network.npz", "other.png"))
    cli.json("train", "--preset", "photos", "--data", album, "--hidden", 8, "--updates", 50, "--out", run)
    saved = lrbm.load(run)
    matrices, patches = saved.matrices(), lrbm.load_data([CUP], patches=8, colour=True).test
    whitened = np.moveaxis(saved.data.prepared(patches), 3, 1).reshape(len(patches), -1)
    inputs = whitened / matrices["sigma"] ** 2 @ matrices["W"] + matrices["hidden_bias"]
    assert_allclose(saved.hidden(patches)[:, :, 0, 0], expit(inputs), atol=1e-4)

    Image.fromarray(np.rint(CUP * 255).astype(np.uint8)).save(other)
    found = cli.json("evaluate", run, "--data", other)
    assert found["log_likelihood"] == pytest.approx(-saved.free_energy(patches).mean() - found["log_z"], abs=0.01)
    # A whitening that was fitted to the other data gives way to the run's.
    rewhitened = lrbm.load_data(other, patches=8, colour=True, whiten=True)
    with pytest.warns(UserWarning, match="no test part"):
        assert lrbm.evaluate(saved, rewhitened)["log_likelihood"] == pytest.approx(found["log_likelihood"])

    cli.json("finetune", run, "--data", album, "--updates", 300, "--out", network)
    assert cli.json("predict", network, "--data", album)["predictions"] == ["cup", "cup", "rocket", "rocket"]
    assert "in colour" in cli.refusal("predict", network, "--data", album, "--no-colour")
    Image.new("RGB", (3, 3)).save(album / "cup" / "thumbnail.png")
    assert "smaller than a patch, and can get no answer" in cli("predict", network, "--data", album)[2]


def test_binary_pixels_get_a_warning_for_patches_and_a_refusal_for_whitening(album):
    with pytest.warns(UserWarning, match="try preset='photos'"):
        lrbm.start(lrbm.load_data(album, patches=8))
    with pytest.raises(LabError, match="set visible to gaussian"):
        lrbm.start(lrbm.load_data(album, patches=8, whiten=True))


@pytest.mark.parametrize("clean", [CUP, MAN], ids=["colour", "grey"])
def test_restoring_beats_the_best_blur_and_finds_the_noise_by_itself(photos, clean):
    noisy = with_noise(clean, NOISE, seed=1)
    told = psnr(photos.restore(noisy, noise=NOISE), clean)
    assert told > psnr(complete(best_blur(noisy, clean))[0], clean) + 1
    assert psnr(photos.restore(noisy), clean) > told - 0.7


def test_the_gain_is_learned(photos):
    noisy = with_noise(CUP, NOISE, seed=1)
    untrained = lrbm.start(preset="photos-restore", backend="cpu").restore(noisy, noise=NOISE)
    assert psnr(photos.restore(noisy, noise=NOISE), CUP) > psnr(untrained, CUP) + 1.5


def test_own_photographs_are_only_levelled_for_the_preset_that_restores(album):
    run = lrbm.start(album, preset="photos-restore", hidden=8)
    patches = run.data.test[:5]
    tints = patches.mean(axis=(1, 2), keepdims=True)
    assert_allclose(run.data.prepared(patches), 10 * (patches - tints) + (tints - 0.5) / 10, atol=1e-4)


def test_holes_are_filled_better_than_smoothly_whatever_they_held(photos):
    known = np.tile(np.arange(CUP.shape[1]) % 16 > 2, (len(CUP), 1))
    white, black = (photos.restore(np.where(known[..., None], CUP, ink), noise=0, known=known) for ink in (1, 0))
    assert_array_equal(white, black)
    assert_array_equal(white[known], CUP[known])
    assert psnr(white, CUP) > psnr(smoothly_filled(CUP, known), CUP)


def test_a_whitened_run_repairs_only_what_is_unknown(photos):
    images, known = photos.data.test[:4], np.arange(64).reshape(8, 8) % 3 > 0
    repaired = photos.repair(np.where(known[..., None], images, 1), known)
    assert_allclose(repaired[:, known], images[:, known], atol=1e-6)
    assert psnr(repaired, images) > 25


@pytest.mark.parametrize("shape", [(1, 1), (3, 50, 3), (17, 9)])
def test_a_flat_picture_of_any_size_stays_flat(photos, shape):
    assert_allclose(photos.restore(np.full(shape, 51, np.uint8), noise=NOISE), np.full(shape, 0.2), atol=0.01)


@pytest.mark.parametrize(
    ("picture", "arguments", "cause"),
    [
        (np.zeros((8, 8, 4)), {}, "shape"),
        (np.full((8, 8), 200.0), {}, "must be bytes"),
        (np.full((8, 8), np.nan), {}, "must be bytes"),
        (CUP, {"noise": 25}, "share of white"),
        (CUP, {"known": np.ones((3, 3))}, "known must have"),
        (CUP, {"known": np.zeros(CUP.shape[:2])}, "Nothing of the picture is left"),
    ],
)
def test_what_cannot_be_restored_is_refused(photos, picture, arguments, cause):
    with pytest.raises(LabError, match=cause):
        photos.restore(picture, **arguments)


def test_the_simple_filters_and_measures_are_the_usual_ones():
    assert_allclose(blurred(CUP, 1.0), ndimage.gaussian_filter(CUP, 1.0, truncate=3, axes=(0, 1)), atol=1e-5)
    assert_array_equal(median_filtered(CUP), ndimage.median_filter(CUP, (3, 3, 1)))
    ramp, known = np.tile(np.linspace(0, 1, 40, dtype=np.float32), (30, 1)), np.ones((30, 40), bool)
    known[10:20, 15:25] = False
    assert_allclose(smoothly_filled(ramp * known, known), ramp, atol=0.01)
    assert psnr(ramp + 0.1, ramp) == pytest.approx(20, abs=1e-4)
    assert estimated_noise(with_noise(0.3 + 0.4 * ramp, 0.05, 0), known) == pytest.approx(0.05, rel=0.15)
