import shutil
from pathlib import Path

import numpy as np
import pytest

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import built_in
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.reproduction import folder as folder_module
from lrbm.engine.reproduction.convergence import steps_to_converge
from lrbm.engine.reproduction.folder import Folder
from lrbm.engine.training.presets import settings_for

SAMPLE = Path(__file__).parents[2] / "samples" / "reproduction-v1"


def opened(path, quick=True):
    return Folder(path, quick, get_backend("cpu"))


def giving(value):
    def work():
        yield 0.5
        return {"value": value}

    return work


def test_a_step_runs_once_for_each_recipe(tmp_path):
    found = [
        complete(opened(tmp_path).step("step", {"size": size}, giving(turn)))["value"]
        for turn, size in enumerate([1, 2, 1, 2])
    ]
    assert found == [0, 1, 0, 1]


def test_a_folder_of_version_1_is_carried_on(tmp_path):
    folder = opened(shutil.copytree(SAMPLE, tmp_path / "copy"))
    assert complete(folder.step("sample", {"size": 1}, giving("computed anew"))) == {"value": -92.5}


def test_a_later_setting_renames_a_step_only_where_it_is_changed(tmp_path):
    now = settings_for().values()
    then = {name: value for name, value in now.items() if name != "periodic"}
    found = [
        complete(opened(tmp_path).step("step", {"settings": settings}, giving(turn)))["value"]
        for turn, settings in enumerate([then, now, now | {"periodic": True}])
    ]
    assert found == [0, 0, 2]


def test_training_that_was_cut_off_carries_on_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "_SECONDS_BETWEEN_SAVES", -1)
    settings, data = settings_for("lsrbm", {"updates": 4, "above": "3"}), built_in("bars-and-stripes")
    whole, shares = complete(opened(tmp_path / "whole").trained(settings, data)), []
    cut_off = opened(tmp_path / "cut").trained(settings, data)
    assert [next(cut_off) for _ in range(5)][-1] == 5 / 8
    resumed = complete(opened(tmp_path / "cut").trained(settings, data), shares.append)
    assert shares == [6 / 8, 7 / 8, 1]
    for ours, theirs in zip(resumed.layers, whole.layers, strict=True):
        np.testing.assert_array_equal(ours.weights, theirs.weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "lrbm-repro', "damaged"),
        ("[]", "damaged"),
        ('{"format": "other", "version": 1, "facts": {}}', "damaged"),
        ('{"format": "lrbm-reproduction", "version": 2, "facts": {}}', "newer"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_kept(text, cause, tmp_path):
    (tmp_path / "reproduction.json").write_text(text)
    with pytest.raises(LabError, match=f"reproduction.json.*{cause}"):
        opened(tmp_path)
    assert (tmp_path / "reproduction.json").read_text() == text


def test_nothing_else_is_written_over(tmp_path):
    opened(tmp_path / "full", quick=False)
    with pytest.raises(LabError, match="holds a full reproduction"):
        opened(tmp_path / "full")
    (tmp_path / "report.md").write_text("mine")
    with pytest.raises(LabError, match="holds other files"):
        opened(tmp_path)
    with pytest.raises(LabError, match="Cannot use the folder"):
        opened(tmp_path / "report.md")


def test_a_chain_has_settled_only_once_it_stays():
    assert steps_to_converge([1, 10, 100, 1000], [0.3, 0.5, 0.31, 0.3]) == 100
    assert steps_to_converge([1, 10], [0.3, 0.3]) == 1
