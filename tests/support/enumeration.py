"""Tiny random models, and their exact distributions from the definition of the energy alone."""

import itertools

import numpy as np

from lrbm.engine.model.layer import dense_layer
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.training.presets import settings_for


def random_layers(image_shape, scale=1.0, weights_seed=0, **changes):
    """The layers of those settings, with every parameter random. Laterals are symmetric; copies are tied."""
    random = np.random.default_rng(weights_seed)
    layers = [plan.blank() for plan in layer_specs(settings_for("lsrbm", {"pad": 0} | changes), image_shape)]
    for layer in layers:
        shared = layer.windows.shared
        for values in (layer.weights, layer.visible.bias, layer.hidden.bias):
            shape = (values.shape[0], 1, 1, *values.shape[3:]) if shared else values.shape
            values[...] = random.normal(0, scale, shape)
        layer.weights[...] *= layer.windows.mask()
        for side in (layer.visible, layer.hidden):
            side.mean[...] = random.uniform(0.1, 0.9, side.grid)
            if side.neighbours:
                upper = np.triu(random.normal(0, scale, (side.grid.size, side.grid.size)), 1)
                side.laterals[...] = side.neighbours.from_matrix(upper + upper.T)
    return layers


def two_valleys():
    """A 3×4 RBM whose pixels are all off or, four times as often, all on. The ridge between is 25 nats high."""
    return dense_layer(np.full((12, 6), 2.0), np.full((1, 3, 4), -6 + np.log(4) / 12), np.full(6, -12.0))


def all_states(side):
    """Every state that the side can take, one a row. Pooling forbids two units on in a block."""
    states = np.array(list(itertools.product((0.0, 1.0), repeat=side.grid.size)))
    blocks = states.reshape(-1, *side.grid)
    for axis in (2, 3):
        blocks = np.add.reduceat(blocks, range(0, blocks.shape[axis], side.pool), axis=axis)
    return states[blocks.max(axis=(1, 2, 3)) <= 1]


def _own_energy(side, states):
    own = -states @ side.bias.ravel()
    if side.neighbours:
        own -= 0.5 * np.einsum("si,ij,sj->s", states, side.neighbours.to_matrix(side.laterals), states)
    return own


class Exact:
    """`energy` and `joint` have a row for each state in `v`, and a column for each in `h`."""

    def __init__(self, layer):
        self.v, self.h = all_states(layer.visible), all_states(layer.hidden)
        self.energy = (
            -self.v @ layer.windows.to_matrix(layer.weights) @ self.h.T
            + _own_energy(layer.visible, self.v)[:, None]
            + _own_energy(layer.hidden, self.h)
        )
        self.log_z = np.logaddexp.reduce(-self.energy, axis=None)
        self.joint = np.exp(-self.energy - self.log_z)
        self.log_p_v = np.logaddexp.reduce(-self.energy, axis=1) - self.log_z
        self.h_given_v = self.joint / self.joint.sum(axis=1, keepdims=True)
        self.v_given_h = (self.joint / self.joint.sum(axis=0)).T


def state_numbers(states):
    """Each binary state's row in `all_states`, where there is no pooling."""
    flat = states.reshape(len(states), -1).astype(int)
    return flat @ 2 ** np.arange(flat.shape[1])[::-1]
