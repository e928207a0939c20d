"""Particles that follow a learned score: at one level of noise, or down a ladder of them."""

from collections import deque
from functools import partial
from typing import Any

import numpy as np

from lrbm.engine.jobs import Job

from ..experiment import choice
from ..experiments import plane
from ..experiments.gaussian_rbm import STRIDE, GaussianRbm
from ..experiments.plane import NOISE_LEVELS
from ..experiments.plane_pictures import BRUSH, draw_data, draw_density, draw_particles, draw_score, plane_pane
from ..experiments.scores import EXPLORE
from ..mechanism import Mechanism
from ..panes import Pane, Stroke
from ..scenes import Scene
from .painting import painted

_MOST_PARTICLES = 250
_STEPS_A_TICK, _STEPS_A_LEVEL = 6, 60
_TRAIL = 60
_UPHILL = r"\term{x}{v} \leftarrow \term{x}{v} + \varepsilon\, \term{s}{s(v)}"
_FORMULAS = {
    "Langevin": _UPHILL + r" + \term{z}{\sqrt{2\varepsilon}\, z} \qquad z \sim \mathcal{N}(0, 1)",
    "no kicks": _UPHILL,
    "Gibbs": r"h \sim p(h \mid \term{x}{v}) \qquad \term{x}{v} \sim \mathcal{N}(b + Wh, \sigma^2)",
}


def _own_or_ring(drawing: dict[str, Any]) -> np.ndarray:
    points = painted(drawing)
    return points if len(points) else painted({})


def _circle(centre: np.ndarray, radius: float) -> np.ndarray:
    """Its x and its y."""
    angles = np.linspace(0, 2 * np.pi, 33)
    return centre[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)])


class Particles(Mechanism):
    """The model has learned the painting by denoising. The newest particle leaves a trail."""

    title = "Follow the arrows"
    hint = "The model has learned your painting. Click to drop particles, and run."
    settings = {"move": choice("Move", *_FORMULAS)}
    controls = ("move",)
    explore = EXPLORE
    drawing_of = "painting"

    def start(self) -> Job[None]:
        self.data = _own_or_ring(self.drawing)
        self._place(np.array([[0.08, 0.73]]))
        (self.model,) = yield from plane.denoisers(self.data, 0)

    def _place(self, particles: np.ndarray) -> None:
        self.particles, self.steps = particles[-_MOST_PARTICLES:], 0
        self.trail = deque([particles[-1]], _TRAIL)

    def drop(self, stroke: Stroke) -> None:
        self._place(np.concatenate([self.particles, stroke.points]))

    def scatter(self) -> None:
        self._place(plane.scattered(_MOST_PARTICLES, self.rng))

    def step(self, count: int = 1) -> None:
        for _ in range(count):
            if (move := self.values["move"]) == "Gibbs":
                self.particles = self.model.gibbs_step(self.particles, self.rng)
            else:
                self.particles = self.model.langevin_step(self.particles, self.rng, move == "Langevin")
            self.trail.append(self.particles[-1])
        self.steps += count

    def draw(self, scene: Scene) -> None:
        model, move = self.model, self.values["move"]
        scene.formula(_FORMULAS[move])
        pane = plane_pane(scene, "The newest particle leaves a trail")
        pane.surface("Drop particles", self.drop, step=BRUSH)
        draw_density(pane, model)
        draw_score(pane, model)
        draw_data(pane, self.data)
        x, y = np.transpose(self.trail)
        pane.line(x, y, "orange", width=1.5, term="x")
        draw_particles(pane, self.particles)
        if move != "Gibbs":
            self._draw_next_step(pane, move == "Langevin")
        covered = (plane.distances(self.data, self.particles) < model.sigma).mean()
        scene.number("Particles", f"{len(self.particles)}", term="x")
        scene.number("Steps", f"{self.steps:,}")
        scene.number("Data with a particle nearby", f"{covered:.0%}", term="v")
        scene.player("Run", partial(self.step, _STEPS_A_TICK))
        scene.button("Step", self.step)
        scene.button("Scatter", self.scatter)
        near = (plane.distances(self.particles, self.data) < 2 * model.sigma).sum()
        scene.say(f"Particles near the data: {near} of {len(self.particles)}.")

    def _draw_next_step(self, pane: Pane, with_noise: bool) -> None:
        newest = self.particles[-1:]
        uphill = self.model.langevin_step(newest, np.random.default_rng(0), kicks=0)
        pane.segments(newest, uphill, "text", width=2, arrows=True, term="s")
        if with_noise:
            x, y = _circle(uphill[0], np.sqrt(2 * STRIDE) * self.model.sigma)
            pane.line(x, y, "text", width=1.5, dashed=True, term="z", name="the next kick")


class Annealing(Mechanism):
    """One model for each level of noise. The particles stay where they are when the level changes."""

    title = "Anneal the noise"
    hint = "Run, and drag σ slowly down. At the bottom, scatter again."
    settings = {"points": choice("Data", "islands", "painting")}
    controls = ("points",)
    explore = EXPLORE
    drawing_of = "painting"

    def start(self) -> Job[None]:
        is_painted = self.values["points"] == "painting"
        data = _own_or_ring(self.drawing) if is_painted else plane.islands(np.random.default_rng(0))
        self.models: list[GaussianRbm] = yield from plane.denoisers(data, 0, NOISE_LEVELS)
        self.data, self.level = data, 0
        self.scatter()

    def changed(self, control: str) -> Job[None]:
        return self.start()

    def scatter(self) -> None:
        self.particles, self.steps_here = plane.scattered(_MOST_PARTICLES, self.rng), 0

    def set_level(self, x: float, y: float) -> None:
        if (level := min(max(round(y), 0), len(NOISE_LEVELS) - 1)) != self.level:
            self.level, self.steps_here = level, 0

    def step(self) -> None:
        for _ in range(_STEPS_A_TICK):
            self.particles = self.models[self.level].langevin_step(self.particles, self.rng)
        self.steps_here += _STEPS_A_TICK

    def anneal(self) -> None:
        if self.steps_here >= _STEPS_A_LEVEL:
            self.set_level(0, self.level + 1)
        self.step()

    def draw(self, scene: Scene) -> None:
        sigma, last = NOISE_LEVELS[self.level], len(NOISE_LEVELS) - 1
        scene.formula(
            r"\term{x}{v} \leftarrow \term{x}{v} + \varepsilon\, \term{s}{s_\sigma(v)} + \sqrt{2\varepsilon}\, z"
            r" \qquad \varepsilon = \term{sigma}{\sigma}^2 / 4"
        )
        pane = plane_pane(scene, "The score at that noise")
        pane.line([0.5, 0.5], plane.UP, "muted", width=1, dashed=True)
        draw_score(pane, self.models[self.level])
        draw_data(pane, self.data)
        draw_particles(pane, self.particles)
        self._draw_ladder(scene.pane("Noise σ", (0, 1), (last + 0.5, -0.5), aspect=0.45))
        scene.number("Particles on the left", f"{plane.left_share(self.particles):.0%}", term="x")
        scene.number("Data on the left", f"{plane.left_share(self.data):.0%}", term="v")
        scene.number("Steps at this σ", f"{self.steps_here:,}")
        scene.player("Run", self.step)
        scene.player("Anneal", self.anneal, enabled=self.level < last or self.steps_here < _STEPS_A_LEVEL)
        scene.button("Scatter", self.scatter)
        scene.say(f"The particles follow the denoiser for σ = {sigma}.")

    def _draw_ladder(self, pane: Pane) -> None:
        pane.line([0.22, 0.22], [0, len(NOISE_LEVELS) - 1], "line", width=4)
        for level, sigma in enumerate(NOISE_LEVELS):
            pane.text(
                0.22, level, f"{sigma}", "text" if level == self.level else "muted", anchor="start", shift=(16, 0)
            )
        reading = f"σ = {NOISE_LEVELS[self.level]}"
        pane.handle("Noise σ", 0.22, self.level, self.set_level, step=(0, 1), reading=reading, term="sigma")


MECHANISMS = {"particles": Particles, "noise-ladder": Annealing}
