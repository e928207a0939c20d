"""The WebAssembly back end, in a worker of Chromium, and the modules that it loads."""

import inspect
import re
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pyodide_worker import PyodideWorker

from lrbm.engine.errors import LabError
from lrbm.engine.kernels import get_backend
from lrbm.engine.kernels.backend import LANES
from lrbm.engine.kernels.cpu.backend import KERNELS
from lrbm.engine.kernels.wasm import building
from lrbm.engine.kernels.wasm.variants import all_variants, variants_for
from lrbm.engine.model.geometry import Grid, Windows

PYTEST = "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"
TESTS = "test_conformance.py", "test_closed_forms.py"
VARIANTS = all_variants()
# The opcodes that multiply four floats: f32x4.mul and f32x4.relaxed_madd.
MULTIPLY, FUSED = b"\xfd\xe6\x01", b"\xfd\x85\x02"


@pytest.fixture(scope="module", params=building.MODULES)
def worker(request, chromium):
    with PyodideWorker(chromium, request.param, [Path(__file__).with_name(name) for name in TESTS], PYTEST) as running:
        running.run("import numpy as np; from lrbm.engine.kernels import get_backend, host_backend")
        yield running


def test_it_passes_the_conformance_tests(worker):
    options = [*TESTS, "-q", "--capture=sys", "--assert=plain", "-p", "no:faulthandler"]
    assert worker.run(f"import pytest; int(pytest.main({options}))") == 0, worker.printed
    assert re.search(r"\b\d{3} passed, 1 skipped", worker.printed), worker.printed


def seeded_work(preset, changes):
    """Trains, scores and fine-tunes. Its source is sent to the browser, so it needs nothing from outside."""
    import numpy as np

    from lrbm.engine.finetuning.recipe import Recipe
    from lrbm.engine.finetuning.training import Finetuning
    from lrbm.engine.io.data import Dataset
    from lrbm.engine.jobs import complete
    from lrbm.engine.kernels import host_backend
    from lrbm.engine.measures import annealing
    from lrbm.engine.measures.quality import quality
    from lrbm.engine.training.presets import settings_for
    from lrbm.engine.training.run import TrainingRun

    random = np.random.default_rng(0)
    images, labels = random.integers(256, size=(64, 28, 28), dtype=np.uint8), np.arange(64) % 3
    data = Dataset("noise", images, images, labels, labels, ("a", "b", "c"))
    # The more units are drawn, the likelier one falls within rounding of its probability and the runs part ways.
    run = TrainingRun.start(settings_for(preset, {"updates": 2, "batch_size": 8} | changes), data, host_backend())
    run.train()
    layer = run.layers[0]
    examples = run.backend.unpack(run.trainer.data, 8)
    log_z = complete(annealing.forward(annealing.Path(run.backend, layer, examples), 2, 3, 0)).log_z
    tuned = complete(Finetuning(run.state(), Recipe(updates=2, batch_size=16, learning_rate=0.001)).training())
    scores = log_z, tuned.test.loss, quality(examples[:, 0, ::-1], data).distance
    return {name: values.ravel().tolist() for name, values in layer.arrays().items()}, scores


@pytest.mark.parametrize(("preset", "changes"), [("lsrbm", {}), ("table1-rbm", {}), ("crbm", {"maps": 4})], ids=str)
def test_a_seeded_run_has_the_native_weights_and_scores(worker, preset, changes):
    worker.run(inspect.getsource(seeded_work))
    found, scores = worker.value(f"seeded_work({preset!r}, {changes})")
    expected, expected_scores = seeded_work(preset, changes)
    for name, values in expected.items():
        assert_allclose(found[name], values, rtol=1e-5, atol=1e-5, equal_nan=False, err_msg=name)
    assert_allclose(scores, expected_scores, rtol=1e-4, equal_nan=False)


def test_in_a_browser_every_choice_leads_to_it(worker):
    choices = "get_backend('auto'), get_backend('wasm', 2), host_backend(3)"
    assert worker.value(f"[each is host_backend() for each in ({choices})]") == [True] * 3
    assert worker.value("host_backend().name, get_backend('reference').name") == ["wasm", "reference"]
    for name in ("cpu", "cuda"):
        with pytest.raises(RuntimeError, match=f"LabError: The {name} back end cannot run in a browser"):
            worker.run(f"get_backend({name!r})")


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        ("np.zeros((1, 1, 2, 16))", "sample was not compiled for these arguments"),
        ("np.zeros((2, 16), np.float32)", "sample was not compiled for these arguments"),
        ("np.zeros((1, 1, 2, 32), np.float32)[..., ::2]", "not C-contiguous"),
        ("None", "bytes-like object is required"),
    ],
)
def test_a_kernel_refuses_an_array_that_it_would_misread(worker, array, complaint):
    with pytest.raises(RuntimeError, match=complaint):
        worker.run(f"host_backend().sample({array}, 1, host_backend().zeros((1, 1, 2, 16)))")


def test_only_the_relaxed_module_needs_relaxed_simd():
    simd, relaxed = (building.build_modules()[name].read_bytes() for name in ("simd", "relaxed"))
    assert simd.count(MULTIPLY) > 500
    assert FUSED not in simd
    assert relaxed.count(FUSED) > 500


def test_every_kernel_is_in_the_module():
    assert {variant.kernel for variant in VARIANTS} == set(KERNELS)


@settings(max_examples=300)
@given(st.builds(Grid, *[st.integers(1, 12)] * 3), *[st.integers(1, 12)] * 4, st.booleans(), st.booleans())
def test_every_tiling_that_a_plan_can_choose_is_in_the_module(source, maps, stride, radius, vectors, shared, wraps):
    local = Windows(source, source.shrunk(maps, stride), stride, radius, shared=shared, periodic=wraps)
    cases = local, Windows.dense(source, maps), Windows.within(source, radius, wraps)
    assert set(variants_for((windows, vectors * LANES) for windows in cases if windows)) <= set(VARIANTS)


def test_natively_there_is_no_such_back_end():
    with pytest.raises(LabError, match="There is no back end 'wasm'"):
        get_backend("wasm")


def test_without_the_extra_the_build_says_what_to_install(monkeypatch):
    def version(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(building, "version", version)
    with pytest.raises(LabError, match=r"lrbm-lab\[site\]"):
        building.build_modules()
