"""Pictures as cameras, scanners and drawing programs save them."""

import warnings
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from lrbm.engine.data.entries import Entry
from lrbm.engine.data.options import MB, Limits, Options
from lrbm.engine.data.pixels import check_side, flattened, full_value, resized
from lrbm.engine.errors import LabError

SUFFIXES = {
    "png",
    "jpg",
    "jpeg",
    "jpe",
    "jfif",
    "gif",
    "bmp",
    "tif",
    "tiff",
    "webp",
    "avif",
    "pbm",
    "pgm",
    "ppm",
    "pnm",
}
# Leaving one of these out in silence would lose a person's pictures.
UNREADABLE_SUFFIXES = {"heic", "heif", "dng", "cr2", "cr3", "nef", "arw", "jxl", "psd", "dcm"}
# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")
_LARGEST_FILE = 400 * MB
# A JPEG can be decoded at ½, ¼ or ⅛ of its size. This much detail is kept for the resizing to average.
_DRAFT_MARGIN = 8

# Both are about damage or size that is dealt with here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


def read_pictures(entry: Entry, options: Options, limits: Limits) -> Iterator[np.ndarray]:
    """The picture in a file, upright and grey; each page of a TIFF."""
    if entry.suffix in UNREADABLE_SUFFIXES:
        raise LabError(f"Cannot read {entry.name}: export {entry.suffix.upper()} pictures as JPEG or PNG first.")
    if entry.is_gzipped or entry.size > _LARGEST_FILE:
        raise LabError(f"Cannot read {entry.name}: a picture must be unpacked, and at most {_LARGEST_FILE // MB} MB.")
    too_large = LabError(f"{entry.name} has more than the limit of {limits.picture // 10**6} megapixels.")
    Image.init()
    with entry.open() as stream:
        try:
            picture = Image.open(stream, formats=[name for name in _FORMATS if name in Image.OPEN])
            for page in range(getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1):
                picture.seek(page)
                if options.resize:
                    picture.draft(None, (_DRAFT_MARGIN * max(options.resize),) * 2)
                if picture.width * picture.height > limits.picture:
                    raise too_large
                if not options.resize:
                    check_side((picture.height, picture.width), entry.name)
                yield _grey(ImageOps.exif_transpose(picture), entry.name, options)
        except Image.DecompressionBombError as error:
            raise too_large from error
        except UnidentifiedImageError as error:
            raise LabError(f"Cannot read {entry.name}: it is damaged, or not a picture.") from error


def _grey(picture: Image.Image, name: str, options: Options) -> np.ndarray:
    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion would cut these off at 255.
        values = np.asarray(picture)
        full, _ = full_value({name: values}, options.max_value or (None if picture.mode == "F" else 65535))
        return resized(values.astype(np.float32) / np.float32(full), options.resize).clip(0, 1)
    if not picture.has_transparency_data:
        return resized(np.asarray(picture.convert("L")), options.resize)
    both = picture.convert("RGBA").convert("LA")
    if options.resize:
        both = both.resize(options.resize[::-1], Image.Resampling.BOX)
    grey, alpha = np.moveaxis(np.asarray(both, np.float32) / 255, 2, 0)
    return np.rint(255 * flattened(grey, alpha)).astype(np.uint8)
