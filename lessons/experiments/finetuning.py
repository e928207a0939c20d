"""A trained model as the start of a classifier, or of an autoencoder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lrbm.engine.figures.finetuning_charts import confusion_map
from lrbm.engine.finetuning.prediction import encode, reconstruct
from lrbm.engine.finetuning.recipe import recipe_for
from lrbm.engine.finetuning.training import Finetuned, Finetuning
from lrbm.engine.jobs import Job, part
from lrbm.engine.measures.images import prepared

from .. import figures
from ..experiment import Experiment, Number, Outputs, Values, choice, number, whole
from . import models

_HELD_OUT = 1000
_DROPOUT = 0.1
_FROZEN = 0.1
_CODES = 300
_SHOWN = 8


def finetuned(
    values: Values, seed: int, task: str, watch: Callable[[Finetuned, Finetuning], None] = lambda latest, tuning: None
) -> Job[Finetuned]:
    """The network that those settings describe. `watch` sees it at each point of its curve."""
    pretrained = values["start"] == "pretrained"
    # Random weights take only the model's shape, which one update of each layer gives.
    state = yield from part(models.trained(values if pretrained else {**values, "updates": 1}, seed), 0, 0.5)
    recipe = {"task": task, "pretrained": pretrained, "seed": seed, "batch_size": 32, "examples": values.get("labels")}
    recipe |= {"updates": values["tuning_updates"], "learning_rate": values["tuning_rate"]}
    recipe |= {"dropout": _DROPOUT if task == "classify" else 0, "hidden_dropout": 0, "frozen": _FROZEN}
    tuning = Finetuning(state, recipe_for(recipe | {"validation": min(_HELD_OUT / len(state.data.train), 0.5)}))
    seen = None
    for share in tuning.training():
        if tuning.latest.curve and tuning.latest.update != seen:
            seen = tuning.latest.update
            watch(tuning.latest, tuning)
        yield 0.5 + share / 2
    return tuning.latest


def _classifier(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    def watch(latest: Finetuned, tuning: Finetuning) -> None:
        points = latest.curve[1:] or latest.curve
        curve = figures.line(
            "", [each.update for each in points], [100 * (each.validation_error or 0) for each in points]
        )
        note, axes = "On images that it does not learn from.", ("update", "error, %")
        outputs.show("error", figures.curves("Validation error", note, axes, curve))

    end = yield from finetuned(values, seed, "classify", watch)
    assert end.test and end.test.confusion is not None
    counts, classes = end.test.confusion, end.network.architecture.classes or ()
    mistakes = counts - np.diag(counts.diagonal())
    cells = replace(confusion_map(classes, counts), title="Test images")
    note = "A row for each true class, a column for each answer. The bluer, the more mistakes."
    outputs.show("confusion", figures.grid(cells, note, "", mistakes / max(mistakes.max(), 1)))
    error = end.test.error
    outputs.report(
        error=error, stderr=np.sqrt(error * (1 - error) / end.test.count), parameters=end.network.parameter_count
    )
    outputs.report(training_error=end.curve[-1].training_error)
    outputs.report(commonest=np.sort(mistakes.ravel())[-10:].sum() / max(mistakes.sum(), 1))


def _autoencoder(values: Values, seed: int, outputs: Outputs) -> Job[None]:
    def watch(latest: Finetuned, tuning: Finetuning) -> None:
        if len(latest.curve) % 3 != 1 and latest.update < latest.recipe.updates:
            return
        data = tuning.data
        assert data.test_labels is not None
        codes, labels = encode(latest.network, data.test[:_CODES]), data.test_labels[:_CODES]
        note, axes = (
            "Each unseen image sits at its code. The labels were never shown to the network.",
            ("code 1", "code 2"),
        )
        outputs.show("codes", figures.scatter("Codes", note, axes, codes.round(2), labels.tolist()), latest.update)
        rebuilt = reconstruct(latest.network, data.test[:_SHOWN])
        shown = prepared(data.test[:_SHOWN], latest.network.grid, "none", np.random.default_rng(seed))[:, 0]
        title = "Top: shown. Below: rebuilt from two numbers"
        outputs.show("rebuilt", figures.images(title, "", np.concatenate([shown, rebuilt]), len(shown)), latest.update)
        distances = np.linalg.norm(codes[:, None] - codes, axis=2) + np.diag(np.full(len(codes), np.inf))
        outputs.report(neighbours=(labels[distances.argmin(axis=1)] == labels).mean())

    end = yield from finetuned(values, seed, "autoencode", watch)
    assert end.test
    outputs.report(error=end.test.error)


_SETTINGS = models.SETTINGS | {
    "start": choice("Start from", "pretrained", "random"),
    "tuning_updates": whole("Updates of fine-tuning", 1000, 1, models.MOST_UPDATES),
    "tuning_rate": number("Learning rate of fine-tuning", 0.01, 0, 1),
}

EXPERIMENTS = {
    "classifier": Experiment(
        _classifier,
        _SETTINGS | {"labels": whole("Labelled images", 1000, 1, 59_000)},
        ("error", "confusion"),
        {
            "error": Number("Test error", ".1%", "estimate"),
            "stderr": Number("Its standard error", ".2%", "estimate"),
            "commonest": Number("Mistakes in the ten commonest mix-ups", ".0%", "estimate"),
            "training_error": Number("Error on its own examples", ".1%", "estimate"),
            "parameters": Number("Parameters", ",.0f"),
        },
        clock="update",
        resolve=models.resolve,
    ),
    "autoencoder": Experiment(
        _autoencoder,
        _SETTINGS,
        ("codes", "rebuilt"),
        {
            "neighbours": Number("Codes whose nearest neighbour is of the same class", ".0%", "estimate"),
            "error": Number("Reconstruction error", ".4f", "estimate"),
        },
        clock="update",
        resolve=models.resolve,
    ),
}
