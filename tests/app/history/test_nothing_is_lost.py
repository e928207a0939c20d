"""Random commands, links, reloads and restarts on all four pages: whatever was finished can still be reached."""

import logging

import numpy as np
from direct import Direct
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from lrbm.app.history.files import MemoryFiles
from lrbm.app.history.history import History
from lrbm.app.history.work import KINDS
from lrbm.app.training.controller import RADII
from lrbm.engine.io.data import load_data
from lrbm.engine.training.presets import settings_for
from lrbm.lessons.homework.handin import HandIn, Record

SMALL = {"data": "bars-and-stripes-3", "radius": 2, "lateral_radius": 2, "maps": 1, "batch_size": 4, "updates": 4}
LINKS = {
    "explore": SMALL | {"start": "new"},
    "compare": SMALL | {"b.maps": 2},
    "sweep": SMALL | {"vary.radius": "1,2", "seeds": 1, "effort": "none"},
    "learn": {"lesson": "classification", "step": "read-table-2"},
}
SETTINGS = st.sampled_from(
    [("radius", 1), ("radius", 3), ("damping", 0.5), ("maps", 3), ("updates", 6), ("above", "2")]
)
IMAGES = load_data(np.random.default_rng(0).random((12, 3, 4)))


def finished_work(tab, or_not=False):
    """What the tab's page shows now that is finished, `or_not`, each piece by its very contents."""
    page = tab.visitor.page(tab.page)
    if tab.page == "learn":
        records = page.progress.records.items()
        return {(key, text) for key, record in records for text in (record.answer, record.explanation) if text}
    if tab.page == "sweep":
        results = page._own.results if page._own else None
        return (
            {(results.plan.settings(trial), done.seconds) for trial, done in results.outcomes.items()}
            if results
            else set()
        )
    found, controller = set(), page.controller
    is_cropped = controller._has_changed_here(RADII)  # a slider's every position is not work
    if or_not or (controller.finished and not is_cropped and controller.update < 1000):  # a preset's has more
        found.add((tab.page, *(state.layers[-1].weights.tobytes() for state in controller.present.states)))
    if (result := getattr(page.parts.get("classify"), "result", None)) and result.update == result.recipe.updates:
        found.add(result.network.links[-1].weights.tobytes())
    return found


def reachable_work(files):
    """All that a visitor finds on a new server by the pages' own controls."""
    tab, found = Direct(files), set()

    def look():
        found.update(finished_work(tab, or_not=True))
        for position in tab.shown["page"].get("stops", ()):
            assert tab.send("page", "scrub", position=position)
            found.update(finished_work(tab, or_not=True))

    entries = tab.entries()
    for page in LINKS:
        tab.follow(page=page)
        look()
    for entry in entries:
        assert tab.send("history", "bring_back", name=entry["name"]), tab.notices
        assert tab.page == KINDS[entry["kind"]][0]
        look()
    return found


class Errors(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.records = []
        self.emit = self.records.append


class Visit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.tab = Direct()
        self.other = self.tab.other_tab()
        self.finished, self.errors = set(), Errors()
        logging.getLogger("lrbm").addHandler(self.errors)

    def on(self, *pages):
        return self.tab.page in pages

    def note(self):
        self.finished |= finished_work(self.tab)

    @initialize(page=st.sampled_from(list(LINKS)))
    def begin(self, page):
        # The pages open on models of the paper's size, which would take too long to finish.
        for tab in (self.other, self.tab):
            for name in ("explore", "compare", page):
                tab.follow(page=name, **LINKS[name])
        self.let_it_work()

    @rule(page=st.sampled_from(list(LINKS)), seed=st.integers(0, 2), own=st.booleans())
    def open_a_link(self, page, seed, own):
        extra = {"seed": seed} | ({"data": "uploaded"} if own and self.tab.visitor.own_data() else {})
        self.tab.follow(page=page, **LINKS[page] | (extra if page != "learn" else {}))
        self.let_it_work()

    @rule(page=st.sampled_from(list(LINKS)))
    def turn_the_page(self, page):
        self.tab.follow(page=page)

    @rule()
    def open_the_bookmark(self):
        self.tab.follow(preset="bars-and-stripes")

    @rule()
    def let_it_work(self):
        tab = self.tab
        if self.on("sweep") and tab.finish_work()["page"]["next"].get("action"):
            assert tab.send("page", "run")
        if self.on("learn") and tab.shown["page"]["record"] and tab.shown["page"]["record"]["answer"] is None:
            tab.follow(page="learn", **LINKS["learn"]).send("page", "answer", choice=len(self.finished) % 3)
        if self.is_small:
            tab.finish_work()

    @property
    def is_small(self):
        return self.on("sweep", "learn") or self.tab.shown["page"]["progress"]["planned"] < 1000

    @precondition(lambda self: self.on("explore", "compare") and self.is_small)
    @rule(action=st.sampled_from(["play", "pause", "reset", "retrain", "step", "new_seed"]), finish=st.booleans())
    def press(self, action, finish):
        if action == "new_seed":  # the button's own seed is random, and a failure must be repeatable
            self.change_a_setting(("seed", 3 + len(self.finished)), "a")
        else:
            assert self.tab.send("page", action, **{"size": "update"} if action == "step" else {})
        if finish:
            self.let_it_work()

    @precondition(lambda self: self.on("explore", "compare") and self.is_small)
    @rule(setting=SETTINGS, side=st.sampled_from("ab"))
    def change_a_setting(self, setting, side):
        sides = {"side": side} if self.on("compare") else {}
        assert self.tab.send("page", "set", **sides, name=setting[0], value=setting[1])

    @precondition(lambda self: self.on("explore", "compare"))
    @rule(position=st.integers(0, 8), then=st.sampled_from(["pause", "play"]))
    def scrub(self, position, then):
        assert self.tab.send("page", "scrub", position=position)
        assert self.tab.send("page", then)

    @precondition(lambda self: self.on("explore", "compare") and self.is_small)
    @rule(position=st.integers(1, 2), steps_first=st.booleans(), setting=SETTINGS)
    def branch_off_from_an_earlier_update(self, position, steps_first, setting):
        assert self.tab.send("page", "scrub", position=position)
        if steps_first:
            self.press("step", finish=True)
        self.change_a_setting(setting, "b")

    @precondition(lambda self: self.on("explore"))
    @rule()
    def train_on_own_images(self):
        self.tab.explore.train_new(settings_for("lrbm", {"radius": 2, "batch_size": 4, "updates": 3}), IMAGES)
        self.tab.finish_work()

    @precondition(lambda self: self.on("explore") and self.is_small and self.tab.explore.controller.data.classes)
    @rule(updates=st.integers(2, 4))
    def fine_tune(self, updates):
        self.tab.send("page", "tool", name="classify")
        self.tab.send("classify", "set", name="updates", value=updates)
        assert self.tab.send("classify", "start"), self.tab.notices
        self.tab.finish_work()

    @precondition(lambda self: self.on("compare"))
    @rule(side=st.sampled_from("ab"), action=st.sampled_from(["explore", "copy"]))
    def use_a_side(self, side, action):
        assert self.tab.send("page", action, side=side)

    @precondition(lambda self: self.on("sweep"))
    @rule(values=st.sampled_from(["1", "2,3", "1,2,3"]), updates=st.integers(3, 4))
    def run_another_sweep(self, values, updates):
        self.tab.follow(page="sweep", **LINKS["sweep"] | {"vary.radius": values, "updates": updates})
        self.let_it_work()

    @precondition(lambda self: self.on("learn") and self.tab.shown["page"]["record"])
    @rule(clicks=st.integers(1, 2))
    def restart_the_lesson(self, clicks):
        for _ in range(clicks):
            assert self.tab.send("page", "forget")

    @precondition(lambda self: self.on("learn"))
    @rule(text=st.sampled_from(["Because.", "It follows."]))
    def explain_or_open_a_hand_in(self, text):
        key = tuple(LINKS["learn"].values())
        if self.tab.visitor.page("learn").progress.record(*key).explanation is None:
            assert self.tab.send("page", "type", **LINKS["learn"], text=text)
        else:  # typing over one's own words is no loss, but a file's doing so would be
            assert self.tab.upload("page", "take_up", "a.json", HandIn("", {key: Record("x", text)}).to_bytes())

    @precondition(lambda self: self.tab.history.listed())
    @rule(place=st.integers(0, 5))
    def undo_or_bring_back(self, place):
        entries = self.tab.entries()
        if place == 0:
            assert self.tab.send("history", "undo")
        else:
            assert self.tab.send("history", "bring_back", name=entries[place % len(entries)]["name"])

    @precondition(lambda self: self.on("explore", "compare"))
    @rule()
    def have_a_model_too_large_for_a_timeline(self):
        self.tab.visitor.page(self.tab.page).controller.timeline._budget = 1

    @rule()
    def reload(self):
        self.tab.connect(dict(self.tab.shown["lab"]["link"]), reloaded=True)

    @rule()
    def switch_tabs(self):
        self.tab, self.other = self.other, self.tab
        self.tab.frame()

    @rule()
    def autosave(self):
        self.tab.save()

    @rule()
    def restart_the_server(self):
        files = self.tab.save().files
        history = History(files)
        self.tab, self.other = (
            Direct(files, history=history, name=old.visitor.name).connect(dict(old.shown["lab"]["link"]), reloaded=True)
            for old in (self.tab, self.other)
        )

    @invariant()
    def nothing_fails(self):
        self.note()
        assert not self.errors.records

    def teardown(self):
        logging.getLogger("lrbm").removeHandler(self.errors)
        self.tab.save()
        assert not self.tab.history.dropped  # so it is within the budget
        assert not self.finished - reachable_work(MemoryFiles(self.tab.files.contents))


TestNothingIsLost = Visit.TestCase
# Shrinking a failure takes many minutes, and thirty steps can be read as they are.
TestNothingIsLost.settings = settings(max_examples=40, stateful_step_count=30, phases=[Phase.generate])
