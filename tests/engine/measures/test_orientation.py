"""The orientation of filters."""

import numpy as np
from numpy.testing import assert_allclose

from lrbm.engine.measures.orientation import orientations


def test_stripes_have_1_at_any_angle_and_a_blob_or_a_flat_filter_0():
    y, x = np.mgrid[-4:5, -4:5]
    stripes = [np.sin(y), np.sin(x), np.sin(x + y), 0.3 * x - y]
    assert_allclose(orientations(np.array([*stripes, np.exp(-(x**2 + y**2) / 4), 0 * x])), [1] * 4 + [0] * 2, atol=1e-9)


def test_colours_add_up_in_one_structure_tensor():
    y, x = np.mgrid[:5, :5]
    assert_allclose(orientations(np.stack([2 * x, -y, 0 * x], axis=-1)[None]), (4 - 1) / (4 + 1))
