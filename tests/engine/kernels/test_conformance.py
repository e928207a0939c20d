"""Every operation of `cpu`, `cuda` and `wasm`, against `reference`.

Without a GPU, test_cuda.py runs the `cuda` cases in the simulator, which leaves out the large shapes.
test_wasm.py runs this file in a browser.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lrbm.engine.io.data import Dataset, as_grids
from lrbm.engine.kernels import get_backend
from lrbm.engine.kernels.backend import CLAMPED_FIELD, Units, lanes_for
from lrbm.engine.kernels.cuda import SIMULATED, obstacle
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.sampling.fantasies import Chains
from lrbm.engine.sampling.inference import Inference
from lrbm.engine.sampling.randomness import key, uniforms
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.run import TrainingRun

REFERENCE = get_backend("reference")
KEY = key(2010)
# Sums here have up to 1,024 terms and stay below 10 or so, and their float32 rounding errors add up like a
# random walk: √1024 · 10 · 2⁻²⁴. A term too many or too few is a thousand times that.
ROUNDING = 2e-5
IN_BROWSER = sys.platform == "emscripten"


@pytest.fixture(params=["wasm"] if IN_BROWSER else ["cpu"] if obstacle() else ["cpu", "cuda"])
def backend(request):
    return get_backend(request.param)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def local(source, maps, stride, radius, shared=False):
    return Windows(Grid(*source), Grid(*source).shrunk(maps, stride), stride, radius, shared=shared)


def on_a_torus(windows, count):
    return replace(windows, periodic=True), count


def drawn_connections(seed):
    random = np.random.default_rng(seed)
    source, stride, radius = random.integers(1, (4, 15, 15)).tolist(), *random.integers(1, (5, 8)).tolist()
    return local(source, int(random.choice([3, 4, 8, 9])), stride, radius, shared=seed % 4 == 0), 1 + seed


def drawn_laterals(seed):
    random = np.random.default_rng(seed)
    grid = Grid(*random.integers((1, 1, 2), (4, 10, 14)).tolist())
    return Windows.within(grid, int(random.integers(2, 10))), {0: 1 + seed, 2: 17}.get(grid.width % 4, 64)


# Each is (windows, batch size). The CPU compiles a kernel for each pair of map count and lanes, so those are few.
CONNECTIONS = {
    "rectangle": (local((1, 4, 7), 4, 2, 2), 17),
    "two source maps, three maps": (local((2, 5, 3), 3, 2, 2), 1),
    "radius 1 skips pixels": (local((1, 4, 5), 5, 3, 1), 64),
    "window wider than a stencil row of four": (local((1, 1, 11), 2, 3, 4), 17),
    "matrix with masked slots": (local((1, 3, 5), 3, 2, 4), 1),
    "radius beyond the image": (local((2, 2, 3), 3, 2, 9), 1),
    "dense": (Windows.dense(Grid(1, 3, 3), 7), 17),
    "dense on dense": (Windows.dense(Grid(6, 1, 1), 4), 1),
    "one position that sees part of the image": (local((1, 2, 4), 3, 4, 3), 1),
    "shared": (local((2, 3, 4), 3, 2, 2, shared=True), 1),
    "shared, beyond the image": (local((1, 2, 3), 4, 1, 3, shared=True), 1),
}
LATERALS = {
    "laterals, width 8": (Windows.within(Grid(1, 3, 8), 2), 1),
    "laterals, width 6": (Windows.within(Grid(2, 2, 6), 3), 17),
    "laterals, width 5, beyond the map": (Windows.within(Grid(1, 2, 5), 9), 64),
    "laterals, one column": (Windows.within(Grid(1, 4, 1), 2), 64),
    "laterals, 17 rows in a window": (Windows.within(Grid(1, 17, 1), 9), 1),
}
if not SIMULATED:
    CONNECTIONS |= {f"drawn {seed}": drawn_connections(seed) for seed in range(16)}
    CONNECTIONS |= {
        "the paper's": (local((1, 32, 32), 4, 2, 6), 64),
        "batch 400": (local((1, 12, 9), 4, 2, 3), 400),
        "dense 784": (Windows.dense(Grid(1, 28, 28), 51), 64),
    }
    LATERALS |= {f"laterals, drawn {seed}": drawn_laterals(seed) for seed in range(12)}
    LATERALS |= {"the paper's laterals": (Windows.within(Grid(4, 16, 16), 8), 200)}
    CONNECTIONS |= {f"torus, drawn {seed}": on_a_torus(*drawn_connections(seed)) for seed in range(16)}
    LATERALS |= {f"laterals on a torus, drawn {seed}": on_a_torus(*drawn_laterals(seed)) for seed in range(12)}
CONNECTIONS |= {
    "torus that the stride does not divide": on_a_torus(local((1, 4, 7), 4, 2, 2), 17),
    "torus, narrower than the window one way": on_a_torus(local((2, 2, 6), 3, 2, 3), 1),
    "torus, shared and wider than it": on_a_torus(local((1, 2, 5), 4, 1, 4, shared=True), 1),
}
LATERALS |= {
    "laterals on a torus, a tile's ends meet": on_a_torus(Windows.within(Grid(1, 4, 4), 2), 17),
    "laterals on a torus, a tile sees all round": on_a_torus(Windows.within(Grid(2, 2, 6), 3), 17),
}
BATCHES = [(Grid(1, 1, 1), 1), (Grid(2, 3, 3), 17), (Grid(1, 1, 2), 130), *[(Grid(3, 9, 7), 300)] * (not SIMULATED)]


def over(cases):
    return pytest.mark.parametrize(("windows", "count"), cases.values(), ids=cases)


over_batches = pytest.mark.parametrize(("grid", "count"), BATCHES, ids=[f"batch {count}" for _, count in BATCHES])
with_and_without_sampling = pytest.mark.parametrize("draw", [KEY, None], ids=["sampled", "unsampled"])


def normal(random, shape):
    return random.standard_normal(shape, np.float32)


def grey(random, grid, count):
    return random.random((*grid, lanes_for(count)), np.float32)


def weights_for(random, windows):
    weights = normal(random, windows.shape) * windows.mask() / np.float32(np.sqrt(np.prod(windows.shape[3:])))
    if windows.lateral:
        matrix = windows.to_matrix(weights)
        return windows.from_matrix(matrix + matrix.T)
    return weights


def units_for(random, grid, count):
    """Filled, so that an entry which should stay and one which should be overwritten both show."""
    state = grey(random, grid, count).round()
    return Units(normal(random, state.shape), grey(random, grid, count), state)


def each_array(convert, argument):
    if isinstance(argument, Units):
        return Units(*(convert(getattr(argument, field.name)) for field in fields(Units)))
    return convert(argument)


def carry_out(backend, operation, arguments):
    """The array arguments, as the operation leaves them."""
    arrays = [isinstance(argument, np.ndarray | Units) for argument in arguments]
    there = [each_array(backend.upload, a) if is_array else a for a, is_array in zip(arguments, arrays, strict=True)]
    getattr(backend, operation)(*there)
    return [each_array(backend.download, a) for a, is_array in zip(there, arrays, strict=True) if is_array]


def conforms(backend, operation, *arguments):
    """Compares inputs too, which must not change. Returns the last array argument."""
    results = carry_out(backend, operation, arguments)
    for found, expected in zip(results, carry_out(REFERENCE, operation, arguments), strict=True):
        if isinstance(found, Units):
            assert_array_equal(found.state, expected.state)
            found, expected = (np.stack([units.field, units.probability]) for units in (found, expected))
        assert_allclose(found, expected, rtol=1e-6, atol=ROUNDING, equal_nan=False, strict=True)
    return results[-1]


def test_the_cases_cover_each_way_to_store_weights():
    ways = {(w.is_matrix, w.shared, bool(w.mask().all())) for w, _ in CONNECTIONS.values()}
    assert ways >= {(True, False, True), (True, False, False), (False, False, False), (False, True, False)}


def test_arrays_come_back_as_they_went(backend, random):
    values = normal(random, (3, 2, 5))
    array, out = backend.upload(values.T), backend.zeros((5, 2, 3))
    assert (array.shape, array.size) == ((5, 2, 3), 30)
    assert_array_equal(backend.download(out), np.zeros((5, 2, 3), np.float32), strict=True)
    backend.copy(array, out)
    backend.download(out)[...] = 0
    assert_array_equal(backend.download(out), values.T, strict=True)
    assert_array_equal(backend.download(backend.upload(values > 0)), (values > 0).astype(np.float32), strict=True)
    assert_array_equal(backend.unpack(backend.pack(values[:, None]), 3), values[:, None])


@pytest.mark.parametrize(("dtype", "white", "pad", "count"), [(np.uint8, 255, 2, 17), (np.float32, 1, 0, 1)])
def test_load(backend, random, dtype, white, pad, count):
    images = (random.random((9, 3, 5)) * white).astype(dtype)
    grid = Grid(1, 3 + 2 * pad, 5 + 2 * pad)
    found, expected = backend.batch(grid, count), REFERENCE.batch(grid, count)
    for source in (images, images, images[::-1].copy()):
        indices = random.integers(9, size=lanes_for(count))
        backend.load(source, indices, found)
        REFERENCE.load(source, indices, expected)
        assert_array_equal(backend.download(found), expected)


@over_batches
@pytest.mark.parametrize("draw", [0, KEY, 2**63 - 1])
@pytest.mark.short
def test_uniforms_are_identical_to_the_last_bit(backend, grid, count, draw):
    edge = uniforms(draw, (*grid, lanes_for(count)))
    assert not conforms(backend, "sample", edge, draw, edge + 2).any()
    assert conforms(backend, "sample", np.nextafter(edge, np.float32(1)), draw, edge + 2).all()


def test_sample_without_a_key_cuts_at_a_half(backend, random):
    probability = grey(random, Grid(1, 2, 3), 17)
    probability[0, 0, 0] = 0.5
    conforms(backend, "sample", probability, None, probability + 2)


@over(CONNECTIONS | LATERALS)
def test_up(backend, random, windows, count):
    arguments = weights_for(random, windows), normal(random, windows.target), grey(random, windows.source, count)
    conforms(backend, "up", windows, *arguments, units_for(random, windows.target, count), KEY)


@over(CONNECTIONS)
def test_down(backend, random, windows, count):
    arguments = weights_for(random, windows), normal(random, windows.source), grey(random, windows.target, count)
    conforms(backend, "down", windows, *arguments, units_for(random, windows.source, count), KEY)


@pytest.mark.parametrize("case", ["two source maps, three maps", "dense on dense"])
def test_sums_cut_into_parts(backend, random, monkeypatch, case):
    if backend.name == "cuda":  # which would leave sums as short as these whole
        monkeypatch.setattr("lrbm.engine.kernels.cuda.backend.parts_for", lambda *_: 4)
    test_up(backend, random, *CONNECTIONS[case])
    test_down(backend, random, *CONNECTIONS[case])


@with_and_without_sampling
@pytest.mark.parametrize("operation", ["up", "down"])
@pytest.mark.parametrize("case", ["shared, beyond the image", "dense on dense"])
def test_extreme_fields_saturate(backend, random, case, operation, draw):
    windows, count = CONNECTIONS[case]
    given, found = (windows.source, windows.target)[:: 1 if operation == "up" else -1]
    bias = np.resize(np.float32([-1e30, 1e30, -CLAMPED_FIELD, 89, -89, CLAMPED_FIELD, -17, 17]), found)
    arguments = weights_for(random, windows), bias, grey(random, given, count), units_for(random, found, count)
    probability = conforms(backend, operation, windows, *arguments, draw).probability
    assert probability.min() >= 0
    assert probability.max() <= 1


@with_and_without_sampling
@pytest.mark.parametrize(("size", "count", "scale"), [(1, 1, 1), (2, 17, 1), (3, 64, 1), (2, 1, 200)])
def test_pool(backend, random, size, count, scale, draw):
    grid = Grid(2, 3, 4) if size == 3 else Grid(2, 3, 5)
    units = units_for(random, grid, count)
    units.field *= scale
    conforms(backend, "pool", size, units, grey(random, grid.shrunk(2, size), count), draw)


@over(LATERALS)
def test_mean_field_step(backend, random, windows, count):
    units = units_for(random, windows.target, count)
    units.field[0, 0, 0, :2] = CLAMPED_FIELD, -CLAMPED_FIELD
    arguments = weights_for(random, windows), units.field, units.probability, 0.3, units.state
    conforms(backend, "mean_field_step", windows, *arguments)


@over(LATERALS)
def test_gibbs_sweep(backend, random, windows, count):
    units = units_for(random, windows.target, count)
    units.field[0, 0, 0, :2] = CLAMPED_FIELD, -CLAMPED_FIELD
    conforms(backend, "gibbs_sweep", windows, weights_for(random, windows), units, KEY)


@over_batches
def test_clamp(backend, random, grid, count):
    held, values = grey(random, grid, count).round(), grey(random, grid, count)
    conforms(backend, "clamp", held, values, units_for(random, grid, count))


@over_batches
def test_average(backend, random, grid, count):
    phases = grey(random, grid, count), grey(random, grid, count)
    conforms(backend, "average", *phases, count, normal(random, grid), normal(random, grid), 0.25, (0.1, 2.0))


@over_batches
def test_means_leave_out_the_spare_lanes(backend, random, grid, count):
    a, b = grey(random, grid, count), grey(random, grid, count)
    there = backend.upload(a), backend.upload(b)
    assert backend.mean(there[0], count) == pytest.approx(a[..., :count].mean(), abs=ROUNDING)
    assert backend.mean_squared_error(*there, count) == pytest.approx(((a - b)[..., :count] ** 2).mean(), abs=ROUNDING)


@over_batches
def test_centre(backend, random, grid, count):
    phases, out = (grey(random, grid, count), grey(random, grid, count)), grey(random, grid, 2 * lanes_for(count))
    conforms(backend, "centre", *phases, count, normal(random, grid), -1, out)


@over(CONNECTIONS | LATERALS)
def test_gradient(backend, random, windows, count):
    lanes = 2 * lanes_for(count)
    source, target = (normal(random, (*grid, lanes)) for grid in (windows.source, windows.target))
    if windows.lateral:
        target = source * np.float32([1, -1]).repeat(lanes // 2)
    out = conforms(backend, "gradient", windows, source, target, 1 / lanes, weights_for(random, windows))
    assert not out[~windows.mask()].any()
    if windows.lateral:
        assert_array_equal(windows.to_matrix(out), windows.to_matrix(out).T)


@over(CONNECTIONS | LATERALS)
def test_recentre(backend, random, windows, count):
    offsets = normal(random, windows.source), normal(random, windows.target)
    changes = None if windows.lateral else normal(random, windows.source), normal(random, windows.target)
    conforms(backend, "recentre", windows, weights_for(random, windows), *offsets, *changes)


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 7), (2, 3, 2, 1, 3, 3), (1, 20, 17)], ids=str)
def test_tie(backend, random, shape):
    tied = conforms(backend, "tie", normal(random, shape))
    assert (tied == tied[:, :1, :1]).all()


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 7), (1, 37, 41)], ids=str)
@pytest.mark.parametrize("momentum", [0, 0.5])
def test_step(backend, random, shape, momentum):
    velocity = normal(random, shape) if momentum else None
    conforms(backend, "step", normal(random, shape), normal(random, shape), velocity, 0.1, momentum, 0.01)


def variances(random, grid):
    return random.uniform(0.25, 2, grid).astype(np.float32)


@pytest.mark.parametrize(("dtype", "pad", "width"), [(np.uint8, 1, 2), (np.float32, 0, 7)])
def test_load_gives_each_colour_a_map(backend, random, dtype, pad, width):
    images, indices = (random.standard_normal((9, 2, width, 3)) * 30 + 100).astype(dtype), random.integers(9, size=16)
    backend.load(images, indices, found := backend.batch(Grid(3, 2 + 2 * pad, width + 2 * pad), 16))
    assert_array_equal(backend.unpack(found, 16), as_grids(images[indices], pad))


@over_batches
def test_add_noise(backend, random, grid, count):
    source, out = grey(random, grid, count), grey(random, grid, count)
    conforms(backend, "add_noise", source, variances(random, grid), KEY, out)


@with_and_without_sampling
def test_gaussian(backend, random, draw):
    arguments = variances(random, Grid(2, 3, 3)), units_for(random, Grid(2, 3, 3), 17), draw
    found, expected = (carry_out(each, "gaussian", arguments)[-1] for each in (backend, REFERENCE))
    assert_allclose(astuple(found), astuple(expected), atol=ROUNDING, equal_nan=False)


@over_batches
def test_gaussian_statistics(backend, random, grid, count):
    given = grey(random, grid, count), grey(random, grid, count), count, normal(random, grid), variances(random, grid)
    outputs = grey(random, grid, 2 * lanes_for(count)), normal(random, grid), normal(random, grid)
    conforms(backend, "gaussian_statistics", *given, *outputs)


def test_step_variance(backend, random):
    change, offset, bias = (normal(random, (3, 5, 7)) for _ in range(3))
    conforms(backend, "step_variance", variances(random, (3, 5, 7)), change, offset, 0.05, 0.5, bias)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_through_blocks(backend, random, size):
    conforms(backend, "through_blocks", size, grey(random, Grid(2, 3, 5), 17), grey(random, Grid(2, 3, 5), 17))


def test_adamw(backend, random):
    values, gradient, first = (normal(random, (3, 5, 7)) for _ in range(3))
    conforms(backend, "adamw", values, gradient, first, variances(random, (3, 5, 7)), 3, 0.1, 0.01)


MODELS = {
    "rbm": {"model": "rbm", "hidden": 5},
    "lrbm": {"model": "lrbm"},
    "lsrbm": {"model": "lsrbm", "lateral_radius": 2},
    "lsrbm by Gibbs": {"model": "lsrbm", "lateral_radius": 2, "inference": "gibbs"},
    "srbm": {"model": "srbm", "lateral_radius": 2},
    "crbm": {"model": "crbm", "sparsity_strength": 1},
    "stack": {"model": "lrbm", "above": "4r1,3"},
    "momentum and decay": {"model": "lrbm", "momentum": 0.5, "weight_decay": 0.01, "centring": False},
    "CD-2": {"model": "lrbm", "algorithm": "cd", "gibbs_steps": 2, "binarize": "threshold"},
    "tempering": {"model": "lrbm", "algorithm": "tempering"} | ({"rungs": 2} if SIMULATED else {}),
}
IMAGES = np.random.default_rng(1).integers(256, size=(7, 3, 4) if SIMULATED else (40, 11, 16), dtype=np.uint8)
DATA = Dataset("noise", IMAGES, IMAGES)
SIZES = (
    {"radius": 2, "batch_size": 5, "maps": 2, "updates": 2, "iterations": 2}
    if SIMULATED
    else {"radius": 3, "updates": 5}
)


def trained(backend, changes):
    run = TrainingRun.start(
        settings_for("lsrbm", {"learning_rate": 0.5, "batch_size": 13} | SIZES | changes), DATA, backend
    )
    run.train()
    return run


def fantasies_of(run):
    chains = Chains(run.backend, run.layers, Inference.of(run.settings), 3, seed=0)
    if len(run.layers) == 1:
        images = IMAGES[:3, None] / 255
        chains.start_from(images, held=images > 0.8)
    chains.advance(1 if SIMULATED else 3, sampled=True)
    chains.advance(1, sampled=False)
    return chains.images()


@pytest.mark.parametrize("changes", MODELS.values(), ids=MODELS)
@pytest.mark.short
def test_training_and_fantasies(backend, changes):
    found, expected = trained(backend, changes), trained(REFERENCE, changes)
    for layer, expected_layer in zip(found.state().layers, expected.state().layers, strict=True):
        for name, array in expected_layer.arrays().items():
            assert_allclose(layer.arrays()[name], array, atol=ROUNDING, equal_nan=False, err_msg=name)
    for chain, expected_chain in zip(found.state().chains, expected.state().chains, strict=True):
        assert_array_equal(chain, expected_chain)
    assert_allclose(found.curves.points, expected.curves.points, atol=ROUNDING)
    assert_allclose(fantasies_of(found), fantasies_of(expected), atol=ROUNDING, equal_nan=False)


@pytest.mark.skipif(IN_BROWSER, reason="Pyodide has no threads")
def test_runs_in_several_threads_do_not_disturb_each_other(backend):
    def weights(seed):
        return trained(backend, MODELS["rbm" if SIMULATED else "lsrbm"] | {"seed": seed}).state().layers[0].weights

    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(weights, range(3)))
    assert_array_equal(together, [weights(seed) for seed in range(3)])
