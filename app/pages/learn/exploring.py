"""Where a step leads in Explore."""

from lrbm.engine.io.data import built_in
from lrbm.lessons.experiment import Values
from lrbm.lessons.experiments.models import settings_of
from lrbm.lessons.lesson import Step
from lrbm.lessons.mechanism import Mechanism

from ...training.links import run_link


def explore_link(step: Step, chosen: Values, figure: Mechanism | None) -> dict[str, str]:
    """The query of the step's own model, as its controls stand, or else of what its experiment or figure names.

    Of the variants that a step compares, this is the last one, which by custom is the new idea.
    """
    candidates: list[tuple[Values, Values]] = []
    if setup := step.setup:
        candidates.append((setup.values(setup.variants[-1], chosen), setup.experiment.explore))
    if step.figure:
        candidates.append((figure.values if figure else step.figure.values, step.figure.mechanism.explore))
    links = (_link_of_model(values) | dict(named) for values, named in candidates)
    return {name: str(value) for name, value in next(filter(None, links), {}).items()}


def _link_of_model(values: Values) -> dict[str, object]:
    if "preset" not in values:
        return {}
    link = run_link(values["preset"], settings_of(values, 0), built_in(values["data"]))
    return link | {"start": "pretrained" if values["pretrained"] else "new"}
