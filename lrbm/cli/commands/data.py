"""Read built-in data or your own, and say what was read."""

import warnings
from argparse import ArgumentParser, Namespace

import numpy as np
from numpy.lib import format as npy

from lrbm.engine.figures.contact_sheet import contact_sheet
from lrbm.engine.io.archive import replacing
from lrbm.engine.io.data.catalogue import BUILT_IN_NAMES
from lrbm.engine.io.data.collection import in_unit_range
from lrbm.engine.io.data.preview import describe, drawn_examples, facts

from ..._data import load_data
from ..._warnings import LabWarning
from ..data_flags import add_data_flags, given_data_flags
from ..options import Report, add_json, output_path

_PIXELS_AT_A_TIME = 2**22


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="NAME|PATH",
        help=f"{BUILT_IN_NAMES}; a folder or zip of pictures; or .npy, .npz, .mat, IDX or CSV, or their folder",
    )
    parser.add_argument(
        "--out",
        metavar="F.npy|F.png",
        help="all the images, in file order, as (N, H, W) or (N, H, W, 3), in [0, 1] unless whitened; "
        "or a preview of 64, with on drawn dark unless they are patches, in colour or whitened",
    )
    add_data_flags(parser)
    add_json(parser)


def run(options: Namespace) -> Report:
    out = output_path(options.out, ".npy", ".png", data=options.data) if options.out is not None else None
    with warnings.catch_warnings(action="ignore", category=LabWarning):  # the report has them
        data = load_data(options.data, progress=True, **given_data_flags(options))
    found = facts(data)
    if out is None:
        return Report("\n".join(describe(found)), found)
    with replacing(out) as file:
        if out.suffix.lower() == ".png":
            contact_sheet(drawn_examples(data, 64)).save(file, "PNG")
        else:
            # In blocks: as floats, all the images at once would take four times the memory.
            header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": data._pixels.shape}
            npy.write_array_header_1_0(file, header)
            for block in np.array_split(data._pixels, 1 + data._pixels.size // _PIXELS_AT_A_TIME):
                file.write((data.prepared(block) if data._is_whitened else in_unit_range(block)).tobytes())
    return Report("\n".join([*describe(found), f"Wrote {out}."]), found | {"out": str(out)})
