import gc
import itertools
import weakref

import numpy as np
import pytest
from tiny_runs import assert_drawn_from

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import built_in, load_data
from lrbm.engine.io.data.catalogue import title_of
from lrbm.engine.io.data.wolff import wolff_states
from lrbm.engine.measures.spins import spin_statistics


@pytest.mark.parametrize("temperature", [1.5, 2.27, 5, 100])
def test_wolff_states_agree_with_enumeration(temperature):
    """At 100 a step has several seeds."""
    states = np.array(list(itertools.product((0, 1), repeat=9))).reshape(-1, 3, 3)
    spins = 2 * states - 1
    weights = np.exp((spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).sum(axis=(1, 2)) / temperature)
    (found,) = wolff_states(3, temperature, 1024, 1, 0)
    assert_drawn_from(found, states, weights / weights.sum())


@pytest.mark.parametrize(
    ("name", "energy"),
    # Kaufman's exact values for the torus. Far from the critical point, Onsager's for the plane hold as well.
    [("ising-8", -1.491589), ("ising", -1.453065), ("ising-24-4", -0.557272), ("ising-12-1.5", -1.951117)],
)
def test_both_parts_have_the_exact_energy_and_no_favourite_sign(name, energy):
    for part in (built_in(name).train, built_in(name).test):
        found = spin_statistics(part / 255)
        assert abs(found.energy - energy) < 4 * found.energy_error
        assert abs(found.magnetisations.mean()) < 4 * found.magnetisations.std() / np.sqrt(found.count)


def test_a_chain_s_states_are_all_but_independent():
    energies = spin_statistics(built_in("ising").train / 255).energies.reshape(20, -1)
    assert np.corrcoef(energies[1:].ravel(), energies[:-1].ravel())[0, 1] < 0.1


def test_what_a_name_stands_for_never_changes():
    assert [built_in(name).digest[:16] for name in ("ising", "ising-24-4")] == ["581a8b3be599ef13", "7f0301283c050b0c"]


def test_each_lattice_has_one_name_and_is_held_once_for_as_long_as_it_is_used():
    assert built_in("ising-16") is built_in("ising")
    data = built_in("ising-03-2.500001")
    assert (data.name, data.shape, title_of(data.name)) == ("ising-3-2.5", (3, 3), "Ising spins, 3×3, T = 2.5")
    unused = weakref.ref(built_in("ising-3-0.1"))
    for tenths in range(2, 6):
        built_in(f"ising-3-0.{tenths}")
    gc.collect()
    assert built_in("ising-3-2.5") is data
    assert unused() is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ising-2", "side must be a whole number from 3 to 128"),
        ("ising-999999999", "side must be"),
        ("ising-8-0", "temperature must be a number from 0.1 to 100"),
        ("ising-8x8", "ising-SIDE-TEMPERATURE"),
        ("ising-8--2", "ising-SIDE-TEMPERATURE"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(name, cause):
    for read in (built_in, load_data):
        with pytest.raises(LabError, match=cause):
            read(name)
