import numpy as np
import pytest
from enumeration import random_layers

from lrbm.engine.measures.receptive_fields import (
    browsing_order,
    impact_area,
    neighbourhood,
    receptive_fields,
    window_filters,
)
from lrbm.engine.model import projection

SHAPE = (12, 12)


def extent(picture):
    rows, columns = np.nonzero(picture)
    return rows.min(), rows.max() + 1, columns.min(), columns.max() + 1


@pytest.mark.parametrize("changes", [{"model": "lrbm"}, {"model": "crbm", "stride": 1, "pool": 2}])
def test_the_impact_area_is_where_a_projected_filter_is_not_zero(changes):
    layers = random_layers(SHAPE, radius=2, above="3r2", **changes)
    for unit in (0, 5, 15):
        assert impact_area(layers, unit) == extent(projection.filters(layers, [unit])[0])


@pytest.mark.parametrize("changes", [{"model": "lrbm"}, {"model": "crbm", "stride": 1, "pool": 2}])
@pytest.mark.parametrize("shape", [(12, 12), (11, 5)])
def test_on_a_torus_the_impact_area_goes_on_at_the_opposite_border(changes, shape):
    layers = random_layers(shape, radius=2, above="1r2", periodic=True, **changes)
    for unit in range(layers[-1].hidden.grid.size):
        inside = np.zeros(shape, int)
        np.add.at(inside, impact_area(layers, unit).places(*shape), 1)
        np.testing.assert_array_equal(inside, projection.filters(layers, [unit])[0] != 0)


def test_a_neighbourhood_holds_the_laterals_or_the_pooling_block():
    side = random_layers(SHAPE, maps=1, radius=2, lateral_radius=3)[0].hidden
    assert neighbourhood(side, 7) == extent(side.neighbours.picture(side.laterals, 7)[0]) == (0, 4, 0, 4)
    assert neighbourhood(random_layers(SHAPE, model="crbm", stride=1, pool=2)[0].hidden, 15) == (0, 2, 2, 4)
    assert neighbourhood(random_layers(SHAPE, model="lrbm")[0].hidden, 7) is None


@pytest.mark.parametrize(
    ("model", "distinct", "connections", "side", "laterals"),
    [
        ("rbm", 5, "dense", 12, None),
        ("lsrbm", 72, "local", 12, "hidden"),
        ("srbm", 72, "local", 12, "visible"),
        ("crbm", 2, "shared", 5, None),
    ],
)
def test_each_kind_of_model_lists_its_distinct_filters_once(model, distinct, connections, side, laterals):
    layers = random_layers(SHAPE, model=model, hidden=5, maps=2, stride=2, radius=3)
    order = browsing_order(layers[0]).tolist()
    assert len(order) == len(set(order)) == distinct
    found = receptive_fields(layers, order)
    assert (found.connections, found.filters.shape) == (connections, (distinct, side, side))
    assert (None if found.laterals is None else found.lateral_side) == laterals


@pytest.mark.parametrize("periodic", [False, True])
def test_a_filter_cut_to_its_window_keeps_every_weight_with_the_unit_in_the_middle(periodic):
    (layer,) = random_layers(SHAPE, model="lrbm", maps=1, stride=2, radius=3, periodic=periodic)
    whole, cut = projection.filters([layer], [0, 14]), window_filters(layer, [0, 14])
    np.testing.assert_allclose(np.abs(cut).sum(axis=(1, 2)), np.abs(whole).sum(axis=(1, 2)), rtol=1e-5)
    assert cut[:, 2, 2].tolist() == [whole[0, 0, 0], whole[1, 4, 4]]
