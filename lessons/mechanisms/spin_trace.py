"""A chart of a lattice's mean spin over time."""

from collections.abc import Iterable

import numpy as np

from ..scenes import Scene

TRACE_LENGTH = 200


def draw_trace(scene: Scene, title: str, trace: Iterable[tuple[int, float]], span: int, aspect: float) -> None:
    """`trace` has pairs of a sweep and m. The chart shows the last `span` sweeps."""
    sweeps, m = np.array([*trace]).T
    last = max(sweeps[-1], span)
    pane = scene.pane(title, (last - span, last), (-1.1, 1.1), axes=("sweep", "mean spin m"), aspect=aspect)
    pane.line([last - span, last], [0, 0], "line", width=1)
    pane.line(sweeps, m, "blue", width=1.5)
    pane.dots([sweeps[-1], m[-1]], radius=4)
