"""Named starting points."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lrbm import assets

from ..errors import LabError
from ..io.data.dataset import Dataset
from ..io.data.whitening import Whitening
from .settings import Settings

DEFAULT_PRESET, RESTORING_PRESET = "lsrbm", "photos-restore"


@dataclass(frozen=True)
class Preset:
    """A named starting point: the settings that differ from the defaults, and the data."""

    title: str
    values: dict[str, Any] = field(default_factory=dict)
    data: str = "mnist"
    reading: dict[str, Any] = field(default_factory=dict)  # the options with which it reads a person's own images
    only_levels: bool = False  # where it whitens them

    def suited(self, data: Dataset) -> Dataset:
        """Data that is read, under its sort of whitening."""
        is_changed = self.only_levels and data.whitening and not data.is_built_in
        return data.whitened(Whitening.levelling(data.shape)) if is_changed else data


_TABLE_1 = {"pad": 0, "updates": 24000, "batch_size": 50, "schedule": "linear"}
# Shared filters know where they are only by the border that cuts them, and without that they cannot tell one digit an
# image from two and none: hence wide windows. They move by the mean over their positions: hence the high rate.
_SHARED_FILTERS = {"radius": 8, "learning_rate": 2}
# Twelve maps need a lower rate, and the border close by. A sparsity target would trap chains in the blank image.
_CONVOLUTIONAL = {
    **{"model": "crbm", **_SHARED_FILTERS, "learning_rate": 1.5, "maps": 12, "pad": 0, "sparsity": 0.008},
    **{"binarize": "threshold", "batch_size": 16, "updates": 1500, "weight_decay": 0.00003},
}
# Edges stand out of the noise only if σ is above the whitened brightness's spread, √3. Below it, filters stay noise.
# Score matching never sees what lies far from the data. Without the decay, chains get caught there in glaring patterns.
_PHOTOGRAPHS = {
    **{"visible": "gaussian", "algorithm": "score", "sigma": 2},
    **{"learning_rate": 0.02, "schedule": "linear", "weight_decay": 0.12},
}


def _for_photographs(title: str, side: int, values: dict[str, Any]) -> Preset:
    return Preset(title, _PHOTOGRAPHS | values, f"patches-{side}", {"patches": side, "colour": True, "whiten": True})


PRESETS = {
    "lsrbm": Preset("LSRBM from the paper"),
    "lrbm": Preset("LRBM from the paper", {"model": "lrbm"}),
    "stack": Preset("Stack of three from the paper", {"model": "lrbm", "above": "8r5,256"}),
    "classroom": Preset(
        "Classroom: a small LSRBM",
        {"radius": 4, "lateral_radius": 5, "binarize": "threshold", "batch_size": 32, "updates": 3000}
        | {"learning_rate": 0.3, "lateral_rate": 0.3},
        "mnist-16",
    ),
    "table1-lrbm": Preset("Table 1: local", {**_TABLE_1, "model": "lrbm", "maps": 2, "learning_rate": 0.4}),
    "table1-rbm": Preset("Table 1: dense, 51 units", {**_TABLE_1, "model": "rbm", "hidden": 51, "learning_rate": 0.2}),
    "mnist-best": Preset(
        "Best likelihood for its size",
        {"model": "lrbm", "pad": 0, "radius": 10, "gibbs_steps": 5, "updates": 800_000}
        | {"learning_rate": 0.15, "schedule": "linear", "weight_decay": 0.00003},
    ),
    "srbm": Preset("Laterals among the pixels", {"model": "srbm", "lateral_radius": 3}),
    "crbm": Preset("Convolutional, with pooling", _CONVOLUTIONAL),
    "cdbn": Preset("Convolutional stack of two", {**_CONVOLUTIONAL, "above": "16r4"}),
    "bars-and-stripes": Preset(
        "Bars and stripes, dense",
        {"model": "rbm", "hidden": 32, "batch_size": 60, "gibbs_steps": 5, "learning_rate": 0.3, "updates": 3000},
        "bars-and-stripes",
    ),
    # At the critical point persistent chains lag far behind the weights. CD's start at the data, in equilibrium.
    "ising": Preset(
        "Ising spins on a torus",
        {"model": "lrbm", "maps": 1, "stride": 1, "radius": 2, "periodic": True, "binarize": "threshold"}
        | {"algorithm": "cd", "gibbs_steps": 15, "learning_rate": 0.8, "updates": 8000},
        "ising",
    ),
    "photos": _for_photographs("Photographs, dense", 8, {"model": "rbm", "hidden": 256, "updates": 10000}),
    "photos-local": _for_photographs(
        "Photographs, local", 16, {"model": "lrbm", "maps": 8, "radius": 4, "sigma": 2.5, "updates": 6000}
    ),
    "photos-crbm": _for_photographs(
        "Photographs, convolutional",
        16,
        {"model": "crbm", "maps": 24, "radius": 5, "sigma": 3, "batch_size": 16, "weight_decay": 0.5},
    ),
    # Whitened, it would learn to remove noise that is far stronger in the slow waves. Its σ is 25.5 / 255 in pixels.
    "photos-restore": Preset(
        "Photographs, for restoring",
        _PHOTOGRAPHS | {"model": "rbm", "hidden": 384, "sigma": 1, "weight_decay": 0.005, "updates": 40000},
        "patches-levelled",
        {"patches": 8, "colour": True, "whiten": True},
        only_levels=True,
    ),
}
PHOTOGRAPH_PRESETS = tuple(name for name, preset in PRESETS.items() if preset.reading)  # the first is the usual one


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise LabError(f"There is no preset {name!r}; choose from {', '.join(PRESETS)}.")
    return PRESETS[name]


def settings_for(preset: str = DEFAULT_PRESET, changes: Mapping[str, Any] | None = None) -> Settings:
    """A preset's settings, with `changes`, which are checked and may be given as text."""
    return Settings().changed(get_preset(preset).values).changed(changes or {})


def with_recipe(preset: str, changes: Mapping[str, Any], settings: Settings | None = None) -> dict[str, Any]:
    """`changes` to `settings`, or to the preset's, as a person means them: a model brings the values that it needs.

    Shared and unshared filters learn badly at each other's rate, and Gaussian pixels diverge at that of binary ones.
    A value that the person gives, or has changed before, stays. A link or a file, which has a value for everything,
    never comes through here.
    """
    before = settings or settings_for(preset)
    old, new = (_usual_for(preset, each) for each in (before, before.changed(changes)))
    return {name: new[name] for name in new if getattr(before, name) == old[name] != new[name]} | dict(changes)


def _usual_for(preset: str, settings: Settings) -> dict[str, Any]:
    """The values that depend on the sort of model: the preset's own, if its model is of the same sort."""
    own = usual = settings_for(preset)
    is_shared = settings.model == "crbm"
    if (own.model == "crbm") != is_shared or own.visible != settings.visible == "binary":
        usual = Settings().changed(_SHARED_FILTERS if is_shared else {})
    values = {name: getattr(usual, name) for name in _SHARED_FILTERS}
    if settings.visible == "gaussian":
        rate = gaussian_rate(settings)
        if usual is own and own.visible == "gaussian" and (own.algorithm == "score") == (settings.algorithm == "score"):
            rate = own.learning_rate * min(1, rate / gaussian_rate(own))
        values["learning_rate"] = float(f"{rate:.3g}")
    if own.algorithm == "score":  # a decay that suits Adam's steps would wipe out what chains learn
        values["weight_decay"] = own.weight_decay if settings.algorithm == "score" and not settings.above else 0.0
    return values


def gaussian_rate(settings: Settings) -> float:
    """A learning rate at which Gaussian pixels do not diverge.

    Nothing squashes a pixel's mean. So if the z hidden units that reach it all vary together, as they do on unwhitened
    photographs, an update overshoots by more than it mends from a rate of 8/z on. Adam's steps have no such limit.
    """
    if settings.algorithm == "score":
        return 0.01
    positions = math.ceil((2 * settings.radius - 1) / settings.stride) ** 2
    if settings.model == "crbm":  # of the units in a pooling block, only one can be on
        return min(0.5, 4 * settings.pool**2 / (settings.maps * positions))
    return min(0.05, 4 / (settings.hidden if settings.model == "rbm" else settings.maps * positions))


def has_pretrained(preset: str) -> bool:
    """Unlike `pretrained_path`, this has a browser fetch nothing."""
    return (assets.FOLDER / "runs" / f"{preset}.npz").is_file()


def pretrained_path(preset: str) -> Path:
    """Where the package keeps that preset's finished run."""
    return assets.path(f"runs/{preset}.npz")
