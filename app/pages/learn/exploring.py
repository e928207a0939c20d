"""Where a step leads in Explore."""

from typing import TYPE_CHECKING

from lrbm.lessons.authored.own_data import OwnData
from lrbm.lessons.experiment import Values
from lrbm.lessons.experiments.models import data_of, settings_of
from lrbm.lessons.lesson import Step
from lrbm.lessons.mechanism import Mechanism

from ...training.links import run_link

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor


def open_in_explore(visitor: "Visitor", step: Step, chosen: Values, figure: Mechanism | None) -> None:
    """Turn to the nearest thing in Explore. No link can hold a lesson's own images, so those are handed over."""
    (values, link), page = _destination(step, chosen, figure), visitor.go("explore")
    tool = link.pop("tool", "")
    if isinstance(values.get("data"), OwnData):
        page.train_new(settings_of(values, 0), data_of(values), values["preset"])
    else:
        page.open_link(link)
    page.on_tool(tool)


def explore_link(step: Step, chosen: Values, figure: Mechanism | None) -> dict[str, str]:
    """The query of the step's own model, as its controls stand, or else of what its experiment or figure names.

    Of the variants that a step compares, this is the last one, which by custom is the new idea.
    """
    return _destination(step, chosen, figure)[1]


def _destination(step: Step, chosen: Values, figure: Mechanism | None) -> tuple[Values, dict[str, str]]:
    candidates: list[tuple[Values, Values]] = []
    if setup := step.setup:
        candidates.append((setup.values(setup.variants[-1], chosen), setup.experiment.explore))
    if step.figure:
        candidates.append((figure.values if figure else step.figure.values, step.figure.mechanism.explore))
    for values, named in candidates:
        if link := _link_of_model(values) | dict(named):
            return values, {name: str(value) for name, value in link.items()}
    return {}, {}


def _link_of_model(values: Values) -> dict[str, object]:
    if "preset" not in values:
        return {}
    link = run_link(values["preset"], settings_of(values, 0), data_of(values))
    return link | {"start": "pretrained" if values["pretrained"] else "new"}
