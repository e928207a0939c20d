"""How much a filter looks like an edge."""

import numpy as np


def orientations(filters: np.ndarray) -> np.ndarray:
    """(λ₁ − λ₂) / (λ₁ + λ₂) of each filter's structure tensor Σ ∇f∇fᵀ: about 0.1 for noise, and 1 for stripes.

    Filters are (count, height, width[, 3]). ∇f is taken in each 2×2 block, and the sum runs over the colours too.
    """
    f = filters.astype(np.float64)
    falling, rising = f[:, 1:, 1:] - f[:, :-1, :-1], f[:, :-1, 1:] - f[:, 1:, :-1]  # along the two diagonals
    a, b, c = (each.sum(axis=tuple(range(1, f.ndim))) for each in (falling**2, rising**2, falling * rising))
    return np.hypot(a - b, 2 * c) / np.maximum(a + b, np.finfo(float).tiny)
