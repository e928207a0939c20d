"""Runs in a few words and a few pictures, for the History's list."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrbm.engine.io.data import Dataset, from_grids
from lrbm.engine.io.data.catalogue import title_of
from lrbm.engine.io.data.entries import shown
from lrbm.engine.kernels import host_backend
from lrbm.engine.sampling.fantasies import pass_down
from lrbm.engine.sampling.inference import Inference, pass_up
from lrbm.engine.training.settings import DECLARED, Settings
from lrbm.engine.training.state import RunState

from ..history.work import Summary
from ..protocol.encoding import pictures

_ALWAYS_NAMED = {"hidden": "units", "radius": "r", "lateral_radius": "r′", "damping": "α"}
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_THUMBNAILS, _THUMBNAIL_SIDE = 4, 32


def data_title(data: Dataset) -> str:
    return title_of(data.name) if data.is_built_in else shown(data.name, 40)


def settings_text(settings: Settings, leave_out: Sequence[str] = ()) -> str:
    """The settings that shape the model, any other that is not the default, and the seed."""
    usual, texts = Settings(), []
    for name, value in settings.values().items():
        if name in ("model", "updates", "seed", *leave_out) or not settings.uses(name):
            continue
        if name in _ALWAYS_NAMED or value != getattr(usual, name):
            value = {True: "on", False: "off"}[value] if isinstance(value, bool) else value
            texts.append(f"{_ALWAYS_NAMED.get(name, DECLARED[name].label.lower())}{_EQUALS}{value}")
    return ", ".join([*texts, f"seed {settings.seed}"])


def _fantasies(state: RunState, count: int) -> np.ndarray:
    """What training's own chains show. They need no burn-in, so this takes a millisecond."""
    backend, inference = host_backend(), Inference.of(state.settings)
    if state.chains is None:
        return from_grids(np.zeros((count, *state.layers[0].visible.grid), np.float32))
    lanes = np.arange(count) % state.settings.batch_size
    units = pass_up(backend, state.layers[-1:], np.moveaxis(state.chains[0][..., lanes], -1, 0), inference)
    for layer in reversed(state.layers):
        units = pass_down(backend, layer, units, inference)
    return from_grids(units)


def thumbnail(images: np.ndarray) -> dict[str, Any]:
    every = -(-max(images.shape[1:3]) // _THUMBNAIL_SIDE)
    return pictures(images[:_THUMBNAILS, ::every, ::every])


def summary_of(states: Sequence[RunState], is_finished: bool) -> Summary:
    """Of one run, or of a pair."""
    models = " and ".join(state.settings.model.upper() for state in states)
    if len(states) > 1 and states[0].settings.model == states[1].settings.model:
        models = f"Two {states[0].settings.model.upper()}s"
    texts = [settings_text(state.settings) for state in states]
    if len(states) > 1:
        texts = [f"{letter}: {text}" for letter, text in zip("AB", texts, strict=True)]
    progress = f"update {max(state.update for state in states):,}, {'finished' if is_finished else 'unfinished'}"
    images = np.concatenate([state.data.shown(_fantasies(state, _THUMBNAILS // len(states))) for state in states])
    return Summary(f"{models} on {data_title(states[0].data)}", progress, "\n".join(texts), thumbnail(images))
