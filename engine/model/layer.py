"""One Boltzmann machine's parameters. Its energy is

E(v, h) = −vᵀWh − ½hᵀLh − ½vᵀIv − visible_bias·v − hidden_bias·h

with W in `weights`, L in `hidden.laterals` and I in `visible.laterals`. `GaussianUnits` add to it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..kernels.backend import Array
from .geometry import Grid, Windows
from .units import BINARY, GaussianUnits, UnitKind


@dataclass(frozen=True)
class Side:
    """The visible or the hidden units."""

    bias: Array
    mean: Array  # μ, the data's mean, or λ, a running mean of the hidden probabilities
    neighbours: Windows | None = None
    laterals: Array = None
    kind: UnitKind = BINARY

    @property
    def grid(self) -> Grid:
        return Grid(*self.bias.shape)

    @property
    def output(self) -> Grid:
        """What a layer above sees: the pooling units, if there are any."""
        return self.kind.output(self.grid)

    @property
    def pool(self) -> int:
        """The side of a pooling block; 1 without pooling."""
        return self.kind.pool

    @property
    def is_gaussian(self) -> bool:
        return isinstance(self.kind, GaussianUnits)

    @property
    def variance(self) -> Array:
        """Each Gaussian unit's σ²; None for any other kind."""
        return self.kind.variance if isinstance(self.kind, GaussianUnits) else None

    @property
    def learns_variance(self) -> bool:
        return isinstance(self.kind, GaussianUnits) and self.kind.learned

    def converted(self, convert: Callable[[Array], Array]) -> "Side":
        kind = self.kind.converted(convert)
        laterals = convert(self.laterals) if self.neighbours else None
        return replace(self, bias=convert(self.bias), mean=convert(self.mean), laterals=laterals, kind=kind)


@dataclass(frozen=True)
class Layer:
    """Two sides, and the weights between them."""

    windows: Windows
    weights: Array
    visible: Side
    hidden: Side

    @property
    def parameter_count(self) -> int:
        """Weights inside the image, each lateral pair once, both biases and a learned σ; what is shared counts once."""
        source, target = self.windows.source, self.windows.target
        a_pixel = 1 + self.visible.learns_variance
        if self.windows.shared:
            taps = int(self.windows.mask()[0].any(axis=(0, 1)).sum())
            return target.maps * taps + a_pixel * source.maps + target.maps
        laterals = sum(side.neighbours.count for side in (self.visible, self.hidden) if side.neighbours)
        return self.windows.count + laterals + a_pixel * source.size + target.size

    def converted(self, convert: Callable[[Array], Array]) -> "Layer":
        """The layer with each array passed through `convert`, such as a back end's `upload`."""
        sides = self.visible.converted(convert), self.hidden.converted(convert)
        return Layer(self.windows, convert(self.weights), *sides)

    def arrays(self) -> dict[str, Array]:
        """The parameters, by name."""
        variance = {"visible_variance": self.visible.variance} if self.visible.is_gaussian else {}
        return self.linear_arrays() | variance

    def linear_arrays(self) -> dict[str, Array]:
        """The weights and biases: the parameters that the energy is linear in."""
        named = {"weights": self.weights}
        for name, side in (("visible", self.visible), ("hidden", self.hidden)):
            named[f"{name}_bias"] = side.bias
            if side.neighbours:
                named[f"{name}_laterals"] = side.laterals
        return named


def dense_layer(weights: np.ndarray, visible_bias: np.ndarray, hidden_bias: np.ndarray) -> Layer:
    """A dense RBM from a (pixels, units) matrix. `visible_bias` has the shape of the visible grid."""
    windows = Windows.dense(Grid(*visible_bias.shape), hidden_bias.size)
    visible, hidden = (
        Side(bias.astype(np.float32).reshape(grid), np.full(grid, 0.5, np.float32))
        for bias, grid in ((visible_bias, windows.source), (hidden_bias, windows.target))
    )
    return Layer(windows, np.ascontiguousarray(weights.T, np.float32).reshape(windows.shape), visible, hidden)
