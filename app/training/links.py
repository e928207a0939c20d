"""A run in the address bar: its preset, data, seed, and the settings that differ from the preset's."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.training.presets import DEFAULT_PRESET, get_preset, settings_for
from lrbm.engine.training.settings import DECLARED, Settings

OWN_DATA = "uploaded"

Complain = Callable[[str], object]
OwnData = Callable[[], Dataset | None]


@cache
def _usual_values(preset: str, model: str) -> dict[str, Any]:
    """What a link need not say: the preset's settings, as they become when the link names that model."""
    usual = settings_for(preset)
    # Only the laterals follow the model. The rest, such as score matching, may not even allow it.
    bare = Settings().changed({"model": usual.model, "lateral_radius": usual.lateral_radius})
    return usual.values() | {"lateral_radius": bare.changed({"model": model}).lateral_radius}


def run_link(preset: str, settings: Settings, data: Dataset) -> dict[str, Any]:
    link: dict[str, Any] = {"preset": preset, "data": data.name if data.is_built_in else OWN_DATA}
    usual = _usual_values(preset, settings.model)
    changes = {name: value for name, value in settings.values().items() if value != usual[name]}
    return (
        link | {name: "auto" if value is None else value for name, value in changes.items()} | {"seed": settings.seed}
    )


def tidied(query: Mapping[str, str]) -> dict[str, str]:
    """The query with its names as the settings spell them."""
    return {name.strip().lower().replace("-", "_"): value for name, value in query.items()}


def names_a_run(query: Mapping[str, str]) -> bool:
    return any(name in ("preset", "data", *DECLARED) for name in tidied(query))


def read_run_link(query: Mapping[str, str], complain: Complain, own_data: OwnData) -> tuple[str, Settings, Dataset]:
    """The preset, settings and data of a link. Each wrong value is named to `complain`, and left out.

    A link cannot hold uploaded images, so `own_data` is asked for those at hand.
    """
    rest = tidied(query)
    preset = rest.pop("preset", DEFAULT_PRESET).strip().lower()
    try:
        data = get_preset(preset).data
    except LabError as error:
        complain(f"In the link: {error}")
        preset, data = DEFAULT_PRESET, get_preset(DEFAULT_PRESET).data
    named = rest.pop("data", data).strip().lower()
    at_hand = own_data() if named == OWN_DATA else None
    if named == OWN_DATA and not at_hand:
        complain("This link was made with uploaded images, which a link cannot hold. Upload them under Tools.")
    elif named != OWN_DATA:
        try:
            at_hand = built_in(named)
        except LabError as error:
            complain(f"In the link: {error}")
    return preset, _as_far_as_valid(settings_for(preset), rest, complain), at_hand or built_in(data)


def _as_far_as_valid(settings: Settings, changes: Mapping[str, str], complain: Complain) -> Settings:
    with suppress(LabError):  # some values are valid only together, such as score matching and Gaussian pixels
        return settings.changed(changes)
    for name in sorted(changes, key=lambda name: (name != "model", name != "visible")):
        try:
            settings = settings.changed({name: changes[name]})
        except LabError as error:
            complain(f"In the link: {error}")
    return settings
