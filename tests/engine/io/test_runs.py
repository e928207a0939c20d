import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from tiny_runs import CPU, assert_same_run, file_of, reopened, tiny_run

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.io.runs import FORMAT, dense_arrays, load_run
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import Settings

SAMPLE = Path(__file__).parents[2] / "samples" / "run-v1.npz"


def parts():
    with np.load(SAMPLE) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("header").item()), arrays


def packed(header, arrays):
    file = io.BytesIO()
    np.savez(file, header=np.array(json.dumps(header)), **arrays)
    return file


def refusal(file, **limits):
    with pytest.raises(LabError, match=r"^Cannot open mine.npz: ") as caught:
        load_run(file, "mine.npz", **limits)
    return str(caught.value)


def is_refused_or_usable(file):
    try:
        run = TrainingRun(load_run(file, "mine.npz", most_bytes=2**24), CPU)
    except LabError as error:
        assert "mine.npz" in str(error)
        assert len(str(error).splitlines()) == 1
        return
    try:
        run.train(2)
        run.change({"radius": 3})
        reopened(run)
    except LabError as error:
        assert "diverged" in str(error)


def test_the_version_1_sample_opens_as_docs_formats_md_lays_it_out():
    state, (header, arrays) = load_run(SAMPLE), parts()
    assert (header["version"], state.update, state.segment, len(state.layers)) == (1, 6, (4, 8), 2)
    assert (state.settings.radius, state.cropped["weights"].windows.radius, state.settings.momentum) == (2, 3, 0.5)
    assert (state.data.train.shape, state.data.classes) == ((12, 7, 8), ("even", "odd"))
    dense = dense_arrays(state.layers)
    for name, stored in (("W", "layer0/weights"), ("L", "layer0/hidden_laterals"), ("W_2", "layer1/weights")):
        by_unit = dense[name].T
        assert by_unit[by_unit != 0].tolist() == arrays[stored].tolist()


def test_the_settings_that_version_1_lacks_take_their_defaults_and_it_is_saved_as_version_2():
    state, (header, _) = load_run(SAMPLE), parts()
    assert "periodic" not in header["settings"]
    assert state.settings.values() == Settings().values() | header["settings"]
    with np.load(io.BytesIO(file_of(TrainingRun(state, CPU)).getvalue())) as stored:
        again = json.loads(stored["header"].item())
    assert (again["version"], again["settings"]["periodic"]) == (2, False)


def test_the_version_1_sample_continues_as_it_did_when_it_was_written():
    run = TrainingRun(load_run(SAMPLE), CPU)
    run.train()
    assert_allclose(run.curves.points[-1], [8, 0.000783, 0.485713, 0.037027, 0.0], rtol=1e-4)


def test_built_in_data_is_stored_by_name_and_own_data_in_full():
    bars = built_in("bars-and-stripes")
    assert reopened(tiny_run(bars)).data is bars
    own = Dataset("mnist", bars.train / np.float32(255), bars.test[:2], bars.train_labels, None, ("a", "b"))
    found = reopened(tiny_run(own)).data
    assert (found.name, found.classes, found.test_labels, found.is_built_in) == ("mnist", ("a", "b"), None, False)
    assert all(np.array_equal(getattr(found, part), getattr(own, part)) for part in ("train", "test", "train_labels"))


def test_a_run_of_no_updates_can_be_saved_and_trained_on():
    run = tiny_run(updates=0)
    again = reopened(run)
    for each in (run, again):
        each.train_on(3)
        each.train()
    assert_same_run(again, run)


def test_a_newer_version_is_refused_by_name():
    header, arrays = parts()
    newer = packed(header | {"version": FORMAT.version + 1}, arrays)
    assert f"a newer LRBM Lab wrote it, in format version {FORMAT.version + 1}" in refusal(newer)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("layer0/weights", np.zeros(3, np.float32), "layer0/weights has shape (3,)"),
        ("layer1/hidden_bias", np.full((8, 1, 1), np.nan, np.float32), "not finite"),
        ("layer1/hidden_bias", np.array([print], object), "damaged"),
        ("data/train", np.full((12, 7, 8), 255, np.float32), "neither bytes nor numbers from 0 to 1"),
    ],
)
def test_a_wrong_array_is_named(name, values, cause):
    header, arrays = parts()
    assert cause in refusal(packed(header, arrays | {name: values}))


def test_an_array_that_vanished_is_noticed_even_if_runs_can_do_without_it():
    header, arrays = parts()
    del arrays["velocity/weights"]
    assert "'velocity/weights' is missing" in refusal(packed(header, arrays))


def test_other_files_are_refused(tmp_path):
    np.savez(other := io.BytesIO(), W=np.zeros((4, 2)))
    assert "not a saved run" in refusal(other)
    assert "damaged" in refusal(io.BytesIO(b""))
    assert "No such file" in refusal(tmp_path / "absent.npz")
    assert "directory" in refusal(tmp_path)


def test_limits_hold_for_the_unpacked_file_and_for_the_model_it_describes():
    header, arrays = parts()
    assert "unpacks to" in refusal(packed(header, arrays | {"more": np.zeros(2**18)}), most_bytes=2**20)
    header["settings"] |= {"pad": 64, "maps": 256}
    assert "needs about" in refusal(packed(header, arrays), most_bytes=2**24)


@given(st.floats(0, 1, exclude_max=True))
def test_a_file_that_is_cut_short_is_refused(share):
    whole = SAMPLE.read_bytes()
    refusal(io.BytesIO(whole[: int(share * len(whole))]))


@settings(max_examples=60)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(place, flip):
    damaged = bytearray(SAMPLE.read_bytes())
    damaged[int(place * len(damaged))] ^= flip
    try:
        state = load_run(io.BytesIO(damaged), "mine.npz")
    except LabError:
        return
    assert_same_run(TrainingRun(state, CPU), TrainingRun(load_run(SAMPLE), CPU))


_scalars = st.none() | st.booleans() | st.integers(-2, 9) | st.just(10**30) | st.floats() | st.text(max_size=4)
_json = _scalars | st.lists(_scalars, max_size=3) | st.dictionaries(st.text(max_size=2), _scalars, max_size=2)


@settings(max_examples=120)
@given(st.data())
def test_any_value_anywhere_in_the_header_is_refused_or_usable(data):
    header, arrays = parts()
    holder = data.draw(st.sampled_from([header, *(value for value in header.values() if isinstance(value, dict))]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(_json)
    is_refused_or_usable(packed(header, arrays))


@settings(max_examples=60)
@given(st.data())
def test_any_array_missing_or_of_another_form_is_refused_or_usable(data):
    header, arrays = parts()
    name = data.draw(st.sampled_from(sorted(arrays)))
    values = arrays.pop(name)
    forms = [values[:1], values[..., :1], values.T, values.ravel()[0], values.astype(str), 1e30 * values, 1j * values]
    forms += [values.astype(">f8"), np.asfortranarray(values)]
    if (form := data.draw(st.integers(0, len(forms)))) < len(forms):
        arrays[name] = forms[form]
    is_refused_or_usable(packed(header, arrays))


def test_writing_twice_gives_the_same_bytes():
    run = tiny_run()
    run.train(3)
    assert file_of(reopened(run)).getvalue() == file_of(run).getvalue()
