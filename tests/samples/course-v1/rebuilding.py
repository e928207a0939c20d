import numpy as np
from negatives import negative

from lrbm.authoring import (
    MODEL_SETTINGS,
    Experiment,
    Number,
    bars,
    choice,
    curves,
    images,
    switch,
    table,
    trained,
    whole,
)


def run(settings, seed, results):
    model = yield from trained(settings, seed)
    shown = model.test_images(settings["count"])
    shown = negative(shown) if settings["negative"] else shown
    hidden = model.hidden(shown)
    energies = model.free_energy(shown)
    yield
    numbers = np.arange(1, len(shown) + 1)
    results.show("rebuilt", images("Shown and rebuilt", np.concatenate([shown, model.visible(hidden)]), columns=4))
    results.show("energies", bars("Free energy", numbers, {"shown": energies}, axes=("image", "F")))
    results.show("activity", curves("Hidden units", numbers / 10, {"mean": hidden.mean(axis=1)}, axes=("x", "p")))
    results.show("list", table("Free energy", ["image", "F"], list(zip(numbers, energies, strict=True))))
    average = np.mean if settings["average"] == "mean" else np.median
    results.report(gap=average(model.free_energy(negative(shown)) - energies))


EXPERIMENT = Experiment(
    run,
    settings=MODEL_SETTINGS
    | {
        "count": whole("Images", 4, 1, 8),
        "negative": switch("Show negatives", False),
        "average": choice("Average", "mean", "median"),
    },
    views=["rebuilt", "energies", "activity", "list"],
    numbers={"gap": Number("The negative's free energy is higher by", ".1f")},
)
