"""Ising data by name: `ising`, `ising-32` or `ising-32-2.5`. Up is on."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from ...errors import LabError
from ...sampling.randomness import key
from .dataset import Dataset
from .wolff import CHAINS_IN_A_WORD, wolff_states

CRITICAL_TEMPERATURE = 2 / math.log(1 + math.sqrt(2))
SIDES, TEMPERATURES = (3, 128), (0.1, 100)
NAMES = "ising-SIDE-TEMPERATURE"
_USUAL_SIDE = 16
_NAME = re.compile(r"ising(?:-([0-9]{1,9})(?:-([0-9]{1,9}(?:\.[0-9]{1,20})?))?)?")
_DECIMALS = 4
# Larger lattices get fewer chains, and then fewer states of each, so that all take about the same memory.
_MOST_WORDS, _MOST_ROUNDS, _WORDS_OF_SPINS = 16, 20, 4096


@dataclass(frozen=True)
class Lattice:
    """A square torus of spins at a temperature, in units of their coupling."""

    side: int = _USUAL_SIDE
    temperature: float | None = None  # None is the critical one

    @classmethod
    def checked(cls, side: int, temperature: float | None) -> "Lattice":
        if not SIDES[0] <= side <= SIDES[1]:
            raise LabError(f"The side of Ising data must be from {SIDES[0]} to {SIDES[1]}, not {side}.")
        if temperature is None:
            return cls(side)
        if not TEMPERATURES[0] <= temperature <= TEMPERATURES[1]:
            low, high = TEMPERATURES
            raise LabError(f"The temperature of Ising data must be from {low} to {high}, not {temperature:g}.")
        return cls(side, round(temperature, _DECIMALS))

    @classmethod
    def named(cls, name: str) -> "Lattice | None":
        """The lattice of that name, or None if the name is of another form."""
        if not (match := _NAME.fullmatch(name)):
            return None
        return cls.checked(int(match[1] or _USUAL_SIDE), float(match[2]) if match[2] else None)

    @property
    def name(self) -> str:
        if self.temperature is not None:
            return f"ising-{self.side}-{self.temperature:.7g}"
        return "ising" if self.side == _USUAL_SIDE else f"ising-{self.side}"

    @property
    def title(self) -> str:
        heat = "critical" if self.temperature is None else f"T = {self.temperature:.7g}"
        return f"Ising spins, {self.side}×{self.side}, {heat}"


def is_ising_name(name: str) -> bool:
    """Whether it has the form of one. Its numbers may still be out of range."""
    return bool(_NAME.fullmatch(name))


_in_use: WeakValueDictionary[Lattice, Dataset] = WeakValueDictionary()


@lru_cache(maxsize=4)  # there is no end to the names, so beyond these only what a run holds is kept
def ising_data(lattice: Lattice) -> Dataset:
    """That data set, held once however many runs use it."""
    return _in_use.get(lattice) or _in_use.setdefault(lattice, _generated(lattice))


def _generated(lattice: Lattice) -> Dataset:
    side, temperature = lattice.side, lattice.temperature or CRITICAL_TEMPERATURE
    words = min(max(_WORDS_OF_SPINS // side**2, 1), _MOST_WORDS)
    rounds = min(_MOST_ROUNDS * _WORDS_OF_SPINS // side**2, _MOST_ROUNDS)
    seed = key(side, round(temperature * 10**_DECIMALS))
    states = wolff_states(side, temperature, words, rounds, seed) * np.uint8(255)
    # The test part has chains of its own, so it is independent of the training part.
    train, test = np.split(states, [words * CHAINS_IN_A_WORD * 3 // 4], axis=1)
    return Dataset(lattice.name, train.reshape(-1, side, side), test.reshape(-1, side, side), is_built_in=True)
