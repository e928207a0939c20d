"""Distance, variety and ink of a model's fantasies."""

from collections.abc import Sequence

from lrbm.engine.data import Dataset
from lrbm.engine.fantasies import fantasies
from lrbm.engine.inference import Inference
from lrbm.engine.jobs import Job
from lrbm.engine.kernels import get_backend
from lrbm.engine.kernels.backend import Backend
from lrbm.engine.layer import Layer
from lrbm.engine.quality import FANTASIES, Quality, quality


def fantasy_quality(
    layers: Sequence[Layer],
    data: Dataset,
    inference: Inference,
    seed: int = 0,
    count: int = FANTASIES,
    backend: Backend | None = None,
) -> Job[Quality]:
    """Draw fantasies from `layers`, those of a `RunState`, and score them against the training images."""
    backend = backend or get_backend("cpu")
    uploaded = [layer.converted(backend.upload) for layer in layers]
    return quality((yield from fantasies(backend, uploaded, inference, count, seed)), data)
