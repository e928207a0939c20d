"""A Boltzmann machine on three pixels, with a link between every two units, that learns by the exact gradient."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lrbm.engine.jobs import Job

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, whole
from .enumeration import states

PICTURES = ["".join("■" if pixel else "□" for pixel in image) for image in states(3)]
_INK = states(3).sum(axis=1)
DATA = {"even": _INK % 2 == 0, "odd": _INK % 2 == 1, "alike": _INK % 3 == 0, "one": _INK == 1}
_FIRST_SIZES = 0.1, 0.6, 0.8, 1.0
_RATE = 0.5
_POINTS = 30


@dataclass(frozen=True, eq=False)
class FullMachine:
    """Units s = ±1, the three pixels first, with E(s) = −½ sᵀWs − b·s. All its states are listed, so all is exact."""

    weights: np.ndarray  # symmetric, and 0 on the diagonal
    biases: np.ndarray

    @classmethod
    def random(cls, hidden: int, rng: np.random.Generator) -> "FullMachine":
        """A hidden unit starts with parameters of unequal sizes. Small or equal ones would stall its learning."""
        weights, biases = np.zeros((3 + hidden, 3 + hidden)), np.zeros(3 + hidden)
        weights[:3, :3] = np.tril(rng.uniform(-0.5, 0.5, (3, 3)), -1)
        for unit in range(3, 3 + hidden):
            *weights[unit, :3], biases[unit] = rng.permutation(_FIRST_SIZES) * rng.choice([-1, 1], 4)
        return cls(weights + weights.T, biases)

    @property
    def _spins(self) -> np.ndarray:
        return 2 * states(len(self.biases)) - 1

    @cached_property
    def _joint(self) -> np.ndarray:
        """p(v, h), with a row for each v."""
        spins = self._spins
        energies = -(spins @ self.weights * spins).sum(axis=1) / 2 - spins @ self.biases
        scores = np.exp(energies.min() - energies).reshape(len(PICTURES), -1)
        return scores / scores.sum()

    @property
    def marginal(self) -> np.ndarray:
        """p(v)"""
        return self._joint.sum(axis=1)

    def updated(self, data: np.ndarray) -> "FullMachine":
        """After a step of Δwᵢⱼ ∝ ⟨sᵢsⱼ⟩ on the data − ⟨sᵢsⱼ⟩ on the model. `data` is true for the images in it."""
        clamped = self._joint / self.marginal[:, None] * (data / data.sum())[:, None]
        excess, spins = (clamped - self._joint).ravel(), self._spins
        pairs = (spins.T * excess) @ spins
        np.fill_diagonal(pairs, 0)
        return replace(self, weights=self.weights + _RATE * pairs, biases=self.biases + _RATE * excess @ spins)


def _parity(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    machine, data = FullMachine.random(values["hidden"], np.random.default_rng(seed)), DATA[values["images"]]
    times, shares = np.unique(np.linspace(0, values["updates"], _POINTS + 1).astype(int)).tolist(), []
    for before, time in zip([0, *times], times, strict=False):
        for _ in range(time - before):
            machine = machine.updated(data)
        shares.append(100 * machine.marginal[data].sum())
        series = {"model": machine.marginal, "data": data / data.sum()}
        outputs.show("fit", figures.bars("Model and data", "", ("image v", "share"), PICTURES, series), time)
        yield time / times[-1]
    coins = figures.line("coin flips", [0, 1], [100 * data.mean()] * 2, guide=True)
    lines, axes = (figures.line("", times, shares), coins), ("update", "probability, %")
    outputs.show("learning", figures.curves("Probability on the data's images", "", axes, *lines, span=50))
    outputs.report(on_data=shares[-1] / 100, strongest=np.abs(machine.weights).max())


EXPERIMENTS = {
    "parity": Experiment(
        _parity,
        {
            "hidden": whole("Hidden units", 0, 0, 3),
            "images": choice("Images", *DATA),
            "updates": whole("Updates", 600, 1, 5000),
        },
        ("fit", "learning"),
        {"on_data": Number("Probability on the data's images", ".0%"), "strongest": Number("Strongest weight", ".2f")},
        clock="update",
        explore={"preset": "bars-and-stripes"},
    )
}
