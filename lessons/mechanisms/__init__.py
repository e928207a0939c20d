"""The figures that a lesson can open on, by name. docs/experiments.md lists their settings."""

from ..listing import listed_in
from ..mechanism import Mechanism

MECHANISMS: dict[str, type[Mechanism]] = listed_in(__name__, "MECHANISMS")
