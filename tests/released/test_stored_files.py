"""Files that a release wrote stay as they are, and open whole."""

import csv
import hashlib
import json
import shutil

import numpy as np
import pytest

import lrbm
from lrbm.engine.io.data import built_in
from lrbm.engine.io.runs import read_checkpoint, write_checkpoint


def contents(path):
    with np.load(path) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("header").item()), arrays


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_nothing_lost(released, old, new):
    (header, arrays), (new_header, new_arrays) = contents(old), contents(new)
    header = {key: value for key, value in header.items() if key not in ("version", "contents")}
    assert not list(released.breaks(header, new_header))
    for name, array in arrays.items():
        np.testing.assert_array_equal(new_arrays[name], array, name, strict=True)


def test_every_sample_has_its_checksum(samples):
    records = list(samples.glob("released-*/checksums.json"))
    assert records
    for record in records:
        for name, checksum in json.loads(record.read_bytes()).items():
            assert hashlib.sha256((samples / name).read_bytes()).hexdigest() == checksum, name


def test_a_run(released, samples, tmp_path):
    (header, arrays), run = contents(samples / "run-v1.npz"), lrbm.load(samples / "run-v1.npz", backend="reference")
    assert run.settings.items() >= header["settings"].items()
    assert (run.update, run.planned, run.data.name, run.data.classes) == (6, 8, "sample", ("even", "odd"))
    np.testing.assert_array_equal(run.curves["reconstruction"], arrays["history"][:, 1])
    np.testing.assert_array_equal(run.data.labels, np.r_[arrays["data/train_labels"], arrays["data/test_labels"]])
    matrices = run.matrices()
    released.arrays("run-v1", {name: matrices[name] for name in ("W", "L", "W_2")} | {"images": run.data.images}, 1e-7)
    run.save(tmp_path / "again.npz")
    assert_nothing_lost(released, samples / "run-v1.npz", tmp_path / "again.npz")


def test_a_network(released, samples, tmp_path):
    (header, _), network = contents(samples / "network-v1.npz"), lrbm.load_network(samples / "network-v1.npz")
    assert network.settings.items() >= header["recipe"].items()
    assert network.classes == ("stripes", "bars")
    assert not list(released.breaks({name: header[name] for name in ("validation", "test")}, network.scores))
    assert network.curves["training_loss"].tolist() == [point[1] for point in header["curve"]]
    data = lrbm.load_data("bars-and-stripes")
    np.testing.assert_array_equal(network.predict(data.images), data.labels)
    released.arrays("network-v1", {"probabilities": network.probabilities(data.images)}, 2e-5)
    network.save(tmp_path / "again.npz")
    assert_nothing_lost(released, samples / "network-v1.npz", tmp_path / "again.npz")


def test_a_sweep(released, samples, tmp_path):
    folder = shutil.copytree(samples / "sweep-v1", tmp_path / "sweep")
    sweep = lrbm.Sweep.open(folder)
    assert sweep.pending == 0
    for name, table in (("runs.csv", sweep.runs), ("cells.csv", sweep.cells)):
        texts = [{key: "" if value is None else str(value) for key, value in row.items()} for row in table]
        assert not list(released.breaks(rows(folder / name), texts))


def test_a_sweep_is_finished_on_its_own_images(samples, tmp_path):
    folder = shutil.copytree(samples / "sweep-v1", tmp_path / "sweep")
    kept, lost = lrbm.Sweep.open(folder).runs
    (folder / "runs" / "radius=2,seed=0.json").unlink()
    sweep = lrbm.Sweep.open(folder)
    assert sweep.pending == 1
    first, second = sweep.run(workers=1).runs
    assert (first, second["status"], second["parameters"]) == (kept, "done", lost["parameters"])


def test_a_lesson(released, samples):
    released.value("lesson-v1", lrbm.check_lessons(samples / "lesson-v1.md", seeds=1))


def test_a_hand_in(released, samples, tmp_path):
    facts = lrbm.replay_hand_ins(samples / "hand-in-v1.json", tmp_path, lessons=samples / "lesson-v1.md")
    assert not facts["skipped"]
    released.value("hand-in-v1", {"students": facts["students"], "rows": rows(tmp_path / "results.csv")})
    assert "The neighbours are wrong too." in (tmp_path / "report.html").read_text("utf-8")


def test_a_reproduction_knows_that_it_is_quick(samples, tmp_path):
    folder = shutil.copytree(samples / "reproduction-v1", tmp_path / "reproduction")
    with pytest.raises(lrbm.LabError, match="quick"):
        lrbm.reproduce(folder, only="speed")


def test_a_reproduction_carries_on_and_does_no_finished_step_again(released, samples, tmp_path):
    """The sample has every step of a quick reproduction, and none of its runs, results and figures."""
    folder = shutil.copytree(samples / "reproduction-steps-v1", tmp_path / "reproduction")
    steps = {path.name: path.read_bytes() for path in folder.glob("steps/*")}
    facts = lrbm.reproduce(folder, quick=True, backend="cpu")
    assert {path.name: path.read_bytes() for path in folder.glob("steps/*")} == steps
    released.types("reproduce", facts)
    released.value("experiments", set(facts["experiments"]))
    written = (path.relative_to(folder) for path in folder.rglob("*.*"))
    released.value(
        "reproduction files", {path.as_posix() for path in written if path.parts[0] not in ("runs", "steps")}
    )
    released.types("results", {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("results/*"))})


@pytest.mark.parametrize("name", ["run-v2.npz", "run-tempering-v2.npz"])
def test_a_run_of_version_2_keeps_all_that_it_holds_and_trains_on(released, samples, tmp_path, name):
    run = lrbm.load(samples / name, backend="reference")
    run.save(tmp_path / "again.npz")
    assert_nothing_lost(released, samples / name, tmp_path / "again.npz")
    before = run.matrices()["W"]
    assert run.settings["periodic"]
    assert (run.update, run.train().update) == (6, 8)
    assert 0 < abs(run.matrices()["W"] - before).max() < 1


def test_a_checkpoint_of_version_2(released, samples, tmp_path):
    with (samples / "checkpoint-v2.npz").open("rb") as old, (tmp_path / "again.npz").open("wb") as new:
        write_checkpoint(read_checkpoint(old, "sample", built_in("ising-6-2.5")), new)
    assert_nothing_lost(released, samples / "checkpoint-v2.npz", tmp_path / "again.npz")


def test_a_network_of_version_2_still_whitens_what_it_sees(released, samples, tmp_path):
    network, data = lrbm.load_network(samples / "network-v2.npz"), lrbm.load(samples / "run-v2.npz").data
    of_truth = network.probabilities(data.test)[np.arange(len(data.test)), data.labels[-len(data.test) :]]
    assert -np.log(of_truth).mean() == pytest.approx(contents(samples / "network-v2.npz")[0]["test"]["loss"], 1e-4)
    network.save(tmp_path / "again.npz")
    assert_nothing_lost(released, samples / "network-v2.npz", tmp_path / "again.npz")


def test_a_sweep_of_version_2_is_finished_on_its_own_patches(samples, tmp_path):
    folder = shutil.copytree(samples / "sweep-v2", tmp_path / "sweep")
    kept, lost = lrbm.Sweep.open(folder).runs
    (folder / "runs" / "periodic=on,seed=0.json").unlink()
    first, second = lrbm.Sweep.open(folder).run(workers=1).runs
    assert (first, second["parameters"]) == (kept, lost["parameters"])
    assert second["log_likelihood"] == pytest.approx(lost["log_likelihood"], abs=0.5)
