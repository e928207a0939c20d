import io
import re
import subprocess
import sys

import holoviews as hv
import numpy as np
import pytest
from figures import FIGURES
from PIL import Image

from lrbm.engine.figures import PictureGrid, Sheet, SideBySide
from lrbm.engine.figures.rendering import to_holoviews, write_figure

PICTURES = PictureGrid("Filters", {"first": np.eye(4)[None].repeat(3, 0), "second": -np.ones((3, 4, 4))}, signed=True)
ALL = FIGURES | {"pictures": PICTURES, "pair": SideBySide([FIGURES["histograms"]] * 2)}
ALL |= {
    "sheet": Sheet("Filters", np.linspace(-2, 2, 48).reshape(3, 4, 4), 2, limit=1, captions="abc"),
    "sheet in colour": Sheet("Fantasies", np.linspace(0, 1, 120).reshape(2, 4, 5, 3), 8),
}


def written(figure, kind):
    write_figure(figure, file := io.BytesIO(), kind)
    return file


def texts(figure):
    """Matplotlib writes each text as outlines, after a comment that holds it."""
    return re.findall(r"<!-- (.*?) -->", written(figure, "svg").getvalue().decode())


@pytest.mark.parametrize("name", ALL)
@pytest.mark.short
def test_every_figure_is_drawn_by_both_back_ends(name):
    assert len(np.unique(Image.open(written(ALL[name], "png")).convert("L"))) > 100
    assert hv.render(to_holoviews(ALL[name]), backend="bokeh").references()


def test_a_file_has_its_title_legend_ticks_and_marks():
    assert {"Learning", "training", "validation", "update", "2,000", "α = 0.5"} <= {
        *map(str.strip, texts(ALL["lines"]))
    }
    assert {"40%", "01", "chain"} <= {*texts(ALL["bars"])}
    assert {"distance", "diverged", "r′"} <= {*texts(ALL["heat_map"])}
    assert [texts(ALL["pair"]).count(text) for text in ("Energy", "fantasies")] == [2, 1]


def test_bars_have_their_colours_and_heights():
    pixels = np.asarray(Image.open(written(ALL["bars"], "png")).convert("RGB"))
    heights = [(pixels == colour).all(axis=2).sum(axis=0).max() for colour in ((0, 0x72, 0xB2), (0xD9, 0x8E, 0))]
    assert heights[1] / heights[0] == pytest.approx(0.375 / 0.4, abs=0.01)


def test_the_holoviews_object_holds_the_data():
    training, validation = to_holoviews(ALL["lines"]).traverse(specs=[hv.Curve])
    assert training.label == "training"
    np.testing.assert_array_equal(validation.dimension_values(1), [0.25, 0.125, np.nan, 0.0625, 0.05])


def test_drawing_is_loaded_on_demand_and_leaves_global_state_alone():
    code = """if True:
        import io, sys
        from lrbm.engine.figures import Chart, Line
        assert not {"holoviews", "matplotlib", "bokeh"} & set(sys.modules)

        import holoviews as hv, holoviews.plotting.bokeh, matplotlib
        from bokeh.io import curdoc
        matplotlib.use("pdf")
        from matplotlib import pyplot
        pyplot.ion(), pyplot.figure(), hv.Store.set_current_backend("bokeh")
        state = lambda: (dict(matplotlib.rcParams), pyplot.get_fignums(), hv.Store.current_backend, curdoc().roots)
        before = state()
        from lrbm.engine.figures.rendering import write_figure
        write_figure(Chart("Title", series=[Line([1, 2], [3, 4])]), io.BytesIO(), "png")
        assert state() == before and not pyplot.gcf().axes
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_writing_a_picture_first_does_not_choose_matplotlib_for_later_plots():
    code = """if True:
        import io
        from lrbm.engine.figures import Chart, Line
        from lrbm.engine.figures.rendering import chosen_backend, to_holoviews, write_figure
        chart = Chart("Title", series=[Line([1, 2], [3, 4])])
        write_figure(chart, io.BytesIO(), "png")
        to_holoviews(chart, chosen_backend()).opts(width=400)  # an option that only Bokeh has
    """
    subprocess.run([sys.executable, "-c", code], check=True)
