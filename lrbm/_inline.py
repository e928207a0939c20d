"""A run as a notebook shows it."""

import io
from base64 import b64encode
from html import escape

import numpy as np
from PIL import Image

from lrbm.engine.figures.contact_sheet import contact_sheet
from lrbm.engine.measures.receptive_fields import filter_pictures
from lrbm.engine.training.state import RunState

_SHOWN = 12


def _figure(picture: Image.Image, caption: str) -> str:
    picture.save(file := io.BytesIO(), "PNG")
    source = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
    return (
        f'<figure style="margin: 8px 0"><img src="{source}" alt="{caption}"><figcaption>{caption}</figcaption></figure>'
    )


def as_html(title: str, state: RunState, fantasies: np.ndarray) -> str:
    """The title, the given fantasies and the strongest filters of the top layer."""
    top = state.layers[-1]
    strength = np.square(top.weights).sum(axis=(3, 4, 5))
    if top.windows.shared:  # one copy of each filter
        units = np.arange(len(strength)) * strength[0].size + strength[0].argmax()
    else:
        units = np.argsort(-strength.ravel())
    filters = filter_pictures(state.layers, units[:_SHOWN].tolist(), state.data)
    greys = 0.5 + filters / (2 * np.abs(filters).max() + 1e-12)
    reading = "grey leaves a pixel as it is" if greys.ndim == 4 else "dark turns a pixel on, light turns it off"
    return (
        f"<div><strong>{escape(title)}</strong>"
        + _figure(contact_sheet(state.data.drawn(fantasies), _SHOWN, 64), "Fantasies")
        + _figure(contact_sheet(greys, _SHOWN, 64), f"The strongest filters: {reading}")
        + "</div>"
    )
