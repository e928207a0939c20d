"""Parallel tempering: between two deep valleys, and as training's sampler."""

import io
import json
from functools import partial

import numpy as np
import pytest
from enumeration import Exact, random_layers, two_valleys
from numpy.testing import assert_allclose, assert_array_equal
from tiny_runs import CPU, assert_drawn_from, assert_same_run, file_of, reopened, tiny_run

from lrbm.engine.errors import LabError
from lrbm.engine.io.runs import load_run
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.sampling.draws import DrawChains, Method, Start, draws
from lrbm.engine.sampling.inference import Inference, finish
from lrbm.engine.sampling.samplers import ParallelTempering
from lrbm.engine.sampling.tempering import TemperedWalk, inverse_temperatures
from lrbm.engine.training.settings import Settings

LOCAL = {"maps": 1, "stride": 1, "radius": 2, "lateral_radius": 2}


def ladder(rungs, hottest):
    return partial(TemperedWalk, betas=inverse_temperatures(rungs, hottest))


def test_tempering_finds_the_shares_of_two_valleys_and_gibbs_sampling_at_more_than_its_cost_does_not():
    layer, count, steps, rungs = two_valleys(), 256, 200, 8
    exact = Exact(layer)
    share = exact.joint[exact.v.mean(axis=1) > 0.5].sum()
    error = np.sqrt(share * (1 - share) / count)

    def errors_off(method, start):
        found = complete(draws(CPU, [layer], method, start, count, 0))
        return abs((found.mean(axis=(1, 2, 3)) > 0.5).mean() - share) / error

    for start in (Start(), Start(np.zeros((1, *layer.visible.grid)))):
        assert errors_off(Method(steps, walk=ladder(rungs, 10)), start) < 4
        assert errors_off(Method(4 * rungs * steps), start) > 8  # a rung's step costs more than a plain one


def test_swap_rates_are_those_of_the_exact_distributions():
    (layer,), betas = random_layers((2, 3), **LOCAL), inverse_temperatures(3, 5)
    exact = Exact(layer)
    base = [np.log(side.mean / (1 - side.mean)).ravel() for side in (layer.visible, layer.hidden)]
    plain = -((exact.v @ base[0])[:, None] + exact.h @ base[1]).ravel()
    gap = exact.energy.ravel() - plain
    random, gaps = np.random.default_rng(0), []
    for beta in betas:
        weights = np.exp(-plain - beta * gap)
        gaps.append(random.choice(gap, 10**5, p=weights / weights.sum()))
    expected = np.exp(np.minimum(np.diff(betas)[:, None] * np.diff(gaps, axis=0), 0)).mean(axis=1)
    chains = DrawChains(CPU, [layer], Method(walk=ladder(3, 5)), 1024, 0)
    chains.start(Start())
    for _ in range(200):
        chains.advance()
    # A chance lies in [0, 1], so even one step's mean has a standard error below ½/√1024.
    assert_allclose(chains.swap_rates, expected, atol=0.016)


@pytest.mark.parametrize("inference", [Inference(), Inference(gibbs=True)], ids=["mean field", "gibbs"])
@pytest.mark.parametrize("model", ["lsrbm", "srbm"])
def test_trainings_chains_follow_p_of_v_whatever_the_inference(model, inference):
    (layer,), count = random_layers((2, 3), model=model, **LOCAL), 4096
    sampler, settings = ParallelTempering(CPU, layer, count), Settings(rungs=3, hottest=4)
    data = CPU.batch(layer.visible.grid, count), CPU.batch(layer.hidden.grid, count)
    for update in range(30):
        finish(sampler.draw(data, inference, settings, update))
        sampler.keep()
    exact = Exact(layer)
    assert_drawn_from(CPU.unpack(sampler.stored()[0], count), exact.v, exact.joint.sum(axis=1))


def test_the_ladder_changes_live_and_resumes_exactly_after_each_change():
    run = tiny_run(updates=20)
    changes = [{"algorithm": "tempering", "rungs": 3}, {"rungs": 5}, {"hottest": 4, "radius": 2}, {"rungs": 2}]
    for change in (*changes, {"algorithm": "pcd"}):
        run.train(1)
        chains = run.state().chains
        run.change(change)
        assert_array_equal(run.state().chains[0], chains[0])
        assert not (run.state().ladder and run.state().ladder.swaps.rates)  # they were those of another ladder
        copy = reopened(run)
        for each in (run, copy):
            each.train(2)
        assert_same_run(run, copy)
        found = run.state().ladder
        assert (len(found.rungs) if found else 0) == run.settings.chain_batches - 1


def test_each_layer_of_a_stack_gets_its_own_ladder():
    run = tiny_run(algorithm="tempering", rungs=3, above="8", updates=3)
    run.train(4)
    assert run.state().ladder.swaps.steps == 1
    assert_same_run(run, reopened(run))


def test_the_reference_back_end_trains_alike():
    runs = [tiny_run(backend=backend, algorithm="tempering", rungs=3) for backend in (CPU, get_backend("reference"))]
    for run in runs:
        run.train(2)
    assert_allclose(*(run.state().layers[0].weights for run in runs), atol=1e-4)
    assert_allclose(*(run.state().ladder.swaps.rates for run in runs), atol=1e-3)


def test_a_ladder_that_would_not_fit_is_refused_and_the_run_stays():
    run = tiny_run(batch_size=8192, maps=64, updates=1)
    with pytest.raises(LabError, match="Fewer rungs"):
        run.change({"algorithm": "tempering", "rungs": 256})
    assert run.settings.algorithm == "pcd"


@pytest.mark.parametrize("damage", [{"rates": [0.5]}, {"rates": [0.5, 7]}, {"rungs": 3}, {"steps": "many"}])
def test_a_damaged_ladder_is_refused(damage):
    run, file = tiny_run(algorithm="tempering", rungs=3), io.BytesIO()
    run.train(1)
    arrays = dict(np.load(io.BytesIO(file_of(run).getvalue())))
    header = json.loads(arrays["header"].item())
    header["ladder"] |= damage
    np.savez(file, **arrays | {"header": json.dumps(header)})
    with pytest.raises(LabError, match="damaged"):
        load_run(file, "the run")
