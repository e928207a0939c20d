"""Saved runs, and the export of dense matrices. docs/formats.md describes both."""

from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import LabError
from ..kernels.backend import lanes_for
from ..model.cropping import Stencils
from ..model.geometry import Windows
from ..model.layer import Layer
from ..model.layer_spec import MOST_BYTES, LayerSpec, layer_specs
from ..sampling.samplers import SIDES, StoredChains, compact_chains
from ..sampling.tempering import StoredLadder, SwapRates
from ..training.curves import CurveMark, CurvePoint, Curves
from ..training.score_matching import MOMENTS, STEPS
from ..training.settings import Settings, stored_settings
from ..training.state import RunState
from ..turns import blocks
from .archive import MOST_UNPACKED_BYTES, open_npz, read_header, replacing, write_archive
from .data import Dataset, built_in
from .datasets import dataset_from
from .formats import Format

FORMAT = Format("lrbm-run", 2, "saved run")
# A run without its images, which many checkpoints share. It is uncompressed, since an autosave writes many.
CHECKPOINT_FORMAT = Format("lrbm-checkpoint", 2, "checkpoint")
_MOST_EXPORTED_ENTRIES = 2**29


def _stencils(layer: Layer) -> dict[str, Windows | None]:
    return {
        "weights": layer.windows,
        "visible_laterals": layer.visible.neighbours,
        "hidden_laterals": layer.hidden.neighbours,
    }


def _stored(layer: Layer) -> dict[str, np.ndarray]:
    return layer.arrays() | {"visible_mean": layer.visible.mean, "hidden_mean": layer.hidden.mean}


def _packed(windows: Windows | None, values: np.ndarray) -> np.ndarray:
    """Only existing connections are stored, so that the format does not depend on the stencils' layout."""
    return windows.connections(values) if windows else values


def _unpacked(arrays: Any, name: str, windows: Windows | None, shape: tuple[int, ...]) -> np.ndarray:
    values = arrays[name].astype(np.float32, casting="same_kind", copy=False)
    expected = (windows.count * (1 + windows.lateral),) if windows else tuple(shape)
    if values.shape != expected:
        raise LabError(f"it is damaged: {name} has shape {values.shape}, but the settings call for {expected}.")
    if not all(np.isfinite(values[block]).all() for block in blocks(values.shape)):
        raise LabError(f"it is damaged: {name} holds values that are not finite.")
    return windows.from_connections(values) if windows else values


def layer_arrays(layer: Layer, prefix: str) -> dict[str, np.ndarray]:
    """A layer, as an archive holds it."""
    stencils = _stencils(layer)
    return {f"{prefix}/{name}": _packed(stencils.get(name), values) for name, values in _stored(layer).items()}


def read_layer(arrays: Any, prefix: str, spec: LayerSpec) -> Layer:
    """The checked inverse of `layer_arrays`, for a layer of that shape."""
    layer = spec.blank()
    for name, values in _stored(layer).items():
        read = _unpacked(arrays, f"{prefix}/{name}", _stencils(layer).get(name), values.shape)
        for block in blocks(values.shape):
            values[block] = read[block]
    if layer.visible.is_gaussian and layer.visible.variance.min() <= 0:
        raise LabError("it is damaged: a pixel's variance is not positive.")
    return layer


def write_run(state: RunState, file: IO[bytes], compress: bool = True) -> None:
    """Write a saved run. It holds its images, unless they are built in."""
    header, arrays = _contents(state)
    if not state.data.is_built_in:
        arrays |= {f"data/{part}": values for part, values in state.data.arrays().items()}
    write_archive(file, FORMAT, header, arrays, compress)


def write_checkpoint(state: RunState, file: IO[bytes]) -> None:
    """Write a run without its images."""
    write_archive(file, CHECKPOINT_FORMAT, *_contents(state), compress=False)


def _contents(state: RunState) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    data, curves = state.data, state.curves
    header = {
        "settings": state.settings.values(),
        "data": {"name": data.name, "built_in": data.is_built_in, "classes": data.classes},
        "layers": len(state.layers),
        "update": state.update,
        "segment": state.segment,
        "history": {"interval": curves.interval, "marks": curves.marks},
        "attic": {name: kept.windows.radius for name, kept in state.cropped.items()},
    }
    if state.learned_at:
        header["learned_at"] = state.learned_at
    arrays: dict[str, np.ndarray] = {
        "history": np.array(curves.points, np.float64).reshape(-1, len(CurvePoint._fields))
    }
    for depth, layer in enumerate(state.layers):
        arrays |= layer_arrays(layer, f"layer{depth}")
    for name, values in state.velocities.items():
        arrays[f"velocity/{name}"] = _packed(_stencils(state.layers[-1]).get(name.split("/")[-1]), values)
    for name, kept in state.cropped.items():
        arrays[f"attic/{name}"] = _packed(kept.windows, kept.weights)
    for name, batch in zip(SIDES, state.compacted().chains or (), strict=False):
        arrays[f"chains/{name}"] = batch[..., : state.settings.batch_size]
    if state.ladder:
        header["ladder"] = {"rungs": len(state.ladder.rungs), **state.ladder.swaps._asdict()}
        for number, rung in enumerate(state.ladder.rungs, 1):
            for name, batch in zip(SIDES, rung, strict=True):
                arrays[f"rung{number}/{name}"] = batch[..., : state.settings.batch_size]
    return header, arrays


def save_run(state: RunState, path: Path, compress: bool = True) -> None:
    """Write a saved run in one atomic step."""
    with replacing(path) as file:
        write_run(state, file, compress)


def load_run(source: Path | IO[bytes], name: str | None = None, most_bytes: int = MOST_BYTES) -> RunState:
    """Read and check a saved run. `name` stands for it in messages."""
    with open_npz(source, name or str(source), min(most_bytes, MOST_UNPACKED_BYTES)) as arrays:
        if "header" not in arrays and any(entry.upper() == "W" for entry in arrays):
            raise LabError("it is not a saved run, but dense weights. lrbm.from_matrices makes a run of them.")
        header = read_header(arrays, FORMAT)
        about = header["data"]
        data = (
            built_in(about["name"])
            if about["built_in"]
            else dataset_from(arrays, about["name"], about["classes"], "data/")
        )
        return _read_state(header, arrays, data, most_bytes)


def read_checkpoint(file: IO[bytes], name: str, data: Dataset) -> RunState:
    """Read and check what `write_checkpoint` wrote of a run on `data`."""
    with open_npz(file, name) as arrays:
        return _read_state(read_header(arrays, CHECKPOINT_FORMAT), arrays, data, MOST_BYTES)


def _read_state(header: dict[str, Any], arrays: Any, data: Dataset, most_bytes: int) -> RunState:
    settings = stored_settings(header["settings"])
    specs = layer_specs(settings, data.shape, most_bytes)
    update, (start, end) = int(header["update"]), map(int, header["segment"])
    curves = _read_history(header["history"], arrays)
    if not (0 <= start <= update <= end and 1 <= header["layers"] <= len(specs) and curves.interval > 0):
        raise LabError("it is damaged: its counters contradict each other.")
    layers = tuple(read_layer(arrays, f"layer{depth}", specs[depth]) for depth in range(header["layers"]))
    top = layers[-1]
    velocities = _read_velocities(arrays, top)
    cut = {
        name: _read_cut(arrays, name, settings, data, radius, most_bytes) for name, radius in header["attic"].items()
    }
    chains = _read_chains(arrays, "chains", top, settings.batch_size) if "chains/hidden" in arrays else None
    ladder = _read_ladder(header["ladder"], arrays, top, settings) if "ladder" in header else None
    learned_at = None
    if "learned_at" in header:
        radius, lateral_radius = map(int, header["learned_at"])
        learned_at = radius, lateral_radius
    return RunState(settings, data, layers, update, (start, end), curves, chains, velocities, cut, learned_at, ladder)


def _read_velocities(arrays: Any, top: Layer) -> dict[str, np.ndarray]:
    possible: dict[str, tuple[Windows | None, tuple[int, ...]]] = {STEPS: (None, (1,))}
    for name, values in top.arrays().items():
        for stored in (name, *(f"{moment}/{name}" for moment in MOMENTS)):
            possible[stored] = _stencils(top).get(name), values.shape
    return {
        name: _unpacked(arrays, f"velocity/{name}", *layout)
        for name, layout in possible.items()
        if f"velocity/{name}" in arrays
    }


def _read_history(about: dict[str, Any], arrays: Any) -> Curves:
    rows = _unpacked_rows(arrays["history"])
    points = tuple(CurvePoint(int(update), *values) for update, *values in rows)
    marks = tuple(CurveMark(int(update), str(topic), str(text)) for update, topic, text in about["marks"])
    return Curves(points, marks, int(about["interval"]))


def _unpacked_rows(table: np.ndarray) -> list[list[float]]:
    if not np.isfinite(table).all():
        raise LabError("it is damaged: its curves hold values that are not finite.")
    return table.astype(np.float64).tolist()


def _read_cut(arrays: Any, name: str, settings: Settings, data: Dataset, radius: int, most_bytes: int) -> Stencils:
    wider = settings.changed({"radius" if name == "weights" else "lateral_radius": radius})
    windows = _stencils(layer_specs(wider, data.shape, most_bytes)[0].blank())[name]
    if windows is None:
        raise LabError(f"it is damaged: it keeps cut {name}, which this model cannot have.")
    return Stencils(windows, _unpacked(arrays, f"attic/{name}", windows, windows.shape))


def _read_ladder(about: dict[str, Any], arrays: Any, top: Layer, settings: Settings) -> StoredLadder:
    rungs, swaps = int(about["rungs"]), SwapRates(tuple(map(float, about["rates"])), int(about["steps"]))
    rates_fit = len(swaps.rates) in (0, settings.rungs - 1) and all(0 <= rate <= 1 for rate in swaps.rates)
    if settings.algorithm != "tempering" or not rates_fit or swaps.steps < 0:
        raise LabError("it is damaged: its ladder of temperatures contradicts its settings.")
    hot = (_read_chains(arrays, f"rung{number}", top, settings.batch_size) for number in range(1, 1 + rungs))
    return StoredLadder(tuple(compact_chains(rung, top) for rung in hot), swaps)


def _read_chains(arrays: Any, prefix: str, top: Layer, count: int) -> StoredChains:
    visible, hidden = (
        np.pad(
            _unpacked(arrays, f"{prefix}/{name}", None, (*side.grid, count)),
            [(0, 0)] * 3 + [(0, lanes_for(count) - count)],
        )
        for name, side in zip(SIDES, (top.visible, top.hidden), strict=True)
    )
    return visible, hidden


def dense_arrays(layers: tuple[Layer, ...]) -> dict[str, np.ndarray]:
    """W, L and the biases; I, `sigma` and the pooling size where there are any. Layer 2 has `W_2`, and so on."""
    entries = sum((layer.visible.grid.size + layer.hidden.grid.size) ** 2 for layer in layers)
    if entries > _MOST_EXPORTED_ENTRIES:
        raise LabError(
            f"As dense matrices this model would take up to {4 * entries / 2**30:,.0f} GB; the limit is 2 GB."
        )
    exported: dict[str, np.ndarray] = {}
    for depth, layer in enumerate(layers, 1):
        visible, hidden = layer.visible, layer.hidden
        arrays = {
            "W": layer.windows.to_matrix(layer.weights),
            "L": np.zeros((hidden.grid.size, hidden.grid.size), np.float32),
            "visible_bias": visible.bias.flatten(),
            "hidden_bias": hidden.bias.flatten(),
        }
        for name, side in (("I", visible), ("L", hidden)):
            if side.neighbours:
                arrays[name] = side.neighbours.to_matrix(side.laterals)
        if visible.is_gaussian:
            variance = visible.variance.flatten()
            arrays["W"] *= variance[:, None]
            arrays |= {"visible_bias": variance * arrays["visible_bias"], "sigma": np.sqrt(variance)}
        if hidden.pool > 1:
            arrays["pool"] = np.array(hidden.pool)
        exported |= {name if depth == 1 else f"{name}_{depth}": values for name, values in arrays.items()}
    return exported
