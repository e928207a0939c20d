"""About how much memory work on a model takes at its peak. benchmarks/limits.py holds these beside the true figures."""

from lrbm.engine.io.data import Dataset
from lrbm.engine.jobs import Job, Result
from lrbm.engine.kernels.backend import lanes_for
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.training.settings import Settings
from lrbm.engine.training.state import RunState

from ..protocol.allowance import Allowance
from .timeline import BUDGET_BYTES

SMALLER_MODEL = "Use fewer maps or units, a larger stride, smaller radii or a smaller batch."
WAIT_OR_SMALLER = "Wait until your other work here is done, or use a smaller model."
# Of the weights: two in training, two for views, building or saving, and the snapshots that the views, a
# rollback and the autosave hold. With momentum, training and each snapshot have one more.
_SNAPSHOTS, _OTHER_COPIES = 3, 4
_TRAINING_BATCHES, _BATCHES_A_RUNG, _VIEWED_LANES = 15, 3, 256
_SEARCH_BYTES = 96 * 2**20  # for the training images that are nearest to some fantasies


def _sizes(settings: Settings, data: Dataset) -> tuple[int, int]:
    """The bytes of all weights, and of all units' values for one image."""
    specs = layer_specs(settings, data.shape)
    return 4 * sum(spec.weight_slots for spec in specs), 4 * sum(spec.unit_count for spec in specs)


def training_bytes(settings: Settings, data: Dataset) -> int:
    """For a run on a page, with its views and its timeline."""
    weights, units = _sizes(settings, data)
    copies = _OTHER_COPIES + _SNAPSHOTS + (1 + _SNAPSHOTS if settings.momentum else 0)
    copies += settings.chain_batches > 1
    batches = _TRAINING_BATCHES + _BATCHES_A_RUNG * (settings.chain_batches - 1)
    lanes = batches * lanes_for(settings.batch_size) + _VIEWED_LANES
    return copies * weights + lanes * units + BUDGET_BYTES


def cropped_bytes(state: RunState) -> int:
    """For the weights that smaller radii have cut off, which each snapshot may have its own copy of."""
    return _SNAPSHOTS * sum(kept.weights.nbytes for kept in state.cropped.values())


def measuring_bytes(settings: Settings, data: Dataset) -> int:
    """For a score of a run, or its animation. It holds a snapshot, and works on copies."""
    weights, units = _sizes(settings, data)
    return 4 * weights + 8 * _VIEWED_LANES * units + _SEARCH_BYTES


def measuring(job: Job[Result], state: RunState, memory: Allowance) -> Job[Result]:
    """A job that measures the run, once its memory is granted."""
    return memory.granted(job, measuring_bytes(state.settings, state.data), WAIT_OR_SMALLER)
