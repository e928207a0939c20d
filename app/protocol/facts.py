"""What the browser needs to know that never changes. Controls are made from it."""

from typing import Any

import param

from lrbm.engine.io.data import CATALOGUE
from lrbm.engine.training.presets import DEFAULT_PRESET, PHOTOGRAPH_PRESETS, PRESETS
from lrbm.engine.training.settings import DECLARED

from ..pages.explore.tools import TOOLS
from .parts import PAGES


def declaration(parameter: Any) -> dict[str, Any]:
    """A `param` parameter, as `settingControl` in web/controls.js takes it."""
    about = {"label": parameter.label, "doc": parameter.doc, "default": parameter.default}
    if "live" in (metadata := getattr(parameter, "metadata", None) or {}):
        about["live"] = metadata["live"]
    if isinstance(parameter, param.Boolean):
        return about | {"kind": "switch"}
    if isinstance(parameter, param.Selector):
        return about | {"kind": "choice", "choices": list(parameter.objects)}
    if not isinstance(parameter, param.Number):
        return about | {"kind": "text"}
    step = 1 if isinstance(parameter, param.Integer) else parameter.step
    return about | {"kind": "number", "bounds": parameter.bounds, "range": parameter.softbounds, "step": step}


def facts() -> dict[str, Any]:
    return {
        "pages": PAGES,
        "tools": TOOLS,
        "presets": {name: preset.title for name, preset in PRESETS.items()},
        "default_preset": DEFAULT_PRESET,
        "photograph_presets": PHOTOGRAPH_PRESETS,
        "data": {name: title for name, (title, _) in CATALOGUE.items()},
        "settings": {name: declaration(parameter) for name, parameter in DECLARED.items()},
    }
