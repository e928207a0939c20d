"""Copy the photographs that ship from scikit-image's data folder, in a form that a browser's Python can read.

python tools/copy_photographs.py PATH/TO/skimage/data
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from lrbm import assets
from lrbm.engine.io.data.photographs import HELD_OUT, TRAINED_ON
from lrbm.engine.io.png import png_bytes

# Textures look the same all over, so a corner does.
CORNERS = {"grass": 256, "brick": 256}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    (assets.FOLDER / "photographs").mkdir(exist_ok=True)
    for name in (*TRAINED_ON, *HELD_OUT):
        (source,) = folder.glob(f"{name}.*")
        levels = np.asarray(Image.open(source))[: CORNERS.get(name), : CORNERS.get(name)]
        size = (assets.FOLDER / "photographs" / f"{name}.png").write_bytes(png_bytes(levels))
        print(f"{name}: {levels.shape}, {size / 1e3:,.0f} kB")
