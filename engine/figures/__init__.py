"""What to draw, as typed data that needs no drawing library.

    chart = Chart(
        "Learning",
        x=Axis("update", low=0, whole=True),
        y=Axis("reconstruction error", low=0),
        series=[Line([0, 100, 200], [0.25, 0.08, 0.05], name="training")],
        marks=[Mark(100, "r = 4")],
    )

| To get                    | Call                                                                            |
|---------------------------|---------------------------------------------------------------------------------|
| A chart on a page         | `to_data(chart)` in a part's `show()`, and `.draw()` of app/web/charts/chart.js |
| Its numbers               | `to_csv(chart)`                                                                 |
| A PNG or SVG file         | `rendering.write_figure(chart, file, "png")`                                    |
| An object for a notebook  | `rendering.to_holoviews(chart)`                                                 |

`rendering` loads HoloViews and Matplotlib, so import it only where a figure is drawn.
"""

from .description import (
    COLOURS,
    Axis,
    Band,
    Bars,
    Chart,
    Colour,
    Figure,
    HeatMap,
    Line,
    Mark,
    PictureGrid,
    Points,
    Series,
    Sheet,
    SideBySide,
    Steps,
)
from .plain_data import to_data
from .spreadsheet import to_csv

__all__ = [
    "COLOURS",
    "Axis",
    "Band",
    "Bars",
    "Chart",
    "Colour",
    "Figure",
    "HeatMap",
    "Line",
    "Mark",
    "PictureGrid",
    "Points",
    "Series",
    "Sheet",
    "SideBySide",
    "Steps",
    "to_csv",
    "to_data",
]
