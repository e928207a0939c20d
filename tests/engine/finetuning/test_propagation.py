"""Backpropagation against finite differences of a loss that is written out again, densely and in float64."""

import numpy as np
import pytest

from lrbm.engine.finetuning.network import Architecture
from lrbm.engine.finetuning.propagation import Backpropagation
from lrbm.engine.kernels import get_backend
from lrbm.engine.sampling import randomness
from lrbm.engine.training.presets import settings_for

SHAPE, COUNT, KEY = (7, 5), 19, 11
HOSTS = ["cpu", "reference"]
KINDS = {
    "dense": {"model": "rbm", "hidden": 6},
    "local": {"model": "lrbm", "maps": 2, "radius": 2, "pad": 1},
    "local, stored as a matrix": {"model": "lrbm", "maps": 2, "radius": 5},
    "hidden laterals": {"model": "lsrbm", "maps": 2, "radius": 2, "lateral_radius": 2},
    "visible laterals": {"model": "srbm", "maps": 2, "radius": 2, "lateral_radius": 2},
    "stack": {"model": "lrbm", "maps": 2, "radius": 2, "above": "2r2,5"},
    "convolutional": {"model": "crbm", "maps": 2, "radius": 2, "stride": 1, "pool": 1},
    "pooling in threes": {"model": "crbm", "maps": 2, "radius": 2, "stride": 1, "pool": 3},
    "torus": {"model": "crbm", "maps": 2, "radius": 2, "stride": 1, "pool": 2, "above": "2r2", "periodic": True},
    "convolutional stack": {"model": "crbm", "maps": 2, "radius": 2, "stride": 1, "pool": 2, "above": "2r2"},
}


def block_matrix(grid, pool):
    """(units, blocks): 1 where the unit is in the block."""
    maps, rows, columns = np.indices(grid).reshape(3, -1)
    coarse = grid.shrunk(grid.maps, pool)
    return np.eye(coarse.size)[np.ravel_multi_index((maps, rows // pool, columns // pool), coarse)]


def loss(links, batch, targets, masks):
    for link, mask in zip(links, masks, strict=True):
        batch, matrix = batch * mask, link.windows.to_matrix(link.weights)
        blocks = block_matrix(link.windows.target, link.pool)
        field = link.bias.ravel() + (batch @ blocks.T / link.pool**2 @ matrix.T if link.downward else batch @ matrix)
        odds = np.exp(field) if link.downward else np.exp(field) @ blocks
        batch = field if link.activation == "linear" else odds / (1 + odds)
    if link.activation == "softmax":
        return -(targets * np.log(odds / odds.sum(axis=1, keepdims=True))).sum() / COUNT
    return -(targets * np.log(batch) + (1 - targets) * np.log(1 - batch)).sum() / COUNT


def direction(link, name, random):
    """A random change of that parameter which keeps windows and sharing."""
    shape = list(getattr(link, name).shape)
    if link.windows.shared:
        shape[1:3] = 1, 1
    return random.standard_normal(shape) * (link.windows.mask() if name == "weights" else np.ones(link.bias.shape))


@pytest.mark.parametrize("dropout", [0.0, 0.3])
@pytest.mark.parametrize("classes", [("a", "b", "c"), None], ids=["classifier", "autoencoder"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("host", HOSTS)
def test_gradients_match_finite_differences(host, kind, classes, dropout):
    random, backend, settings = np.random.default_rng(0), get_backend(host), settings_for(changes=KINDS[kind])
    depth = 1 + len(settings.above.split(",")) if settings.above else 1
    links = Architecture(settings, SHAPE, depth, classes).blank(COUNT)
    for link in links:
        link.weights[...], link.bias[...] = (0.5 * direction(link, name, random) for name in ("weights", "bias"))
    shares = [dropout if at in (0, depth) else 0.0 for at in range(len(links))]
    passes = Backpropagation(backend, [link.converted(backend.upload) for link in links], COUNT, shares)
    # The spare lanes hold images too, which must not count.
    passes.images[...] = random.random(passes.images.shape)
    targets = np.eye(3, dtype=np.float32)[:, random.integers(3, size=32)][:, None, None] if classes else passes.images
    passes.measure(targets, KEY, range(len(links)))

    def rows(batch):
        return batch.reshape(-1, 32).T[:COUNT].astype(np.float64)

    masks = [
        rows(randomness.uniforms(randomness.key(KEY, at), (link.windows.source.size, 32)) >= share) / (1 - share)
        if share
        else 1
        for at, (link, share) in enumerate(zip(links, shares, strict=True))
    ]
    exact = [link.converted(np.float64) for link in links]
    for link, gradient in zip(exact, passes.gradients, strict=True):
        assert not gradient.weights[~link.windows.mask()].any()
        for name in ("weights", "bias") * 3:
            change, values, losses = direction(link, name, random), getattr(link, name), []
            for step in (1e-5, -2e-5, 1e-5):
                values += step * change
                losses.append(loss(exact, rows(passes.images), rows(targets), masks))
            terms = getattr(gradient, name) * change
            if link.windows.shared:  # each copy holds the whole derivative, and counts once
                terms = terms.sum(axis=(1, 2)) / np.maximum((change != 0).sum(axis=(1, 2)), 1)
            assert np.abs(terms).sum() > 1e-6
            assert terms.sum() == pytest.approx((losses[0] - losses[1]) / 2e-5, abs=1e-4 * np.abs(terms).sum())


@pytest.mark.parametrize("name", HOSTS)
def test_adamw_follows_its_equations(name):
    random = np.random.default_rng(0)
    values = random.standard_normal(37).astype(np.float32)
    first, second = np.zeros((2, 37), np.float32)
    expected, m, v = values.astype(np.float64), 0, 0
    for step in range(1, 6):
        gradient = random.standard_normal(37).astype(np.float32) * (np.arange(37) > 0)
        get_backend(name).adamw(values, gradient, first, second, step, 0.1, 0.5)
        m, v = 0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient**2
        expected -= 0.1 * (m / (1 - 0.9**step) / (np.sqrt(v / (1 - 0.999**step)) + 1e-8) + 0.5 * expected)
        np.testing.assert_allclose(values, expected, atol=1e-5)
