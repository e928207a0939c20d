"""Reads a lesson's `figure` block."""

from collections.abc import Mapping
from typing import Any

from ..experiment import read_setting
from ..mechanism import FigureSetup, Mechanism
from ..mechanisms import MECHANISMS
from ..mistakes import Mistake, carrying_on, known, meant, on_line
from .yaml_blocks import YamlEntry

_KEYS = "name", "settings", "controls", "hint"


def read_figure(
    block: YamlEntry, shared: dict[str, YamlEntry], mechanisms: Mapping[str, type[Mechanism]] = MECHANISMS
) -> FigureSetup:
    """The figure that a block describes. `shared` has the lesson's settings, which apply if it trains a model."""
    entries = block.mapping(_KEYS)
    if "name" not in entries:
        raise Mistake(block.line, f"The figure needs a name: one of {', '.join(mechanisms)}.")
    with on_line(entries["name"].line):
        name = known("figure", entries["name"].text().lower().replace("_", "-"), mechanisms)
    mechanism = mechanisms[name]
    own = entries["settings"].mapping(mechanism.settings, "setting") if "settings" in entries else {}
    given = _read(mechanism, own)
    if "preset" in mechanism.settings and not given.get("pretrained"):
        given = _read(mechanism, shared) | given
    with on_line(entries.get("settings", block).line):
        defaults = {
            key: read_setting(mechanism.settings, key, each.default) for key, each in mechanism.settings.items()
        }
        values = defaults | mechanism.resolve(given)
    controls = _controls(mechanism, entries["controls"]) if "controls" in entries else mechanism.controls
    hint = entries["hint"].text() if "hint" in entries else mechanism.hint
    return FigureSetup(name, block.line, mechanism, values, controls, hint)


def _read(mechanism: type[Mechanism], entries: dict[str, YamlEntry]) -> dict[str, Any]:
    settings = {}
    for name, entry in entries.items():
        with carrying_on(entry.line):
            settings[name] = read_setting(mechanism.settings, name, entry.value())
    return settings


def _controls(mechanism: type[Mechanism], entry: YamlEntry) -> tuple[str, ...]:
    """A step may leave out some of the figure's controls."""
    names = (meant(entry.line, "control", word.replace("-", "_"), mechanism.controls) for word in entry.words())
    return tuple(dict.fromkeys(filter(None, names)))
