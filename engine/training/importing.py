"""A run from dense matrices: the smallest of the lab's models that holds them exactly."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import LabError
from ..io.data import Dataset, as_grids
from ..io.matrices import by_our_names, lateral_matrix, numbers, suffixes, variances, weights_and_biases
from ..jobs import complete
from ..kernels import host_backend
from ..measures.images import spread_over
from ..model.geometry import Windows
from ..model.layer import Layer
from ..model.layer_spec import LayerSpec, layer_specs, padding
from ..sampling.fantasies import fantasies
from ..sampling.inference import Inference, infer_hidden
from .curves import CurveMark, Curves
from .presets import gaussian_rate
from .settings import DECLARED, Settings
from .state import RunState

# The name of the images that stand in for data, where none was given.
STAND_IN = "its own fantasies"
_STAND_INS, _IMAGES_FOR_A_MEAN = 64, 64
_OF_WINDOWS = {"model", "maps", "stride", "radius"}

Matrices = dict[str, np.ndarray]  # one layer's, checked: W, both biases, and L or I unless they are zero


def checked_layers(mapping: Mapping[str, Any]) -> list[Matrices]:
    """Each layer's matrices, without the suffix in their names."""
    arrays, layers = by_our_names(mapping), list[Matrices]()
    for suffix in suffixes(arrays):
        layer = dict(zip(("W", "visible_bias", "hidden_bias"), weights_and_biases(arrays, suffix), strict=True))
        if layers and len(layer["W"]) != layers[-1]["hidden_bias"].size and "pool" not in arrays:
            units = layers[-1]["hidden_bias"].size
            raise LabError(f"W{suffix} has {len(layer['W']):,} inputs, but the layer below has {units:,} units.")
        for name, size in zip("IL", layer["W"].shape, strict=True):
            if name + suffix in arrays and (laterals := lateral_matrix(arrays, name + suffix, size)).any():
                if suffix:
                    raise LabError(f"{name}{suffix} is not zero, but only a stack's first layer can have laterals.")
                layer[name] = laterals
        if "I" in layer and "L" in layer:
            raise LabError("it has both I and L: laterals may join the pixels or the hidden units, not both.")
        if f"pool{suffix}" in arrays:
            layer["pool"] = numbers(arrays, f"pool{suffix}").max(initial=1)
        if not suffix and (variance := variances(arrays, len(layer["W"]))) is not None:
            layer["variance"] = variance
        layers.append(layer)
    return layers


def imported_state(
    matrices: Sequence[Matrices], shape: tuple[int, ...], data: Dataset | None, given: Mapping[str, Any]
) -> RunState:
    """A finished run on images of `shape`, before padding. The settings in `given` take the place of those found."""
    settings = _first_settings(matrices[0], shape, {**given, **_of_pixels(matrices[0], given)})
    for layer in matrices[1:]:
        settings = _with_layer_above(settings, layer, shape)
    specs, layers = layer_specs(settings, shape), []
    for depth, (spec, layer) in enumerate(zip(specs, matrices, strict=True), 1):
        if not _fits(spec, layer):
            raise LabError(f"layer {depth} does not fit on the one below it.")
        layers.append(_filled(spec, layer))
    data = data or _stand_in(layers, settings)
    _measure_means(layers, settings, data)
    # A run at update 0 counts as untrained everywhere, and a new radius would replace its weights.
    curves = Curves.for_run(settings.updates).with_mark(CurveMark(1, "matrices", "given weights"))
    return RunState(settings, data, tuple(layers), 1, (0, 1), curves)


def _of_pixels(layer: Matrices, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that `sigma`, or its absence, decides."""
    if "sigma" in given or given.get("visible") == ("binary" if "variance" in layer else "gaussian"):
        raise LabError(
            "the pixels are Gaussian if the matrices hold sigma, and else binary: no setting can change that."
        )
    if "variance" not in layer:
        return {}
    rate = gaussian_rate(Settings().changed({"model": "rbm", "hidden": min(layer["hidden_bias"].size, 65536)}))
    return {"visible": "gaussian", "learning_rate": given.get("learning_rate", float(f"{rate:.3g}"))}


def _first_settings(layer: Matrices, shape: tuple[int, ...], given: Mapping[str, Any]) -> Settings:
    """Of all settings that hold the layer, those that obey most of `given` and have the fewest parameters."""
    found = []
    for settings in _candidates(layer, shape, given):
        if (spec := layer_specs(settings, shape)[0]).windows.target.size != layer["hidden_bias"].size:
            continue
        if not settings.is_dense and "radius" not in given:
            settings = _narrowed(settings, "radius", shape, lambda spec: _holds(spec.windows, layer["W"]))
        if ("L" in layer or "I" in layer) and "lateral_radius" not in given:
            settings = _narrowed(settings, "lateral_radius", shape, lambda spec: _holds_laterals(spec, layer))
        spec = layer_specs(settings, shape)[0]
        is_asked_for = settings.is_dense or "pool" in layer or not _OF_WINDOWS.isdisjoint(given)
        if (is_asked_for or _fills(spec.windows, layer["W"])) and _fits(spec, layer):
            found.append((sum(not settings.uses(name) for name in given), spec.blank().parameter_count, settings))
    if not found:
        asked = ", ".join(f"{name}={value!r}" for name, value in given.items() if name != "pad")
        raise LabError(f"no model with {asked or 'shared filters and pooling'} holds these weights.")
    return min(found, key=lambda each: each[:2])[2]


def _candidates(layer: Matrices, shape: tuple[int, ...], given: Mapping[str, Any]) -> Iterator[Settings]:
    """A dense layer, and maps at each stride that gives as many units."""
    units, widest = layer["hidden_bias"].size, max(shape[:2]) + 2 * given["pad"]
    model = "lsrbm" if "L" in layer else "srbm" if "I" in layer else "crbm" if "pool" in layer else None
    common: dict[str, Any] = {"lateral_radius": 2} if model in ("lsrbm", "srbm") else {}
    if "pool" in layer or given.get("model") == "crbm":
        common["pool"] = layer.get("pool", 1)
    else:
        yield Settings().changed({"model": model or "rbm", "dense": bool(model), "hidden": units, **common, **given})
    for stride in range(1, min(widest, DECLARED["stride"].bounds[1]) + 1):
        maps, rest = divmod(units, math.prod(-(-(side + 2 * given["pad"]) // stride) for side in shape[:2]))
        for periodic in (False, True) if not rest and maps <= DECLARED["maps"].bounds[1] else ():
            local = {"model": model or "lrbm", "maps": maps, "stride": stride, "radius": 1, "periodic": periodic}
            yield Settings().changed(local | common | dict(given))


def _narrowed(settings: Settings, name: str, shape: tuple[int, ...], holds: Callable[[LayerSpec], bool]) -> Settings:
    """The settings with the least radius of that name that `holds`, or else with the widest."""
    radii = range(getattr(settings, name), max(max(shape[:2]) + 2 * padding(settings, shape), 2) + 1)
    place = bisect_left(radii, True, key=lambda radius: holds(layer_specs(settings.changed({name: radius}), shape)[0]))
    return settings.changed({name: radii[min(place, len(radii) - 1)]})


def _with_layer_above(settings: Settings, layer: Matrices, shape: tuple[int, ...]) -> Settings:
    """The stack with one more layer: a local one if that holds it, and else a dense one."""

    def with_layer(text: str) -> Settings:
        return settings.changed({"above": f"{settings.above},{text}".lstrip(",")})

    source, units = layer_specs(settings, shape)[-1].output, layer["hidden_bias"].size
    maps, rest = divmod(units, source.shrunk(1, settings.stride).size)
    for radius in range(1, max(source[1:]) + 1) if not rest and source.size == len(layer["W"]) else ():
        spec = layer_specs(local := with_layer(f"{maps}r{radius}"), shape)[-1]
        is_local = _fills(spec.windows, layer["W"]) and spec.windows.count < layer["W"].size
        if _fits(spec, layer) and (is_local or "pool" in layer):
            return local
    return with_layer(str(units))


def _holds(windows: Windows | None, matrix: np.ndarray) -> bool:
    """Whether every entry that is not zero is a connection."""
    if not windows or matrix.shape != (windows.source.size, windows.target.size):
        return False
    return bool(np.count_nonzero(matrix[windows.pairs()]) == np.count_nonzero(matrix))


def _fills(windows: Windows, matrix: np.ndarray) -> bool:
    """Whether the windows are the matrix's own pattern. A dense one that is mostly zero would fit any."""
    return bool(2 * np.count_nonzero(matrix) > windows.count)


def _holds_laterals(spec: LayerSpec, layer: Matrices) -> bool:
    sides = {"I": spec.visible_neighbours, "L": spec.hidden_neighbours}
    return all(_holds(windows, layer[name]) for name, windows in sides.items() if name in layer)


def _fits(spec: LayerSpec, layer: Matrices) -> bool:
    """Whether a layer of that shape can be those matrices."""
    windows = spec.windows
    if not (_holds(windows, layer["W"]) and _holds_laterals(spec, layer)):
        return False
    if spec.hidden_kind.pool != layer.get("pool", 1):
        return False
    if not windows.shared:
        return True
    biases = [layer["visible_bias"].reshape(windows.source), layer["hidden_bias"].reshape(windows.target)]
    if "variance" in layer:
        biases.append(layer["variance"].reshape(windows.source))
    copies = np.ma.array(windows.from_matrix(layer["W"]), mask=~windows.mask()), *map(np.ma.array, biases)
    return all((each.max(axis=(1, 2)) - each.min(axis=(1, 2))).max() < 1e-4 for each in copies)


def _filled(spec: LayerSpec, matrices: Matrices) -> Layer:
    layer = spec.blank()
    if (variance := matrices.get("variance")) is not None:
        layer.visible.variance[...] = variance.reshape(layer.visible.grid)
        matrices = matrices | {
            "W": matrices["W"] / variance[:, None],
            "visible_bias": matrices["visible_bias"] / variance,
        }
    layer = replace(layer, weights=spec.windows.from_matrix(matrices["W"]))
    for side, bias, laterals in ((layer.visible, "visible_bias", "I"), (layer.hidden, "hidden_bias", "L")):
        side.bias[...] = matrices[bias].reshape(side.grid)
        if side.neighbours and laterals in matrices:
            side.laterals[...] = side.neighbours.from_matrix(matrices[laterals])
    return layer


def _stand_in(layers: Sequence[Layer], settings: Settings) -> Dataset:
    """Every view needs images to look at."""
    images = complete(fantasies(host_backend(), layers, Inference.of(settings), _STAND_INS, settings.seed))
    pad = settings.pad or 0
    images = images[:, pad : images.shape[1] - pad, pad : images.shape[2] - pad].clip(0, 1)
    return Dataset(STAND_IN, images, images)


def _measure_means(layers: Sequence[Layer], settings: Settings, data: Dataset) -> None:
    """Fill in each side's mean, which centring and cropping rely on."""
    backend, pad = host_backend(), padding(settings, data.shape)
    seen = as_grids(spread_over(data.train, _IMAGES_FOR_A_MEAN), pad)
    for layer in layers:
        layer.visible.mean[...] = as_grids(data.mean[None], pad)[0] if layer is layers[0] else seen.mean(axis=0)
        hidden = infer_hidden(backend, layer, seen, Inference.of(settings))
        layer.hidden.mean[...] = backend.unpack(hidden.probability, len(seen)).mean(axis=0)
        seen = backend.unpack(hidden.output, len(seen))
