"""Use a network that `lrbm finetune` saved: print each image's class, or its code, in file order."""

from argparse import ArgumentParser, Namespace

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.finetuning.prediction import class_probabilities, encode
from lrbm.engine.io.archive import replacing
from lrbm.engine.io.data import Data

from ..._data import load_data, reading_like
from ..._finetuning import load_network
from ..._polarity import check_against_network
from ..data_flags import add_data_flags, given_data_flags
from ..options import Report, add_json, output_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK")
    parser.add_argument("--data", required=True, metavar="NAME|PATH", help="the images, of the network's size")
    parser.add_argument(
        "--out", metavar="F.npy", help="write the probabilities, (N, classes), or the codes, (N, 2), in their place"
    )
    add_data_flags(parser)
    add_json(parser)


def _for_each_picture(values: np.ndarray, data: Data) -> np.ndarray:
    """A picture that was cut into patches gets the mean of their values."""
    if data._pictures is None:
        return values
    counts, sums = (
        np.bincount(data._pictures, minlength=data._picture_count),
        np.zeros((data._picture_count, values.shape[1])),
    )
    if not counts.all():
        raise LabError(f"Some pictures of {data.name} are smaller than a patch, and can get no answer: leave them out.")
    np.add.at(sums, data._pictures, values)
    return (sums / counts[:, None]).astype(values.dtype)


def run(options: Namespace) -> Report:
    out = (
        output_path(options.out, ".npy", network=options.network, data=options.data)
        if options.out is not None
        else None
    )
    saved = load_network(options.network)
    network, classes = saved._network, saved.classes
    data = load_data(options.data, progress=True, **reading_like(network.architecture) | given_data_flags(options))
    if len(data.shape) != len(network.architecture.image_shape):
        raise LabError(
            f"The network takes images {'in grey' if len(data.shape) == 3 else 'in colour'}, and these are not."
        )
    if data.shape not in (network.architecture.image_shape, network.padded_shape):
        ours, theirs = ("x".join(map(str, shape[:2])) for shape in (network.architecture.image_shape, data.shape))
        raise LabError(f"The network takes images of {ours} pixels, but these have {theirs}: add --resize {ours}.")
    check_against_network(network, data._pixels, data.name)
    if classes:
        values = _for_each_picture(class_probabilities(network, data._pixels), data)
        lines = [classes[best] for best in values.argmax(axis=1)]
        facts = {"classes": classes, "predictions": lines}
    else:
        values = _for_each_picture(encode(network, data._pixels), data)
        lines, facts = [f"{x:.6g} {y:.6g}" for x, y in values], {"codes": values.tolist()}
    if out:
        with replacing(out) as file:
            np.save(file, values)
        lines = [f"Wrote the {'class probabilities' if classes else 'codes'} of {len(values):,} images to {out}."]
    return Report("\n".join(lines), {"out": out and str(out), **facts})
