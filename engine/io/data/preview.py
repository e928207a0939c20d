"""What a person is told and shown about their data before training."""

from typing import Any

import numpy as np

from .collection import NO_LABEL, Data, in_unit_range
from .dataset import in_colour
from .entries import shown
from .pixels import in_grey

_CLASSES_LISTED = 12
_IMAGES_FOR_THE_MEAN = 2000


def examples(data: Data, count: int) -> np.ndarray:
    """The indices of at most that many images, evenly spaced: files are often sorted by label."""
    count = min(count, len(data))
    return np.arange(count) * len(data) // count


def drawn_examples(data: Data, count: int) -> np.ndarray:
    """Those `examples`, as `Dataset.drawn` gives them."""
    images = in_unit_range(data._pixels[examples(data, count)])
    return in_colour(images) if data._is_photographic else images


def _sample(data: Data) -> np.ndarray:
    return in_unit_range(data._pixels[examples(data, min(_IMAGES_FOR_THE_MEAN, 1 + 2**21 // data._pixels[0].size))])


def are_photographs(data: Data) -> bool:
    """Whether the images are smooth and spread over the greys, unlike strokes on a plain ground."""
    images = in_grey(_sample(data))
    low, high = np.quantile(images, [0.25, 0.75])
    if min(data.shape[:2]) < 16 or high - low < 0.1 or ((images > 0.05) & (images < 0.95)).mean() < 0.6:
        return False
    return bool(np.abs(np.diff(images)).mean() < 0.6 * images.std())


def are_like_drawings(data: Data) -> bool:
    """Whether they are mostly black and white, or a plain dark or light ground, as hardly any photograph is."""
    images = in_grey(_sample(data))
    ground = float(np.median(images))
    is_plain = not 0.04 < ground < 0.65 and (np.abs(images - ground) < 0.06).mean() > 0.55
    return bool(is_plain or (np.abs(images - 0.5) > 0.42).mean() > 0.6)


def is_like_paper(data: Data) -> bool:
    """Whether most pixels are on, as in scans of ink on paper."""
    return not data._is_photographic and bool(_sample(data).mean() > 0.6) and not are_photographs(data)


def advice(data: Data) -> list[str]:
    """What to try with someone's own images, beyond the reader's notes."""
    if data._built_in or not is_like_paper(data):
        return []
    return ["Most pixels are on: for dark ink on a light ground, invert."]


def facts(data: Data) -> dict[str, Any]:
    tested = int(data.is_test.sum())
    counts = [] if data.labels is None else np.bincount(data.labels[data.labels != NO_LABEL]).tolist()
    return {
        "name": data.name,
        "images": len(data),
        "shape": list(data.shape),
        "patches": data._pictures is not None,
        "whitened": data._is_whitened,
        "train": len(data) - tested or tested,
        "test": tested,
        "classes": dict(zip(data.classes, counts, strict=False)),
        "mean": float(data._pixels.mean(dtype=np.float64)) / (255 if data._pixels.dtype == np.uint8 else 1),
        "notes": [*data.notes, *advice(data)],
    }


def describe(found: dict[str, Any]) -> list[str]:
    """`facts` as lines of text."""
    (height, width, *colours), classes = found["shape"], found["classes"]
    parts = f"{found['train']:,} to train on, {found['test']:,} to test on"
    if found["test"] == found["images"]:
        parts = "the same to train and to test on"
    listed = [f"{shown(name, 30)} ({count:,})" for name, count in list(classes.items())[:_CLASSES_LISTED]]
    if len(classes) > _CLASSES_LISTED:
        listed.append("…")
    noun = "patches" if found["patches"] else "images"
    images = "1 image" if found["images"] == 1 else f"{found['images']:,} {noun}"
    how = " in colour" * len(colours) + ", whitened" * found["whitened"]
    kinds = "1 class" if len(classes) == 1 else f"{len(classes):,} classes"
    return [
        f"{found['name']}: {images} of {height}×{width} pixels{how}; {parts}.",
        f"{kinds}: {', '.join(listed)}" if classes else "No labels.",
        *found["notes"],
    ]
