"""How many of 16 fantasies are blank, wherever a person meets them, as a Markdown table. Each run trains from nothing.

python benchmarks/blanks.py [PRESET | model=MODEL ...] [--seeds N ...] [--pictures FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np

from lrbm.app.protocol.host import Host
from lrbm.app.server.courses import current_course
from lrbm.app.training.controller import RunController, untrained
from lrbm.app.training.selection import Selection
from lrbm.app.views.fantasies import FantasiesView
from lrbm.engine.figures.contact_sheet import contact_sheet
from lrbm.engine.io.data import built_in
from lrbm.engine.jobs import complete
from lrbm.engine.measures.consistency import draw_fantasies
from lrbm.engine.measures.quality import count_blank
from lrbm.engine.measures.subject import Subject
from lrbm.engine.training.presets import DEFAULT_PRESET, PRESETS, settings_for, with_recipe
from lrbm.engine.training.settings import MODELS

HOST = Host("cpu", 2**30, 0, lambda: current_course(None))
COUNT = 16
UPDATES_A_STEP = 5  # about what one visitor gets: the view's chains take 60 steps a second
LOOKS = 10  # while it trains
STEPS_AFTER = 600
MOMENTS = ("Worst while training", "At the end", f"{STEPS_AFTER} steps later", "Opened again", "`lrbm sample`")
# A model that some preset gives with the same settings has no row of its own.
CASES = {name: (name, {}) for name in PRESETS if settings_for(name).visible == "binary"} | {
    f"model={model}": (DEFAULT_PRESET, {"model": model})
    for model in MODELS
    if settings_for(changes={"model": model}) not in map(settings_for, PRESETS)
}


def trial(preset: str, changes: dict[str, object], picture: Path | None) -> list[int]:
    """The blank fantasies at each of the `MOMENTS`. The picture has a row for each look."""
    settings, data = settings_for(preset, with_recipe(preset, changes)), built_in(PRESETS[preset].data)
    controller = RunController(HOST, untrained(HOST, preset, [settings], data))
    view, (run,) = FantasiesView(Selection(controller)), controller.runs
    looks = []
    for stop in np.linspace(0, run.planned, LOOKS + 1)[1:]:
        while run.update < stop:
            run.train(4 * UPDATES_A_STEP)
            view.chains.advance(4, sampled=True)
        looks.append(view.chains.images())
    view.chains.advance(STEPS_AFTER, sampled=True)
    looks += [view.chains.images(), FantasiesView(Selection(controller)).chains.images()]
    looks.append(complete(draw_fantasies(Subject.of(run.state()), COUNT)))
    if picture:
        contact_sheet(np.concatenate(looks), COUNT, side=64).save(picture)
    counts = [count_blank(images, data) for images in looks]
    return [max(counts[: LOOKS - 1]), *counts[LOOKS - 1 :]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(CASES)}")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="N")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="where to save what was counted")
    options = parser.parse_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"there is no case {unknown[0]!r}")
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    print(f"Blank fantasies of {COUNT}, for the seeds {', '.join(map(str, options.seeds))}.\n")
    print(f"| Run | {' | '.join(MOMENTS)} |\n{'|---' * (1 + len(MOMENTS))}|")
    for name in options.cases or CASES:
        preset, changes = CASES[name]
        trials = [
            trial(preset, changes | {"seed": seed}, options.pictures and options.pictures / f"{name}-{seed}.png")
            for seed in options.seeds
        ]
        cells = [", ".join(map(str, counts)) for counts in zip(*trials, strict=True)]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
