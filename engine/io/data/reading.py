"""From a path, an upload or an array to `Data`, as a job."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LabError
from ...jobs import Job, part
from . import layout
from .array_files import read_array
from .axes import about_axes, as_images, is_like_one_image, is_one_photograph, row_shape
from .catalogue import BUILT_IN_NAMES, CATALOGUE, built_in, names_built_in
from .collection import NO_LABEL, Data, data_of, in_unit_range, numbered, split
from .dataset import Dataset
from .entries import Casualties, FileEntry, Upload, blaming, in_folder, in_upload, listed, on_disk, shown
from .ising import ISING_NAMES
from .labels import about_labels, label_texts, without_label_columns
from .matlab_files import read_variables
from .options import MB, OWN_MACHINE, UPLOADS, Limits, NeedsResize, ReadOptions
from .patches import LONGEST_SIDE, Cutter, Places, held_out, mixed
from .picture_files import Decoder, Picture, in_one_range, read_pictures
from .pillow_decoder import decode_with_pillow
from .pixels import (
    Shades,
    are_spins,
    check_side,
    dimness,
    full_value,
    has_alpha,
    on_one_ground,
    shaded,
    size_after,
    stored_type,
)
from .tables import SUFFIXES as TABLE_SUFFIXES
from .tables import read_labels, read_table

# Numbers do not say their range. Those that end below this share of it may be counts or per cent.
_DIM, _DIM_FRACTIONS = 0.5, 0.25

NamedArray = tuple[FileEntry, np.ndarray]


@dataclass
class _Found:
    """Blocks of images in name order, each with its part and a label for every image."""

    blocks: list[np.ndarray] = field(default_factory=list)
    parts: list[int | None] = field(default_factory=list)
    labels: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[FileEntry] = field(default_factory=list)
    too_small: list[str] = field(default_factory=list)  # for a patch
    places: list[Places] = field(default_factory=list)  # once the blocks are patches; labels stay those of pictures


def read_data(
    source: Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (immutable)
    labels: Any = None,
    decoder: Decoder = decode_with_pillow,
) -> Job[Data]:
    """Read a built-in name, a path, an `Upload` or an array. An upload gets the tighter limits."""
    if options.transpose and options.resize:
        options = replace(options, resize=(options.resize[1], options.resize[0]))  # images are turned last
    if isinstance(source, str) and names_built_in(source):
        source = built_in(source.lower())
    if isinstance(source, Dataset | Data):
        data = yield from _altered(data_of(source) if isinstance(source, Dataset) else source, options)
    elif isinstance(source, Upload):
        entries = in_upload(source, limits := replace(UPLOADS, reserve=source.reserve))
        tops = sorted({entry.path[0] for entry in entries})
        name = shown(tops[0]) if len(tops) == 1 else "The upload"
        data = yield from _from_files(entries, name, options, limits, decoder)
    elif isinstance(source, str | os.PathLike):
        data = yield from _from_files(*_listed(os.fspath(source)), options, OWN_MACHINE, decoder)
    else:
        data = yield from _from_memory(source, options, has_labels=labels is not None)
    if options.whiten and not data._is_whitened:
        data = replace(_as_own(data), _is_whitened=True)
    if options.split_seed is not None and not data._split_is_drawn:
        data = replace(data, notes=(*data.notes, "The split seed is not used, because the data has its own test part."))
    return data if labels is None else _labelled(data, labels)


def _from_memory(source: Any, options: ReadOptions, has_labels: bool) -> Job[Data]:
    """An array, or for patches a list of pictures, which may differ in size."""
    found = _Found()
    is_list = isinstance(source, list | tuple) and source and all(getattr(each, "ndim", 0) in (2, 3) for each in source)
    if options.patches and is_list:
        pictures = {f"Picture {number}": np.asarray(each)[None] for number, each in enumerate(source, 1)}
        yield from _add_arrays(found, pictures, options, OWN_MACHINE)
        found.labels = [[""]] * len(pictures)
    else:
        array, own = _pixels_and_labels(_array(source), "The array", options)
        array = array[None] if is_one_photograph(array, options) else array
        yield from _add_arrays(found, {"The array": array}, options, OWN_MACHINE)
        found.labels = [own or [""] * len(found.blocks[0])]
        if not options.shape:
            found.notes += about_axes(array.shape, "the array", has_labels or own is not None)
    return (yield from _joined(found, "array", options, OWN_MACHINE))


def reads(source: str, file: Path) -> bool:
    """Whether `read_data` takes that file, which exists, when it is given `source`."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (as in `_listed`)
    if names_built_in(source) or not os.path.exists(path):  # noqa: PTH110
        return False
    folder = path if path.is_dir() else path.parent
    if path.samefile(file) or not file.resolve().is_relative_to(folder.resolve()):
        return path.samefile(file)
    entries, _ = _listed(source)
    own = on_disk(file, str(file.resolve().relative_to(folder.resolve())))
    return own.path in {entry.path for entry in layout.of_commonest_kind(entries)}


def _labelled(data: Data, labels: Any) -> Data:
    try:
        array = np.asarray(labels)
    except (TypeError, ValueError) as error:
        raise LabError("labels must be one value for each image, or one-hot rows.") from error
    # Among words, NumPy would make a word of NaN.
    count = len(data) if data._pictures is None else data._picture_count
    texts = label_texts(np.asarray(labels, object) if array.dtype.kind in "US" else array, "labels", count)
    if len(texts) != count:
        raise LabError(f"labels gives {len(texts):,} labels for {count:,} images.")
    indices, classes = numbered(texts if data._pictures is None else [texts[each] for each in data._pictures])
    stale = about_labels(data.labels, data.classes, data.is_test)
    notes = [note for note in data.notes if note not in stale] + about_labels(indices, classes, data.is_test)
    return replace(data, labels=indices, classes=classes, notes=tuple(notes), _built_in=None)


def _array(source: Any) -> np.ndarray:
    try:
        array = np.asarray(source)
    except (TypeError, ValueError) as error:
        raise LabError("The images must be all of one size, to make one array.") from error
    if not array.ndim:
        raise LabError(f"Data must be a name, a path or an array, not {type(source).__name__}.")
    return array


def _listed(given: str) -> tuple[list[FileEntry], str]:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if not given or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        name = given.lower()
        close = [ISING_NAMES] if name.startswith("ising-") else get_close_matches(name, CATALOGUE, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the built-in sets are {BUILT_IN_NAMES}."
        raise LabError(f"There is no file, folder or built-in data {shown(given, 200)!r}; {hint}")
    name = shown(path.name or path.resolve().name)
    with blaming(name):
        if path.is_dir():
            return in_folder(path, OWN_MACHINE), name
        if not path.is_file():
            raise LabError(f"{shown(given)} is neither a file nor a folder.")
        # MNIST and its kin keep the labels in a file beside the images.
        twin = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
        files = [path, twin] if "idx3" in path.name and "images" in path.name and twin.is_file() else [path]
        return [on_disk(file, file.name) for file in files], name


def _altered(data: Data, options: ReadOptions) -> Job[Data]:
    if options.shape not in (None, data.shape) or options.max_value or options.label_column:
        raise LabError(f"{data.name} is read already: the shape, max value and label column no longer apply to it.")
    if options.split_seed is not None and data._split_is_drawn:
        if data._pictures is not None:
            raise LabError(f"The patches of {data.name} would overlap in another split: read it again with that seed.")
        data = replace(data, is_test=split(len(data), options.split_seed))
    has_colour, is_cut = len(data.shape) == 3, data._pictures is not None and data.shape[0] == options.patches
    options = replace(options, shape=None, colour=options.colour or has_colour)
    options = replace(options, patches=None) if is_cut and not options.resize else options
    changes = options.invert, options.transpose, options.patches, options.colour != has_colour
    if options.resize in (None, data.shape[:2]) and not any(changes):
        return data
    found = _Found()
    yield from _add_arrays(found, {data.name: data._pixels}, options, OWN_MACHINE)
    if not options.patches:
        return replace(_as_own(data), _pixels=_turned(found.blocks[0], options))
    images, names = found.blocks[0], np.array([*data.classes, ""])
    labels = names[np.full(len(data), NO_LABEL) if data.labels is None else data.labels]
    found.blocks, found.parts, found.labels = [images], [None], [labels.tolist()]
    if not data.is_test.all():
        found.blocks, found.parts = [images[~data.is_test], images[data.is_test]], [layout.TRAINING, layout.TEST]
        found.labels = [labels[~data.is_test].tolist(), labels[data.is_test].tolist()]
    patches = yield from _joined(found, _as_own(data).name, options, OWN_MACHINE)
    return replace(patches, _is_whitened=data._is_whitened, _split_is_drawn=data._split_is_drawn)


def _as_own(data: Data) -> Data:
    """About to be changed, it may no longer go by a built-in name."""
    return replace(data, name=f"{data.name} (altered)" if data._built_in else data.name, _built_in=None)


def _from_files(
    entries: list[FileEntry], name: str, options: ReadOptions, limits: Limits, decoder: Decoder
) -> Job[Data]:
    with ExitStack() as closing:
        kind, files, skipped = layout.chosen(entries, name, limits, closing)
        if options.label_column and kind == "picture":
            raise LabError(f"{name} holds pictures, so it has no label column.")
        found = _Found(skipped=skipped)
        if kind == "picture":
            yield from _pictures(found, files, options, limits, decoder)
        else:
            yield from {"array": _arrays, "table": _tables}[kind](found, files, options, limits)
    return (yield from _joined(found, "upload" if name == "The upload" else name, options, limits))


def _pictures(
    found: _Found, files: list[FileEntry], options: ReadOptions, limits: Limits, decoder: Decoder
) -> Job[None]:
    if options.shape:
        raise LabError("A shape is for flat rows, and pictures have their own: to change it, resize them.")
    parts, labels, notes = layout.parts_and_labels_of_pictures(files)
    places: list[int] = []
    pictures: list[Picture] = []
    casualties, cutter = Casualties(), _cutter(options, len(files), parts)
    for place, (entry, pages) in enumerate(zip(files, decoder(files, options, limits), strict=True)):
        with casualties.gathering():
            for picture in read_pictures(entry, pages, options):
                yield place / len(files)
                if picture is None:
                    continue
                if cutter:  # at once, since many whole photographs would not fit in memory
                    _note_size(found, picture.size, entry.name, options)
                    picture = replace(picture, shades=_cut(found, cutter, picture.shades))
                pictures.append(picture)
                places.append(place)
                image = picture.shades.on_black
                _check_same_size(pictures[0].shades.on_black.shape[1:], pictures[0].name, image.shape[1:], entry.name)
                # The files still to come count too, so that too many are refused at the first.
                each = image.nbytes * (1 if picture.shades.clear is None else 2) + 200
                expected = (len(pictures) + len(files) - place - 1) * each
                limits.check_held(expected, f"A set of {len(files):,} such pictures", NeedsResize)
        yield place / len(files)
    casualties.refuse()
    found.notes += notes + in_one_range(pictures, options.max_value)
    _add_shades(found, [picture.shades for picture in pictures])
    found.labels = [[labels[place]] for place in places]
    found.parts = [parts[place] for place in places]
    if not any(labels) and any(entry.suffix in TABLE_SUFFIXES for entry in found.skipped):
        found.notes.append("A table does not label pictures: put them in a subfolder for each class.")


def _cutter(options: ReadOptions, pictures: int, parts: list[int | None]) -> Cutter | None:
    if not options.patches:
        return None
    has_test_part = bool(layout.in_test_part(parts)[0])
    return Cutter(options.patches, options.colour, pictures, has_test_part, options.split_seed or 0)


def _cut(found: _Found, cutter: Cutter, shades: Shades) -> Shades:
    found.places.append(places := cutter.places(*shades.on_black.shape[:3]))
    return Shades(places.cut(shades.on_black), None if shades.clear is None else places.cut(shades.clear))


def _note_size(found: _Found, size: tuple[int, ...], name: str, options: ReadOptions) -> None:
    if options.patches and min(size_after(size, options)) < options.patches:
        found.too_small.append(name)
    elif options.patches and not options.resize and size_after(size, options) != size:
        found.notes.append(
            f"Pictures above {LONGEST_SIDE:,} pixels a side are shrunk, so that a patch can hold an edge."
        )


def _tables(found: _Found, files: list[FileEntry], options: ReadOptions, limits: Limits) -> Job[None]:
    parts = {layout.part_of(entry) for entry in files if not layout.is_named_as_labels(entry)}
    images: list[FileEntry] = []
    apart: list[FileEntry] = []  # of labels alone
    for entry in files:
        (apart if layout.is_named_as_labels(entry) and layout.part_of(entry) in parts else images).append(entry)
    arrays: dict[str, np.ndarray] = {}
    tables, casualties = [], Casualties()
    for place, entry in enumerate(images):
        with casualties.gathering():
            job = read_table(entry, options, limits, sum(array.nbytes for array in arrays.values()))
            tables.append((yield from part(job, 0.9 * place / len(images), 0.9 * (place + 1) / len(images))))
            arrays[_unique(entry.name, arrays)] = tables[-1].values
    casualties.refuse()
    yield from part(_add_arrays(found, arrays, options, limits), 0.9, 1)
    found.notes += [note for table in tables for note in table.notes]
    found.parts = [layout.part_of(entry) for entry in images]
    labels = []
    for entry in apart:
        column = yield from part(read_labels(entry, limits), 1, 1)
        is_headed = len(column) - 1 in map(len, found.blocks) and len(column) not in map(len, found.blocks)
        labels.append((entry, column[1:] if is_headed else column))
        found.notes.append(f"The labels are taken from {entry.name}, in the order of its rows.")
    _pair_labels(found, labels)
    for place, (name, table) in enumerate(zip(arrays, tables, strict=True)):
        if len(table.values) != len(found.blocks[place]) and (table.labels or table.parts):
            raise LabError(f"{name} has a label for each row, but only its columns fit the shape.")
        found.labels[place] = table.labels or found.labels[place]
    if not options.shape:
        found.notes += about_axes(tables[0].values.shape, images[0].name, any(found.labels[0]))
    _note_joining(found, images)
    _divide(found, [table.parts for table in tables])


def _divide(found: _Found, parts_of_rows: list[list[str]]) -> None:
    """Cut each block whose rows name their part into a block for each part."""
    pieces: list[tuple[np.ndarray, int | None, list[str]]] = []
    for block, whole, labels, names in zip(found.blocks, found.parts, found.labels, parts_of_rows, strict=True):
        meanings = {name: layout.part_named(name) for name in dict.fromkeys(names)}
        for meaning in dict.fromkeys(meanings.values()):
            rows = [row for row, name in enumerate(names) if meanings[name] == meaning]
            pieces.append((block[rows], meaning, [labels[row] for row in rows]))
        if meanings:
            found.notes.append(f"The parts are taken from the column of {listed([shown(name) for name in meanings])}.")
        else:
            pieces.append((block, whole, labels))
    found.blocks, found.parts, found.labels = (list(column) for column in zip(*pieces, strict=True))


def _note_joining(found: _Found, images: list[FileEntry]) -> None:
    if len(set(found.parts)) < len(images):
        found.notes.append(f"{listed([entry.name for entry in images])} are joined, as images of one set.")


def _unique(name: str, taken: dict[str, np.ndarray]) -> str:
    return f"{name} (file {len(taken) + 1})" if name in taken else name


def _pixels_and_labels(array: np.ndarray, name: str, options: ReadOptions) -> tuple[np.ndarray, list[str] | None]:
    if options.label_column is None or options.label_column.lower() == "none":
        return array, None
    return without_label_columns(array, name, options.label_column)


def _read_arrays(found: _Found, files: list[FileEntry], limits: Limits) -> Job[list[NamedArray]]:
    """The arrays in those files, but for such as `mean` or `class_names` beside one that is named as the images."""

    def without_extras(entries: list[FileEntry]) -> list[FileEntry]:
        named = {entry.path[:-1] for entry in entries if layout.words(entry.path[-1]) & layout.IMAGE_WORDS}
        kept: list[FileEntry] = []
        for entry in entries:
            is_named = layout.words(entry.path[-1]) & (layout.IMAGE_WORDS | layout.LABEL_WORDS)
            (kept if is_named or entry.path[:-1] not in named else found.skipped).append(entry)
        return kept

    arrays: list[NamedArray] = []
    files, casualties, held = without_extras(files), Casualties(), 0
    has_unopened = False
    for place, entry in enumerate(files):
        stretch, before = (place / len(files), (place + 1) / len(files)), len(arrays)
        with casualties.gathering():
            if entry.suffix != "mat":
                arrays.append((entry, (yield from part(read_array(entry, limits, held), *stretch))))
            else:
                variables = yield from part(read_variables(entry, limits, held), *stretch)
                has_unopened |= any(array is None for array in variables.values())
                for inner in without_extras([replace(entry, path=(*entry.path, name)) for name in variables]):
                    if (array := variables[inner.path[-1]]) is None or array.size <= 1:
                        found.skipped.append(inner)
                    else:
                        arrays.append((inner, array))
        held += sum(array.nbytes for _, array in arrays[before:])
    casualties.refuse()
    if not arrays or (has_unopened and all(array.shape.count(1) == array.ndim - 1 for _, array in arrays)):
        raise LabError(
            f"{files[0].name} holds no plain array of images: structs, cells and sparse matrices are not opened, "
            "so save the images and the labels as full arrays of their own."
        )
    return arrays


def _images_and_labels(arrays: list[NamedArray]) -> tuple[list[NamedArray], list[NamedArray]]:
    """Labels are named so, or are vectors beside something larger. MATLAB keeps a vector as a row or a column."""
    are_named = [layout.is_named_as_labels(entry) for entry, _ in arrays]
    if all(are_named):  # then it is the folder's name, which says nothing of which is which
        are_named = [layout.is_named_as_labels(replace(entry, path=entry.path[-1:])) for entry, _ in arrays]
    counts = {side for _, array in arrays if array.ndim > 1 and 1 not in array.shape[:2] for side in array.shape}
    widths = {array.shape[1] for _, array in arrays if array.ndim == 2 and len(array) > 1}
    images: list[NamedArray] = []
    labels: list[NamedArray] = []
    for (entry, array), is_named in zip(arrays, are_named, strict=True):
        is_flat_image = array.shape[:1] == (1,) and array.size in widths and layout.part_of(entry) is not None
        is_vector = array.ndim < 2 or (array.ndim == 2 and 1 in array.shape and bool(counts) and not is_flat_image)
        is_labels = (is_named or is_vector) if len(arrays) > 1 else (is_named and is_vector)
        (labels if is_labels else images).append((entry, array))
    if not images:
        raise LabError(f"{labels[0][0].name} holds labels, or is named so, and there are no images with it.")
    return images, labels


def _arrays(found: _Found, files: list[FileEntry], options: ReadOptions, limits: Limits) -> Job[None]:
    if {"header.npy", "history.npy"} <= {entry.path[-1] for entry in files}:
        raise LabError(f"{shown(files[0].path[0])} is a saved run, not data.")
    if weights := [entry for entry in files if entry.path[-1].lower() == "visible_bias.npy"]:
        raise LabError(f"{shown('/'.join(weights[0].path[:-1]) or weights[0].name)} holds a model's weights, not data.")
    images, labels = _images_and_labels((yield from part(_read_arrays(found, files, limits), 0, 0.7)))
    entries, one_each = [entry for entry, _ in images], _hold_one_image_each(images, labels, options)
    one_each |= all(is_one_photograph(array, options) for _, array in images)
    arrays: dict[str, np.ndarray] = {}
    in_rows = []
    for entry, array in images:
        pixels, own = _pixels_and_labels(array, entry.name, options)
        arrays[_unique(entry.name, arrays)] = pixels[None] if one_each else pixels
        in_rows.append(own)
    yield from part(_add_arrays(found, arrays, options, limits), 0.7, 1)
    found.parts = [layout.part_of(entry) for entry in entries]
    first = images[0][1]
    try:
        _pair_labels(found, labels)
    except LabError as error:  # the labels may count the images along another axis
        hints = [] if options.shape else about_axes(first.shape, entries[0].name, has_labels=False)
        raise LabError(" ".join([str(error), *hints])) from error
    found.labels = [own or paired for own, paired in zip(in_rows, found.labels, strict=True)]
    if not one_each:
        _note_joining(found, entries)
        if not options.shape:
            found.notes += about_axes(first.shape, entries[0].name, any(found.labels[0]))
    elif first.ndim == 2 and row_shape(first.shape[1], None):
        found.notes.append("Each array is taken as one image: if each of its rows is one, give their shape.")
    if one_each and not labels:
        found.parts, folders, notes = layout.parts_and_labels_of_pictures(entries)
        found.labels = [[folder] for folder in folders]
        found.notes += notes
    if not options.transpose and "emnist" in entries[0].name.lower():
        found.notes.append("EMNIST stores its images on their side: transpose them.")
    elif not options.transpose and first.ndim == 2 and any(entry.suffix == "mat" for entry in files):
        found.notes.append("MATLAB flattens an image column by column: if these lie on their side, transpose them.")


def _hold_one_image_each(images: list[NamedArray], labels: list[NamedArray], options: ReadOptions) -> bool:
    """As in a folder of pictures that were saved as arrays. Names of parts, or a label a row, speak against it."""
    if options.shape or options.label_column:
        return False
    rows = sum(len(array) for _, array in images if array.ndim)
    labelled = sum(max(array.shape) for _, array in labels if array.ndim)
    are_parts = len(images) <= 3 and any(layout.part_of(replace(e, path=e.path[-1:])) is not None for e, _ in images)
    return len(images) > 1 and rows != labelled and not are_parts and all(is_like_one_image(a) for _, a in images)


def _pair_labels(found: _Found, labels: list[NamedArray]) -> None:
    """Within the training, the test and the validation part, labels follow the images in name order."""
    named = [(entry, array) for entry, array in labels if layout.is_named_as_labels(entry)]
    counts = {len(block) for block in found.blocks}
    unnamed = [(entry, array) for entry, array in labels if array.ndim and array.size in counts]
    candidates = [(entry, array) for entry, array in named or unnamed if not layout.words(entry.path[-1]) & {"names"}]
    found.labels, used = [[""] * len(block) for block in found.blocks], []
    for meaning in sorted({layout.part_of(entry) for entry, _ in candidates}, key=str):
        own = [(entry, array) for entry, array in candidates if layout.part_of(entry) == meaning]
        places = [place for place, each in enumerate(found.parts) if each == meaning]
        count, texts = sum(len(found.blocks[place]) for place in places), list[str]()
        for entry, array in own:
            if len(texts) < count or not count:  # the rest label the same images in other ways
                texts += label_texts(array, entry.name, count - len(texts))
                used.append(entry)
        if len(texts) != count:
            raise LabError(f"{own[0][0].name} gives {len(texts):,} labels for {count:,} images.")
        for place in places:
            found.labels[place], texts = texts[: len(found.blocks[place])], texts[len(found.blocks[place]) :]
    paths = {entry.path for entry in used}
    found.skipped += [entry for entry, _ in labels if entry.path not in paths]
    if used and not named:
        found.notes.append(f"The labels are taken from {listed([entry.name for entry in used])}, one for each image.")


def _add_arrays(found: _Found, arrays: dict[str, np.ndarray], options: ReadOptions, limits: Limits) -> Job[None]:
    views = {name: as_images(array, name, options.shape) for name, array in arrays.items()}
    first = next(iter(views))
    sizes = {name: size_after(view.shape[1:3], options) for name, view in views.items()}
    for name, view in views.items():
        _note_size(found, view.shape[1:3], name, options)
        if not options.patches:
            check_side(sizes[first], f"Each image of {first}")
            _check_same_size(sizes[first], first, sizes[name], name)
    if (count := sum(map(len, views.values()))) > limits.images:
        raise LabError(f"There are {count:,} images, and the limit is {limits.images:,}.")
    values = sum(len(views[name]) * height * width for name, (height, width) in sizes.items())
    limits.check_held(values := values * (3 if options.colour else 1), first, NeedsResize)
    if min(view.min() for view in views.values()) == -1 and all(map(are_spins, views.values())):
        views = {name: view > 0 for name, view in views.items()}
        found.notes.append("The values are taken as spins: −1 is off, and +1 is on.")
    full, highest = full_value(views, options.max_value)
    widest = max(np.dtype(stored_type(view, full)).itemsize * (1 + has_alpha(view)) for view in views.values())
    limits.check_held(values * widest, first, NeedsResize)
    found.notes += dimness(full, highest, options.max_value, _DIM_FRACTIONS if full == 1 else _DIM)
    shades = []
    for place, view in enumerate(views.values()):
        job = shaded(view, full, options)
        shades.append((yield from part(job, place / len(views), (place + 1) / len(views))))
    _add_shades(found, shades)


def _add_shades(found: _Found, shades: list[Shades]) -> None:
    found.blocks, notes = on_one_ground(shades)
    found.notes += notes


def _check_same_size(size: Sequence[int], name: str, other_size: Sequence[int], other: str) -> None:
    if tuple(size) != tuple(other_size):
        raise NeedsResize(
            f"The images differ in size: {name} is {size[0]}x{size[1]}, "
            f"but {other} is {other_size[0]}x{other_size[1]}. Resize them, for example to 32x32, "
            "or take patches of them."
        )


def _turned(pixels: np.ndarray, options: ReadOptions) -> np.ndarray:
    """Inverted, in place, and transposed, as the options say."""
    if options.invert:
        np.subtract(255 if pixels.dtype == np.uint8 else 1, pixels, out=pixels)
    return np.ascontiguousarray(pixels.swapaxes(1, 2)) if options.transpose else pixels


def _about_repeats(pixels: np.ndarray, is_test: np.ndarray | None) -> Job[list[str]]:
    """A note, if several files seem to hold the same images. A few alike are natural."""
    marks, step = np.empty(len(pixels), np.int64), min(5000, 1 + 4 * MB // pixels[0].nbytes)
    for start in range(0, len(pixels), step):
        marks[start : start + step] = [hash(image.tobytes()) for image in pixels[start : start + step]]
        yield 1
    if is_test is not None and 2 * (seen := np.isin(marks[is_test], marks[~is_test]).sum()) > is_test.sum():
        return [f"{seen:,} of the {is_test.sum():,} test images are also training images."]
    if 3 * (different := len(np.unique(marks))) <= 2 * len(marks):
        return [f"Only {different:,} of the {len(marks):,} images are different: the same data may be there twice."]
    return []


def _joined(found: _Found, name: str, options: ReadOptions, limits: Limits) -> Job[Data]:
    """The training part first, where the data has its own."""
    tested, notes = layout.in_test_part(found.parts)
    if not found.places and (cutter := _cutter(options, sum(map(len, found.blocks)), found.parts)):
        found.blocks = [_cut(found, cutter, Shades(block)).on_black for block in found.blocks]
    if not any(map(len, found.blocks)):
        raise LabError(f"No picture of {name} holds a patch of {options.patches}x{options.patches}: take smaller ones.")
    order = sorted(range(len(found.blocks)), key=lambda place: bool(tested and tested[place]))
    blocks, notes = [found.blocks[place] for place in order], found.notes + notes
    if len({block.dtype for block in blocks}) > 1:
        limits.check_held(4 * sum(block.size for block in blocks), name, NeedsResize)
        blocks = [in_unit_range(block) for block in blocks]
    pixels = _turned(np.concatenate(blocks), options)
    is_test = split(len(pixels), options.split_seed or 0)
    if tested:
        is_test = np.repeat(sorted(tested), [len(block) for block in blocks])
    labels, classes = numbered([label for place in order for label in found.labels[place]])
    pictures = None
    if found.places:
        firsts = np.cumsum([0, *(len(found.labels[place]) for place in order)])
        pictures = np.concatenate([firsts[at] + found.places[place].pictures for at, place in enumerate(order)])
        if not tested or is_test.all() or not is_test.any():
            in_strip = np.concatenate([found.places[place].in_strip for place in order])
            is_test = held_out(pictures, in_strip, options.split_seed or 0, name)
        mixing = mixed(is_test)
        pixels, is_test, pictures = pixels[mixing], is_test[mixing], pictures[mixing]
        labels = None if labels is None else labels[pictures]
    if found.skipped:
        notes.append(f"Skipped {listed([entry.name for entry in found.skipped])}.")
    if found.too_small:
        notes.append(f"Skipped what is smaller than a patch: {listed(found.too_small)}.")
    notes += about_labels(labels, classes, is_test)
    if pixels.min() == pixels.max():
        notes.append("Every pixel has the same value.")
    elif len(blocks) > 1 and pictures is None:  # patches of sky are alike by nature
        notes += yield from _about_repeats(pixels, is_test if tested else None)
    said = tuple(dict.fromkeys(notes))
    data = Data(name, pixels, labels, classes, is_test, said, _split_is_drawn=not tested)
    return replace(data, _pictures=pictures, _picture_count=sum(map(len, found.labels)))
