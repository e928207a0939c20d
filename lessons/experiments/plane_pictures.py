"""The plane of two pixels in a scene: a model's density and score, the data, and particles."""

import numpy as np

from ..panes import Pane
from ..scenes import Scene
from .gaussian_rbm import GaussianRbm, lattice
from .plane import ACROSS, UP

BRUSH = 0.04, 0.04  # a step of the keyboard's cursor
_BETWEEN_ARROWS, _A_CELL = 0.05, 0.0125


def _middles(spacing: float) -> np.ndarray:
    """Those of the squares of that side that fill the pane, from its top left."""
    return lattice(
        np.arange(ACROSS[0] + spacing / 2, ACROSS[1], spacing), np.arange(UP[1] - spacing / 2, UP[0], -spacing)
    )


ARROW_PLACES, _CELLS = _middles(_BETWEEN_ARROWS), _middles(_A_CELL)


def plane_pane(scene: Scene, title: str) -> Pane:
    pane = scene.pane(title, ACROSS, UP)
    pane.box(ACROSS, UP, "line", width=1)
    return pane


def draw_density(pane: Pane, model: GaussianRbm) -> None:
    energies = model.free_energy(_CELLS).reshape(-1, round((ACROSS[1] - ACROSS[0]) / _A_CELL))
    # The root of p, so that low hills show too. Negative values are blue, and half the scale is pale enough to draw on.
    pane.image(-np.exp((energies.min() - energies) / 2), limit=2, smooth=True, term="p")


def probability_in_sight(model: GaussianRbm) -> float:
    """Roughly."""
    return float(np.exp(model.log_density(ARROW_PLACES)).sum() * _BETWEEN_ARROWS**2)


def draw_score(pane: Pane, model: GaussianRbm) -> None:
    """A steeper slope has a longer arrow, but none reaches the next."""
    pulls = model.sigma * model.score(ARROW_PLACES)
    arrows = _BETWEEN_ARROWS * pulls / (2 + np.linalg.norm(pulls, axis=1, keepdims=True))
    ends = ARROW_PLACES - arrows / 2, ARROW_PLACES + arrows / 2
    pane.segments(*ends, "muted", width=1.2, arrows=True, term="s", name="the score")


def draw_data(pane: Pane, points: np.ndarray) -> None:
    pane.dots(points, "text", radius=1.7, opacity=0.85, term="v", name="data")


def draw_particles(pane: Pane, points: np.ndarray) -> None:
    pane.dots(points, "orange", radius=3.2, opacity=0.85, term="x", name="particles")
