"""What hidden units look at: their windows, their filters at each depth, and their lateral interactions."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job
from lrbm.engine.model import projection
from lrbm.engine.model.geometry import Grid, Windows
from lrbm.engine.model.layer import Layer
from lrbm.engine.training.state import RunState

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values
from . import models

_SHOWN = 8
_PATCH = 5
_SIGNS = "Red turns a pixel on, blue turns it off. Each picture has its own scale."
_SIDES = (16, 32, 64, 128, 256)


def central_units(grid: Grid, count: int, seed: int = 0) -> list[int]:
    """Units from all maps, away from the border, where digits have no ink."""
    random = np.random.default_rng(seed)
    rows, columns = (random.integers(side // 3, side - side // 3, count) for side in grid[1:])
    units = np.ravel_multi_index((np.arange(count) % grid.maps, rows, columns), grid)
    return units[: grid.size].tolist()


def show_filters(outputs: Outputs, state: RunState, count: int = _SHOWN) -> None:
    top = state.layers[-1]
    if top.windows.shared and len(state.layers) == 1:
        pixels = top.weights[:count, top.hidden.grid.height // 2, top.hidden.grid.width // 2, 0]
    else:
        pixels = projection.filters(state.layers, central_units(top.hidden.grid, count))
    figure = figures.images("Filters", _SIGNS, pixels, min(len(pixels), _SHOWN), limit=figures.peaks(pixels))
    outputs.show("filters", figure, state.update)


def _locality(pixels: np.ndarray) -> float:
    """The mean share of a filter's squared weights that lies in its strongest 5×5 patch."""
    squares, side = np.square(pixels), min(_PATCH, *pixels.shape[1:])
    patches = np.lib.stride_tricks.sliding_window_view(squares, (side, side), axis=(1, 2)).sum(axis=(3, 4))
    return float((patches.max(axis=(1, 2)) / squares.sum(axis=(1, 2))).mean())


def _growth_of_filters(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    times, shares = [], []

    def watch(state: RunState) -> None:
        show_filters(outputs, state, 2 * _SHOWN)
        if state.update:
            times.append(state.update)
            shares.append(_locality(projection.filters(state.layers, central_units(state.layers[-1].hidden.grid, 64))))
            note, axes = "The share of a filter's squared weights in its strongest 5×5 patch.", ("update", "share")
            outputs.show("locality", figures.curves("Locality", note, axes, figures.line("", times, shares), log="x"))

    yield from models.trained(values, seed, watch)
    if not shares:
        raise LabError("This experiment needs at least one update.")
    outputs.report(early=shares[0], late=shares[-1])


def _counting(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    def connections(side: int) -> Windows:
        image = Grid(1, side, side)
        return Windows(image, image.shrunk(values["maps"], values["stride"]), values["stride"], values["radius"])

    local = [connections(side).count for side in _SIDES]
    dense = [side**2 * connections(side).target.size for side in _SIDES]
    lines = figures.line("dense", _SIDES, dense), figures.line("local", _SIDES, local)
    note, axes = "Both have the same number of hidden units.", ("image side, pixels", "weights")
    outputs.show("weights", figures.curves("Weights", note, axes, *lines, log="y", timed=False))
    small = connections(32)
    places = [(0, small.target.height * at // 4, small.target.width * at // 4) for at in range(4)]
    units = [int(np.ravel_multi_index(place, small.target)) for place in places]
    pixels = np.stack([small.picture(small.mask().astype(np.float32), unit)[0] for unit in units])
    outputs.show("windows", figures.images("Impact areas", "What four units see of a 32×32 image.", pixels, 4))
    outputs.report(dense_32=dense[1], local_32=local[1], dense_256=dense[4], local_256=local[4])
    outputs.report(dense_growth=dense[2] / dense[1], local_growth=local[2] / local[1])
    yield 1


def _reach(layers: Sequence[Layer]) -> int:
    """The side of the impact area of the top layer's middle unit."""
    ones = [replace(layer, weights=layer.windows.mask().astype(np.float32)) for layer in layers]
    grid = layers[-1].hidden.grid
    area = projection.filters(ones, [grid.height // 2 * grid.width + grid.width // 2])[0]
    return int(area.any(axis=0).sum())


def _depths(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    layers = (yield from models.trained(values, seed)).layers
    stacks = [layers[:depth] for depth in range(1, len(layers) + 1)]
    units = [np.resize(central_units(stack[-1].hidden.grid, _SHOWN, seed), _SHOWN).tolist() for stack in stacks]
    pixels = np.concatenate([projection.filters(*pair) for pair in zip(stacks, units, strict=True)])
    note = f"A row for each layer, the lowest first. {_SIGNS}"
    outputs.show(
        "filters", figures.images("Filters, projected down", note, pixels, _SHOWN, limit=figures.peaks(pixels))
    )
    outputs.report(**{f"reach_{depth}": _reach(layers[:depth]) for depth in (1, 2, 3)})


def _interactions(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    layers = (yield from models.trained(values, seed)).layers[:1]
    windows, grid = layers[0].windows, layers[0].hidden.grid
    units = central_units(grid, 5, seed)
    if (lateral := projection.lateral_interactions(layers, units)) is None:
        raise LabError("This model has no laterals among its hidden units.")
    pixels, boxes, outside = np.concatenate([projection.filters(layers, units), lateral]), [], np.abs(lateral)
    for at, unit in enumerate(units):
        _, row, column = np.unravel_index(unit, grid)
        for (top, bottom, _), (left, right, _) in itertools.product(windows.pieces(1)[row], windows.pieces(2)[column]):
            boxes += [(image, top, left, bottom - top, right - left) for image in (at, at + len(units))]
            outside[at, top:bottom, left:right] = 0
    title, note = "Top: filters. Below: their lateral interactions", f"The frame is the unit's window. {_SIGNS}"
    outputs.show(
        "interactions", figures.images(title, note, pixels, len(units), limit=figures.peaks(pixels), boxes=boxes)
    )
    outputs.report(outside=outside.sum() / max(np.abs(lateral).sum(), 1e-30))


EXPERIMENTS = {
    "filters": Experiment(
        _growth_of_filters,
        models.SETTINGS,
        ("filters", "locality"),
        {"early": Number("Locality early on", ".0%"), "late": Number("Locality at the end", ".0%")},
        clock="update",
        resolve=models.resolve,
    ),
    "counting": Experiment(
        _counting,
        {name: models.SETTINGS[name] for name in ("maps", "stride", "radius")},
        ("windows", "weights"),
        {
            **{
                f"{kind}_{side}": Number(f"{kind.title()} weights at {side}×{side}", ",.0f")
                for kind in ("dense", "local")
                for side in (32, 256)
            },
            "dense_growth": Number("Dense, from 32×32 to 64×64", ".1f"),
            "local_growth": Number("Local, from 32×32 to 64×64", ".1f"),
        },
        seeded=False,
        explore={"preset": "lrbm"},
    ),
    "depths": Experiment(
        _depths,
        models.SETTINGS,
        ("filters",),
        {f"reach_{depth}": Number(f"Impact area in layer {depth}, pixels a side", ".0f") for depth in (1, 2, 3)},
        resolve=models.resolve,
    ),
    "interactions": Experiment(
        _interactions,
        models.SETTINGS,
        ("interactions",),
        {"outside": Number("Interaction outside the window", ".0%")},
        resolve=models.resolve,
    ),
}
