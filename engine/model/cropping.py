"""Changing a trained layer's connections without wrecking it. Layers here hold NumPy arrays.

Whatever is cut or added is balanced in the biases, so that each unit's mean input stays as it was.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..kernels import host_backend
from ..training.settings import Settings
from ..turns import give_way
from .geometry import Windows
from .layer import Layer, Side
from .layer_spec import LayerSpec


@dataclass(frozen=True)
class Stencils:
    """Weights, with the windows that lay them out."""

    windows: Windows
    weights: np.ndarray


# What was cut, by parameter name, at the widest radius so far. Sliding back takes it from here.
CroppedWeights = dict[str, Stencils]


def refit(weights: np.ndarray, old: Windows, new: Windows) -> np.ndarray:
    """The connections that `old` and `new` have in common, as stencils of `new`."""
    for axis in (1, 2):
        shape = list(weights.shape)
        shape[axis + 3] = new.shape[axis + 3]
        result = np.zeros(shape, np.float32)
        source, target = (np.moveaxis(array, (axis, axis + 3), (0, 1)) for array in (weights, result))
        for place, pieces in enumerate(zip(old.pieces(axis), new.pieces(axis), strict=True)):
            give_way()
            for (old_first, old_stop, was), (new_first, new_stop, now) in itertools.product(*pieces):
                if (first := max(old_first, new_first)) < (stop := min(old_stop, new_stop)):
                    target[place, first - now : stop - now] = source[place, first - was : stop - was]
        weights = result
    return weights


def mean_inputs(windows: Windows, weights: np.ndarray, source: Side, target: Side) -> tuple[np.ndarray, np.ndarray]:
    """W·λ and Wᵀ·μ: what the connections add, on average, to the source's and the target's input."""
    down, up = np.zeros(windows.source, np.float32), np.zeros(windows.target, np.float32)
    # Recentring subtracts these very products.
    host_backend().recentre(windows, weights, -source.mean, -target.mean, None if windows.lateral else down, up)
    if windows.shared:
        return down.mean(axis=(1, 2), keepdims=True), up.mean(axis=(1, 2), keepdims=True)
    return up if windows.lateral else down, up


def balanced(layer: Layer) -> Layer:
    """The layer with what its weights add on average taken out of its biases."""
    down, up = mean_inputs(layer.windows, layer.weights, layer.visible, layer.hidden)
    return replace(layer, visible=_shifted(layer.visible, -down), hidden=_shifted(layer.hidden, -up))


def _shifted(side: Side, shift: np.ndarray) -> Side:
    return replace(side, bias=(side.bias + shift).astype(np.float32))


def _with_laterals(side: Side, neighbours: Windows | None, laterals: np.ndarray | None) -> Side:
    shift = np.zeros(side.grid)
    if side.neighbours:
        shift += mean_inputs(side.neighbours, side.laterals, side, side)[1]
    if neighbours and laterals is not None:
        shift -= mean_inputs(neighbours, laterals, side, side)[1]
    return replace(_shifted(side, shift), neighbours=neighbours, laterals=laterals)


def _keep_cut(cut: CroppedWeights, name: str, windows: Windows, weights: np.ndarray) -> None:
    """Put the current weights into `cut`, inside any wider ones that it holds."""
    kept = cut.get(name)
    if kept and kept.windows.radius > windows.radius:
        weights = np.where(kept.windows.mask(windows.radius), refit(weights, windows, kept.windows), kept.weights)
        windows = kept.windows
    cut[name] = Stencils(windows, weights)


def _restore_cut(cut: CroppedWeights, name: str, windows: Windows) -> np.ndarray:
    """The weights that `cut` holds for those windows. It forgets them once none is left outside."""
    if not (kept := cut.get(name)):
        return np.zeros(windows.shape, np.float32)
    if kept.windows.radius <= windows.radius:
        del cut[name]
    return refit(kept.weights, kept.windows, windows)


def cropped(layer: Layer, spec: LayerSpec, cut: CroppedWeights) -> tuple[Layer, CroppedWeights]:
    """The layer with the radii of `spec`, and all that is now cut. Connections that never existed start at zero."""
    cut = dict(cut)
    if spec.windows != layer.windows:
        _keep_cut(cut, "weights", layer.windows, layer.weights)
        weights = _restore_cut(cut, "weights", spec.windows)
        old_down, old_up = mean_inputs(layer.windows, layer.weights, layer.visible, layer.hidden)
        down, up = mean_inputs(spec.windows, weights, layer.visible, layer.hidden)
        sides = _shifted(layer.visible, old_down - down), _shifted(layer.hidden, old_up - up)
        layer = Layer(spec.windows, weights, *sides)

    def crop_laterals(name: str, side: Side, neighbours: Windows | None) -> Side:
        if neighbours == side.neighbours:
            return side
        if side.neighbours:
            _keep_cut(cut, name, side.neighbours, side.laterals)
        return _with_laterals(side, neighbours, _restore_cut(cut, name, neighbours) if neighbours else None)

    visible = crop_laterals("visible_laterals", layer.visible, spec.visible_neighbours)
    hidden = crop_laterals("hidden_laterals", layer.hidden, spec.hidden_neighbours)
    return replace(layer, visible=visible, hidden=hidden), cut


def inhibited(side: Side, strength: float, periodic: bool = False) -> Side:
    """The side with −strength added to each unit's 8 nearest laterals: enough makes mean field oscillate."""
    neighbours = side.neighbours or Windows.within(side.grid, 2, periodic)
    if not strength or not neighbours:
        return side
    nearest = np.float32(strength) * neighbours.mask(2)[:1]
    laterals = (side.laterals if side.neighbours else np.zeros(neighbours.shape, np.float32)) - nearest
    return _with_laterals(side, neighbours, laterals)


def inhibited_layers(layers: Sequence[Layer], settings: Settings) -> tuple[Layer, ...]:
    """A run's layers as views infer with them: with `settings.inhibition` on the side that can have laterals."""
    first, *above = layers
    if settings.inhibition and settings.uses("inhibition"):
        if settings.model == "srbm":
            first = replace(first, visible=inhibited(first.visible, settings.inhibition, settings.periodic))
        else:
            first = replace(first, hidden=inhibited(first.hidden, settings.inhibition, settings.periodic))
    return first, *above
