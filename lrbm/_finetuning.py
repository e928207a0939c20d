"""`Network`, and the functions that make one."""

from typing import Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.finetuning import prediction, storage
from lrbm.engine.finetuning.recipe import DECLARED, recipe_for
from lrbm.engine.finetuning.training import ErrorPoint, Finetuned, Finetuning
from lrbm.engine.io.data import DataSource
from lrbm.engine.kernels import host_backend
from lrbm.engine.training.declarations import listing_settings

from ._checks import PathLike, file_path, unit_values
from ._data import data_like
from ._polarity import check_against_data, check_against_network
from ._progress import with_progress
from ._run import Run
from ._starting import load


class Network:
    """A fine-tuned classifier or autoencoder. `finetune` and `load_network` make one.

    Images have shape (N, H, W) and lie in [0, 1]. They may come with or without the model's padding,
    and go out with it.
    """

    def __init__(self, finetuned: Finetuned) -> None:
        self._finetuned, self._network = finetuned, finetuned.network

    def __repr__(self) -> str:
        kind = f"classifier of {len(self.classes):,} classes" if self.classes else "autoencoder"
        return f"<Network: {kind}, {self.parameters:,} parameters, {self._finetuned.update:,} updates>"

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings of fine-tuning."""
        return self._finetuned.recipe.values()

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes. An autoencoder has none."""
        return self._network.architecture.classes or ()

    @property
    def parameters(self) -> int:
        """The number of parameters."""
        return self._network.parameter_count

    @property
    def curves(self) -> dict[str, np.ndarray]:
        """`update`, `training_loss`, `training_error`, and the same for `validation` (NaN without one)."""
        curve = self._finetuned.curve
        return {
            name: np.array([getattr(point, name) for point in curve], int if name == "update" else float)
            for name in ErrorPoint._fields
        }

    @property
    def scores(self) -> dict[str, Any]:
        """For `validation` and `test`: the number of `images`, `loss`, `error` and `confusion`, or None."""
        parts = {"validation": self._finetuned.validation, "test": self._finetuned.test}
        return {name: score and score.facts() for name, score in parts.items()}

    def probabilities(self, images: np.ndarray) -> np.ndarray:
        """Each class's probability for `images` (N, H, W): (N, classes)."""
        pixels = unit_values("images", images)
        found = prediction.class_probabilities(self._network, pixels)
        check_against_network(self._network, pixels, "The array")
        return found

    def predict(self, images: np.ndarray) -> np.ndarray:
        """The likeliest class of each of `images` (N, H, W), as an index into `classes`: (N,)."""
        return self.probabilities(images).argmax(axis=1)

    def encode(self, images: np.ndarray) -> np.ndarray:
        """The code of each of `images` (N, H, W): (N, 2)."""
        pixels = unit_values("images", images)
        found = prediction.encode(self._network, pixels)
        check_against_network(self._network, pixels, "The array")
        return found

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """The images (N, H, W) that `codes` (N, 2) stand for."""
        try:
            numbers = np.asarray_chkfinite(codes, np.float32)
        except (TypeError, ValueError) as error:
            raise LabError("codes must be an array of finite numbers.") from error
        return prediction.decode(self._network, numbers)

    def save(self, path: PathLike) -> None:
        """Write to `path` (str or Path) all that `load_network` needs."""
        storage.save_network(self._finetuned, file_path("path", path))


@listing_settings(DECLARED)
def finetune(
    run: Run | PathLike, data: DataSource | None = None, *, threads: int = 1, progress: bool = False, **settings: Any
) -> Network:
    """Turn a run into a `Network`: a classifier or, with `task="autoencode"`, an autoencoder. The run stays as it is.

    Args:
        run: a `Run`, the path of a saved one, or a preset's name.
        data: as for `start`, with images of the run's size. Unless given: the run's own.
        threads (int): CPU threads. Any number gives the same result.
        progress (bool): show a bar on standard error.
        **settings: any of those below. For an autoencoder, `dropout` and `weight_decay` default to 0.

    Example:
        >>> run = lrbm.train("bars-and-stripes", updates=20)
        >>> network = lrbm.finetune(run, task="autoencode", updates=20)
        >>> network.encode(run.data.test[:3]).shape
        (3, 2)
    """
    finetuning = start_finetuning(run, data, threads, settings)
    return Network(with_progress(finetuning.training(), "Fine-tuning", progress))


def start_finetuning(
    run: Run | PathLike, data: DataSource | None, threads: int, settings: dict[str, Any]
) -> Finetuning:
    """The untrained network for the arguments of `finetune`, which are checked."""
    recipe = recipe_for(settings)
    if not isinstance(run, Run) and not isinstance(run, str) and not hasattr(run, "__fspath__"):
        raise LabError(f"run must be a run, a path or a preset's name, not {type(run).__name__}.")
    state = (run if isinstance(run, Run) else load(run, backend=host_backend().name))._engine.state()
    finetuning = Finetuning(state, recipe, threads, None if data is None else data_like(data, state.data))
    check_against_data(state.data, finetuning.data)
    return finetuning


def load_network(path: PathLike) -> Network:
    """Open a saved `Network`.

    Args:
        path (str or Path): a file that `Network.save` or `lrbm finetune` wrote.

    Example:
        >>> lrbm.finetune(lrbm.start("bars-and-stripes"), task="autoencode", updates=1).save("network.npz")
        >>> lrbm.load_network("network.npz").decode([[0, 0]]).shape
        (1, 4, 4)
    """
    return Network(storage.load_network(file_path("path", path)))
