"""Every setting of a run, declared once. Flags, controls and saved runs all derive from this."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from param import Boolean, Integer, Number, Selector, String

from ..errors import LabError
from .declarations import check_fields, declare, parameters_of, read_value

MODELS = ("rbm", "lrbm", "lsrbm", "srbm", "crbm")
LOCAL_MODELS = MODELS[1:]
LATERAL_MODELS = ("lsrbm", "srbm")
_MAY_HAVE_LATERALS = ("lrbm", *LATERAL_MODELS)
MOST_LAYERS = 6
_OF_FILTERS = ("hidden", "maps", "stride", "radius", "periodic")
LADDER = ("rungs", "hottest")
# Score matching reads none of these.
_OF_SAMPLING = ("gibbs_steps", "momentum", "centring", "sparsity", "sparsity_strength")
# The learning rate follows this power of the share of the plan that is left.
SCHEDULES = {"cubic": 3, "linear": 1, "constant": 0}


def _setting(
    kind: Any, default: Any, label: str, doc: str, live: bool = False, models: tuple[str, ...] = MODELS, **details: Any
) -> Any:
    """A `live` setting applies to a run in progress; any other needs a new run. Only `models` use it."""
    return declare(kind, default, label, doc, metadata={"live": live, "models": models}, **details)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a run, but for its data. Make one with `presets.settings_for`, and vary it with `changed`."""

    model: str = _setting(
        Selector,
        "lsrbm",
        "Model",
        "Dense (rbm), local (lrbm), local with laterals among the hidden units (lsrbm) "
        "or among the pixels (srbm), or convolutional (crbm), which brings its own radius and learning rate.",
        objects=list(MODELS),
    )
    pad: int | None = _setting(
        Integer,
        None,
        "Padding",
        "Blank pixels added on each side. Unless given: 2 for binary 28×28 images, else 0.",
        bounds=(0, 64),
    )
    visible: str = _setting(
        Selector,
        "binary",
        "Visible units",
        "Pixels are on or off (binary), or real numbers (gaussian), which suit photographs and bring their own "
        "learning rate.",
        objects=["binary", "gaussian"],
    )
    sigma: float | None = _setting(
        Number,
        None,
        "Pixel noise σ",
        "The standard deviation of a Gaussian pixel, given the hidden units. Unless given: that of the data.",
        bounds=(0.001, 1000),
        softbounds=(0.05, 2),
        step=0.05,
    )
    learn_sigma: bool = _setting(Boolean, False, "Learn σ", "Each Gaussian pixel's σ is learned too.")
    binarize: str = _setting(
        Selector,
        "sample",
        "Binarisation",
        "Draw each batch's pixels afresh, cut them at ½, or keep them grey.",
        live=True,
        objects=["sample", "threshold", "none"],
    )
    hidden: int = _setting(
        Integer, 256, "Hidden units", "The size of a dense layer.", models=("rbm",), bounds=(1, 65536)
    )
    dense: bool = _setting(
        Boolean,
        False,
        "Dense filters",
        "A model with laterals has a dense layer in place of maps. In an lsrbm, laterals then join all its units.",
        models=LATERAL_MODELS,
    )
    maps: int = _setting(Integer, 4, "Maps", "Hidden units at each position.", models=LOCAL_MODELS, bounds=(1, 256))
    stride: int = _setting(
        Integer, 2, "Stride", "Pixels from one position to the next.", models=LOCAL_MODELS, bounds=(1, 64)
    )
    radius: int = _setting(
        Integer,
        6,
        "Impact radius r",
        "A hidden unit sees a window of 2r − 1 pixels a side.",
        live=True,
        models=LOCAL_MODELS,
        bounds=(1, 640),
        softbounds=(1, 16),
    )
    lateral_radius: int = _setting(
        Integer,
        8,
        "Lateral radius r′",
        "A unit talks to a window of 2r′ − 1 cells a side in its own map; 0 or 1 means none.",
        live=True,
        models=_MAY_HAVE_LATERALS,
        bounds=(0, 640),
        softbounds=(0, 16),
    )
    periodic: bool = _setting(
        Boolean,
        False,
        "Periodic",
        "Windows and laterals wrap around the image's borders, as on a torus.",
        models=LOCAL_MODELS,
    )
    pool: int = _setting(
        Integer, 2, "Pooling", "At most one unit is on in each block of this side.", models=("crbm",), bounds=(1, 16)
    )
    above: str = _setting(
        String,
        "",
        "Layers above",
        "A stack's further layers, trained in turn: 8r5 is 8 maps of radius 5, and 256 is 256 dense "
        "units. Separate them by commas.",
    )
    inference: str = _setting(
        Selector,
        "mean-field",
        "Inference",
        "How units with laterals are inferred: by damped mean field, or by sequential Gibbs sampling.",
        live=True,
        models=LATERAL_MODELS,
        objects=["mean-field", "gibbs"],
    )
    damping: float = _setting(
        Number,
        0.2,
        "Damping α",
        "The share of the old state that a mean-field iteration keeps.",
        live=True,
        models=LATERAL_MODELS,
        bounds=(0, 0.99),
        softbounds=(0, 0.95),
        step=0.05,
    )
    iterations: int = _setting(
        Integer,
        5,
        "Iterations",
        "Mean-field iterations in each inference.",
        live=True,
        models=LATERAL_MODELS,
        bounds=(1, 200),
        softbounds=(1, 20),
    )
    algorithm: str = _setting(
        Selector,
        "pcd",
        "Algorithm",
        "Chains persist between updates (pcd), restart at the data (cd), or persist and swap with hotter copies "
        "(tempering). Gaussian pixels can also learn without chains, by denoising (score).",
        live=True,
        objects=["pcd", "cd", "tempering", "score"],
    )
    rungs: int = _setting(
        Integer,
        10,
        "Rungs",
        "Tempering keeps a copy of each chain at this many temperatures.",
        live=True,
        bounds=(2, 256),
        softbounds=(2, 32),
    )
    hottest: float = _setting(
        Number,
        2.0,
        "Hottest rung",
        "Tempering's highest temperature. Lower it, or add rungs, if swaps are rare.",
        live=True,
        bounds=(1, 100),
        softbounds=(1, 10),
        step=0.1,
    )
    gibbs_steps: int = _setting(
        Integer,
        1,
        "Gibbs steps k",
        "Steps that the chains take in each update.",
        live=True,
        bounds=(1, 1000),
        softbounds=(1, 25),
    )
    batch_size: int = _setting(
        Integer, 64, "Batch size", "Images in each update, and as many chains.", bounds=(1, 8192)
    )
    updates: int = _setting(
        Integer, 4000, "Updates", "The planned length of training, for each layer.", live=True, bounds=(0, 10**9)
    )
    learning_rate: float = _setting(
        Number,
        0.2,
        "Learning rate",
        "The step size at the start of training.",
        live=True,
        bounds=(0, 100),
        softbounds=(0, 0.5),
        step=0.01,
    )
    schedule: str = _setting(
        Selector,
        "cubic",
        "Schedule",
        "The learning rate falls to 0 over the planned length, soon and with a long tail (cubic) "
        "or evenly (linear), or it stays.",
        live=True,
        objects=list(SCHEDULES),
    )
    lateral_rate: float = _setting(
        Number,
        0.15,
        "Lateral rate κ",
        "The laterals' learning rate, as a share of the filters'.",
        live=True,
        models=LATERAL_MODELS,
        bounds=(0, 10),
        step=0.05,
    )
    momentum: float = _setting(
        Number,
        0.0,
        "Momentum",
        "The share of the last change that is added to the next.",
        live=True,
        bounds=(0, 0.99),
        step=0.05,
    )
    weight_decay: float = _setting(
        Number,
        0.0,
        "Weight decay",
        "Pulls filters and laterals towards zero; biases are spared.",
        live=True,
        bounds=(0, 1),
        step=0.0001,
    )
    centring: bool = _setting(
        Boolean,
        True,
        "Centring",
        "Learn from deviations from each unit's mean. Off is the paper's rule.",
        live=True,
        models=MODELS[:4],
    )
    sparsity: float = _setting(
        Number,
        0.02,
        "Sparsity target",
        "The mean activity that hidden biases are pushed towards.",
        live=True,
        bounds=(0, 1),
        step=0.005,
    )
    sparsity_strength: float = _setting(
        Number,
        0.0,
        "Sparsity strength",
        "How hard they are pushed; 0 is not at all.",
        live=True,
        bounds=(0, 100),
        step=0.5,
    )
    seed: int = _setting(Integer, 0, "Seed", "The same seed repeats a run exactly.", bounds=(0, 2**32 - 1))
    # It changes what views infer and never what is learned, so no file, flag or sweep has it.
    inhibition: float = _setting(
        Number,
        0.0,
        "Inhibition g",
        "Subtracted from each unit's laterals to its 8 nearest neighbours.",
        live=True,
        models=_MAY_HAVE_LATERALS,
        bounds=(0, 3),
        step=0.1,
    )

    def __post_init__(self) -> None:
        check_fields(self, _PARAMETERS)

    @property
    def is_dense(self) -> bool:
        """Whether the first layer is `hidden` units that each see the whole image."""
        return self.model == "rbm" or (self.dense and self.model in LATERAL_MODELS)

    def values(self) -> dict[str, Any]:
        """The settings of `DECLARED` by name, as files and the public interface hold them."""
        return {name: getattr(self, name) for name in DECLARED}

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A checked copy. Values may be given as text. An LRBM that is given laterals becomes an LSRBM."""
        given = {name: read_value(DECLARED, name, value) for name, value in changes.items()}
        values = self.values() | given
        if given.get("lateral_radius", 0) > 1 and values["model"] not in LATERAL_MODELS:
            if "model" in given or values["model"] != "lrbm":
                raise LabError(f"The model {values['model']} has no laterals: use lsrbm, or lateral_radius 0.")
            values["model"] = "lsrbm"
        if values["model"] not in LATERAL_MODELS:
            values["lateral_radius"] = 0
        elif self.model not in LATERAL_MODELS and "lateral_radius" not in given:
            values["lateral_radius"] = DECLARED["lateral_radius"].default
        layers_above(values["above"])
        _check_units(values)
        # Checking every value a second time would be much of what a slider's move costs the server.
        vars(changed := copy(self)).update(values)
        return changed

    def with_inhibition(self, strength: Any) -> "Settings":
        """A copy with that neighbour inhibition g, which is checked and may be given as text."""
        return replace(self, inhibition=strength)

    def uses(self, name: str) -> bool:
        """Whether any layer of the model reads that setting. This is the only rule for what a model ignores."""
        if name in ("sigma", "learn_sigma", "binarize"):
            return (self.visible == "gaussian") != (name == "binarize")
        if name in _OF_SAMPLING and self.algorithm == "score" and not self.above:
            return False
        if name in LADDER:
            return self.algorithm == "tempering"
        model = "rbm" if self.is_dense and name in _OF_FILTERS else self.model
        if model in _PARAMETERS[name].metadata["models"] or (name == "centring" and self.visible == "gaussian"):
            return True
        return name in ("stride", "periodic") and any(radius for _, radius in layers_above(self.above))

    @property
    def chain_batches(self) -> int:
        """How many batches of chains training moves: tempering has one on each rung."""
        return self.rungs if self.algorithm == "tempering" else 1

    def used_names(self) -> list[str]:
        """The settings of training that the model `uses`."""
        return list(filter(self.uses, DECLARED))


_PARAMETERS = parameters_of(Settings)
# The settings of training, each as its `param` parameter.
DECLARED = {name: parameter for name, parameter in _PARAMETERS.items() if name != "inhibition"}


def stored_settings(values: Mapping[str, Any]) -> Settings:
    """The checked settings that a file holds. Those that are newer than the file take their defaults.

    So the default of a new setting must be what the lab did before it had that setting.
    """
    return Settings().changed(values)


def _check_units(values: Mapping[str, Any]) -> None:
    """Refuse the combinations with Gaussian units, or with score matching, that make no sense."""
    is_gaussian, by_score = values["visible"] == "gaussian", values["algorithm"] == "score"
    if is_gaussian and values["model"] == "srbm":
        raise LabError("The model srbm has laterals among binary pixels, so visible cannot be gaussian: use lsrbm.")
    if by_score and not is_gaussian:
        raise LabError("The algorithm score needs real-valued pixels: set visible to gaussian, or use pcd.")
    if by_score and values["lateral_radius"] > 1:
        raise LabError(
            "The algorithm score cannot train laterals: set algorithm to pcd first, or keep lateral_radius 0."
        )
    if by_score and values["learn_sigma"]:
        raise LabError("The algorithm score adds noise of a fixed sigma: turn learn_sigma off, or use pcd.")


def is_live(name: str) -> bool:
    """Whether that setting can change during a run."""
    return _PARAMETERS[name].metadata["live"]


def layers_above(text: str) -> list[tuple[int, int | None]]:
    """(maps, radius) for each local layer, and (units, None) for each dense one."""
    layers: list[tuple[int, int | None]] = []
    for part in re.findall(r"[^,;+\s]+", text):
        match = re.fullmatch(r"([1-9][0-9]{0,4})(?:r([1-9][0-9]{0,2}))?", part, re.IGNORECASE)
        if not match:
            raise LabError(f"above cannot hold {part!r}: write 8r5 for 8 maps of radius 5, or 256 for a dense layer.")
        layers.append((int(match[1]), int(match[2]) if match[2] else None))
    if len(layers) >= MOST_LAYERS:
        raise LabError(f"above names {len(layers)} layers, but a stack holds at most {MOST_LAYERS} in all.")
    return layers
