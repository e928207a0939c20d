import numpy as np
import pytest
from PIL import Image

from lrbm import LabError
from lrbm._denoising import denoise


@pytest.fixture
def halves():
    """A rectangle whose left half is on, and a copy with three stray pixels."""
    clean = np.zeros((12, 20), np.float32)
    clean[:, :10] = 1
    specked = clean.copy()
    specked[[3, 8, 5], [4, 2, 15]] = 0, 0, 1
    return clean, specked


@pytest.mark.parametrize("method", ["gibbs", "greedy"])
def test_a_picture_comes_back_at_its_size_without_its_specks(method, halves, tmp_path, cli):
    clean, specked = halves
    Image.fromarray((255 * specked).astype(np.uint8)).convert("RGB").save(tmp_path / "in.png")
    facts = cli.json("denoise", tmp_path / "in.png", "--out", tmp_path / "out.png", "--method", method)
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), clean)
    assert facts["changed"] == 3 / clean.size


def test_each_strength_does_what_it_says(halves):
    _, specked = halves
    np.testing.assert_array_equal(denoise(specked, method="greedy", coupling=0), specked)
    np.testing.assert_array_equal(denoise(specked, method="greedy", fidelity=5), specked)
    assert not denoise(specked, method="greedy", bias=10).any()
    # One neighbour cannot outvote the end of a line; in a ring it has two.
    assert denoise(np.eye(1, 8), method="greedy").any()
    assert not denoise(np.eye(1, 8), method="greedy", periodic=True).any()


def test_many_images_keep_their_order():
    images = np.random.default_rng(0).random((70, 64, 64)) < 0.5
    np.testing.assert_array_equal(denoise(images, method="greedy", coupling=0), images)


def test_added_noise_is_counted_before_and_after(tmp_path, cli):
    facts = cli.json("denoise", "mnist", "--count", 20, "--noise", 0.1, "--out", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").shape == (20, 28, 28)
    assert facts["wrong_before"] == pytest.approx(0.1, abs=4 * 0.3 / np.sqrt(20 * 784))
    assert facts["wrong_after"] < facts["wrong_before"] / 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--noise", 10], "share from 0 to 1"),
        (["--coupling", "nan"], "coupling must be"),
        (["--sweeps", 0], "sweeps must be"),
        (["--count", 0], "--count must be"),
        (["--count", 2000], "give --count, or write .npy"),
    ],
)
def test_mistakes_are_refused_and_write_nothing(flags, cause, tmp_path, cli):
    images = "mnist" if 2000 in flags else "bars-and-stripes"
    assert cause in cli.refusal("denoise", images, "--out", tmp_path / "out.png", *flags)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("images", "cause"), [(np.ones(9), "shape"), (np.full((3, 3), 255), "between 0 and 1")])
def test_arrays_that_are_not_images_are_refused(images, cause):
    with pytest.raises(LabError, match=cause):
        denoise(images)
