"""How a link names a lesson or a step."""

import re
from collections.abc import Sequence

from .mistakes import known


def slug(text: str) -> str:
    """A title as a name for links: lower case, with hyphens."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def named(kind: str, text: str, names: Sequence[str]) -> str:
    """A link may give a name, a title, or a number counted from 1. Without any, it names nothing: ""."""
    name, numbered = slug(text), {str(place): name for place, name in enumerate(names, 1)}
    return name and (name if name in names else numbered.get(name.lstrip("0")) or known(kind, name, names))
