"""From settings to the shape of each layer, and to its first weights."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..errors import LabError
from ..kernels.backend import lanes_for
from ..training.settings import Settings, layers_above
from ..turns import blocks
from .geometry import Grid, Windows
from .layer import Layer, Side
from .units import BINARY, GaussianUnits, PooledUnits, UnitKind

MOST_BYTES = 8 * 2**30
_INITIAL_SCALE = 0.3
# Gaussian pixels sum what the hidden units say, and nothing squashes the sum. So few of those should be on at first.
_ACTIVITY_OVER_GAUSSIAN = 0.05


@dataclass(frozen=True)
class LayerSpec:
    """The shape of a layer: its connections and its kinds of unit, without any weights."""

    windows: Windows
    visible_neighbours: Windows | None = None
    hidden_neighbours: Windows | None = None
    hidden_kind: UnitKind = BINARY
    visible_kind: UnitKind = BINARY

    @property
    def output(self) -> Grid:
        return self.hidden_kind.output(self.windows.target)

    @property
    def weight_slots(self) -> int:
        """The entries of all stencils, connections or not."""
        stencils = (self.windows, self.visible_neighbours, self.hidden_neighbours)
        return sum(math.prod(windows.shape) for windows in stencils if windows)

    @property
    def unit_count(self) -> int:
        return self.windows.source.size + self.windows.target.size

    def memory(self, batch_size: int, rungs: int = 1) -> int:
        """About how many bytes training takes: four copies of the weights, and twelve batches a side.

        Tempering adds a copy of the weights, and three batches a side for each further rung.
        """
        copies, batches = 4 + (rungs > 1), 12 + 3 * (rungs - 1)
        return 4 * (copies * self.weight_slots + batches * self.unit_count * lanes_for(batch_size))

    def blank(self) -> Layer:
        """The layer with every parameter zero."""

        def side(grid: Grid, neighbours: Windows | None, kind: UnitKind) -> Side:
            laterals = np.zeros(neighbours.shape, np.float32) if neighbours else None
            mean = np.full(grid, kind.resting_mean, np.float32)
            kind = kind.converted(lambda values: np.full(grid, values, np.float32))
            return Side(np.zeros(grid, np.float32), mean, neighbours, laterals, kind)

        return Layer(
            self.windows,
            np.zeros(self.windows.shape, np.float32),
            side(self.windows.source, self.visible_neighbours, self.visible_kind),
            side(self.windows.target, self.hidden_neighbours, self.hidden_kind),
        )

    def initial(
        self, data_mean: np.ndarray, random: np.random.Generator, activity: float | None = None, sigma: float = 1.0
    ) -> Layer:
        """Weights from N(0, (0.3/√fan-in)²), and biases that match the data's mean and any target `activity`.

        Gaussian pixels get that `sigma`, and their weights are in units of it.
        """
        layer, mask = self.blank(), self.windows.mask()
        if layer.visible.is_gaussian:
            layer.visible.variance[...] = sigma**2
            activity = _ACTIVITY_OVER_GAUSSIAN if activity is None else activity
        fan_in, filters = mask[:1].sum(axis=(3, 4, 5), keepdims=True), None
        if self.windows.shared:
            fan_in, data_mean = fan_in.max(), data_mean.mean(axis=(1, 2), keepdims=True)
            filters = random.standard_normal((mask.shape[0], 1, 1, *mask.shape[3:]), np.float32)
        scale = np.broadcast_to(_INITIAL_SCALE / sigma / np.sqrt(fan_in), mask.shape)
        for block in blocks(mask.shape):
            noise = random.standard_normal(mask[block].shape, np.float32) if filters is None else filters[block[0]]
            layer.weights[block] = noise * mask[block] * scale[block]
        layer.visible.bias[...], _ = layer.visible.kind.bias_for(data_mean)
        layer.visible.mean[...] = data_mean
        if activity is not None:
            layer.hidden.bias[...], layer.hidden.mean[...] = self.hidden_kind.bias_for(np.array([activity]))
        return layer


def padding(settings: Settings, image_shape: tuple[int, ...]) -> int:
    """The blank pixels that are added on each side of an image."""
    if settings.pad is None:
        return 2 if image_shape == (28, 28) and settings.visible == "binary" else 0
    return settings.pad


def layer_specs(settings: Settings, image_shape: tuple[int, ...], most_bytes: int = MOST_BYTES) -> list[LayerSpec]:
    """One for each layer, from the image up. Refuses a model that would not fit in `most_bytes`.

    `image_shape` is a data set's `shape`. Each colour is a visible map.
    """
    pad = padding(settings, image_shape)
    image = Grid(math.prod(image_shape[2:]), image_shape[0] + 2 * pad, image_shape[1] + 2 * pad)
    first = (settings.hidden, None) if settings.is_dense else (settings.maps, settings.radius)
    specs: list[LayerSpec] = []
    for size, radius in [first, *layers_above(settings.above)]:
        specs.append(_layer_spec(settings, specs[-1].output if specs else image, size, radius, not specs))
    if (needed := sum(spec.memory(settings.batch_size, settings.chain_batches) for spec in specs)) > most_bytes:
        raise LabError(
            f"This model needs about {needed / 2**20:,.0f} MB, and the limit is {most_bytes / 2**20:,.0f} MB: "
            "use fewer maps or units, a larger stride, smaller radii or a smaller batch."
            + (" Fewer rungs help too." if settings.chain_batches > 1 else "")
        )
    return specs


@lru_cache(maxsize=256)  # windows work out their tables once, and a class slides through the same few radii
def _layer_spec(settings: Settings, source: Grid, size: int, radius: int | None, first: bool) -> LayerSpec:
    is_gaussian = first and settings.visible == "gaussian"
    pixels = GaussianUnits(1.0, settings.learn_sigma) if is_gaussian else BINARY
    if radius is None and first and settings.model != "rbm":
        return replace(_dense_with_laterals(settings, source, size), visible_kind=pixels)
    if radius is None:
        return LayerSpec(Windows.dense(source, size), visible_kind=pixels)
    target, shared = source.shrunk(size, settings.stride), settings.model == "crbm"
    reach, periodic = min(radius, max(source[1:])), settings.periodic
    windows = Windows(source, target, settings.stride, reach, shared=shared, periodic=periodic)
    return LayerSpec(
        windows,
        Windows.within(source, settings.lateral_radius, periodic) if first and settings.model == "srbm" else None,
        Windows.within(target, settings.lateral_radius, periodic) if first and settings.model == "lsrbm" else None,
        PooledUnits(settings.pool) if shared and settings.pool > 1 else BINARY,
        pixels,
    )


def _dense_with_laterals(settings: Settings, source: Grid, units: int) -> LayerSpec:
    if settings.model == "srbm":
        return LayerSpec(Windows.dense(source, units), Windows.within(source, settings.lateral_radius))
    # Laterals stay within a map, so all units lie in one, as square as can be. With stride 0, each sees everything.
    height = max(side for side in range(1, math.isqrt(units) + 1) if units % side == 0)
    target = Grid(1, height, units // height)
    neighbours = Windows.within(target, units if settings.lateral_radius > 1 else 0)
    return LayerSpec(Windows(source, target, 0, max(source[1:])), hidden_neighbours=neighbours)
