"""Saved networks. docs/finetuning.md describes the format."""

import math
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import LabError
from ..io.archive import open_npz, read_header, replacing, write_archive
from ..io.data.whitening import Whitening
from ..io.formats import Format
from ..training.settings import layers_above, stored_settings
from .network import Architecture, NeuralNetwork
from .prediction import Score
from .recipe import recipe_for
from .training import ErrorPoint, Finetuned

FORMAT = Format("lrbm-network", 2, "saved network")


def write_network(finetuned: Finetuned, file: IO[bytes], compress: bool = True) -> None:
    architecture, scores = finetuned.network.architecture, {"validation": finetuned.validation, "test": finetuned.test}
    header = {
        "settings": architecture.settings.values(),
        "image_shape": architecture.image_shape,
        "depth": architecture.depth,
        "classes": architecture.classes,
        "recipe": finetuned.recipe.values(),
        "update": finetuned.update,
        "curve": finetuned.curve,
        **{part: score and score.facts() for part, score in scores.items()},
    }
    whitening = architecture.whitening
    arrays = {"whitening_mean": whitening.mean, "whitening_gains": whitening.gains} if whitening else {}
    if architecture.are_patches:
        arrays["patches"] = np.array(architecture.image_shape[:1], np.int64)
    for at, link in enumerate(finetuned.network.links):
        arrays[f"link{at}/weights"], arrays[f"link{at}/bias"] = link.weights[link.windows.mask()], link.bias
    write_archive(file, FORMAT, header, arrays, compress)


def save_network(finetuned: Finetuned, path: Path, compress: bool = True) -> None:
    """Write a saved network in one atomic step."""
    with replacing(path) as file:
        write_network(finetuned, file, compress)


def load_network(source: Path | IO[bytes], name: str | None = None) -> Finetuned:
    """Read and check a saved network. `name` stands for it in messages."""
    with open_npz(source, name or str(source)) as arrays:
        header = read_header(arrays, FORMAT)
        recipe, architecture = recipe_for(header["recipe"]), _read_architecture(header, arrays)
        if bool(architecture.classes) != (recipe.task == "classify"):
            raise LabError("it is damaged: its task contradicts its classes.")
        links = architecture.blank(1)
        for at, link in enumerate(links):
            link.weights[link.windows.mask()] = _read(arrays, f"link{at}/weights", (int(link.windows.mask().sum()),))
            link.bias[...] = _read(arrays, f"link{at}/bias", link.bias.shape)
        curve = tuple(ErrorPoint(int(update), *map(_read_number, values)) for update, *values in header["curve"])
        scores = (_read_score(header[part], architecture) for part in ("validation", "test"))
        return Finetuned(NeuralNetwork(architecture, links), recipe, int(header["update"]), curve, *scores)


def _read_architecture(header: dict[str, Any], arrays: Any) -> Architecture:
    settings, depth = stored_settings(header["settings"]), int(header["depth"])
    height, width, *colours = shape = tuple(map(int, header["image_shape"]))
    whitening = Whitening(arrays["whitening_mean"], arrays["whitening_gains"]) if "whitening_gains" in arrays else None
    fits = min(height, width) >= 1 and colours in ([], [3]) and (not whitening or whitening.gains.shape == shape)
    if not fits or not 1 <= depth <= 1 + len(layers_above(settings.above)):
        raise LabError("it is damaged: its sizes contradict each other.")
    classes = tuple(map(str, header["classes"] or ())) or None
    return Architecture(settings, shape, depth, classes, whitening, "patches" in arrays)


def _read(arrays: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    values = arrays[name].astype(np.float32, casting="same_kind")
    if values.shape != shape or not np.isfinite(values).all():
        raise LabError(f"it is damaged: {name} should hold {math.prod(shape):,} finite numbers.")
    return values


def _read_number(value: Any) -> Any:
    return None if value is None else float(value)


def _read_score(facts: dict[str, Any] | None, architecture: Architecture) -> Score | None:
    if facts is None:
        return None
    classes = len(architecture.classes or ())
    confusion = np.array(facts["confusion"], np.int64).reshape(classes, classes) if classes else None
    return Score(int(facts["images"]), float(facts["loss"]), float(facts["error"]), confusion)
