"""The diagnostics of mixing, on traces whose answers are known."""

import math

import numpy as np
import pytest

from lrbm.engine.measures.mixing import autocorrelation_time, difference, r_hat


def autoregressive(rho, chains=64, steps=4000):
    noise = np.random.default_rng(0).normal(size=(steps, chains))
    for step in range(1, steps):
        noise[step] = rho * noise[step - 1] + math.sqrt(1 - rho**2) * noise[step]
    return 100 + noise.T


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_an_autoregressive_chain_has_its_known_time_and_has_mixed(rho):
    traces, tau = autoregressive(rho), (1 + rho) / (1 - rho)
    error = tau * math.sqrt(2 * (10 * tau + 1) / traces.size)  # Sokal's, for a window of 5τ
    assert autocorrelation_time(traces) == pytest.approx(tau, abs=4 * error)
    assert r_hat(traces) < 1.01


def test_chains_that_are_stuck_apart_or_still_drift_have_not_mixed():
    traces = autoregressive(0, steps=200)
    apart = traces + 6 * (np.arange(64) % 2)[:, None]
    assert r_hat(apart) == pytest.approx(math.sqrt(1 + 3**2), rel=0.03)
    assert autocorrelation_time(apart) > 150
    assert r_hat(traces + np.linspace(0, 4, 200)) > 1.2


def test_frozen_chains_get_no_good_marks():
    alike, apart = np.ones((4, 20)), np.repeat([[0.0], [1.0]], 20, axis=1)
    assert math.isnan(r_hat(alike))
    assert math.isnan(autocorrelation_time(alike))
    assert r_hat(apart) == math.inf


def test_like_starts_seldom_differ_and_a_pattern_alone_is_noticed():
    random = np.random.default_rng(0)
    alarms = [difference(*random.exponential(size=(2, 64, 40)) ** 3) for _ in range(500)]
    assert len(list(filter(None, alarms))) <= 5
    from_noise, from_data = random.normal(size=(2, 64, 40))
    from_noise[:, 7] += 3
    assert difference(from_noise, from_data) == "pattern"
