"""The search for a local classifier of MNIST, without deformed images: error rates as a Markdown table.

    python benchmarks/classifier.py [TRIAL ...] [--test]

Each trial learns from the first 50,000 training images, and is scored on the other 10,000. With --test, it learns
from all 60,000 and is scored on the test images. A trial is a list of changes, such as maps=8,dropout=0.3.
`updates`, `learning_rate` and `seed` are fine-tuning's, and a + stands for a comma in `above`.
"""

import argparse
import time

from threadpoolctl import threadpool_limits

from lrbm.engine.finetuning.recipe import Recipe, recipe_for
from lrbm.engine.finetuning.training import Finetuning
from lrbm.engine.io.data import Dataset, built_in
from lrbm.engine.jobs import complete
from lrbm.engine.kernels import get_backend
from lrbm.engine.training.presets import settings_for
from lrbm.engine.training.run import TrainingRun

TRAINING_IMAGES = 50_000
# Table 2's local network.
MODEL = {"maps": 4, "stride": 1, "radius": 6, "pad": 0, "batch_size": 50, "learning_rate": 0.1}
MODEL |= {"schedule": "linear", "updates": 2000}
RECIPE = {"updates": 8000, "batch_size": 128, "frozen": 0.05, "validation": 0}
RECIPE |= {"learning_rate": 0.03, "weight_decay": 0.02}


def validation_split() -> Dataset:
    mnist, cut = built_in("mnist"), TRAINING_IMAGES
    images, labels = mnist.train, mnist.train_labels
    return Dataset("validation", images[:cut], images[cut:], labels[:cut], labels[cut:], mnist.classes)


def row(trial: str, data: Dataset) -> str:
    changes = dict(pair.replace("+", ",").split("=") for pair in trial.split(",") if pair)
    recipe = recipe_for(RECIPE | {name: changes.pop(name) for name in Recipe.__annotations__ if name in changes})
    began = time.process_time()
    run = TrainingRun.start(settings_for("lrbm", MODEL | changes | {"seed": recipe.seed}), data, get_backend("cpu"))
    run.train()
    result = complete(Finetuning(run.state(), recipe).training())
    cells = f"{result.network.parameter_count:,} | {time.process_time() - began:.0f} | {result.test.error:.2%}"
    return f"| {trial or 'none'} | {cells} | {result.test.loss:.4f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", default=[""], metavar="TRIAL")
    parser.add_argument("--test", action="store_true", help="only for the settings that validation has chosen")
    options = parser.parse_args()
    data = built_in("mnist") if options.test else validation_split()
    print("| Changes | Parameters | Seconds | Error | Cross-entropy |\n|---|--:|--:|--:|--:|")
    with threadpool_limits(1):
        for trial in options.trials:
            print(row(trial, data), flush=True)


if __name__ == "__main__":
    main()
