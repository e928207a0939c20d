"""Feed-forward networks with the connections of a stack of Boltzmann machines."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..errors import LabError
from ..io.data.whitening import Whitening
from ..kernels.backend import lanes_for
from ..model.cropping import cropped
from ..model.geometry import Grid, Windows
from ..model.layer import Layer
from ..model.layer_spec import MOST_BYTES, LayerSpec, layer_specs
from ..training.settings import Settings

CODE_UNITS = 2


@dataclass(frozen=True)
class Link:
    """One layer: output = f(bias + Wᵀ·input) or, in a decoder, f(bias + W·input).

    With `pool` above 1, an upward link puts out its pooling units, and a downward one first shares
    each input equally among the units of its block.
    """

    windows: Windows
    weights: np.ndarray
    bias: np.ndarray
    activation: Literal["sigmoid", "linear", "softmax"] = "sigmoid"
    pool: int = 1
    downward: bool = False
    added: bool = False  # it has no counterpart in the Boltzmann machine

    @property
    def parameter_count(self) -> int:
        """Weights inside the image, and biases; what is shared counts once."""
        if self.windows.shared:
            return self.windows.target.maps * int(self.windows.mask()[0].any(axis=(0, 1)).sum()) + len(self.bias)
        return self.windows.count + self.bias.size

    def converted(self, convert: Callable[[np.ndarray], np.ndarray]) -> "Link":
        return replace(self, weights=convert(self.weights), bias=convert(self.bias))


@dataclass(frozen=True)
class Architecture:
    """All that decides a network's shape: the first `depth` layers of a run, and what is put on top."""

    settings: Settings
    image_shape: tuple[int, ...]  # without padding
    depth: int
    classes: tuple[str, ...] | None  # None for an autoencoder
    whitening: Whitening | None = None  # what stands between the pixels and the first link
    are_patches: bool = False  # whether its images are cut from larger pictures

    def memory(self, batch_size: int) -> int:
        """About how many bytes training takes."""
        specs, top = self._shapes(MOST_BYTES)
        return _memory([*(spec.windows for spec in specs), top], batch_size) * (1 if self.classes else 2)

    def _shapes(self, most_bytes: int) -> tuple[list[LayerSpec], Windows]:
        """The pretrained layers, and the connections above them."""
        specs = layer_specs(self.settings, self.image_shape, most_bytes)[: self.depth]
        return specs, Windows.dense(specs[-1].output, len(self.classes) if self.classes else CODE_UNITS)

    def blank(self, batch_size: int, most_bytes: int = MOST_BYTES) -> tuple[Link, ...]:
        """The links with every parameter zero. Refuses a network whose training would not fit in `most_bytes`."""
        specs, top = self._shapes(most_bytes)
        if (needed := self.memory(batch_size)) > most_bytes:
            raise LabError(
                f"This network needs about {needed / 2**20:,.0f} MB, and the limit is {most_bytes / 2**20:,.0f} MB: "
                "use a smaller model or a smaller batch."
            )
        encoder = [_blank(spec.windows, spec.hidden_kind.pool) for spec in specs]
        if self.classes:
            return (*encoder, replace(_blank(top), activation="softmax", added=True))
        code = replace(_blank(top), activation="linear", added=True), replace(_blank(top, downward=True), added=True)
        *decoder, last = (_blank(spec.windows, spec.hidden_kind.pool, downward=True) for spec in reversed(specs))
        if self.settings.visible == "gaussian":
            last = replace(last, activation="linear")
        return *encoder, *code, *decoder, last


@dataclass(frozen=True, eq=False)
class NeuralNetwork:
    """A feed-forward network: an architecture, and its links from the image up."""

    architecture: Architecture
    links: tuple[Link, ...]

    @property
    def grid(self) -> Grid:
        """The input, with its padding."""
        return self.links[0].windows.source

    @property
    def padded_shape(self) -> tuple[int, ...]:
        """Of an image with its padding."""
        return *self.grid[1:], *self.architecture.image_shape[2:]

    @property
    def encoder(self) -> tuple[Link, ...]:
        """The links up to the classes, or to the code."""
        return self.links[: self.architecture.depth + 1]

    @property
    def decoder(self) -> tuple[Link, ...]:
        return self.links[self.architecture.depth + 1 :]

    @property
    def parameter_count(self) -> int:
        return sum(link.parameter_count for link in self.links)

    def converted(self, convert: Callable[[np.ndarray], np.ndarray]) -> "NeuralNetwork":
        return replace(self, links=tuple(link.converted(convert) for link in self.links))


def _memory(stencils: Sequence[Windows], batch_size: int) -> int:
    """About how many bytes training takes: five copies of the weights, and four batches a side."""
    lanes = lanes_for(batch_size)
    return sum(4 * (5 * math.prod(each.shape) + 4 * (each.source.size + each.target.size) * lanes) for each in stencils)


def _blank(windows: Windows, pool: int = 1, downward: bool = False) -> Link:
    bias = np.zeros(windows.source if downward else windows.target, np.float32)
    return Link(windows, np.zeros(windows.shape, np.float32), bias, pool=pool, downward=downward)


def _logit(mean: np.ndarray) -> np.ndarray:
    clipped = mean.clip(0.001, 0.999)
    return np.log(clipped / (1 - clipped))


def _randomise(link: Link, random: np.random.Generator) -> None:
    """Weights from N(0, 1/fan-in), with the fan-in averaged over the link's units."""
    windows, mask = link.windows, link.windows.mask()
    shape = (mask.shape[0], 1, 1, *mask.shape[3:]) if windows.shared else mask.shape
    link.weights[...] = random.standard_normal(shape, np.float32) * mask
    link.weights[...] *= math.sqrt(link.bias.size / windows.count)


def _block_sums(values: np.ndarray, pool: int) -> np.ndarray:
    for axis in (1, 2):
        values = np.add.reduceat(values, range(0, values.shape[axis], pool), axis=axis)
    return values


def without_laterals(layer: Layer) -> Layer:
    """The layer with its laterals' mean input folded into the biases."""
    return cropped(layer, LayerSpec(layer.windows, hidden_kind=layer.hidden.kind), {})[0]


def _towards_means(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """The weights and bias of the way down. A Gaussian layer holds them divided by σ², and a linear link does not."""
    if not layer.visible.is_gaussian:
        return layer.weights, layer.visible.bias
    windows, variance = layer.windows, layer.visible.variance
    weights = windows.connections(layer.weights) * variance.ravel()[windows.pairs()[0]]
    return windows.from_connections(weights), layer.visible.bias * variance


def unrolled(
    network: NeuralNetwork, layers: Sequence[Layer], pretrained: bool, random: np.random.Generator
) -> NeuralNetwork:
    """Fill a blank network for fine-tuning. A decoder starts as a copy of the encoder's transposes."""
    for link in network.links:
        if link.added or not pretrained:
            _randomise(link, random)
    if pretrained:
        for depth, layer in enumerate(map(without_laterals, layers)):
            network.links[depth].weights[...], network.links[depth].bias[...] = layer.weights, layer.hidden.bias
            if network.decoder:
                mirror = network.links[-1 - depth]
                mirror.weights[...], mirror.bias[...] = _towards_means(layer)
    # Whatever the code is, a decoder then starts near the mean of what it has to rebuild.
    if network.decoder and pretrained:
        network.decoder[0].bias[...] = _logit(_block_sums(layers[-1].hidden.mean, layers[-1].hidden.pool))
    elif network.decoder:
        pixels = layers[0].visible
        network.decoder[-1].bias[...] = pixels.mean if pixels.is_gaussian else _logit(pixels.mean)
    return network
