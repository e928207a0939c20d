"""Ising data by name: `ising`, `ising-32` or `ising-32-2.5`. Up is on."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np
from param import Integer, Number

from ...errors import LabError
from ...sampling.randomness import key
from ...training.declarations import declare, parameters_of, read_value
from .dataset import Dataset
from .wolff import CHAINS_IN_A_WORD, wolff_states

CRITICAL_TEMPERATURE = 2 / math.log(1 + math.sqrt(2))
SIDES, TEMPERATURES = (3, 128), (0.1, 100)
ISING_NAMES = "ising-SIDE-TEMPERATURE"
_USUAL_SIDE = 16
_NAME = re.compile(r"ising(?:-([0-9]{1,9})(?:-([0-9]{1,9}(?:\.[0-9]{1,20})?))?)?")
_DECIMALS = 4
# Larger lattices get fewer chains, and then fewer states of each, so that all take about the same memory.
_MOST_WORDS, _MOST_ROUNDS, _WORDS_OF_SPINS = 16, 20, 4096


@dataclass(frozen=True)
class Lattice:
    """A square torus of spins at a temperature, in units of their coupling."""

    side: int = declare(Integer, _USUAL_SIDE, "Side", "Spins in each row and column.", bounds=SIDES)
    temperature: float | None = declare(Number, None, "Temperature", "Unless given: critical.", bounds=TEMPERATURES)

    @classmethod
    def typed(cls, side: str, temperature: str) -> "Lattice":
        """From text, which is checked."""
        try:
            heat = read_value(_DECLARED, "temperature", temperature.lower().replace("critical", ""))
            return cls(read_value(_DECLARED, "side", side), heat and round(heat, _DECIMALS))
        except LabError as error:
            raise LabError(f"For Ising data, {error}") from error

    @classmethod
    def named(cls, name: str) -> "Lattice | None":
        """The lattice of that name, or None if the name is of another form."""
        if not (match := _NAME.fullmatch(name)):
            return None
        return cls.typed(match[1] or str(_USUAL_SIDE), match[2] or "")

    @property
    def name(self) -> str:
        if self.temperature is not None:
            return f"ising-{self.side}-{self.temperature:.7g}"
        return "ising" if self.side == _USUAL_SIDE else f"ising-{self.side}"

    @property
    def title(self) -> str:
        heat = "critical" if self.temperature is None else f"T = {self.temperature:.7g}"
        return f"Ising spins, {self.side}×{self.side}, {heat}"


_DECLARED = parameters_of(Lattice)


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
