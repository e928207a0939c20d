import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lrbm.engine.errors import LabError
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.training.presets import settings_for

grids = st.builds(Grid, st.integers(1, 3), st.integers(1, 9), st.integers(1, 9))


def distances(source, target, stride, periodic=False):
    """max(|Δy|, |Δx|) between each source and each target unit, and whether they lie in the same map."""
    (m, y, x), (n, row, column) = (np.indices(grid).reshape(3, -1) for grid in (source, target))
    dy, dx = abs(y[:, None] - stride * row), abs(x[:, None] - stride * column)
    if periodic:
        dy, dx = np.minimum(dy, source.height - dy), np.minimum(dx, source.width - dx)
    return np.maximum(dy, dx), m[:, None] == n


def connections(windows):
    return windows.to_matrix(np.ones(windows.shape, np.float32)) == 1


@pytest.mark.parametrize(
    ("preset", "changes", "count"),
    [
        ("table1-lrbm", {}, 39_818),
        ("table1-rbm", {}, 40_819),
        ("table1-lrbm", {"radius": 4}, 18_104),
        ("table1-rbm", {"hidden": 392}, 308_504),
        ("lrbm", {"model": "crbm", "maps": 12, "radius": 4}, 12 * 7 * 7 + 12 + 1),
        ("lsrbm", {"periodic": True}, 1024 * 11 * 11 + 1024 * (15 * 15 - 1) // 2 + 2 * 1024),
        ("lrbm", {"model": "crbm", "periodic": True, "radius": 30}, 4 * 32 * 32 + 4 + 1),
    ],
)
def test_parameter_counts(preset, changes, count):
    assert layer_specs(settings_for(preset, changes), (28, 28))[0].blank().parameter_count == count


def test_the_stack_has_the_papers_grids():
    plans = layer_specs(settings_for("stack"), (28, 28))
    grids = [plans[0].windows.source, *(plan.output for plan in plans)]
    assert grids == [(1, 32, 32), (4, 16, 16), (8, 8, 8), (256, 1, 1)]


@given(grids, st.integers(1, 3), st.integers(1, 4), st.integers(1, 10), st.booleans(), st.booleans())
def test_windows_reach_as_far_as_the_radius_and_wrap_only_if_periodic(source, maps, stride, radius, shared, periodic):
    windows = Windows(source, source.shrunk(maps, stride), stride, radius, shared=shared, periodic=periodic)
    distance = distances(source, windows.target, stride, periodic)[0]
    assert_array_equal(connections(windows), distance < radius)
    assert windows.count == windows.mask().sum() == (distance < radius).sum()
    assert_array_equal(windows.to_matrix(windows.mask(2)), distance < min(radius, 2))


@given(st.integers(1, 7), st.integers(1, 7), st.integers(1, 8))
def test_a_shared_filter_on_a_torus_is_the_same_after_any_shift(height, width, radius):
    grid = Grid(1, height, width)
    windows = Windows(grid, grid, 1, radius, shared=True, periodic=True)
    weights = np.broadcast_to(np.random.default_rng(0).random(windows.shape[3:], np.float32), windows.shape)
    for unit, shift in enumerate(np.ndindex(height, width)):
        assert_array_equal(windows.picture(weights, unit), np.roll(windows.picture(weights, 0), shift, (1, 2)))


@given(grids, st.integers(0, 10), st.booleans())
def test_laterals_stay_in_their_map_and_count_each_pair_once(grid, radius, periodic):
    distance, same_map = distances(grid, grid, 1, periodic)
    expected, windows = same_map & (distance > 0) & (distance < radius), Windows.within(grid, radius, periodic)
    assert (windows is not None) == expected.any()
    if windows:
        assert_array_equal(connections(windows), expected)
        assert 2 * windows.count == windows.mask().sum() == expected.sum()


@given(grids, st.integers(1, 6), st.booleans(), st.booleans())
def test_a_units_picture_is_its_column_of_the_matrix(grid, radius, lateral, periodic):
    laterals = lateral and Windows.within(grid, radius, periodic)
    windows = laterals or Windows(grid, grid.shrunk(2, 2), 2, radius, periodic=periodic)
    weights = windows.from_matrix(np.random.default_rng(0).normal(size=(grid.size, windows.target.size)))
    pictures = [windows.picture(weights, unit).ravel() for unit in range(windows.target.size)]
    assert_array_equal(np.transpose(pictures), windows.to_matrix(weights))


def test_a_model_beyond_the_memory_limit_is_refused_before_it_is_built():
    with pytest.raises(LabError, match=r"needs about .* MB"):
        layer_specs(settings_for("lsrbm", {"maps": 256, "stride": 1, "radius": 640}), (512, 512))
