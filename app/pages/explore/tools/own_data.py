"""A person's own images: upload, preview, and only then train. Until that, the run is not touched."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Data, Dataset
from lrbm.engine.io.data.collection import NO_LABEL, dataset_of
from lrbm.engine.io.data.dataset import in_colour, in_unit_range
from lrbm.engine.io.data.entries import Upload, shown
from lrbm.engine.io.data.options import MB, NeedsResize, ReadOptions
from lrbm.engine.io.data.pixels import has_colour
from lrbm.engine.io.data.preview import are_like_drawings, are_photographs, describe, examples, facts, is_like_paper
from lrbm.engine.io.data.reading import read_data
from lrbm.engine.jobs import Job, complete, restarting
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.sampling.binarising import binarised
from lrbm.engine.training.declarations import read_value
from lrbm.engine.training.presets import DEFAULT_PRESET, PHOTOGRAPH_PRESETS, PRESETS, settings_for
from lrbm.engine.training.settings import DECLARED, Settings

from ....protocol.encoding import MOST_PIXELS, pictures
from ....protocol.parts import Task, one_of
from ....protocol.transfers import UploadedFiles
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

_TYPED = ("resize", "patches", "shape", "max_value", "label_column")
_READ_AGAIN_FOR = (*_TYPED, "transpose", "colour")
_QUICK = ("invert", "whiten")  # applied to what was read
_PLAIN: dict[str, Any] = dict.fromkeys(_TYPED, "") | dict.fromkeys(("transpose", "colour", *_QUICK), False)
_ABOUT_THE_FILES = ("shape", "max_value", "label_column", "transpose")  # which hold whatever the model
_CURRENT = "current"  # the model
_FOR_WHOLE_PHOTOGRAPHS = "photos-local"
_USUAL_SIDE = 32
_USUAL_SIZE = f"{_USUAL_SIDE}x{_USUAL_SIDE}"
_SLOW_PIXELS = 64 * 64
_WHITE_WHEN_WHITENED = 3  # standard deviations
_FEWEST_SHOWN, _MOST_SHOWN = 4, 24
# Larger uploads are let go once training starts, so changing how they are read takes a new upload.
_KEPT_BYTES = 16 * MB
_READING_AT_A_TIME = 0.02  # seconds
_COPIES_OF_PIXELS = 4  # as stored, as read, inverted, and in their parts


class OwnData(Tool):
    """The tool that reads uploaded images, previews them, and trains on them."""

    def __init__(self, page: "ExplorePage") -> None:
        super().__init__(page)
        self._task = Task()
        self._forget()

    def _forget(self) -> None:
        self._task.cancel()
        self._upload: Upload | None = None
        self._file_bytes = 0
        self.visitor.host.memory.note(self, 0)
        self._data: Data | None = None  # as read, without the quick options
        self._options, self._model = _PLAIN, _CURRENT
        self._chosen_binarize: str | None = None  # unless chosen here, it is the run's
        self._chosen_for_them: dict[str, str] = {}  # option: why
        self._problem: str | None = None
        self._preview: dict[str, Any] = {}

    @property
    def _preset(self) -> str:
        return self.page.controller.preset if self._model == _CURRENT else self._model

    @property
    def _settings(self) -> Settings:
        settings = self.selection.settings if self._model == _CURRENT else settings_for(self._model)
        return settings.changed({"binarize": self._chosen_binarize} if self._chosen_binarize else {})

    def opened(self) -> None:
        """The run's settings may have changed since, and they count."""
        self._chosen_binarize = None
        if self._data:
            self._draw(self._data)

    def on_upload(self, files: UploadedFiles, on_is_dark: bool = False) -> None:
        """`on_is_dark` says that the person's theme draws a pixel that is on as dark."""
        self._forget()
        self._upload, self._on_is_dark = Upload(files, self._reserve), on_is_dark
        self._file_bytes = sum(len(content) for _, content in files)
        self.visitor.host.memory.note(self, self._file_bytes)
        self._read(lambda: self._choosing(may_choose_the_model=True))

    def on_set(self, name: str, value: Any) -> None:
        if one_of("The option", name, (*_PLAIN, "binarize")) == "binarize":
            self._chosen_binarize = read_value(DECLARED, name, value)
        else:
            options = self._options | {name: str(value).strip()[:80] if name in _TYPED else value is True}
            ReadOptions.checked(**options)
            if name == "patches" and options[name] and self._chosen_for_them.pop("resize", None):
                options["resize"] = ""  # patches need none
            self._options = options
        self._chosen_for_them.pop(name, None)
        if name in _READ_AGAIN_FOR and self._upload:
            self._read(self._as_chosen)
        elif self._data:
            self._draw(self._data)

    def on_model(self, name: str) -> None:
        """The images are read again, as suits that model."""
        self._model = one_of("The model", name, (_CURRENT, DEFAULT_PRESET, *PHOTOGRAPH_PRESETS))
        if self._upload:
            self._read(lambda: self._choosing(may_choose_the_model=False))

    def on_cancel(self) -> None:
        self._forget()

    def on_train(self) -> None:
        if self._data is None:
            raise LabError("There are no images to train on yet.")
        if misfit := self._misfit(self._data):
            raise LabError(misfit)
        self.page.train_new(self._settings, self._finished(self._data), self._preset)
        self.page.on_tool("")
        self._model = _CURRENT
        if self._file_bytes + self._data._pixels.nbytes > _KEPT_BYTES:
            self._forget()

    def _reserve(self, pixel_bytes: int) -> None:
        size = self._file_bytes + _COPIES_OF_PIXELS * pixel_bytes
        self.visitor.host.memory.claim(self, size, "Upload fewer images, or give a smaller size under “Resize to”.")

    def _read(self, begin: Callable[[], Job[Data]]) -> None:
        def reading() -> Job[None]:
            try:
                data = yield from begin()
            except LabError as error:
                self._problem = str(error)
                return
            self._data, self._facts = data, facts(data) | {"notes": data.notes}
            self._draw(data)

        self._data, self._problem, self._preview = None, None, {}
        self._task.start(restarting(reading))

    def _as_chosen(self, **changes: Any) -> Job[Data]:
        self._options = self._options | changes
        options = ReadOptions.checked(**{name: self._options[name] for name in _READ_AGAIN_FOR})
        return read_data(self._upload, options, decoder=self.visitor.host.picture_decoder)

    def _finished(self, data: Data) -> Dataset:
        data = complete(read_data(data, ReadOptions(**{name: self._options[name] for name in _QUICK})))
        return PRESETS[self._preset].suited(dataset_of(data))

    def _misfit(self, data: Data) -> str | None:
        """Why the chosen model cannot be trained on those images, if it cannot."""
        if self._options["whiten"] and self._settings.visible != "gaussian":
            return "Whitened images need Gaussian pixels: under “Model”, take one for photographs."
        try:
            layer_specs(self._settings, data.shape, self.visitor.host.model_bytes)
        except LabError as error:
            size = "×".join(map(str, data.shape[:2]))
            advice = "smaller patches" if self._options["patches"] else f"{_USUAL_SIZE} under “Resize to”"
            return f"Images of {size} do not suit the model: try {advice}. {error}"
        return None

    def _choosing(self, may_choose_the_model: bool) -> Job[Data]:
        """Look at the images, and read them as suits them and the model."""
        self._options, self._chosen_for_them = _PLAIN | {name: self._options[name] for name in _ABOUT_THE_FILES}, {}
        try:
            data = yield from self._as_chosen()
            is_large = data.shape[0] * data.shape[1] > _SLOW_PIXELS
        except NeedsResize:
            data, is_large = (yield from self._resized("They were too large or of mixed sizes")), True
        look_like_photographs = not are_like_drawings(data) if is_large else are_photographs(data)
        if may_choose_the_model and look_like_photographs and self._settings.visible != "gaussian":
            self._model = PHOTOGRAPH_PRESETS[0] if is_large else _FOR_WHOLE_PHOTOGRAPHS
        elif may_choose_the_model and not look_like_photographs and self.selection.state.data.whitening:
            self._model = DEFAULT_PRESET
            self._chosen_for_them["model"] = "They do not look like photographs, so they get binary pixels."
        if self._model in PHOTOGRAPH_PRESETS or (look_like_photographs and self._settings.visible == "gaussian"):
            del data
            return (yield from self._as_photographs(is_large, are_a_guess=may_choose_the_model))
        if data.shape[0] * data.shape[1] > _USUAL_SIDE**2 and self._misfit(data):
            why = f"At {data.shape[0]}×{data.shape[1]} they were too large for the current model"
            del data
            data = yield from self._resized(why)
        if look_like_photographs and self._on_is_dark:
            self._invert("They look like photographs, and this theme draws on as dark, which would make negatives")
        elif not look_like_photographs and is_like_paper(data):
            self._invert("They are mostly light, like ink on paper")
        return data

    def _resized(self, why: str) -> Job[Data]:
        self._chosen_for_them["resize"] = f"{why}, so they are resized."
        return self._as_chosen(resize=_USUAL_SIZE)

    def _invert(self, why: str) -> None:
        self._options = self._options | {"invert": True}
        self._chosen_for_them["invert"] = f"{why}, so they are inverted."

    def _as_photographs(self, is_large: bool, are_a_guess: bool) -> Job[Data]:
        """Large ones are cut into patches. The model's σ counts on the whitening, or its absence, that it has had."""
        usual, learned = PRESETS[PHOTOGRAPH_PRESETS[0]].reading, self.selection.state.data
        if self._model != _CURRENT:
            usual = PRESETS[self._model].reading
        elif learned.are_patches:
            usual = {"patches": learned.shape[0], "whiten": learned.whitening is not None}
        self._chosen_for_them = {}
        if are_a_guess:
            self._chosen_for_them["model"] = "They look like photographs, so they get a model with Gaussian pixels."
        patches = str(usual["patches"]) if is_large else ""
        data = yield from self._as_chosen(resize="", patches=patches, colour=True, whiten=usual["whiten"])
        return data if has_colour(data._pixels) else (yield from self._as_chosen(colour=False))

    def _draw(self, data: Data) -> None:
        options, settings = self._options, self._settings
        chosen = examples(data, int(np.clip(MOST_PIXELS // math.prod(data.shape), _FEWEST_SHOWN, _MOST_SHOWN)))
        images = abs(options["invert"] - in_unit_range(data._pixels[chosen]))
        labels = [NO_LABEL] * len(chosen) if data.labels is None else data.labels[chosen]
        summary = [*describe(self._facts | {"whitened": options["whiten"]}), *self._chosen_for_them.values()]
        if data.shape[0] * data.shape[1] > _SLOW_PIXELS:
            summary.append("Images this large train slowly: 32 to 64 pixels a side suits a first try.")
        drawn = in_colour if data._is_photographic or options["whiten"] else np.asarray
        if options["whiten"]:
            seen = pictures(drawn(self._finished(data).prepared(images)), _WHITE_WHEN_WHITENED)
            how = "The same, whitened: edges stand out, and the middle grey is 0."
        elif settings.visible == "gaussian":
            seen, how = pictures(drawn(images)), "The same, since Gaussian pixels are never binarised."
        else:
            seen = pictures(drawn(binarised(images, settings.binarize, np.random.default_rng(0))))
            how = "The same, after binarisation."
        self._problem = self._misfit(data)
        self._preview = {
            "grey": pictures(drawn(images)),
            "seen": seen,
            "how_seen": how,
            "labels": ["" if label == NO_LABEL else shown(data.classes[label], 40) for label in labels],
            "summary": summary,
        }

    def work(self) -> bool:
        """Many steps at once: each small picture takes several, and the views behind the dialog take turns with us."""
        has_work, deadline = self._task.work(), time.monotonic() + _READING_AT_A_TIME
        while time.monotonic() < deadline and self._task.work():
            pass
        return has_work

    def show(self) -> dict[str, Any]:
        settings = self._settings
        return self._preview | {
            "options": self._options | {"model": self._model, "binarize": settings.binarize},
            "is_binary": settings.visible == "binary",
            "uploaded": self._upload is not None,
            "problem": self._problem,
            "progress": self._task.progress,
            "most_bytes": self.visitor.host.upload_bytes,
        }


TOOL = OwnData
