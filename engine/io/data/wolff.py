"""States of the Ising model on a square torus, p(s) ∝ exp(Σ sᵢsⱼ / T), by Wolff's cluster algorithm.

A step grows a cluster from a random seed, joining each aligned neighbour with probability 1 − exp(−2/T), and flips it.
Well above the critical temperature clusters are tiny, so a step grows them from several seeds at once. That is as
exact: given the bonds, each cluster may be flipped or not, whatever its sign.

Arrays are (side, side, words), and each bit of a word belongs to another chain, so NumPy moves 64 chains at the price
of one. Only whole numbers and PCG64's raw bits are used, so the states are the same on every machine.
"""

import math

import numpy as np

from ...turns import give_way

CHAINS_IN_A_WORD = 64
_WORD = np.dtype("<u8")
_BITS_OF_PROBABILITY = 20
_SETTLING_STEPS = 50  # to find the number of seeds, and as many again to forget the start
_LEAST_FLIPPED = 0.2  # a step that flips a smaller share of the spins needs more seeds
_FLIPS_BETWEEN_STATES = 4  # of each spin, on average


class WolffChains:
    """`words` × 64 independent chains. Each starts with all its spins alike, up or down at random."""

    def __init__(self, side: int, temperature: float, words: int, seed: int) -> None:
        self._random = np.random.PCG64(seed)
        self._spins = np.tile(self._random_bits(words), (side, side, 1))
        self._chances = round(-math.expm1(-2 / temperature) * (2**_BITS_OF_PROBABILITY - 1))

    def _random_bits(self, *shape: int) -> np.ndarray:
        return self._random.random_raw(shape).astype(_WORD, copy=False)

    def _bonds(self, axis: int) -> np.ndarray:
        """Whether each spin is bound to the next along `axis`."""
        chosen = np.zeros_like(self._spins)
        for place in range(_BITS_OF_PROBABILITY):  # "or" takes a probability p to (1 + p)/2, and "and" to p/2
            combine = np.bitwise_or if self._chances >> place & 1 else np.bitwise_and
            combine(chosen, self._random_bits(*chosen.shape), out=chosen)
        return chosen & ~(self._spins ^ np.roll(self._spins, -1, axis))

    def _seeds(self, count: int) -> np.ndarray:
        side, _, words = self._spins.shape
        seeds, chains = np.zeros((side * side, words), _WORD), np.arange(words * CHAINS_IN_A_WORD)
        sites = (self._random_bits(count, len(chains)) % np.uint64(side * side)).astype(np.intp)
        word, bit = np.divmod(np.broadcast_to(chains, sites.shape), CHAINS_IN_A_WORD)
        np.bitwise_or.at(seeds, (sites, word), np.uint64(1) << bit.astype(np.uint64))
        return seeds.reshape(self._spins.shape)

    def step(self, seeds: int) -> float:
        """Flip the clusters of that many seeds in each chain. Returns the share of all spins that flipped."""
        down, right, cluster = self._bonds(0), self._bonds(1), self._seeds(seeds)
        before = np.zeros_like(cluster)
        while not np.array_equal(before, cluster):
            give_way()
            before[...] = cluster
            for lines, bonds in ((cluster, down), (cluster.swapaxes(0, 1), right.swapaxes(0, 1))):
                lines[1:] |= lines[:-1] & bonds[:-1]
                lines[:-1] |= lines[1:] & bonds[:-1]
                lines[0] |= lines[-1] & bonds[-1]
                lines[-1] |= lines[0] & bonds[-1]
        self._spins ^= cluster
        return np.count_nonzero(_unpacked(cluster)) / (cluster.size * CHAINS_IN_A_WORD)

    def states(self) -> np.ndarray:
        """(chains, side, side), with 1 for up and 0 for down."""
        return np.moveaxis(_unpacked(self._spins), 2, 0)


def _unpacked(words: np.ndarray) -> np.ndarray:
    return np.unpackbits(words.view(np.uint8), axis=2, bitorder="little")


def wolff_states(side: int, temperature: float, words: int, rounds: int, seed: int) -> np.ndarray:
    """`rounds` states of each of `words` × 64 chains: (rounds, chains, side, side), with 1 for up and 0 for down."""
    chains, seeds = WolffChains(side, temperature, words, seed), 1
    for _ in range(_SETTLING_STEPS):
        if chains.step(seeds) < _LEAST_FLIPPED:
            seeds *= 2
    # From here on the schedule is fixed. One that looked at the chains' states would favour some of them.
    flipped = math.fsum(chains.step(seeds) for _ in range(_SETTLING_STEPS)) / _SETTLING_STEPS
    states = []
    for _ in range(rounds):
        for _ in range(math.ceil(_FLIPS_BETWEEN_STATES / flipped)):
            chains.step(seeds)
        states.append(chains.states())
    return np.stack(states)
