"""The score, ∇ log p(v), in the plane of two pixels: learning it, following it, and annealing its noise."""

import numpy as np

from lrbm.engine.jobs import Job, part

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, number, whole
from ..figures import Figure
from ..scenes import Scene
from . import plane
from .gaussian_rbm import GaussianRbm
from .plane_pictures import ARROW_PLACES, draw_data, draw_density, draw_particles, draw_score, plane_pane

EXPLORE = {"preset": "photos-restore", "start": "pretrained", "tool": "restore"}

_FRAMES = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 1)  # as shares of a run's length
_PARTICLES, _SHOWN_PARTICLES = 500, 200
_FAR = 3  # in σ, from every point of the data


def _picture(
    title: str,
    note: str,
    model: GaussianRbm,
    data: np.ndarray,
    particles: np.ndarray | None = None,
    shaded: bool = True,
) -> Figure:
    pane = plane_pane(scene := Scene(), "")
    if shaded:
        draw_density(pane, model)
    draw_score(pane, model)
    draw_data(pane, data)
    if particles is not None:
        draw_particles(pane, particles[:_SHOWN_PARTICLES])
    return figures.scene(title, note, scene)


def _one_gaussian(data: np.ndarray, unseen: np.ndarray) -> float:
    """The log-likelihood of `unseen` points under the Gaussian that fits the data best."""
    covariance, offsets = np.cov(data.T), unseen - data.mean(axis=0)
    squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    return float(-(squares.mean() + np.log(np.linalg.det(2 * np.pi * covariance))) / 2)


def _training(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    random = np.random.default_rng(seed)
    data, unseen = plane.ring(random), plane.ring(random)
    run, gaussian = plane.started(data, values["rule"], values["sigma"], seed), _one_gaussian(data, unseen)
    times, likelihoods = [], []
    for share in _FRAMES:
        yield from part(run.training(round(share * run.planned) - run.update), run.update / run.planned, share)
        model = GaussianRbm.of(run)
        outputs.show("plane", _picture("Density and score", "Blue is probable.", model, data), run.update)
        times.append(run.update)
        likelihoods.append(model.log_density(unseen).mean())
        lines = figures.line("", times, likelihoods), figures.line("one Gaussian", [0, 1], [gaussian] * 2, guide=True)
        note = "Of points that it has not seen, in nats. Only this measurement needs Z."
        outputs.show("likelihood", figures.curves("Log-likelihood", note, ("update", "log p(v)"), *lines))
    far = ARROW_PLACES[plane.distances(ARROW_PLACES, data) > _FAR * plane.SIGMA]
    on_data, far_off = (np.linalg.norm(model.score(points), axis=1).mean() for points in (unseen, far))
    outputs.report(likelihood=likelihoods[-1], gaussian=gaussian, on_data=on_data, far_off=far_off)


def _particles(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    random, steps = np.random.default_rng(seed), values["steps"]
    data = plane.ring(random)
    (model,) = yield from part(plane.denoisers(data, seed), 0, 0.5)
    particles, frames = plane.scattered(_PARTICLES, random), {round(share * steps) for share in _FRAMES}
    for step in range(steps + 1):
        if step and values["sampler"] == "Gibbs":
            particles = model.gibbs_step(particles, random)
        elif step:
            particles = model.langevin_step(particles, random, values["kicks"])
        if step in frames:
            note = "They start all over the plane. Many may come to lie on one spot."
            outputs.show("plane", _picture("Particles", note, model, data, particles), step)
        yield 0.5 + step / steps / 2
    outputs.report(covered=(plane.distances(data, particles) < plane.SIGMA).mean())
    outputs.report(height=model.log_density(particles).mean(), typical=model.typical_log_density)


def _islands(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    random, steps, distance = np.random.default_rng(seed), values["steps"], values["distance"]
    data, levels = plane.islands(random, distance), plane.NOISE_LEVELS[-values["levels"] :]
    if values["score"] == "learned":
        models = yield from part(plane.denoisers(data, seed, levels), 0, 0.7)
    else:
        models = [plane.two_hills(plane.LEFT_SHARE, distance, np.hypot(each, plane.ISLAND_SPREAD)) for each in levels]
    particles = plane.scattered(_PARTICLES, random)
    frames, points = (set(np.linspace(0, steps, count).round().astype(int).tolist()) for count in (8, 43))
    times, shares = [], []
    for step in range(steps + 1):
        level = max(step - 1, 0) * len(levels) // steps
        if step:
            particles = models[level].langevin_step(particles, random)
        if step in frames:
            title, note = f"Particles at σ = {levels[level]}", "They start all over the plane."
            outputs.show("plane", _picture(title, note, models[level], data, particles, shaded=False), step)
        if step in points:
            times.append(step)
            shares.append(100 * plane.left_share(particles))
        yield 0.7 + 0.3 * step / steps
    lines = figures.line("", times, shares), figures.line("data", [0, 1], [100 * plane.LEFT_SHARE] * 2, guide=True)
    note, axes = f"Of {_PARTICLES} particles.", ("step", "% on the left")
    outputs.show("shares", figures.curves("The left island's share", note, axes, *lines, span=50))
    outputs.report(left=plane.left_share(particles), deserved=plane.left_share(data))
    outputs.report(arrived=(plane.distances(particles, data) < _FAR * plane.SIGMA).mean())


EXPERIMENTS = {
    "plane-training": Experiment(
        _training,
        {"rule": choice("Rule", "cd", "score"), "sigma": number("Noise σ", plane.SIGMA, 0.03, 0.3)},
        ("plane", "likelihood"),
        {
            "likelihood": Number("Log-likelihood", ".2f"),
            "gaussian": Number("Log-likelihood of one Gaussian", ".2f"),
            "on_data": Number("Length of the score on the data", ".0f"),
            "far_off": Number("Length of the score far from it", ".0f"),
        },
        clock="update",
        explore=EXPLORE,
    ),
    "particles": Experiment(
        _particles,
        {
            "sampler": choice("Sampler", "Langevin", "Gibbs"),
            "kicks": number("Strength of Langevin's kicks", 1, 0, 3),
            "steps": whole("Steps", 1000, 1, 10_000),
        },
        ("plane",),
        {
            "covered": Number("Data with a particle nearby", ".0%", "estimate"),
            "height": Number("Mean log p of the particles", ".2f", "estimate"),
            "typical": Number("Mean log p of true samples", ".2f"),
        },
        clock="step",
        explore=EXPLORE,
    ),
    "islands": Experiment(
        _islands,
        {
            "score": choice("Score", "exact", "learned"),
            "levels": whole("Levels of noise", 1, 1, len(plane.NOISE_LEVELS)),
            "distance": number("Distance of the islands", plane.ISLANDS_APART, 0.1, 0.8),
            "steps": whole("Steps", 420, 1, 10_000),
        },
        ("plane", "shares"),
        {
            "left": Number("Particles on the left", ".0%", "estimate"),
            "deserved": Number("Data on the left", ".0%"),
            "arrived": Number("Particles near the data", ".0%", "estimate"),
        },
        clock="step",
        explore=EXPLORE,
    ),
}
