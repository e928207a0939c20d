"""What a physicist measures of images that are spins on a torus. A pixel above ½ is +1, and any other −1."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..sampling.binarising import thresholded
from ..turns import pieces

_SPINS_AT_A_TIME = 2**18


@dataclass(frozen=True, eq=False)
class SpinStatistics:
    """Means over images, each with its standard error. The arrays of correlations go by `distances`."""

    count: int
    magnetisation: float  # ⟨|m|⟩, where m is an image's mean spin
    magnetisation_error: float
    energy: float  # −Σ sᵢsⱼ over neighbours, each pair once, for each spin
    energy_error: float
    distances: np.ndarray  # from 1 to half the shorter side
    correlation: np.ndarray  # ⟨sᵢsⱼ⟩ of all pairs that far apart in a row or a column, round the torus
    correlation_error: np.ndarray
    border_correlation: np.ndarray  # the same, of only those pairs that have the image's border between them
    border_correlation_error: np.ndarray
    magnetisations: np.ndarray  # m of each image
    energies: np.ndarray  # the energy of each image, for each spin


def _of_each_image(images: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """For each image: m, the correlations, and those across the border."""
    up, (height, width) = thresholded(images), images.shape[1:]
    everywhere, across = [], []
    for distance in distances:
        below, beside = (up != np.roll(up, -distance, axis) for axis in (1, 2))
        everywhere.append((below.sum(axis=(1, 2)) + beside.sum(axis=(1, 2))) / (2 * height * width))
        crossing = below[:, -distance:].sum(axis=(1, 2)) + beside[:, :, -distance:].sum(axis=(1, 2))
        across.append(crossing / (distance * (height + width)))
    return np.column_stack([2 * up.mean(axis=(1, 2)) - 1, *(1 - 2 * unlike for unlike in everywhere + across)])


def _mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def spin_statistics(images: np.ndarray) -> SpinStatistics:
    """Of two or more independent images (count, height, width) in 0–1, each at least 2×2."""
    distances = np.arange(1, min(images.shape[1:]) // 2 + 1)
    blocks = pieces(len(images), max(_SPINS_AT_A_TIME // (images[0].size * len(distances)), 1))
    values = np.concatenate([_of_each_image(images[block], distances) for block in blocks])
    m, everywhere, across = values[:, 0], *np.split(values[:, 1:], 2, axis=1)
    energies = -2 * everywhere[:, 0]
    magnetisation, energy = (np.array(_mean_and_error(each)).tolist() for each in (abs(m), energies))
    return SpinStatistics(
        len(images),
        magnetisation[0],
        magnetisation[1],
        energy[0],
        energy[1],
        distances,
        *_mean_and_error(everywhere),
        *_mean_and_error(across),
        m,
        energies,
    )


def spin_table(sets: Mapping[str, SpinStatistics]) -> list[list[str]]:
    """Rows of a name and each set's value with its error. Of the correlations, only the nearest and the farthest."""

    def cell(value: float, error: float) -> str:
        return f"{value:.3f} ± {error:.3f}".replace("-", "−")

    def correlations(name: str, distance: int) -> list[str]:
        pairs = [(getattr(found, name), getattr(found, f"{name}_error")) for found in sets.values()]
        return [cell(mean[distance - 1], error[distance - 1]) for mean, error in pairs]

    rows = [
        ["Images", *(f"{found.count:,}" for found in sets.values())],
        ["Magnetisation |m|", *(cell(found.magnetisation, found.magnetisation_error) for found in sets.values())],
        ["Energy of a spin", *(cell(found.energy, found.energy_error) for found in sets.values())],
    ]
    for distance in sorted({1, min(len(found.distances) for found in sets.values())}):
        rows.append([f"Correlation at {distance}", *correlations("correlation", distance)])
        rows.append([f"At {distance}, across the border", *correlations("border_correlation", distance)])
    return rows
