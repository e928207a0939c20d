"""Make fantasies of a run, or with --draw states that follow p(v), as a picture or an array of shape (N, H, W)."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.figures.contact_sheet import contact_sheet
from lrbm.engine.io.archive import replacing
from lrbm.engine.sampling.draws import STEPS
from lrbm.engine.training.settings import DECLARED, LADDER

from ..._draws import SAMPLERS, STARTS
from ..._starting import load
from ..options import Report, add_backend, add_declared, add_json, add_run, output_path

_OF_DRAWS = ("steps", "temperature", "start", "known", "sampler", *LADDER, "check")


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", required=True, metavar="F.png|F.npy")
    parser.add_argument("--count", type=int, default=64, metavar="N", help="default: 64")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    group = parser.add_argument_group("draws, which unlike fantasies are fit for statistics", argument_default=SUPPRESS)
    group.add_argument("--draw", action="store_true", default=False, help="give states that follow p(v)")
    group.add_argument("--steps", type=int, metavar="N", help=f"of each chain (default: {STEPS})")
    group.add_argument("--temperature", type=float, metavar="T", help="the energy is divided by it (default: 1)")
    group.add_argument("--start", metavar="|".join([*STARTS, "F.npy"]), help="where the chains begin (default: noise)")
    group.add_argument("--known", metavar="F.npy", help="true where the images of --start are clamped")
    group.add_argument("--sampler", choices=SAMPLERS, help="default: gibbs")
    add_declared(group, {name: DECLARED[name] for name in LADDER})
    group.add_argument("--check", action=BooleanOptionalAction, help="warn if chains from noise and from data disagree")
    add_backend(parser)
    add_json(parser)


def _array(flag: str, path: str) -> np.ndarray:
    """The numbers in a file. It is mapped, so that one of the wrong size is refused before it takes memory."""
    if not path.lower().endswith(".npy"):
        raise LabError(
            f"--{flag} must be {', '.join(STARTS) + ' or ' if flag == 'start' else ''}an .npy file, not {path}."
        )
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise LabError(f"{path} is not an array of numbers, as numpy.save writes it.") from error
    if array.dtype.kind not in "biuf":
        raise LabError(f"{path} holds {array.dtype}, and not numbers.")
    return array


def run(options: Namespace) -> Report:
    given = {name: value for name, value in vars(options).items() if name in _OF_DRAWS}
    files = {name: given[name] for name in ("start", "known") if name in given}
    if files.get("start") in STARTS:
        del files["start"]
    out = output_path(options.out, ".png", ".npy", run=options.run, **{f"--{name} file": files[name] for name in files})
    if given and not options.draw:
        raise LabError(f"--{next(iter(given))} needs --draw: fantasies always follow the paper's recipe.")
    given |= {name: _array(name, path) for name, path in files.items()}
    saved = load(options.run, backend=options.backend, threads=options.threads)
    if options.draw:
        images = saved.draw(options.count, seed=options.seed, progress=True, **given)
    else:
        images = saved.sample(options.count, seed=options.seed, progress=True)
    with replacing(out) as file:
        if out.suffix.lower() == ".npy":
            np.save(file, images)
        else:
            contact_sheet(saved._engine.data.drawn(images)).save(file, "PNG")
    kind = "draws" if options.draw else "fantasies"
    return Report(f"Wrote {len(images):,} {kind} to {out}.", {"out": str(out), "shape": images.shape})
