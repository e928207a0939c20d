"""`load_data`, which reads images of any kind."""

from typing import TYPE_CHECKING, Any

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Data, Dataset, DataSource, built_in
from lrbm.engine.io.data.catalogue import names_built_in
from lrbm.engine.io.data.collection import dataset_of
from lrbm.engine.io.data.options import ReadOptions
from lrbm.engine.io.data.preview import advice
from lrbm.engine.io.data.reading import read_data
from lrbm.engine.training.presets import get_preset

from ._progress import with_progress
from ._warnings import warn

if TYPE_CHECKING:
    from lrbm.engine.finetuning.network import Architecture


def load_data(
    source: DataSource,
    *,
    labels: Any = None,
    shape: tuple[int, ...] | str | None = None,
    resize: tuple[int, int] | int | str | None = None,
    invert: bool = False,
    transpose: bool = False,
    max_value: float | None = None,
    label_column: str | None = None,
    split_seed: int | None = None,
    colour: bool = False,
    patches: int | None = None,
    whiten: bool = False,
    progress: bool = False,
) -> Data:
    """Read images, as a `Data`. Each guess about them, and whatever looks amiss, is a warning.

    Args:
        source: a built-in name; the path of a folder or zip of pictures, or of a `.npy`, `.npz`, `.mat`, IDX,
            CSV or ARFF file; a `Data`; or an array (N, H, W) or (N, H·W). For `patches` also one picture, or a
            list of them in any sizes.
        labels: N numbers or names, which replace any that were read.
        shape ((int, int) or "HxW"): of an image as it is stored, which also says which axes hold it; "3xHxW" or
            "HxWx3" for flat rows in colour. Unless given: square.
        resize ((int, int), int or "HxW"): the size to bring all images to.
        invert (bool): take dark as on. Otherwise white is.
        transpose (bool): swap each image's rows and columns, as EMNIST needs.
        max_value (float): the number for fully on, where that is not 1 or 255.
        label_column (str): of flat rows: "first", "last", "none", a heading, or for one-hot columns "last:10".
        split_seed (int): chooses the tenth that is held out where there is no test part. Unless given: 0, or as
            before for a `Data`.
        colour (bool): keep the colours, as (N, H, W, 3). Otherwise images turn grey.
        patches (int): cut squares of this side from the pictures, which may then be of any and mixed sizes.
        whiten (bool): have the model see the images whitened, which needs `visible="gaussian"`. All images that
            go in or come out stay in [0, 1].
        progress (bool): show a bar on standard error.

    Example:
        >>> data = lrbm.load_data(np.eye(20), shape=(4, 5))
        >>> data.train.shape, data.test.shape
        ((18, 4, 5), (2, 4, 5))
    """
    options = ReadOptions.checked(
        shape, resize, invert, max_value, label_column, split_seed, transpose, colour, patches, whiten
    )
    data = with_progress(read_data(source, options, labels), "Reading", progress)
    if isinstance(source, Data):
        notes = [note for note in data.notes if note not in source.notes]
    else:
        notes = [*data.notes, *([] if invert else advice(data))]
    for note in notes:
        warn(note)
    return data


def dataset_from(source: DataSource, **options: Any) -> Dataset:
    """What a `data` argument names, with the warnings of `load_data`. The `options` apply if it is not read yet."""
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str) and names_built_in(source):
        return built_in(source.lower())
    return dataset_of(source if isinstance(source, Data) else load_data(source, **options))


def preset_data(preset: str, source: DataSource | None) -> Dataset:
    """The data to train that preset on. One for photographs reads them its way, and its σ counts on whitening."""
    chosen = get_preset(preset)
    data = dataset_from(built_in(chosen.data) if source is None else source, **chosen.reading)
    if chosen.reading.get("whiten") and not data.whitening:
        data = dataset_of(load_data(data, whiten=True))
    return chosen.suited(data)


def warn_of_binary_photographs(data: Dataset, visible: str) -> None:
    if visible == "binary" and data.are_patches:
        fault = "Binary pixels keep little of a photograph"
        warn(f"{fault}: try preset='photos', or visible='gaussian'.", f"{fault.lower()}: try --preset photos.")


def reading_like(learned: "Dataset | Architecture | None") -> dict[str, Any]:
    """The options of `load_data` that cut and colour other images like those that a model learned from."""
    if learned is None:
        return {}
    shape = learned.shape if isinstance(learned, Dataset) else learned.image_shape
    return {"colour": len(shape) == 3, "patches": shape[0] if learned.are_patches else None}


def data_like(source: DataSource, learned: Dataset) -> Dataset:
    """Other data, under the preprocessing of the data that a model learned from."""
    options = reading_like(learned)
    data = dataset_from(source, **options)
    if data is learned:
        return data
    if len(data.shape) > len(learned.shape):
        raise LabError(f"The model is grey, so read {data.name} without colour.")
    if data.shape != learned.shape and (learned.are_patches or len(data.shape) < len(learned.shape)):
        data = dataset_of(load_data(data, **options))
    if learned.whitening and data.shape != learned.shape:
        size = "x".join(map(str, learned.shape[:2]))
        raise LabError(f"The model's whitening is for images of {size} pixels: resize those of {data.name} to that.")
    return data.whitened(learned.whitening) if learned.whitening else data.pixels
