import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lrbm.engine.figures.spin_charts import spin_charts
from lrbm.engine.measures.spins import spin_statistics
from lrbm.engine.model.random_field import Field


def test_the_statistics_equal_sums_over_pairs_of_spins():
    images = np.random.default_rng(0).random((5, 6, 9)) ** 0.5
    spins, found = np.where(images > 0.5, 1, -1), spin_statistics(images)
    m = spins.mean(axis=(1, 2))
    assert (found.magnetisation, found.magnetisation_error) == pytest.approx(
        (abs(m).mean(), abs(m).std(ddof=1) / 5**0.5)
    )
    assert_allclose(found.energies, Field(1, 0, 0, periodic=True).energy(spins, spins) / 54)
    assert found.distances.tolist() == [1, 2, 3]
    for d, everywhere, across in zip(found.distances, found.correlation, found.border_correlation, strict=True):
        pairs = [
            (y + dy >= 6 or x + dx >= 9, (spins[:, y, x] * spins[:, (y + dy) % 6, (x + dx) % 9]).mean())
            for y, x, (dy, dx) in itertools.product(range(6), range(9), [(d, 0), (0, d)])
        ]
        crosses, products = map(np.array, zip(*pairs, strict=True))
        assert (everywhere, across) == pytest.approx((products.mean(), products[crosses].mean()))


@pytest.mark.parametrize("images", [np.ones((2, 3, 3)), np.random.default_rng(0).random((300, 16, 16))])
def test_the_histograms_hold_every_image(images):
    charts = spin_charts({"one": spin_statistics(images), "other": spin_statistics(1 - images)})
    assert [sum(each.y) for name in ("magnetisation", "energy") for each in charts[name].series] == pytest.approx(
        [1] * 4
    )
