"""`Run`: a model and the state of its training."""

import io
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.archive import replacing
from lrbm.engine.io.data import Data, as_grids
from lrbm.engine.io.data.collection import data_of
from lrbm.engine.io.data.dataset import in_colour
from lrbm.engine.io.runs import dense_arrays, load_run, save_run, write_run
from lrbm.engine.kernels import get_backend
from lrbm.engine.measures.receptive_fields import filter_pictures
from lrbm.engine.model import energy
from lrbm.engine.model.layer_spec import padding
from lrbm.engine.sampling.draws import STEPS
from lrbm.engine.sampling.fantasies import fantasies
from lrbm.engine.sampling.inference import Inference, infer_hidden, pass_up
from lrbm.engine.sampling.own_sampler import OwnSampler
from lrbm.engine.training.curves import CurvePoint
from lrbm.engine.training.own_rule import OwnRule
from lrbm.engine.training.run import TrainingRun

from . import _draws, _restoring, _views
from ._checks import PathLike, check_functions, file_path, layer_number, real_values, unit_values, whole_number
from ._progress import with_progress
from ._warnings import warn_of_ignored_settings, warn_of_stand_in

_MOST_SAMPLED_PIXELS = 2**28

Callback: TypeAlias = Callable[["Run"], object]


class Run:
    """A model and the state of its training. `start`, `train` and `load` make one.

    Images have shape (N, H, W), or for a model in colour (N, H, W, 3), and lie in [0, 1]. They may come with or without
    the model's padding, and go out with it. Any whitening is applied on the way in, and undone on the way out.
    In a stack, `energy`, `free_energy`, `repair` and `restore` use the first layer.

    Example:
        >>> run = lrbm.start("bars-and-stripes", updates=20)
        >>> run.train(10).change(radius=2).train().update
        20
        >>> images = run.data.test[:3]
        >>> run.hidden(images).shape, run.free_energy(images).shape, run.sample(5).shape
        ((3, 4, 2, 2), (3,), (5, 4, 4))
    """

    def __init__(self, engine: TrainingRun) -> None:
        self._engine = engine

    def __repr__(self) -> str:
        model, data = self._engine.settings.model, self._engine.data.name
        return f"<Run: {model} on {data}, {self.parameters:,} parameters, update {self.update:,} of {self.planned:,}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the saved run, so that later releases open it too."""
        write_run(self._engine.state(), file := io.BytesIO(), compress=False)
        return _unpickled, (file.getvalue(), self._engine.backend.name)

    def _repr_html_(self) -> str:
        from ._inline import as_html  # only a notebook needs its libraries

        return as_html(repr(self)[1:-1], self._engine.state(), self.sample(12))

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings."""
        return self._engine.settings.values()

    @property
    def data(self) -> Data:
        """The images that it trains on, with their split."""
        return data_of(self._engine.data)

    @property
    def update(self) -> int:
        """The updates done so far."""
        return self._engine.update

    @property
    def planned(self) -> int:
        """The update at which training stops."""
        return self._engine.planned

    @property
    def parameters(self) -> int:
        """The number of parameters."""
        return sum(layer.parameter_count for layer in self._engine.layers)

    @property
    def curves(self) -> dict[str, np.ndarray]:
        """The learning curves: `update`, `reconstruction`, `activity`, `filters` and `laterals`."""
        points = self._engine.curves.points
        return {name: np.array([getattr(point, name) for point in points]) for name in CurvePoint._fields}

    @property
    def swap_rates(self) -> np.ndarray:
        """In training by tempering, how often each rung has lately swapped with the next hotter one. Else empty."""
        ladder = self._engine.state().ladder
        return np.array(ladder.swaps.rates if ladder else ())

    def train(
        self,
        updates: int | None = None,
        *,
        progress: bool = False,
        callback: Callback | None = None,
        rule: OwnRule | None = None,
        sampler: OwnSampler | None = None,
    ) -> "Run":
        """Train, and return the run itself.

        Args:
            updates (int): how many more to make; past its end, the plan grows to hold them. Unless given: the rest.
            progress (bool): show a bar on standard error.
            callback: a function that is given the run after each update. It stops training by returning True.
            rule: your own learning rule, for this call: a function from an update to a dict of changes by the names
                of `matrices`. The update has `data`, `data_hidden`, `fantasy` and `fantasy_hidden`, with a row for each
                image; `parameters`; the built-in `changes`; `rate` and `number`.
            sampler: your own way to move training's chains, for this call: a function as for `draw`.
        """
        if isinstance(sampler, str):
            raise LabError(
                "sampler takes a function of your own. The built-in ones are chosen by the setting algorithm."
            )
        check_functions(callback=callback, rule=rule, sampler=sampler)
        warn_of_stand_in(self._engine.data.name)
        if updates is not None:
            updates = whole_number("updates", updates, 0, 10**9)
            if (beyond := self.update + updates - self.planned) > 0:
                self._engine.train_on(beyond)

        def stops() -> bool:
            # Not any true value: a callback that ends in `run.change(…)` returns the run.
            return callback is not None and isinstance(answer := callback(self), bool | np.bool_) and bool(answer)

        walk = _draws.own_walk(sampler) if sampler else None
        with_progress(self._engine.training(updates, rule, stops, walk), "Training", progress)
        return self

    def extend(self, updates: int) -> "Run":
        """Add `updates` (int) to the plan, and return the run. A finished run starts its schedule afresh."""
        self._engine.train_on(whole_number("updates", updates, 1, 10**9))
        return self

    def change(self, **settings: Any) -> "Run":
        """Change live settings, such as `radius=4` or `damping=0.5`, and return the run. What was learned is kept."""
        self._engine.change(settings)
        warn_of_ignored_settings(settings, [self._engine.settings])
        return self

    def sample(self, count: int = 16, *, seed: int = 0, progress: bool = False) -> np.ndarray:
        """Fantasies (count, H, W): pixel probabilities after 300 sampled steps from noise and 100 on probabilities.

        They show the model's modes, and do not follow p(v). For statistics, use `draw`. Gaussian pixels give their
        means, after 400 sampled steps.

        Args:
            count (int): how many.
            seed (int): the same seed gives the same fantasies.
            progress (bool): show a bar on standard error.
        """
        engine = self._engine
        count = whole_number("count", count, 1, _MOST_SAMPLED_PIXELS // engine.layers[0].visible.grid.size)
        job = fantasies(engine.backend, engine.layers, self._inference, count, whole_number("seed", seed, 0, 2**32 - 1))
        return engine.data.as_pixels(with_progress(job, "Sampling", progress)).clip(0, 1)

    def draw(
        self,
        count: int = 16,
        *,
        seed: int = 0,
        steps: int = STEPS,
        start: str | np.ndarray = "noise",
        temperature: float = 1.0,
        sampler: str | OwnSampler = "gibbs",
        known: np.ndarray | None = None,
        rungs: int | None = None,
        hottest: float | None = None,
        check: bool = True,
        progress: bool = False,
    ) -> np.ndarray:
        """States (count, H, W) that follow p(v): the ends of `count` independent chains.

        Args:
            count (int): how many.
            seed (int): the same seed gives the same draws.
            steps (int): the steps that each chain takes.
            start: "noise", "data", "training" for training's chains, or images (N, H, W), repeated as needed.
            temperature (float): the energy is divided by it.
            sampler: "gibbs", "tempering", or your own: a function from a step to the next (visible, hidden). The step
                has `visible` and `hidden`, with a row for each chain; `energy(v, h)`; `parameters`; and `random`.
            known: boolean array (H, W) or (N, H, W), true where the images of `start` are clamped.
            rungs (int), hottest (float): tempering's ladder. Unless given: the run's settings.
            check (bool): run 128 more chains, and warn if those from noise and those from data still disagree.
            progress (bool): show a bar on standard error.
        """
        method = _draws.method_of(self, steps, temperature, sampler, rungs=rungs, hottest=hottest)
        return _draws.draw(self, count, seed, method, start, known, check, progress)

    def mixing(
        self,
        *,
        seed: int = 0,
        steps: int = STEPS,
        temperature: float = 1.0,
        sampler: str | OwnSampler = "gibbs",
        rungs: int | None = None,
        hottest: float | None = None,
        progress: bool = False,
    ) -> dict[str, Any]:
        """How well 64 chains from noise and 64 from data mix. The arguments are those of `draw`.

        Returns `autocorrelation_time`, `r_hat` and `traces`, each for "energy", "visible" and "hidden";
        `disagreement`, which is None or what the two starts still differ in; and tempering's `swap_rates`.
        """
        method = _draws.method_of(self, steps, temperature, sampler, rungs=rungs, hottest=hottest)
        return _draws.diagnostics(self, seed, method, progress)

    def repair(self, images: np.ndarray, known: np.ndarray, *, seed: int = 0) -> np.ndarray:
        """The images (N, H, W) with their unknown pixels filled in. The known ones stay clamped.

        Args:
            images: array (N, H, W) in [0, 1].
            known: boolean array (H, W) or (N, H, W), false where a pixel is to be filled in.
            seed (int): the same seed gives the same result.
        """
        grids, held = self._grids(images), self._held(images, known)
        engine, seed = self._engine, whole_number("seed", seed, 0, 2**32 - 1)
        if engine.data.whitening:  # each whitened value depends on every pixel, so none can be clamped
            pairs = zip(self._padded(images, engine.data.whitening.mean), held[:, 0] != 0, strict=True)
            return np.stack([self.restore(image, noise=0, known=mask) for image, mask in pairs])
        job = fantasies(engine.backend, engine.layers[:1], self._inference, len(grids), seed, (grids, held))
        return with_progress(job, "Repairing", False).clip(0, 1)

    def restore(
        self,
        photograph: np.ndarray,
        *,
        noise: float | None = None,
        known: np.ndarray | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """A whole photograph of any size, with its noise removed and its holes filled, patch by patch: in [0, 1].

        It needs Gaussian pixels, and does best after score matching, as in `lrbm.load("photos-restore")`.

        Args:
            photograph: array (H, W) or (H, W, 3), of bytes or in [0, 1], whether or not the model is in colour.
            noise (float): its standard deviation, such as 25 / 255; 0 only fills holes. Unless given: estimated.
            known: boolean array (H, W), false where a pixel is to be filled in.
            progress (bool): show a bar on standard error.
        """
        return _restoring.restore(self._engine.state(), photograph, noise, known, progress)

    def hidden(self, images: np.ndarray, *, layer: int = 1) -> np.ndarray:
        """P(h = 1 | v), by mean field if there are laterals: (N, maps, rows, columns).

        Args:
            images: array (N, H, W) in [0, 1].
            layer (int): of a stack, from 1 next to the image; −1 is the top.
        """
        backend, layers = self._engine.backend, self._engine.layers
        *below, top = layers[: layer_number(layer, len(layers))]
        seen = pass_up(backend, below, self._grids(images), self._inference)
        return backend.unpack(infer_hidden(backend, top, seen, self._inference).probability, len(seen))

    def energy(self, images: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        """E(v, h) of each pair: (N,).

        Args:
            images: array (N, H, W) in [0, 1].
            hidden: array (N, maps, rows, columns) or (N, units) in [0, 1].
        """
        layer, grids, states = self._engine.layers[0], self._grids(images), unit_values("hidden", hidden)
        shape = (len(grids), *layer.hidden.grid)
        if states.shape not in (shape, (len(grids), layer.hidden.grid.size)):
            raise LabError(f"hidden must have shape {shape}, not {states.shape}.")
        return energy.energy(self._engine.backend, layer, grids, states.reshape(shape))

    def free_energy(self, images: np.ndarray) -> np.ndarray:
        """F(v) for `images` (N, H, W): (N,). It is exact, or with hidden laterals the mean-field upper bound."""
        return energy.free_energy(self._engine.backend, self._engine.layers[0], self._grids(images), self._inference)

    def filters(self, units: list[int]) -> np.ndarray:
        """The signed filters of `units`, a list of N numbers in the top layer, projected down to the pixels."""
        if not np.iterable(units):
            raise LabError(f"units must be a list of unit numbers, such as [0, 3], not {units!r}.")
        layers = self._engine.state().layers
        chosen = [whole_number("A unit", unit, 0, layers[-1].hidden.grid.size - 1) for unit in units]
        return filter_pictures(layers, chosen or [0], self._engine.data)[: len(chosen)]

    def plot(self, name: str, **choices: Any) -> Any:
        """One of Explore's views, as a HoloViews object. A notebook shows it after `hv.extension("bokeh")`.

        Args:
            name: "filters", "laterals", "fantasies", "draws", "hidden", "energy", "mean-field", "curves", "weights",
                "activity" or "swaps".
            choices: where the view has them, `layer`, `units`, `image`, `count` and `seed`; for draws, those of `draw`.
        """
        from lrbm.engine.figures.rendering import chosen_backend, to_holoviews  # it takes seconds

        return to_holoviews(_views.shown(self, name, choices).figure, chosen_backend())

    def measure(self, name: str, **choices: Any) -> dict[str, np.ndarray]:
        """The equally long arrays that `plot` draws. Of a chart's, `pandas.DataFrame` makes a table."""
        return dict(_views.shown(self, name, choices).arrays)

    def matrices(self) -> dict[str, np.ndarray]:
        """Dense `W` (pixels × units), `L`, `visible_bias` and `hidden_bias`."""
        return dense_arrays(self._engine.state().layers)

    def export(self, path: PathLike) -> None:
        """Write `matrices()` to `path` (str or Path), as an `.npz` file."""
        matrices: dict[str, Any] = self.matrices()
        with replacing(file_path("path", path)) as file:
            np.savez_compressed(file, **matrices)

    def save(self, path: PathLike) -> None:
        """Write to `path` (str or Path) all that `load` needs to continue exactly."""
        save_run(self._engine.state(), file_path("path", path))

    @property
    def _inference(self) -> Inference:
        return Inference.of(self._engine.settings)

    def _held(self, images: np.ndarray, known: np.ndarray) -> np.ndarray:
        """`known` on the model's grid, with any margin held too. A pixel's colours are known together."""
        mask, shape = np.asarray(known, bool), np.shape(images)
        try:
            mask = np.broadcast_to(mask.all(axis=3) if mask.shape == shape and mask.ndim == 4 else mask, shape[:3])
        except ValueError as error:
            raise LabError(f"known has shape {np.shape(known)}, but the images have {shape}.") from error
        return as_grids(self._padded(in_colour(mask) if len(shape) == 4 else mask, 1), 0)

    def _grids(self, images: np.ndarray) -> np.ndarray:
        """Pixels as the model sees them."""
        return as_grids(self._engine.data.prepared(self._padded(images, 0)), 0)

    def _padded(self, images: np.ndarray, margin: Any) -> np.ndarray:
        engine, bare = self._engine, self._engine.data.shape
        array = (real_values if engine.settings.visible == "gaussian" else unit_values)("images", images)
        size, pad = engine.layers[0].visible.grid[1:], padding(engine.settings, bare)
        if array.shape[1:] == bare:
            padded = np.full((len(array), *size, *bare[2:]), margin, np.float32)
            padded[:, pad : pad + bare[0], pad : pad + bare[1]] = array
            return padded
        if array.shape[1:] != (*size, *bare[2:]):
            raise LabError(f"images must have shape (N, {', '.join(map(str, bare))}), not {array.shape}.")
        return array


def _unpickled(saved: bytes, backend: str) -> Run:
    """Pickles name this function, so it stays here. One from a machine with a GPU opens on any."""
    state = load_run(io.BytesIO(saved), "the pickled run")
    return Run(TrainingRun(state, get_backend("auto" if backend == "cuda" else backend)))
