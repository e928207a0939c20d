"""For a lecturer's own experiments and figures. docs/lesson-python.md describes them.

Example:
    from lrbm.authoring import Experiment, Number, whole

    def run(settings, seed, results):
        results.report(states=2 ** settings["units"])

    EXPERIMENT = Experiment(
        run, settings={"units": whole("Units", 8, 1, 30)}, numbers={"states": Number("States", ",.0f")}, seeded=False
    )
"""

from lrbm.lessons.authored.own_experiments import Experiment
from lrbm.lessons.authored.own_models import MODEL_SETTINGS, trained
from lrbm.lessons.authored.own_views import bars, curves, images, table
from lrbm.lessons.experiment import Number, choice, whole
from lrbm.lessons.mechanism import Mechanism, slider, switch

__all__ = [
    "MODEL_SETTINGS",
    "Experiment",
    "Mechanism",
    "Number",
    "bars",
    "choice",
    "curves",
    "images",
    "slider",
    "switch",
    "table",
    "trained",
    "whole",
]
