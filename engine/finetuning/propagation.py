"""The forward and the backward pass, on the back end's stencil products and in batches that are made once."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..kernels.backend import Array, HostBackend, Units
from ..sampling import randomness
from .network import Link


def _block_places(fine: Array, coarse: Array, pool: int) -> Iterator[tuple[Array, Array]]:
    """For each place in a block: the units at that place, and their pooling units. Cut-off blocks lack some."""
    for y, x in itertools.product(range(pool), repeat=2):
        units = fine[:, y::pool, x::pool]
        yield units, coarse[:, : units.shape[1], : units.shape[2]]


def _spread(coarse: Array, pool: int, fine: Array) -> None:
    for units, blocks in _block_places(fine, coarse, pool):
        units[...] = blocks


def _softmax(field: Array, scratch: Array, out: Array) -> None:
    np.exp(np.subtract(field, field.max(axis=0, out=scratch), out=out), out=out)
    out /= out.sum(axis=0, out=scratch)


class Forward:
    """One link's activity."""

    def __init__(self, backend: HostBackend, link: Link, count: int) -> None:
        self.backend, self.link = backend, link
        windows = link.windows
        field, probability = (backend.batch(windows.source if link.downward else windows.target, count) for _ in "fp")
        self.units = Units(field, probability, probability)  # nothing is sampled, so the state stays untouched
        self.output = field if link.activation == "linear" else probability
        self.source: Array = None  # what the weights were last multiplied with
        if link.pool > 1 and link.downward:
            self.source = backend.batch(windows.target, count)
        elif link.pool > 1:
            self.output = backend.batch(windows.target.shrunk(windows.target.maps, link.pool), count)
        self._scratch = backend.zeros(field.shape[1:]) if link.activation == "softmax" else None

    def __call__(self, batch: Array) -> Array:
        backend, link = self.backend, self.link
        if link.pool > 1 and link.downward:
            _spread(batch, link.pool, self.source)
            self.source /= link.pool**2
        else:
            self.source = batch
        product = backend.down if link.downward else backend.up
        product(link.windows, link.weights, link.bias, self.source, self.units, None)
        if link.pool > 1 and not link.downward:
            backend.pool(link.pool, self.units, self.output, None)
        if link.activation == "softmax":
            _softmax(self.units.field, self._scratch, self.output)
        return self.output


class Backward:
    """One link's derivatives. An *error* is the loss's derivative with respect to a batch."""

    def __init__(self, forward: Forward, given: Array, is_first: bool) -> None:
        """`given` is the batch that the link takes in."""
        self._forward, backend, link = forward, forward.backend, forward.link
        self.weights, self.bias = backend.zeros(link.weights.shape), backend.zeros(link.bias.shape)
        pools = link.pool > 1
        self._field_error = backend.zeros(forward.units.field.shape) if pools and not link.downward else None
        self._pooled_error = backend.zeros(given.shape) if pools and link.downward else None
        if not is_first:
            shape = forward.source.shape if pools and link.downward else given.shape
            self._no_bias, unused = backend.zeros(shape[:3]), backend.zeros(shape)
            self._source_error = Units(backend.zeros(shape), unused, unused)

    def through_units(self, error: Array) -> Array:
        """From the output's error, which is overwritten, to the field's.

        A sigmoid has the slope p·(1 − p). A pooling unit has the slope pᵤ·(1 − Σ_block p) in the field of unit u.
        """
        forward, link = self._forward, self._forward.link
        if self._field_error is not None:
            # Until it is filled, a part of `_field_error` is free to work in.
            spare = self._field_error.reshape(-1)[: error.size].reshape(error.shape)
            error *= np.subtract(1, forward.output, out=spare)
            _spread(error, link.pool, self._field_error)
            self._field_error *= forward.units.probability
            return self._field_error
        if link.activation == "sigmoid":
            forward.backend.through_sigmoid(forward.output, error)
        return error

    def measure(self, error: Array) -> None:
        """Fill `weights` and `bias` from the field's error. Each copy of a shared parameter gets the copies' sum."""
        backend, link, source = self._forward.backend, self._forward.link, self._forward.source
        windows = link.windows
        copies, bias_copies = (grid[1] * grid[2] if windows.shared else 1 for grid in (windows.target, link.bias.shape))
        below, above = (error, source) if link.downward else (source, error)
        backend.gradient(windows, below, above, copies, self.weights)
        backend.sum_lanes(error, float(bias_copies), self.bias)
        if windows.shared:
            backend.tie(self.bias)

    def through_weights(self, error: Array) -> Array:
        """From the field's error to the input's: the transposed product."""
        backend, link = self._forward.backend, self._forward.link
        product = backend.up if link.downward else backend.down
        product(link.windows, link.weights, self._no_bias, error, self._source_error, None)
        if self._pooled_error is None:
            return self._source_error.field
        self._pooled_error[...] = 0
        for units, blocks in _block_places(self._source_error.field, self._pooled_error, link.pool):
            blocks += units
        self._pooled_error /= link.pool**2
        return self._pooled_error


class Backpropagation:
    """The gradient of the mean cross-entropy between the last link's probabilities and their targets."""

    def __init__(self, backend: HostBackend, links: Sequence[Link], count: int, dropout: Sequence[float]) -> None:
        """`dropout` has the share of each link's inputs that is blanked."""
        self._backend = backend
        self.images = backend.batch(links[0].windows.source, count)
        self._forward = [Forward(backend, link, count) for link in links]
        given = [self.images, *(forward.output for forward in self._forward[:-1])]
        self.gradients = [Backward(self._forward[at], given[at], at == 0) for at in range(len(links))]
        self._dropout = {at: (share, backend.zeros(given[at].shape)) for at, share in enumerate(dropout) if share}
        self._error = backend.zeros(self._forward[-1].output.shape)
        self._lane_weights = backend.upload((np.arange(self.images.shape[3]) < count) / count)

    def measure(self, targets: Array, key: int, wanted: Sequence[int]) -> None:
        """Fill the `gradients` of the links numbered in `wanted`, for `images`. `key` decides the dropout."""
        batch = self.images
        for at, forward in enumerate(self._forward):
            if at in self._dropout:
                share, kept = self._dropout[at]
                self._backend.drop(batch, share, randomness.key(key, at), kept)
                batch = kept
            batch = forward(batch)
        # Under cross-entropy, sigmoid and softmax alike give their field the error p − target. So does a
        # linear output under half the squared error, which is the cross-entropy of Gaussian pixels.
        error = np.subtract(batch, targets, out=self._error)
        error *= self._lane_weights
        for at in reversed(range(min(wanted), len(self._forward))):
            if at in wanted:
                self.gradients[at].measure(error)
            if at > min(wanted):
                error = self.gradients[at].through_weights(error)
                if at in self._dropout:
                    self._backend.drop(error, self._dropout[at][0], randomness.key(key, at), error)
                error = self.gradients[at - 1].through_units(error)
