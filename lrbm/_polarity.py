"""A warning for images that are the negatives of a model's: it remembers its data, but not an `--invert`."""

import numpy as np

from lrbm.engine.finetuning.network import CODE_UNITS, NeuralNetwork
from lrbm.engine.finetuning.prediction import class_probabilities, decode
from lrbm.engine.io.data.collection import in_unit_range
from lrbm.engine.io.data.dataset import Dataset
from lrbm.engine.measures.images import spread_over

from ._warnings import warn

_IMAGES_JUDGED = 256
# How far from ½ a level must lie to be clearly dark or clearly light.
_MARGIN = 0.15


def check_against_data(learned: Dataset, given: Dataset) -> None:
    if given is not learned and not learned.is_photographic and _are_opposite(learned.mean, given.mean):
        _warn(given.name)


def check_against_network(network: NeuralNetwork, pixels: np.ndarray, name: str) -> None:
    """A saved network holds no data, so it is judged by what it does with those images, (N, H, W)."""
    if not pixels.size or network.architecture.settings.visible == "gaussian":  # photographs are light or dark
        return
    images, (height, width) = in_unit_range(spread_over(pixels, _IMAGES_JUDGED)), pixels.shape[1:3]
    if network.decoder:
        typical = decode(network, np.zeros((1, CODE_UNITS), np.float32))[0]
        pad = (len(typical) - height) // 2
        suspect = _are_opposite(typical[pad : pad + height, pad : pad + width], images.mean(axis=0))
    else:
        suspect = _are_opposite(images.mean(axis=0), 1 - images.mean(axis=0)) and _knows_negatives_better(
            network, images
        )
    if suspect:
        _warn(name)


def _are_opposite(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether one mean image is clearly dark and the other clearly light, on the whole or at the border."""

    def levels(image: np.ndarray) -> np.ndarray:
        return np.array([image.mean(), np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]).mean()]) - 0.5

    first, second = levels(ours), levels(theirs)
    return bool(((first * second < 0) & (np.minimum(abs(first), abs(second)) > _MARGIN)).any())


def _knows_negatives_better(classifier: NeuralNetwork, images: np.ndarray) -> bool:
    """Images unlike its own get much the same answer, so that the answers hold little information about them."""

    def entropy(shares: np.ndarray) -> float:
        return float(-(shares * np.log(shares + 1e-12)).sum(axis=-1).mean())

    answers = [class_probabilities(classifier, each) for each in (images, 1 - images)]
    given, negatives = (entropy(each.mean(axis=0)) - entropy(each) for each in answers)
    # Images of one class get the same answer too, but a sure one.
    is_surer = entropy(answers[1]) < entropy(answers[0])
    return is_surer and negatives > max(2 * given, np.log(answers[0].shape[1]) / 4)


def _warn(name: str) -> None:
    fault = f"{name} looks like the negative of what the model learned from"
    warn(f"{fault}: read it with invert=True, or without.", f"{fault}: add --invert, or leave it out.")
