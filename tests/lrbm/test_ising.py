"""Ising data, the preset and `compare_spins`, from Python and the command line."""

import holoviews as hv
import numpy as np
import pytest

import lrbm


def test_the_shipped_run_draws_the_physics_of_its_data_and_its_fantasies_do_not():
    run = lrbm.load("ising")
    data, draws, fantasies = lrbm.compare_spins(a=run.data.test, b=run.draw(1024), c=run.sample(64)).values()
    for name, allowed in {
        "magnetisation": 0.021,
        "energy": 0.044,
        "correlation": 0.03,
        "border_correlation": 0.03,
    }.items():
        error = np.hypot(getattr(data, f"{name}_error"), getattr(draws, f"{name}_error"))
        assert np.all(abs(getattr(draws, name) - getattr(data, name)) < allowed + 2 * error), name
    assert fantasies.energy < data.energy - 0.3


def test_the_comparison_prints_a_table_and_takes_spins_as_it_takes_pixels():
    halves = np.tile([1, 1, -1, -1], (2, 4, 1))
    found = lrbm.compare_spins(spins=halves, pixels=halves > 0, larger=np.ones((3, 6, 8)))
    assert [" ".join(line.split()) for line in repr(found).splitlines()] == [
        "spins pixels larger",
        "Images 2 2 3",
        "Magnetisation |m| 0.000 ± 0.000 0.000 ± 0.000 1.000 ± 0.000",
        "Energy of a spin −1.000 ± 0.000 −1.000 ± 0.000 −2.000 ± 0.000",
        "Correlation at 1 0.500 ± 0.000 0.500 ± 0.000 1.000 ± 0.000",
        "At 1, across the border 0.000 ± 0.000 0.000 ± 0.000 1.000 ± 0.000",
        "Correlation at 2 0.000 ± 0.000 0.000 ± 0.000 1.000 ± 0.000",
        "At 2, across the border 0.000 ± 0.000 0.000 ± 0.000 1.000 ± 0.000",
    ]
    assert isinstance(plot := found.plot(), hv.Layout)
    assert len(plot) == 3


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        ({}, "Name from 1 to 10 sets"),
        ({"flat": np.ones((5, 16))}, r"flat must have shape \(N, H, W\)"),
        ({"one": np.ones((1, 4, 4))}, "each at least 2"),
        ({"gaps": np.full((2, 4, 4), np.nan)}, "gaps must"),
        ({"name": "ising"}, "name must be an array of numbers"),
    ],
)
def test_what_is_no_set_of_spins_is_refused(sets, cause):
    with pytest.raises(lrbm.LabError, match=cause):
        lrbm.compare_spins(**sets)


def test_a_run_on_any_lattice_is_saved_by_the_name_of_its_data(cli, tmp_path):
    path = tmp_path / "run.npz"
    assert cli("train", "--preset", "ising", "--data", "Ising-4-3.50", "--updates", 2, "--out", path)[0] == 0
    assert (lrbm.load(path).data.name, path.stat().st_size < 20_000) == ("ising-4-3.5", True)
    assert cli.json("data", "ising-4-3.5")["shape"] == [4, 4]
    assert cli.json("evaluate", path, "--data", "ising-4-3.5")["method"] == "exact"
    status, _, error = cli("data", "ising-500")
    assert (status, "side must be a whole number from 3 to 128" in error) == (1, True)


def test_a_folder_named_ising_is_still_read_and_the_preset_keeps_its_own_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ising").mkdir()
    np.save("ising/mine.npy", np.random.default_rng(0).integers(0, 2, (30, 5, 5)))
    assert lrbm.start("ising").data.images.shape == (30, 5, 5)
    assert lrbm.start(preset="ising").data.shape == (16, 16)
