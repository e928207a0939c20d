"""log p*(v) = log p(v) + log Z: exact where the hidden units can be summed out, and else a lower bound.

With hidden laterals, and q from mean field:    log p*(v) ≥ −E(v, q) + H(q)
In a stack, with q the sampled upward pass:     log p*(v) ≥ E_q[log p(v | h) − log q(h | v) + log p*(h)]

p*(h) is the model above, to which the same applies. Z is the top layer's.
"""

from collections.abc import Sequence

import numpy as np

from ..kernels.backend import Backend
from ..model.energy import free_energy
from ..model.layer import Layer
from ..sampling.inference import Activity, Inference, finish, hidden_stages
from ..sampling.randomness import key
from .marginals import field_on_other_side, lane_sums, lateral_terms, log_marginal, summed_out

# Any q gives a bound, and a settled one the tightest. So the run's own damping and iterations play no part.
SETTLED = Inference(damping=0.4, iterations=16)


def mean_field_bound(backend: Backend, layer: Layer, visible: np.ndarray) -> np.ndarray:
    """−E(v, q) + H(q) for a batch."""
    return -free_energy(backend, layer, backend.unpack(visible, visible.shape[-1]), SETTLED)


def step_up(backend: Backend, layer: Layer, visible: np.ndarray, draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw h from q(h | v) for a batch. Returns log p(v | h) − log q(h | v), and what the layer above sees."""
    side = layer.hidden
    hidden = Activity(backend, side, visible.shape[-1])
    finish(hidden_stages(backend, layer, visible, hidden, SETTLED, draw))
    h = hidden.state
    if side.neighbours:
        log_q = lane_sums(np.log(np.where(h > 0, hidden.probability, 1 - hidden.probability)))
    else:
        log_q = lane_sums(h * hidden.field) - summed_out(side, hidden.field)
    field = field_on_other_side(backend, layer, side, h)
    log_p = lane_sums(visible * field) + lateral_terms(backend, layer.visible, visible)
    log_p += layer.visible.kind.log_weights(visible) - summed_out(layer.visible, field)
    # The layer above models only the pooling units. Given one that is on, each unit of its block is as likely.
    above = side.kind.block_members(h).sum(axis=0)
    sizes = side.kind.block_members(np.ones((*side.grid, 1))).sum(axis=0)
    return log_p - lane_sums(above * np.log(sizes)) - log_q, backend.upload(above)


def log_unnormalised(
    backend: Backend, layers: Sequence[Layer], visible: np.ndarray, enumerate_hidden: bool, draw: int
) -> np.ndarray:
    """log p*(v) for a batch, or its bound; for a stack, one random draw whose mean is the bound."""
    *below, top = layers
    total = np.zeros(visible.shape[-1])
    for depth, layer in enumerate(below):
        log_ratio, visible = step_up(backend, layer, visible, key(draw, depth))
        total += log_ratio
    if top.hidden.neighbours and not enumerate_hidden:
        return total + mean_field_bound(backend, top, visible)
    return total + log_marginal(backend, top, top.visible, visible)
