"""Explore with Gaussian pixels."""

import pytest
from direct import Direct


@pytest.mark.parametrize(
    ("link", "data", "preset", "visible"),
    [
        ({"preset": "classroom"}, "patches-8", "photos", "gaussian"),
        ({"preset": "classroom", "visible": "gaussian"}, "patches-8", "classroom", "gaussian"),
        ({"preset": "photos"}, "patches-16", "photos", "gaussian"),
        ({"preset": "photos"}, "bars-and-stripes", "lsrbm", "binary"),
    ],
)
def test_a_change_between_ink_and_photographs_brings_settings_that_suit(link, data, preset, visible):
    page = Direct().follow(**link).explore
    page.on_data(data)
    assert (page.controller.data.name, page.controller.preset) == (data, preset)
    assert page.selection.settings.visible == visible
