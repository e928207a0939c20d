"""The learning rule. With Δ⟨·⟩ for data minus fantasies, μ and λ for the sides' means, and κ the lateral rate:

ΔW = Δ⟨(v − μ)(h − λ)ᵀ⟩          Δvisible_bias = Δ⟨v⟩ − ΔW·λ − ΔI·μ
ΔL = κ·Δ⟨(h − λ)(h − λ)ᵀ⟩        Δhidden_bias = Δ⟨h⟩ − ΔWᵀ·μ − ΔL·λ
ΔI = κ·Δ⟨(v − μ)(v − μ)ᵀ⟩

Without centring μ = λ = 0, which leaves the gradient of the log-likelihood.

For Gaussian pixels, ΔW and Δ⟨v⟩ are divided by σ², which makes learning the same in any unit of brightness.
A learned σ follows Δlog σ² = Δ⟨(v − μ)²⟩ / 2σ².
"""

from collections.abc import Mapping

import numpy as np

from ..kernels.backend import Array, Backend, lanes_for
from ..model.geometry import Grid, Windows
from ..model.layer import Layer
from ..sampling.inference import Activity
from .settings import Settings

MEAN_RATE = 0.01
# A pixel that never changes would drive its σ to 0. Half a byte's step is as sharp as pictures get.
_LEAST_VARIANCE = (0.5 / 255) ** 2


class LearningRule:
    """The rule for one layer: `measure` finds the changes, and `apply` makes them."""

    def __init__(self, backend: Backend, layer: Layer, count: int) -> None:
        self._backend, self._layer, self._count = backend, layer, count
        self._parameters = layer.linear_arrays()
        self.changes = {name: backend.zeros(array.shape) for name, array in layer.arrays().items()}
        self.velocities: dict[str, Array] = {}
        # Data and fantasies side by side, centred, and the hidden fantasies negated: one product gives Δ⟨·⟩.
        self.visible_pair, self.hidden_pair = self._pair(layer.visible.grid), self._pair(layer.hidden.grid)
        sides = {"visible": layer.visible, "hidden": layer.hidden}
        self._zeros = {name: backend.zeros(side.grid) for name, side in sides.items()}
        # Laterals need their side's pair a second time, with the other sign.
        self._second_pairs = {name: self._pair(side.grid) for name, side in sides.items() if side.neighbours}

    def _pair(self, grid: Grid) -> Array:
        return self._backend.zeros((*grid, 2 * lanes_for(self._count)))

    def measure(
        self, settings: Settings, data: Array, data_hidden: Activity, fantasy: Array, fantasy_hidden: Activity
    ) -> None:
        """Fill `changes` from the two phases."""
        backend, layer, count, changes = self._backend, self._layer, self._count, self.changes
        h_data, h_fantasy = data_hidden.probability, fantasy_hidden.probability
        sparsity = settings.sparsity, settings.sparsity_strength
        centred = settings.centring and settings.uses("centring")
        mu, lam = self._offsets = (layer.visible.mean, layer.hidden.mean) if centred else tuple(self._zeros.values())
        # One side at a time, while its batches are in the cache.
        backend.average(h_data, h_fantasy, count, changes["hidden_bias"], layer.hidden.mean, MEAN_RATE, sparsity)
        backend.centre(h_data, h_fantasy, count, lam, -1, self.hidden_pair)
        if "visible_variance" in changes:
            outputs = self.visible_pair, changes["visible_bias"], changes["visible_variance"]
            backend.gaussian_statistics(data, fantasy, count, mu, layer.visible.variance, *outputs)
        else:
            backend.average(data, fantasy, count, changes["visible_bias"], layer.visible.mean, 0, (0, 0))
            backend.centre(data, fantasy, count, mu, 1, self.visible_pair)
        backend.gradient(layer.windows, self.visible_pair, self.hidden_pair, 1 / count, changes["weights"])
        if centred:
            biases = changes["visible_bias"], changes["hidden_bias"]
            backend.recentre(layer.windows, changes["weights"], mu, lam, *biases)
        if layer.windows.shared:
            backend.tie(changes["visible_bias"])
            backend.tie(changes["hidden_bias"])
            if layer.visible.learns_variance:
                backend.tie(changes["visible_variance"])

        if layer.visible.neighbours:
            backend.centre(data, fantasy, count, mu, -1, second := self._second_pairs["visible"])
            self._measure_laterals("visible", layer.visible.neighbours, self.visible_pair, second, settings)
        if layer.hidden.neighbours:
            if settings.inference == "gibbs":
                # A product of two probabilities would drop the units' correlation, which the states keep.
                h_data, h_fantasy = data_hidden.state, fantasy_hidden.state
                backend.centre(h_data, h_fantasy, count, lam, -1, self.hidden_pair)
            backend.centre(h_data, h_fantasy, count, lam, 1, second := self._second_pairs["hidden"])
            self._measure_laterals("hidden", layer.hidden.neighbours, second, self.hidden_pair, settings)

    def _measure_laterals(self, side: str, windows: Windows, plain: Array, signed: Array, settings: Settings) -> None:
        change, mean = self.changes[f"{side}_laterals"], getattr(self._layer, side).mean
        self._backend.gradient(windows, plain, signed, settings.lateral_rate / self._count, change)
        if settings.centring:
            self._backend.recentre(windows, change, mean, mean, None, self.changes[f"{side}_bias"])

    def apply(self, settings: Settings, rate: float) -> None:
        """Move the parameters along `changes`."""
        if not settings.momentum:
            self.velocities.clear()
        for name, values in self._parameters.items():
            if settings.momentum and name not in self.velocities:
                self.velocities[name] = self._backend.zeros(values.shape)
            decay = 0.0 if name.endswith("bias") else settings.weight_decay
            self._backend.step(values, self.changes[name], self.velocities.get(name), rate, settings.momentum, decay)
        if (pixels := self._layer.visible).learns_variance:
            change, mu = self.changes["visible_variance"], self._offsets[0]
            self._backend.step_variance(pixels.variance, change, mu, rate, _LEAST_VARIANCE, pixels.bias)

    def stored_velocities(self) -> dict[str, np.ndarray]:
        """A copy of what the rule remembers of earlier updates."""
        return {name: self._backend.download(values) for name, values in self.velocities.items()}

    def take_velocities(self, stored: Mapping[str, np.ndarray]) -> None:
        """Carry on from `stored_velocities`. Those of another rule are of no use."""
        self.velocities = {name: self._backend.upload(stored[name]) for name in self._parameters if name in stored}
