"""`RBMTransformer`: the lab's models under scikit-learn's conventions."""

import inspect
import math
from dataclasses import replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Data, as_grids
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.measures.likelihood import EFFORTS, Normaliser, log_probabilities, normaliser
from lrbm.engine.model.layer_spec import padding
from lrbm.engine.sampling.inference import Inference, pass_up
from lrbm.engine.training.declarations import listing_settings, read_value
from lrbm.engine.training.presets import DEFAULT_PRESET, settings_for, with_recipe
from lrbm.engine.training.run import TrainingRun
from lrbm.engine.training.settings import DECLARED, Settings
from lrbm.engine.training.state import RunState
from lrbm.engine.turns import pieces

from ._checks import image_shape
from ._rows import RowLayout, shape_for, without_lone_channel
from ._run import Run
from ._warnings import KEPT_ROWS_NAME, warn, warn_of_ignored_settings

_KEPT_ROWS = 512  # as many as AIS looks at
_ROWS_AT_A_TIME = 256
_IN_PLACE_OF = {"n_components": "hidden", "n_iter": "updates, which is n_iter × rows / batch_size"}
_normalisers: WeakKeyDictionary[RunState, Normaliser] = WeakKeyDictionary()


@listing_settings(DECLARED)
class RBMTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer whose features are the probabilities of a model's hidden units.

    X holds flat rows of any width, or images (N, H, W), from 0 to 1. Bytes are divided by 255, and any other range is
    brought to 0–1 with a warning, unless `visible` is "gaussian".
    The model is dense, unless you name another, a preset, or a setting such as `radius`.

    Args:
        preset (str): the starting point, as for `start`.
        shape ((int, int)): the image that a flat row holds. Unless given: a square, or else one line.
        random_state (int or RandomState): takes the place of `seed`.
        backend (str), threads (int): as for `start`.
        **settings: any of those below. None leaves a setting as it is.

    Attributes:
        run_: the fitted `Run`. Of X it keeps only 512 rows, as its data, and its images lie in 0–1.
        components_, intercept_hidden_, intercept_visible_: the first layer, laid out as in `BernoulliRBM`.

    Example:
        >>> rows = np.random.default_rng(0).random((50, 10))
        >>> lrbm.RBMTransformer(hidden=4, updates=20).fit_transform(rows).shape
        (50, 4)
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        shape: tuple[int, ...] | None = None,
        random_state: Any = None,
        backend: str = "auto",
        threads: int = 1,
        **settings: Any,
    ) -> None:
        for name in settings.keys() - DECLARED.keys():
            if name in _IN_PLACE_OF:
                raise LabError(f"There is no setting {name!r}; use {_IN_PLACE_OF[name]}.")
            read_value(DECLARED, name, None)  # which refuses it, and suggests another
        self.preset, self.shape, self.random_state = preset, shape, random_state
        self.backend, self.threads = backend, threads
        for name in DECLARED:
            setattr(self, name, settings.get(name))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new model on X, for `updates` updates. `y` is ignored."""
        before = dict(vars(self))
        try:
            engine, layout = self._started(X)
            engine.train()
        except BaseException:  # an earlier model stays, and with it the features that it expects
            self.__dict__ = before
            raise
        return self._keep(engine, layout)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Train on, with one update for each `batch_size` rows of X, at a constant `learning_rate`."""
        if hasattr(self, "run_"):
            engine, layout = self.run_._engine, self._layout
            data = layout.dataset("X", layout.later_images(self._rows(X)[0]), _KEPT_ROWS)
            live = {name: value for name, value in self._given().items() if DECLARED[name].metadata["live"]}
            engine = TrainingRun(replace(engine.state(), data=data), engine.backend)
        else:
            (engine, layout), live = self._started(X), {}
            if engine.settings.above:
                raise LabError("A stack's layers learn in turn: call fit first, and partial_fit then trains the top.")
        live.pop("updates", None)
        engine.change(live | {"schedule": "constant"})
        updates = math.ceil(len(engine.data.train) / engine.settings.batch_size)
        if engine.update + updates >= engine.planned:  # the end of a plan costs a point on the curves, so plan ahead
            engine.train_on(updates + engine.settings.updates)
        engine.train(updates)
        return self._keep(engine, layout)

    def transform(self, X: Any) -> np.ndarray:
        """P(h = 1 | v) in the top layer, after any pooling: (N, units)."""
        check_is_fitted(self)
        rows, engine = self._rows(X)[0], self.run_._engine
        images, pad = self._layout.later_images(rows), padding(engine.settings, engine.data.shape)
        features = np.empty((len(rows), self._n_features_out), np.float32 if rows.dtype == np.float32 else np.float64)
        for piece in pieces(len(rows), _ROWS_AT_A_TIME):
            found = pass_up(engine.backend, engine.layers, as_grids(images[piece], pad), Inference.of(engine.settings))
            features[piece] = found.reshape(len(found), -1)
        return features

    def score_samples(self, X: Any) -> np.ndarray:
        """log p(v) of each row, in nats: (N,). The first call finds log Z: exactly in a tiny model, and else by AIS.

        It is a lower bound for grey rows, for a stack, and for hidden laterals that are too many to sum over.
        """
        check_is_fitted(self)
        images, state = self._layout.later_images(self._rows(X)[0]), self.run_._engine.state()
        if state not in _normalisers:
            _normalisers[state] = complete(normaliser(state.layers, state.data, EFFORTS["adaptive"]))
            for text in _normalisers[state].warnings:
                warn(text.replace("Raise the effort.", "lrbm.evaluate can look harder."))
        binarize = "threshold" if state.settings.binarize == "threshold" and self._layout.is_binary else "none"
        return complete(log_probabilities(state.layers, _normalisers[state], images, binarize))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, by which a search without labels chooses."""
        return float(self.score_samples(X).mean())

    @property
    def components_(self) -> np.ndarray:
        return self._by_feature(self.run_.matrices()["W"]).T

    @property
    def intercept_visible_(self) -> np.ndarray:
        return self._by_feature(self.run_.matrices()["visible_bias"])

    @property
    def intercept_hidden_(self) -> np.ndarray:
        return self.run_._engine.state().layers[0].hidden.bias.flatten()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "run_")

    @property
    def _n_features_out(self) -> int:
        return int(self.run_._engine.layers[-1].hidden.output.size)

    def _by_feature(self, values: np.ndarray) -> np.ndarray:
        pad = padding(self.run_._engine.settings, self._layout.shape)
        return self._layout.columns(values, pad)[: self.n_features_in_]

    def _rows(self, X: Any, reset: bool = False) -> tuple[np.ndarray, tuple[int, ...] | None]:
        """X as checked flat rows, and the shape of its images if it came as such."""
        if isinstance(X, Data):
            raise LabError("X must be an array: give the data's train or images.")
        shape = None
        if not issparse(X) and not hasattr(X, "columns") and (array := np.asarray(X)).ndim > 2:
            shape = image_shape("An image of X", without_lone_channel(array.shape[1:]))
            if not reset and shape != self._layout.shape:
                raise LabError(f"The images of X have shape {shape}, but the model's have {self._layout.shape}.")
            X = array.reshape(len(array), math.prod(shape))
        rows = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32, np.uint8])
        return rows.toarray() if issparse(rows) else rows, shape

    def _given(self) -> dict[str, Any]:
        return {name: value for name in DECLARED if (value := getattr(self, name)) is not None}

    def _settings(self) -> Settings:
        given, preset = self._given(), self.preset or DEFAULT_PRESET
        if self.random_state is not None:
            is_seed = isinstance(self.random_state, int | np.integer)
            given["seed"] = self.random_state if is_seed else check_random_state(self.random_state).randint(2**31)
        if not self.preset and "model" not in given:
            of_local_models = [name for name in given if "rbm" not in DECLARED[name].metadata["models"]]
            given["model"] = Settings().model if of_local_models else "rbm"
        settings = settings_for(preset, with_recipe(preset, given))
        warn_of_ignored_settings(given, [settings])
        return settings.changed({"pad": 0}) if settings.is_dense and settings.pad is None else settings

    def _started(self, X: Any) -> tuple[TrainingRun, RowLayout]:
        """An untrained run on X."""
        settings, backend = self._settings(), get_backend(self.backend, self.threads)
        rows, shape = self._rows(X, reset=True)
        if self.shape is not None:
            asked = image_shape("shape", self.shape)
            if math.prod(asked) != rows.shape[1] or shape not in (None, asked):
                raise LabError(f"shape is {asked}, but each sample of X has shape {shape or rows.shape[1:]}.")
            shape = asked
        layout = RowLayout.fitted(
            rows, shape or shape_for(rows.shape[1], settings.is_dense), settings.visible == "binary"
        )
        return TrainingRun.start(settings, layout.dataset("X", layout.images(rows), _KEPT_ROWS), backend), layout

    def _keep(self, engine: TrainingRun, layout: RowLayout) -> Self:
        """A pickled model should not carry all that it learned from."""
        state = replace(engine.state(), data=layout.dataset(KEPT_ROWS_NAME, engine.data.test, _KEPT_ROWS))
        self.run_, self._layout = Run(TrainingRun(state, engine.backend)), layout
        return self


def _name_each_setting() -> None:
    """scikit-learn learns an estimator's parameters from the signature of its `__init__`."""
    signature = inspect.signature(RBMTransformer.__init__)
    *named, _ = signature.parameters.values()
    settings = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in DECLARED]
    vars(RBMTransformer.__init__)["__signature__"] = signature.replace(parameters=[*named, *settings])


_name_each_setting()
