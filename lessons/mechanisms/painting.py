"""Paint data in the plane of two pixels, and watch a Gaussian RBM learn its density and its score."""

from functools import partial
from typing import Any

import numpy as np

from ..experiment import choice
from ..experiments import plane
from ..experiments.gaussian_rbm import GaussianRbm
from ..experiments.plane_pictures import BRUSH, draw_data, draw_density, draw_score, plane_pane, probability_in_sight
from ..experiments.scores import EXPLORE
from ..mechanism import Mechanism, slider
from ..panes import Pane, Stroke
from ..scenes import Scene

_RULES = {"CD": "cd", "denoising": "score"}
_MOST_POINTS = 500  # beyond them, the oldest go
_A_CLICK, _SPRAY = 8, 0.014
_UPDATES_A_TICK = 15
_EXAMPLES = 12
_ALMOST_NONE = 0.02


def painted(drawing: dict[str, Any]) -> np.ndarray:
    """The student's points, of which there may be none. Until they paint, a ring."""
    if "points" in drawing:
        return np.array(drawing["points"], np.float64).reshape(-1, 2)
    return plane.ring(np.random.default_rng(0))


class Painting(Mechanism):
    """New data, another rule or another σ start the learning afresh."""

    title = "Paint, and learn"
    hint = "Press Learn. Then clear the plane, and paint data of your own."
    settings = {"rule": choice("Rule", *_RULES), "sigma": slider("Noise σ", plane.SIGMA, 0.03, 0.12, 0.005)}
    controls = ("rule", "sigma")
    explore = EXPLORE
    last_sprayed = np.zeros(2)

    def start(self) -> None:
        self.points = painted(self.drawing)
        rule, sigma = _RULES[self.values["rule"]], self.values["sigma"]
        self.run = plane.started(self.points, rule, sigma, 0) if len(self.points) else None

    def changed(self, control: str) -> None:
        self.start()

    def paint(self, stroke: Stroke) -> None:
        """A click sprays a few points, and a line more for its length, however slowly it is drawn."""
        places = []
        if stroke.begins:
            self.last_sprayed = stroke.points[0]
            places += [self.last_sprayed] * _A_CLICK
        for place in stroke.points:
            if np.linalg.norm(place - self.last_sprayed) > _SPRAY:
                self.last_sprayed = place
                places += [place] * 2
        if places:
            sprayed = self.rng.normal(places, _SPRAY).clip(*np.transpose([plane.ACROSS, plane.UP]))
            self.drawing["points"] = np.concatenate([self.points, sprayed])[-_MOST_POINTS:].round(3).tolist()
            self.start()

    def clear(self) -> None:
        self.has_erased = bool(self.drawing.get("points"))
        self.drawing["points"] = []
        self.start()

    def restore_ring(self) -> None:
        self.has_erased = bool(self.drawing.pop("points", None))
        self.start()

    def learn(self, updates: int) -> None:
        if self.run:
            self.run.train(updates)

    def draw(self, scene: Scene) -> None:
        pane = plane_pane(scene, "Across: the first pixel. Up: the second")
        pane.surface("Paint data", self.paint, step=BRUSH)
        if self.run:
            self._draw_model(scene, pane, GaussianRbm.of(self.run), self.run.update)
        else:
            pane.text(0.5, 0.5, "Paint here", "muted")
            scene.say("No data: click or drag in the plane to paint some.")
        self._write_formula(scene)
        scene.player("Learn", partial(self.learn, _UPDATES_A_TICK), enabled=bool(self.run and not self.run.finished))
        scene.button("Clear", self.clear, enabled=bool(self.run))
        scene.button("Ring", self.restore_ring, enabled="points" in self.drawing)

    def _write_formula(self, scene: Scene) -> None:
        if self.values["rule"] == "CD":
            scene.formula(r"\term{s}{s(v)} = \nabla \log \term{p}{p(v)} = -\nabla F(v) - \nabla \log Z = -\nabla F(v)")
        else:
            scene.formula(
                r"\text{loss} = \|\term{v}{v} - \term{r}{r(\tilde v)}\|^2 \qquad"
                r" \term{s}{s(\tilde v)} = (\term{r}{r(\tilde v)} - \term{noisy}{\tilde v}) / \term{sigma}{\sigma}^2"
            )

    def _draw_model(self, scene: Scene, pane: Pane, model: GaussianRbm, updates: int) -> None:
        draw_density(pane, model)
        draw_score(pane, model)
        draw_data(pane, self.points)
        if self.values["rule"] == "denoising":
            self._draw_denoising(pane, model)
        likelihood = f"{model.log_density(self.points).mean():z.2f}".replace("-", "−")
        scene.number("Points", f"{len(self.points)}", term="v")
        scene.number("Updates", f"{updates:,} of {plane.UPDATES:,}")
        scene.number("Log-likelihood", likelihood, term="p")
        learning = f"Learned by {self.values['rule']}" if updates else "Not trained yet"
        # Neither rule looks far from the data, so a hill can grow there, which ruins the log-likelihood.
        is_lost = probability_in_sight(model) < _ALMOST_NONE
        scene.say(
            f"{learning}: {'a false hill has grown out of sight' if is_lost else 'arrows point up the blue hills'}."
        )

    def _draw_denoising(self, pane: Pane, model: GaussianRbm) -> None:
        """A few points, with the same noise in every scene, so that only the model's guesses move."""
        clean = self.points[:: max(1, len(self.points) // _EXAMPLES)]
        noisy = np.random.default_rng(0).normal(clean, model.sigma)
        pane.segments(noisy, model.denoised(noisy), "orange", arrows=True, width=2, term="r", name="the model's guess")
        pane.dots(noisy, "orange", radius=3.5, term="noisy", name="a point with noise")


MECHANISMS = {"painting": Painting}
