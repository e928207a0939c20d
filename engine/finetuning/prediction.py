"""Using a network: class probabilities, codes, reconstructions, and its score on many images.

Images have shape (count, height, width[, 3]), with or without the padding: uint8 in 0–255, or numbers in 0–1. Any
whitening is applied to them and undone here, but `scoring` takes a data set's own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import LabError
from ..io.data import from_grids
from ..io.data.dataset import in_unit_range
from ..io.data.whitening import within_margin
from ..jobs import Job
from ..kernels import host_backend
from ..kernels.backend import Array, HostBackend, lanes_for
from .network import CODE_UNITS, Link, NeuralNetwork
from .propagation import Forward

_CHUNK = 64


@dataclass(frozen=True, eq=False)
class Score:
    """How well a network does on a set of images."""

    count: int  # of images
    loss: float  # cross-entropy in nats an image; for Gaussian pixels, half the squared error
    error: float  # the share of wrong labels, or an autoencoder's mean squared error a pixel
    confusion: np.ndarray | None = None  # counts: a row for each true class, a column for each predicted one

    def facts(self) -> dict[str, Any]:
        """As JSON holds it."""
        confusion = None if self.confusion is None else self.confusion.tolist()
        return {"images": self.count, "loss": self.loss, "error": self.error, "confusion": confusion}


def _chunks(
    backend: HostBackend, links: Sequence[Link], images: np.ndarray, chosen: np.ndarray
) -> Iterator[tuple[np.ndarray, Array, Forward]]:
    """Pass `images[chosen]` through `links`: each chunk's indices, its batch, and the last link's activity."""
    size = min(_CHUNK, lanes_for(len(chosen)))
    passes, batch = [Forward(backend, link, size) for link in links], backend.batch(links[0].windows.source, size)
    for start in range(0, len(chosen), size):
        indices = chosen[start : start + size]
        backend.load(images, np.resize(indices, size), batch)
        _through(passes, batch)
        yield indices, batch, passes[-1]


def _through(passes: Sequence[Forward], batch: Array) -> Array:
    for forward in passes:
        batch = forward(batch)
    return batch


def _outputs(network: NeuralNetwork, links: Sequence[Link], images: np.ndarray) -> np.ndarray:
    bare, whitening = network.architecture.image_shape, network.architecture.whitening
    if images.shape[1:] not in (bare, network.padded_shape) or not len(images):
        raise LabError(f"images must have shape (N, {', '.join(map(str, bare))}), not {images.shape}.")
    if whitening:
        images = within_margin(in_unit_range(images), bare, whitening.applied, 0)
    backend, images = host_backend(), np.ascontiguousarray(images, None if images.dtype == np.uint8 else np.float32)
    chunks = _chunks(backend, links, images, np.arange(len(images)))
    return np.concatenate([backend.unpack(last.output, len(indices)) for indices, _, last in chunks])


def _require_autoencoder(network: NeuralNetwork) -> None:
    if not network.decoder:
        raise LabError("This network is a classifier, which has no code: fine-tune with the task autoencode.")


def class_probabilities(network: NeuralNetwork, images: np.ndarray) -> np.ndarray:
    """(count, classes)"""
    if network.decoder:
        raise LabError("This network is an autoencoder, which has no classes: fine-tune with the task classify.")
    return _outputs(network, network.links, images)[:, :, 0, 0]


def encode(network: NeuralNetwork, images: np.ndarray) -> np.ndarray:
    """Each image's code: (count, 2)."""
    _require_autoencoder(network)
    return _outputs(network, network.encoder, images)[:, :, 0, 0]


def decode(network: NeuralNetwork, codes: np.ndarray) -> np.ndarray:
    """The padded image of each code: (count, height, width[, 3]) in 0–1."""
    _require_autoencoder(network)
    if codes.ndim != 2 or codes.shape[1] != CODE_UNITS or not len(codes):
        raise LabError(f"codes must have shape (N, {CODE_UNITS}), not {codes.shape}.")
    backend, images = host_backend(), []
    for start in range(0, len(codes), _CHUNK):
        chunk = codes[start : start + _CHUNK, :, None, None]
        passes = [Forward(backend, link, len(chunk)) for link in network.decoder]
        images.append(backend.unpack(_through(passes, backend.pack(chunk)), len(chunk)))
    decoded, bare, whitening = (
        from_grids(np.concatenate(images)),
        network.architecture.image_shape,
        network.architecture.whitening,
    )
    return (within_margin(decoded, bare, whitening.undone, whitening.mean) if whitening else decoded).clip(0, 1)


def reconstruct(network: NeuralNetwork, images: np.ndarray) -> np.ndarray:
    return decode(network, encode(network, images))


def scoring(
    backend: HostBackend, network: NeuralNetwork, images: np.ndarray, labels: np.ndarray | None, chosen: np.ndarray
) -> Job[Score]:
    """The score on `images[chosen]`, which are a data set's. An autoencoder needs no labels."""
    classes = len(network.architecture.classes or ())
    loss, squares, done, confusion = 0.0, 0.0, 0, np.zeros((classes, classes), np.int64)
    for indices, batch, last in _chunks(backend, network.links, images, chosen):
        count = len(indices)
        field = last.units.field[..., :count].reshape(-1, count)
        if classes and labels is not None:
            loss += _label_loss(field, labels[indices])
            np.add.at(confusion, (labels[indices], field.argmax(axis=0)), 1)
        else:
            pixels = batch[..., :count].reshape(-1, count)
            squares += (new := float(np.square(last.output[..., :count].reshape(-1, count) - pixels).sum()))
            loss += new / 2 if last.link.activation == "linear" else _pixel_loss(field, pixels)
        done += count
        yield done / len(chosen)
    if classes:
        return Score(done, loss / done, (done - int(confusion.trace())) / done, confusion)
    return Score(done, loss / done, squares / (done * network.grid.size))


def _label_loss(field: np.ndarray, labels: np.ndarray) -> float:
    """Σ −log softmax(x)[label]"""
    shifted = field - field.max(axis=0)
    return float((np.log(np.exp(shifted).sum(axis=0)) - shifted[labels, np.arange(len(labels))]).sum())


def _pixel_loss(field: np.ndarray, pixels: np.ndarray) -> float:
    """Σ −v·log σ(x) − (1 − v)·log σ(−x) = Σ softplus(x) − v·x, in a form that cannot overflow."""
    return float((np.maximum(field, 0) + np.log(1 + np.exp(-np.abs(field))) - pixels * field).sum())
