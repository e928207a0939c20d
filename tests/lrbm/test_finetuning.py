"""Fine-tuning from Python and from the command line, and its files."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lrbm
from lrbm import finetune, load_network
from lrbm.engine.io.data import built_in

SAMPLE = Path(__file__).parents[1] / "samples" / "network-v1.npz"
BARS = built_in("bars-and-stripes")
IMAGES = BARS.test / 255
LEARNS = {"updates": 600, "dropout": 0, "validation": 0, "learning_rate": 0.05}


@pytest.fixture(scope="module")
def run():
    return lrbm.train(preset="bars-and-stripes", hidden=24, updates=200, backend="cpu")


@pytest.fixture
def saved_run(run, tmp_path):
    run.save(tmp_path / "run.npz")
    return tmp_path / "run.npz"


@pytest.mark.parametrize("task", ["classify", "autoencode"])
@pytest.mark.parametrize(
    "model", [{"model": "rbm"}, {"lateral_radius": 2, "above": "2r2,5"}, {"model": "crbm", "stride": 1}], ids=str
)
def test_a_saved_network_gives_the_same_answers(model, task, tmp_path):
    run = lrbm.train("bars-and-stripes", pad=1, radius=2, hidden=8, updates=3, backend="cpu", **model)
    network = finetune(run, task=task, updates=20)
    network.save(tmp_path / "network.npz")
    loaded = load_network(tmp_path / "network.npz")
    for name in ("settings", "classes", "parameters", "scores"):
        assert getattr(loaded, name) == getattr(network, name)
    np.testing.assert_equal(loaded.curves, network.curves)
    if task == "classify":
        padded = np.pad(IMAGES, ((0, 0), (1, 1), (1, 1)))
        np.testing.assert_array_equal(loaded.probabilities(padded), network.probabilities(IMAGES))
    else:
        codes = network.encode(IMAGES)
        np.testing.assert_array_equal(loaded.encode(IMAGES), codes)
        np.testing.assert_array_equal(loaded.decode(codes), network.decode(codes))
        assert loaded.decode(codes).shape == (30, 6, 6)


def test_the_sample_of_version_1_still_predicts():
    network = load_network(SAMPLE)
    assert network.classes == ("stripes", "bars")
    np.testing.assert_array_equal(network.predict(IMAGES), BARS.test_labels)


def altered(tmp_path, header=None, arrays=None):
    with np.load(SAMPLE) as sample:
        text = json.dumps(json.loads(sample["header"].item()) | (header or {}))
        np.savez(tmp_path / "altered.npz", **{**sample, "header": text, **(arrays or {})})
    return tmp_path / "altered.npz"


@pytest.mark.parametrize(
    ("header", "arrays", "cause"),
    [
        ({"version": 3}, {}, "newer LRBM Lab"),
        ({"format": "lrbm-run"}, {}, "not a saved network"),
        ({"depth": 2}, {}, "contradict"),
        ({"classes": None}, {}, "contradicts"),
        ({"image_shape": [10**5, 10**5]}, {}, "the limit is"),
        ({}, {"link0/weights": np.zeros(3)}, "link0/weights should hold"),
        ({}, {"link1/bias": np.full((2, 1, 1), np.nan)}, "link1/bias should hold 2 finite"),
    ],
)
def test_a_damaged_network_is_refused_by_name(header, arrays, cause, tmp_path):
    with pytest.raises(lrbm.LabError, match=f"altered.npz.*{cause}"):
        load_network(altered(tmp_path, header, arrays))


@given(st.integers(0, SAMPLE.stat().st_size - 1), st.booleans())
def test_damage_never_changes_a_prediction_silently(tmp_path_factory, place, cut):
    content, path = bytearray(SAMPLE.read_bytes()), tmp_path_factory.getbasetemp() / "damaged-network.npz"
    content[place] ^= 0xFF
    path.write_bytes(content[:place] if cut else content)
    try:
        network = load_network(path)
    except lrbm.LabError as error:
        assert "damaged-network.npz" in str(error)
    else:
        np.testing.assert_array_equal(network.probabilities(IMAGES), load_network(SAMPLE).probabilities(IMAGES))


def test_python_mistakes_name_their_cause(run):
    with pytest.raises(lrbm.LabError, match="divide bytes by 255"):
        load_network(SAMPLE).predict(BARS.test)
    with pytest.raises(lrbm.LabError, match="finite"):
        finetune(run, task="autoencode", updates=0).decode([[np.nan, 0]])
    with pytest.raises(lrbm.LabError, match="run must be a run"):
        finetune(IMAGES)


@pytest.mark.short
def test_the_command_line_does_what_python_does(cli, run, saved_run, tmp_path):
    flags, out = [part for name, value in LEARNS.items() for part in (f"--{name.replace('_', '-')}", value)], tmp_path
    facts, network = cli.json("finetune", saved_run, *flags, "--out", out / "n.npz"), finetune(run, **LEARNS)
    assert facts["test"] == network.scores["test"]
    assert facts["test"]["confusion"] == [[16, 0], [0, 14]]
    assert (facts["validation"], facts["parameters"]) == (None, 16 * 24 + 24 + 24 * 2 + 2)

    status, text, _ = cli("predict", out / "n.npz", "--data", "bars-and-stripes", "--out", out / "p.npy")
    assert (status, "30 images" in text) == (0, True)
    np.testing.assert_allclose(np.load(out / "p.npy"), network.probabilities(IMAGES), atol=1e-6)


def test_a_folder_of_pictures_is_predicted_in_file_order(cli, tmp_path):
    for name, index in (("a", 20), ("b", 5), ("c", 22)):
        Image.fromarray(BARS.test[index].repeat(3, 0).repeat(3, 1)).save(tmp_path / f"{name}.png")
    assert "add --resize 4x4" in cli.refusal("predict", SAMPLE, "--data", tmp_path)
    assert cli("predict", SAMPLE, "--data", tmp_path, "--resize", "4x4")[1].split() == ["bars", "stripes", "bars"]


def test_an_autoencoder_needs_no_labels(cli, saved_run, tmp_path):
    np.save(data := tmp_path / "images.npy", IMAGES)
    assert "no labels" in cli.refusal("finetune", saved_run, "--data", data)
    arguments = "--data", data, "--task", "autoencode", "--updates", 30, "--out", tmp_path / "n.npz"
    assert "squared error" in cli("finetune", saved_run, *arguments)[1]
    codes = cli.json("predict", tmp_path / "n.npz", "--data", data)["codes"]
    np.testing.assert_allclose(codes, load_network(tmp_path / "n.npz").encode(IMAGES), atol=1e-5)


def test_command_line_mistakes_get_one_line_and_lose_nothing(cli, saved_run, tmp_path):
    before = saved_run.read_bytes()
    assert "would overwrite the run" in cli.refusal("finetune", saved_run, "--out", saved_run)
    assert "dropout must be a number from 0 to 0.9" in cli.refusal("finetune", saved_run, "--dropout", 1)
    assert "missing or read-only" in cli.refusal("finetune", saved_run, "--out", tmp_path / "no" / "n.npz")
    assert "not a saved run" in cli.refusal("finetune", SAMPLE)
    assert "not a saved network" in cli.refusal("predict", saved_run, "--data", "bars-and-stripes")
    assert saved_run.read_bytes() == before
