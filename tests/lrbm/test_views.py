"""`Run.plot` and `Run.measure`."""

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from direct import Direct
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from tiny_runs import GREY, KINDS, tiny_run

import lrbm
from lrbm._views import VIEWS
from lrbm.engine.io.data import Dataset

_COLOURS = np.random.default_rng(0).integers(0, 256, (60, 7, 8, 3), np.uint8)
COLOUR = Dataset("colour", _COLOURS[:50], _COLOURS[50:])
MODELS = {name: (GREY, KINDS[name]) for name in ("lsrbm by tempering", "rbm with momentum", "srbm", "crbm", "stack")}
MODELS |= {
    "torus": (GREY, {"periodic": True, "lateral_radius": 2}),
    "gaussian": (GREY, {"visible": "gaussian", "learning_rate": 0.01}),
    "whitened colour": (COLOUR.whitened(), {"visible": "gaussian", "learning_rate": 0.01}),
}


@pytest.fixture(autouse=True)
def _bokeh(monkeypatch):
    monkeypatch.setattr(hv.Store, "current_backend", "bokeh")  # and again after a test that chooses Matplotlib


def trained(model):
    data, settings = MODELS[model]
    return lrbm.Run(tiny_run(data, **settings)).train()


def tiles(plot, shape):
    """The images in a sheet, row by row."""
    (picture,) = plot.traverse(specs=[hv.Image])
    is_pixel = picture.data[..., 3] > 0 if picture.data.ndim == 3 else np.isfinite(picture.data)
    found = [picture.data[box] for box in ndimage.find_objects(ndimage.label(is_pixel)[0])]
    zoom = len(found[0]) // shape[0]
    return np.array(found)[:, ::zoom, ::zoom]


@pytest.mark.parametrize("model", MODELS)
def test_every_view_of_every_model_is_a_plot_and_equally_long_arrays(model):
    run = trained(model)
    for name in VIEWS:
        choices = {"steps": 2, "check": False} if name == "draws" else {}
        assert isinstance(run.plot(name, **choices), hv.Overlay | hv.Layout)
        arrays = run.measure(name, **choices).values()
        assert len({len(values) for values in arrays}) == 1
        assert all(np.isfinite(values).all() for values in arrays)
    assert_array_equal(run.measure("fantasies", count=3, seed=2)["images"], run.sample(3, seed=2))
    image = run.data.test[3]
    assert_allclose(run.measure("hidden", image=image, layer=1)["images"], run.hidden(image[None])[0], atol=1e-6)


def test_an_untrained_run_has_every_view_and_says_what_it_lacks():
    run = lrbm.Run(tiny_run(**KINDS["rbm with momentum"]))
    texts = {
        name: [each.text for each in run.plot(name).traverse(specs=[hv.Text])] for name in VIEWS if name != "draws"
    }
    assert [name for name in texts if texts[name]] == ["laterals", "mean-field", "curves", "weights", "swaps"]
    assert "no lateral connections" in texts["laterals"][0]


def test_pictures_hold_the_runs_own_numbers_in_order():
    run, units = trained("torus"), list(range(20, 8, -1))
    plot = run.plot("filters", units=units)
    assert_array_equal(tiles(plot, (7, 8)), run.filters(units))
    assert list(plot.traverse(specs=[hv.Labels])[0]["text"]) == [f"unit {unit}" for unit in units]
    laterals = np.tensordot(run.matrices()["L"][units], run.filters(list(range(64))), 1)
    assert_allclose(tiles(run.plot("laterals", units=units), (7, 8)), laterals, atol=1e-6)
    run = trained("whitened colour")
    assert_array_equal(tiles(run.plot("fantasies", count=9), (7, 8))[..., :3], run.sample(9))


def test_charts_hold_what_explore_shows_and_their_arrays_make_tables():
    run, shown = lrbm.load("classroom"), Direct(query={"preset": "classroom"}).finish_work()
    assert run.measure("filters")["unit"].tolist() == shown["filters"]["page"]["units"]
    for name, part, column in (("mean-field", "settling", "residual"), ("curves", "curves", "reconstruction")):
        table, curve = pd.DataFrame(run.measure(name)), run.plot(name).traverse(specs=[hv.Curve])[0]
        assert_allclose(curve.dimension_values(1), table[column])
        assert_allclose(table[column], shown[part]["charts"][0]["series"][0]["y"], rtol=0.01)
    energies, (*_, series) = pd.DataFrame(run.measure("energy")), shown["energy"]["charts"][0]["series"]
    edges = np.histogram_bin_edges(energies, len(series["y"]))
    assert np.histogram(energies["fantasies"], edges)[0].tolist() == series["y"]


def test_plots_side_by_side_share_only_the_axes_that_measure_the_same():
    run = trained("srbm")
    layout = hv.render(run.plot("curves") + run.plot("weights") + run.plot("energy") + run.plot("filters"))
    plots = [plot for plot, *_ in layout.children]
    assert [len({getattr(plot, name) for plot in plots}) for name in ("x_range", "y_range")] == [3, 4]


def test_a_plot_is_styled_for_matplotlib_once_that_is_chosen():
    hv.renderer("matplotlib")
    hv.Store.current_backend = "matplotlib"
    figure = hv.render(lrbm.Run(tiny_run()).plot("filters"))
    assert figure.axes[0].images[0].get_interpolation() == "nearest"


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [
        ("filter", {}, "no view 'filter'; choose from filters, laterals"),
        ("curves", {"units": [0]}, "takes no choices, not units"),
        ("draws", {"layer": 1}, "takes count, seed, steps.*not layer"),
        ("filters", {"units": 3}, "units must be a list"),
        ("filters", {"units": []}, "units must be a list"),
        ("laterals", {"units": [64]}, "A unit must be a whole number from 0 to 63"),
        ("energy", {"layer": 2}, "layer must be"),
        ("fantasies", {"count": 10**6}, "count must be"),
        ("mean-field", {"image": np.zeros((2, 7, 8))}, r"one image, of shape \(7, 8\)"),
    ],
)
def test_a_mistake_is_named(name, choices, message):
    with pytest.raises(lrbm.LabError, match=message):
        lrbm.Run(tiny_run()).plot(name, **choices)
