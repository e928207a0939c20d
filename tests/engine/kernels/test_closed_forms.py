"""Tiny models with Gaussian pixels, on every back end, against their closed form: a mixture of Gaussians, one an h.

As with test_conformance.py, test_cuda.py runs this file in the simulator, and test_wasm.py in a browser.
"""

import itertools
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lrbm.engine.io.data import Dataset
from lrbm.engine.io.runs import dense_arrays
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.kernels.cuda import SIMULATED, obstacle
from lrbm.engine.measures import annealing
from lrbm.engine.measures.exact import exact_log_z
from lrbm.engine.model.energy import energy, free_energy
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.sampling.draws import Method, Start, draws
from lrbm.engine.sampling.inference import Activity, Inference, finish, infer_hidden, visible_stages
from lrbm.engine.training.batches import Batches
from lrbm.engine.training.learning import LearningRule
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.score_matching import ScoreTrainer

HOSTS = ["wasm"] if sys.platform == "emscripten" else ["reference", "cpu"]
LOCAL = {"maps": 1, "stride": 1, "radius": 2}
# Each is (the image's shape, the settings).
MODELS = {
    "dense in colour": ((1, 2, 3), {"model": "rbm", "hidden": 4}),
    "local": ((2, 3), {"model": "lrbm", **LOCAL}),
    "lateral": ((2, 3), {"model": "lsrbm", "lateral_radius": 2, **LOCAL}),
    "pooled": ((2, 3), {"model": "crbm", **LOCAL}),
}
every_model = pytest.mark.parametrize("model", MODELS)
without_laterals = pytest.mark.parametrize("model", [name for name in MODELS if name != "lateral"])
COUNT = 5


@pytest.fixture(params=HOSTS if sys.platform == "emscripten" or obstacle() else [*HOSTS, "cuda"])
def backend(request):
    return get_backend(request.param)


def settings_of(model, **changes):
    return settings_for("lsrbm", {"visible": "gaussian"} | MODELS[model][1] | changes)


def random_layer(model, seed=0, **changes):
    """Every parameter is random, σ too. Laterals are symmetric, and copies tied."""
    random, layer = np.random.default_rng(seed), layer_specs(settings_of(model, **changes), MODELS[model][0])[0].blank()
    for name, values in layer.arrays().items():
        shape = (values.shape[0], 1, 1, *values.shape[3:]) if layer.windows.shared else values.shape
        values[...] = random.uniform(0.2, 1.2, shape) if name.endswith("variance") else random.normal(0, 0.5, shape)
    layer.weights[...] *= layer.windows.mask()
    if neighbours := layer.hidden.neighbours:
        upper = np.triu(neighbours.to_matrix(layer.hidden.laterals), 1)
        layer.hidden.laterals[...] = neighbours.from_matrix(upper + upper.T)
    return layer


def random_pixels(layer, seed):
    return np.random.default_rng(seed).standard_normal((COUNT, *layer.visible.grid), np.float32)


class Mixture:
    """p(v) = Σₕ p(h)·N(v; visible_bias + Wh, σ²), from the exported matrices and the documented energy alone."""

    def __init__(self, layer):
        matrices = dense_arrays((layer.converted(lambda values: values.astype(np.float64)),))
        self.W, self.b, self.variance = matrices["W"], matrices["visible_bias"], matrices["sigma"] ** 2
        h = np.array(list(itertools.product((0.0, 1.0), repeat=layer.hidden.grid.size)))
        blocks = h.reshape(-1, *layer.hidden.grid)
        for axis in (2, 3):
            blocks = np.add.reduceat(blocks, range(0, blocks.shape[axis], layer.hidden.pool), axis=axis)
        self.h = h = h[blocks.max(axis=(1, 2, 3)) <= 1]
        self.own = h @ matrices["hidden_bias"] + ((h @ matrices["L"]) * h).sum(axis=1) / 2
        self.means = self.b + h @ self.W.T
        integrals = (self.means**2 - self.b**2) / (2 * self.variance) + np.log(2 * np.pi * self.variance) / 2
        self.log_z = np.logaddexp.reduce(log_shares := self.own + integrals.sum(axis=1))
        self.shares = np.exp(log_shares - self.log_z)

    def energies(self, images):
        """A row for each image, and a column for each h."""
        v = images.reshape(len(images), -1).astype(np.float64)
        squares = ((v - self.b) ** 2 / (2 * self.variance)).sum(axis=1, keepdims=True)
        return squares - (v / self.variance) @ self.W @ self.h.T - self.own

    def free_energies(self, images):
        return -np.logaddexp.reduce(-self.energies(images), axis=1)

    def hidden_given(self, images):
        return np.exp(self.free_energies(images)[:, None] - self.energies(images)) @ self.h


@every_model
def test_energy_and_both_conditionals(backend, model):
    layer, mixture, v = (host := random_layer(model)).converted(backend.upload), Mixture(host), random_pixels(host, 1)
    rows = np.arange(COUNT) * 2 + 3
    h = mixture.h[rows].reshape(COUNT, *layer.hidden.grid)
    assert_allclose(energy(backend, layer, v, h), mixture.energies(v)[np.arange(COUNT), rows], atol=1e-5)
    pixels = Activity(backend, layer.visible, COUNT)
    finish(visible_stages(backend, layer, backend.pack(h), pixels, Inference(), None))
    assert_allclose(backend.unpack(pixels.probability, COUNT).reshape(COUNT, -1), mixture.means[rows], atol=1e-5)
    if not layer.hidden.neighbours:
        hidden = backend.unpack(infer_hidden(backend, layer, v, Inference()).probability, COUNT)
        assert_allclose(hidden.reshape(COUNT, -1), mixture.hidden_given(v), atol=1e-5)
        assert_allclose(free_energy(backend, layer, v, Inference()), mixture.free_energies(v), atol=1e-5)


def assert_slopes(model, layer, changes, objective):
    """`changes` is the gradient of `objective` in the layer's own arrays, along a direction that keeps their ties."""
    copies = layer.windows.target.height * layer.windows.target.width if layer.windows.shared else 1
    precise = layer.converted(lambda values: values.astype(np.float64))
    for name, change in changes.items():
        values, direction = precise.arrays()[name], random_layer(model, 7).arrays()[name].astype(np.float64)
        ends = []
        for step in (1e-5, -2e-5, 1e-5):
            values += step * direction
            ends.append(objective(Mixture(precise)))
        # A shared parameter moves by the mean over its positions, and a filter's border cuts some of its copies.
        counted = layer.windows.mask().sum(axis=(1, 2), keepdims=True) if name == "weights" and copies > 1 else copies
        found = (change * direction * copies / np.maximum(counted, 1)).sum()
        assert found == pytest.approx((ends[0] - ends[1]) / 2e-5, abs=1e-4), name


@without_laterals
def test_the_uncentred_rule_is_the_gradient_of_the_free_energies(backend, model):
    """With fantasies that follow p(v), this difference has the gradient of the log-likelihood."""
    host = random_layer(model, learn_sigma=True)
    layer, data, fantasies = host.converted(backend.upload), random_pixels(host, 1), random_pixels(host, 2)
    rule = LearningRule(backend, layer, COUNT)
    phases = [(backend.pack(v), infer_hidden(backend, layer, v, Inference())) for v in (data, fantasies)]
    rule.measure(settings_of(model, centring=False), *phases[0], *phases[1])
    changes, variance = {name: backend.download(change) for name, change in rule.changes.items()}, host.visible.variance
    # The rule gives the gradient in W, visible_bias and log σ², but the layer holds W / σ², visible_bias / σ² and σ².
    changes["weights"] *= host.windows.from_connections(variance.ravel()[host.windows.pairs()[0]])
    changes["visible_bias"] *= variance
    changes["visible_variance"] /= variance
    assert_slopes(model, host, changes, lambda it: (it.free_energies(fantasies) - it.free_energies(data)).mean())


@without_laterals
def test_score_matching_descends_the_denoising_error(backend, model):
    host, images = random_layer(model), np.random.default_rng(1).random((COUNT, *MODELS[model][0]), np.float32)
    batches = Batches(backend, Dataset("noise", images, images), host.visible.grid, (), COUNT, 0)
    trainer = ScoreTrainer(backend, host.converted(backend.upload), batches, COUNT)
    finish(trainer.phases(0, 0.0, settings_of(model, algorithm="score")))
    clean, noisy = (backend.unpack(batch, COUNT) for batch in (trainer.data, trainer.noisy))

    def less_loss(it):
        errors = clean.reshape(COUNT, -1) - it.b - it.hidden_given(noisy) @ it.W.T
        return -(errors**2 / (2 * it.variance)).sum() / COUNT

    changes = {name: backend.download(change) for name, change in trainer.rule.changes.items()}
    assert_slopes(model, host, changes, less_loss)


@pytest.mark.parametrize("model", ["dense in colour"] if SIMULATED else MODELS)
def test_draws_have_the_mixture_s_mean_and_covariance(backend, model):
    layer, (count, steps) = random_layer(model), (128, 5) if SIMULATED else (4096, 20)
    v = complete(draws(backend, [layer], Method(steps), Start(), count, 0)).reshape(count, -1).astype(np.float64)
    mixture = Mixture(layer)
    means = mixture.means
    second = (means.T * mixture.shares) @ means + np.diag(mixture.variance)
    for found, expected in (v, mixture.shares @ means), (v[:, :, None] * v[:, None], second):
        assert (abs(found.mean(axis=0) - expected) < 4.5 * found.std(axis=0) / np.sqrt(count)).all()


@every_model
@pytest.mark.parametrize("host", HOSTS)
def test_log_z_exactly_and_by_annealing(host, model):
    """Measures run on the host, whichever back end trains."""
    backend, layer = get_backend(host), random_layer(model)
    truth = Mixture(layer).log_z
    assert complete(exact_log_z(backend, layer)) == pytest.approx(truth, abs=1e-5)
    path = annealing.Path(backend, layer, random_pixels(layer, 1))
    for direction in annealing.forward, annealing.reverse:
        found = complete(direction(path, 256, 100, 0))
        assert abs(found.log_z - truth) < 4 * found.stderr < 0.15
