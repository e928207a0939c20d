"""Train presets to their planned length, and save them where `lrbm.load(preset)` finds them.

python tools/pretrain.py [PRESET ...]

`mnist-best` takes about an hour of one core.
"""

import argparse

import lrbm
from lrbm.engine.training.presets import PRESETS, pretrained_path


def pretrain(preset: str, threads: int) -> None:
    run, path = lrbm.train(preset=preset, backend="cpu", threads=threads, progress=True), pretrained_path(preset)
    path.parent.mkdir(exist_ok=True)
    run.save(path)
    print(f"{path.name}: {run.parameters:,} parameters, {run.update:,} updates, {path.stat().st_size / 1e3:,.0f} kB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", metavar="PRESET", help=f"default: {', '.join(PRESETS)}")
    parser.add_argument("--threads", type=int, default=1, metavar="N")
    options = parser.parse_args()
    if unknown := [name for name in options.presets if name not in PRESETS]:
        parser.error(f"there is no preset {unknown[0]!r}")
    for name in options.presets or PRESETS:
        pretrain(name, options.threads)
