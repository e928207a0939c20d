"""Compare: two runs that train update for update, on shared axes and colour scales."""

from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import built_in
from lrbm.engine.training.presets import DEFAULT_PRESET
from lrbm.engine.training.settings import DECLARED
from lrbm.engine.training.state import RunState

from ...protocol.parts import one_of
from ...training.controller import untrained
from ...training.page import TrainingPage
from ...training.selection import Selection
from ...training.summaries import data_title
from ...views.fantasies import FantasiesView
from ...views.filter_pair import FilterPairView
from ...views.plain import plain_views
from ...views.scores import ScoresView
from .comparisons import SHARED, SIDES, differences, pair_link, question_of, read_pair_link
from .questions import FIRST_QUESTION, QUESTIONS, answer

if TYPE_CHECKING:
    from ...protocol.visitor import Visitor

_QUESTIONS = {name: {"title": question.title, "text": question.text} for name, question in QUESTIONS.items()}


class ComparePage(TrainingPage):
    """Runs A and B, which get the same batches."""

    kind = "pair"

    def __init__(self, visitor: "Visitor") -> None:
        start = untrained(visitor.host, DEFAULT_PRESET, QUESTIONS[FIRST_QUESTION].settings, built_in("mnist"))
        super().__init__(visitor, start)
        self.controller.play()
        self._scores = ScoresView(self.controller, visitor.host.memory)
        self._described: tuple[object, dict[str, Any], dict[str, Any]] = None, {}, {}
        selections = {side: Selection(self.controller, index) for index, side in enumerate(SIDES)}
        self.parts |= {"filters": FilterPairView(selections), "scores": self._scores}
        self.parts |= {f"fantasies_{side}": FantasiesView(selection) for side, selection in selections.items()}
        self.parts |= plain_views("compare", *selections.values())

    # For the browser

    def on_question(self, name: str) -> None:
        asked, seed = QUESTIONS[one_of("The question", name, QUESTIONS)], self.controller.settings[0].seed
        self.controller.restart([each.changed({"seed": seed}) for each in asked.settings], built_in("mnist"), play=True)

    def on_step(self, size: str) -> None:
        self.controller.step(one_of("size", size, ("update", "epoch")))

    def on_set(self, side: str, name: str, value: Any) -> None:
        one_of("side", side, SIDES)
        self.change([{name: value} if each == side or name in SHARED else {} for each in SIDES])

    def on_copy(self, side: str) -> None:
        """Give that side the other's settings."""
        self.controller.restart([self.controller.settings[1 - _index(side)]] * 2)

    def on_own_data(self) -> None:
        if (data := self.visitor.own_data()) is None:
            raise LabError("Compare takes your own images from Explore: load them there first, under Tools.")
        self.controller.restart(data=data)

    def on_explore(self, side: str) -> None:
        self.visitor.page("explore").open_state(self.controller.present.states[_index(side)])
        self.visitor.go("explore")

    # For the visitor

    def _describe(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What follows from the settings and the data, for the page and for the link."""
        pair, data = self.controller.settings, self.controller.data
        if self._described[0] != (inputs := (*pair, data)):
            shown = {
                "settings": {side: settings.values() for side, settings in zip(SIDES, pair, strict=True)},
                "used": {side: settings.used_names() for side, settings in zip(SIDES, pair, strict=True)},
                "differences": differences(pair),
                "question": question_of(pair),
                "source": {"data": data.name, "title": data_title(data), "own": not data.is_built_in},
            }
            self._described = inputs, shown, pair_link(pair, data)
        return self._described[1:]

    def show(self) -> dict[str, Any]:
        states = [self.controller.state(index) for index in range(len(SIDES))]
        costs = {
            "parameters": [state.parameter_count for state in states],
            "seconds": [round(seconds, 1) for seconds in self.controller.seconds],
        }
        altered = [side for side, state in zip(SIDES, states, strict=True) if _was_altered(state)]
        shown = {"questions": _QUESTIONS, "shared": SHARED, "costs": costs, "altered": altered}
        return super().show() | self._describe()[0] | shown | {"answer": self._answer(states, bool(altered))}

    def _answer(self, states: list[RunState], was_altered: bool) -> dict[str, Any] | None:
        """A pair that was changed on the way has its findings, but settles no question."""
        if (scores := self._scores.measured) is None:
            return None
        question = None if was_altered else QUESTIONS.get(self._describe()[0]["question"])
        return answer(question, scores) | {"is_present": scores["update"] == max(state.update for state in states)}

    def link(self) -> dict[str, Any]:
        return self._describe()[1]

    def open_link(self, query: dict[str, str]) -> None:
        settings, data = read_pair_link(
            query, self.visitor.complain, lambda: self.visitor.own_data(self.controller.data)
        )
        self.controller.restart(settings, data, play=True)

    def extras(self) -> dict[str, Any]:
        return {"scores": self._scores.measured}

    def take_extras(self, contents: dict[str, Any]) -> None:
        self._scores.take_up(contents["scores"])


def _index(side: str) -> int:
    return SIDES.index(one_of("side", side, SIDES))


def _was_altered(state: RunState) -> bool:
    """Whether it was trained in part under other settings than its own, which makes the comparison unfair."""
    return any(mark.topic in DECLARED and mark.topic not in SHARED for mark in state.curves.marks)


PAGE = ComparePage
