"""The experiments that a lesson can run, by name. docs/experiments.md lists their settings, views and numbers."""

from ..experiment import Experiment
from ..listing import listed_in

EXPERIMENTS: dict[str, Experiment] = listed_in(__name__, "EXPERIMENTS")
