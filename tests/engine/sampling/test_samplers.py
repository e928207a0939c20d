import numpy as np
import pytest
from enumeration import Exact, random_layers
from numpy.testing import assert_array_equal
from tiny_runs import CPU, assert_drawn_from, assert_same_run, reopened, tiny_run

from lrbm.engine.sampling.inference import Inference, finish
from lrbm.engine.sampling.samplers import SAMPLERS
from lrbm.engine.training.settings import DECLARED, Settings

COUNT = 8192


def test_every_algorithm_has_a_sampler_unless_it_has_no_chains():
    assert [*SAMPLERS, "score"] == list(DECLARED["algorithm"].objects)


def drawn(algorithm, layer, updates):
    """The images of a sampler that is shown blank data, with blank hidden units, in every update."""
    sampler = SAMPLERS[algorithm](CPU, layer, COUNT)
    data = CPU.batch(layer.visible.grid, COUNT), CPU.batch(layer.hidden.grid, COUNT)
    for update in range(updates):
        finish(sampler.draw(data, Inference(gibbs=True), Settings(), update))
        sampler.keep()
    return CPU.unpack(sampler.stored()[0], COUNT)


@pytest.mark.parametrize("model", [{"lateral_radius": 2}, {"model": "crbm"}])
def test_persistent_chains_reach_the_models_distribution_and_restarted_ones_stay_a_step_from_the_data(model):
    (layer,) = random_layers((2, 3), maps=1, stride=1, radius=2, **model)
    exact = Exact(layer)
    assert_drawn_from(drawn("pcd", layer, 50), exact.v, exact.joint.sum(axis=1))
    assert_drawn_from(drawn("cd", layer, 5), exact.v, exact.v_given_h[0])


def test_a_draw_that_is_not_kept_leaves_the_chains():
    run = tiny_run()
    run.train(2)
    sampler = run.trainer.sampler
    before = sampler.stored()
    finish(sampler.draw((None, None), Inference(), run.settings.changed({"gibbs_steps": 3}), 2))
    assert not np.array_equal(sampler.visible.state, before[0])
    for found, expected in zip(sampler.stored(), before, strict=True):
        assert_array_equal(found, expected)


def test_a_run_swaps_its_sampler_live_and_the_new_one_takes_over_the_chains():
    run = tiny_run(algorithm="cd")
    run.train(4)
    chains = run.state().chains
    run.change({"algorithm": "pcd"})
    assert type(run.trainer.sampler) is SAMPLERS["pcd"]
    assert_array_equal(run.trainer.sampler.chains[1], chains[1])
    copy = reopened(run)
    for each in (run, copy):
        each.train()
    assert_same_run(run, copy)
