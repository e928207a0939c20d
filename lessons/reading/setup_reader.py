"""Reads a lesson's `experiment` block."""

import keyword
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import param

from lrbm.engine.errors import LabError

from ..authored.own_experiments import experiment_in
from ..authored.own_files import OwnFiles
from ..claims import Comparison
from ..experiment import Experiment
from ..experiments import EXPERIMENTS
from ..mistakes import Mistake, carrying_on, counting, gathering, known, meant, on_line
from ..prose import ANY_NUMBER
from ..setups import Claim, Setup, Variant
from .yaml_blocks import YamlEntry

MOST_VARIANTS = 4
_KEYS = "name", "settings", "compare", "controls", "views", "before", "numbers", "claims", "goal", "solution"


def own_file(block: YamlEntry) -> YamlEntry | None:
    """A block's `name`, if that is a Python file of the lecturer's. No built-in name will ever end as those do."""
    with gathering():  # whatever else is wrong is for the block's reader to say
        if (name := block.mapping().get("name")) and name.text().lower().endswith(".py"):
            return name
    return None


def read_setup(block: YamlEntry, shared: dict[str, YamlEntry], files: OwnFiles) -> tuple[Setup | None, Collection[str]]:
    """The setup that a block describes, and its numbers. `shared` has the lesson's settings for any model.

    After a mistake in its settings there is no setup, since its claims would be tested on another run than was meant.
    """
    entries = block.mapping(_KEYS)
    setup = _named(block, entries, files)
    experiment = setup.experiment
    with counting() as mistakes:
        with carrying_on(block.line):
            setup = replace(setup, settings=_all_settings(experiment, entries, shared))
        if "compare" in entries:
            setup = replace(setup, variants=_variants(experiment, entries["compare"]))
    if "compare" in entries and len(setup.variants) < 2:
        return None, ANY_NUMBER
    can_run = not mistakes and _starts(setup, entries.get("compare", entries.get("settings", block)).line)
    with counting() as faulty_controls:
        if "controls" in entries:
            setup = _with_controls(setup, entries["controls"], can_run)
    for key, names in (("views", experiment.views), ("before", experiment.views), ("numbers", experiment.numbers)):
        if entry := entries.get(key):
            with carrying_on(entry.line):
                words = (meant(entry.line, "number" if key == "numbers" else "view", w, names) for w in entry.words())
                picked: dict[str, Any] = {key: tuple(filter(None, words))}
                setup = replace(setup, **picked)
    has_controls, claims = can_run and not faulty_controls, list[Claim]()
    for item in entries["claims"].items() if "claims" in entries else ():
        with carrying_on(item.line):
            claims += _claims(setup, item, has_controls)
    setup = replace(setup, claims=tuple(claims))
    if "goal" in entries or "solution" in entries:
        with carrying_on(block.line):
            setup = _with_goal(setup, entries, has_controls)
    return setup if can_run else None, setup.all_numbers


def _named(block: YamlEntry, entries: dict[str, YamlEntry], files: OwnFiles) -> Setup:
    if "name" not in entries:
        raise Mistake(block.line, f"The experiment needs a name: one of {', '.join(EXPERIMENTS)}.")
    name, own = entries["name"].text(), None
    with on_line(entries["name"].line):
        if name.lower().endswith(".py"):
            own = experiment_in(files.code.module(name), name)
        elif (usual := name.lower().replace("_", "-")) not in EXPERIMENTS and files.has(f"{name}.py"):
            raise LabError(f"To run your own experiment, give its whole file name: {name}.py.")
        else:
            name = known("experiment", usual, EXPERIMENTS)
    setup = Setup(name, block.line, {}, own_experiment=own, lines={key: entry.line for key, entry in entries.items()})
    return replace(setup, views=setup.experiment.views)


def _all_settings(
    experiment: Experiment, entries: dict[str, YamlEntry], shared: dict[str, YamlEntry]
) -> dict[str, Any]:
    own = entries["settings"].mapping(experiment.settings, "setting") if "settings" in entries else {}
    settings = _settings(experiment, own)
    if "preset" in experiment.settings and not settings.get("pretrained"):
        return _settings(experiment, shared) | settings
    return settings


def _settings(experiment: Experiment, entries: dict[str, YamlEntry]) -> dict[str, Any]:
    settings = {}
    for name, entry in entries.items():
        with carrying_on(entry.line):
            settings[name] = experiment.read(name, entry.value())
    return settings


def _starts(setup: Setup, line: int) -> bool:
    """Whether the settings go together."""
    with carrying_on(line):
        for variant in setup.variants:
            setup.values(variant, {})
        return True
    return False


def _variants(experiment: Experiment, block: YamlEntry) -> tuple[Variant, ...]:
    variants = []
    for name, entry in block.mapping().items():
        label, settings = name.replace("_", " "), {}
        with carrying_on(entry.line):
            if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
                raise Mistake(entry.line, f"A claim could not name the variant {name!r}: use another word, of a to z.")
            entries = entry.mapping([*experiment.settings, "label"], "setting")
            label = entries.pop("label").text() if "label" in entries else label
            settings = _settings(experiment, entries)
        variants.append(Variant(name, label, settings))
    if not 2 <= len(variants) <= MOST_VARIANTS:
        raise Mistake(block.line, f"compare takes 2 to {MOST_VARIANTS} variants, not {len(variants)}.")
    return tuple(variants)


def _with_controls(setup: Setup, block: YamlEntry, can_run: bool) -> Setup:
    controls: dict[str, tuple[Any, ...] | None] = {}
    entries = block.mapping(setup.experiment.settings, "setting")
    for name, entry in entries.items():
        with carrying_on(entry.line):
            stops = _stops(setup.experiment, name, entry)
            if can_run:
                _check_stops(setup, name, stops)
            controls[name] = stops
    lines = {f"controls.{name}": entry.line for name, entry in entries.items()}
    return replace(setup, controls=controls, lines=setup.lines | lines)


def _stops(experiment: Experiment, name: str, entry: YamlEntry) -> tuple[Any, ...] | None:
    if isinstance(experiment.settings[name], param.Array):
        if entry.words() != ["any"]:
            raise LabError(f"{name} is a table of numbers, so write `{name}: any`.")
        return None
    texts = [item.value() for item in entry.items()] if len(entry.items()) > 1 else entry.words()
    return tuple(dict.fromkeys(experiment.read(name, text) for text in texts))


def _check_stops(setup: Setup, name: str, stops: tuple[Any, ...] | None) -> None:
    start = setup.start(name)
    if stops is not None and (start not in stops or len(stops) < 2):
        raise LabError(f"List two or more values of {name}, and among them the one that it starts at, {start}.")
    for stop in stops or ():
        for variant in setup.variants:
            setup.values(variant, {name: stop})


def _chosen(setup: Setup, block: YamlEntry) -> dict[str, Any]:
    with on_line(block.line):
        return setup.chosen({name: entry.value() for name, entry in block.mapping().items()})


def _comparison(setup: Setup, entry: YamlEntry) -> Comparison:
    with on_line(entry.line):
        return Comparison.read(entry.text(), setup.all_numbers)


def _claims(setup: Setup, item: YamlEntry, has_controls: bool) -> list[Claim]:
    """Unless the setup `has_controls` that are all sound, what a claim sets them to cannot be judged."""
    if not item.is_mapping:
        return [Claim(item.line, _comparison(setup, item), {})]
    entries = item.mapping(("with", "then"))
    if len(entries) < 2:
        raise Mistake(item.line, "A claim about other settings needs both `with:` and `then:`.")
    comparisons = []
    for entry in entries["then"].items():
        with carrying_on(entry.line):
            comparisons.append((entry.line, _comparison(setup, entry)))
    if not has_controls:
        return []
    chosen = _chosen(setup, entries["with"])
    return [Claim(line, comparison, chosen) for line, comparison in comparisons]


def _with_goal(setup: Setup, entries: dict[str, YamlEntry], has_controls: bool) -> Setup:
    """A goal makes two claims: that it is not met at the start, and that its solution meets it."""
    if "goal" not in entries or "solution" not in entries:
        line = (entries.get("goal") or entries["solution"]).line
        raise Mistake(line, "`goal:` and `solution:` go together: the solution sets the controls so as to reach it.")
    goal = _comparison(setup, entries["goal"])
    if not has_controls:
        return setup
    solution = _chosen(setup, entries["solution"])
    claims = Claim(entries["goal"].line, goal, {}, expected=False), Claim(entries["solution"].line, goal, solution)
    return replace(setup, goal=goal, solution=solution, claims=setup.claims + claims)
