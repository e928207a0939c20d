"""A person's own images: upload, preview, and only then train. Until that, the run is not touched."""

import time
from typing import TYPE_CHECKING, Any

import numpy as np

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import Data
from lrbm.engine.io.data.collection import NO_LABEL, dataset_of, in_unit_range
from lrbm.engine.io.data.entries import Upload, shown
from lrbm.engine.io.data.options import MB, NeedsResize, ReadOptions
from lrbm.engine.io.data.preview import are_photographs, describe, examples, facts, is_like_paper
from lrbm.engine.io.data.reading import read_data
from lrbm.engine.jobs import Job, complete, restarting
from lrbm.engine.model.layer_spec import layer_specs
from lrbm.engine.sampling.binarising import binarised
from lrbm.engine.training.declarations import read_value
from lrbm.engine.training.settings import DECLARED

from ....protocol.encoding import MOST_PIXELS, pictures
from ....protocol.parts import Task, one_of
from ....protocol.transfers import UploadedFiles
from . import Tool

if TYPE_CHECKING:
    from ..page import ExplorePage

_TYPED = ("resize", "shape", "max_value", "label_column")
_USUAL_SIDE = 32
_USUAL_SIZE = f"{_USUAL_SIDE}x{_USUAL_SIDE}"
_SLOW_PIXELS = 64 * 64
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
        self._data: Data | None = None  # as read, and never inverted: that is quick, and reading is not
        self._typed, self._invert, self._transpose = dict.fromkeys(_TYPED, ""), False, False
        self._chosen_binarize: str | None = None  # unless chosen here, it is the run's
        self._chosen_for_them: dict[str, str] = {}  # option: why
        self._problem: str | None = None
        self._preview: dict[str, Any] = {}

    @property
    def _binarize(self) -> str:
        return self._chosen_binarize or self.selection.settings.binarize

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
        self._read(is_new=True)

    def on_set(self, name: str, value: Any) -> None:
        if one_of("The option", name, (*_TYPED, "invert", "transpose", "binarize")) in _TYPED:
            typed = self._typed | {name: str(value).strip()[:80]}
            ReadOptions.checked(**typed)
            self._typed = typed
        elif name == "invert":
            self._invert = value is True
        elif name == "transpose":
            self._transpose = value is True
        else:
            self._chosen_binarize = read_value(DECLARED, name, value)
        self._chosen_for_them.pop(name, None)
        if name in (*_TYPED, "transpose") and self._upload:
            self._read(is_new=False)
        elif self._data:
            self._draw(self._data)

    def on_cancel(self) -> None:
        self._forget()

    def on_train(self) -> None:
        if self._data is None:
            raise LabError("There are no images to train on yet.")
        if misfit := self._misfit(self._data):
            raise LabError(misfit)
        data = complete(read_data(self._data, ReadOptions(invert=self._invert)))
        self.page.train_new(self.selection.settings.changed({"binarize": self._binarize}), dataset_of(data))
        self.page.on_tool("")
        if self._file_bytes + data._pixels.nbytes > _KEPT_BYTES:
            self._forget()

    def _reserve(self, pixel_bytes: int) -> None:
        size = self._file_bytes + _COPIES_OF_PIXELS * pixel_bytes
        self.visitor.host.memory.claim(self, size, "Upload fewer images, or give a smaller size under “Resize to”.")

    def _read(self, is_new: bool) -> None:
        self._data, self._problem, self._preview = None, None, {}
        self._task.start(restarting(lambda: self._reading(is_new)))

    def _misfit(self, data: Data) -> str | None:
        """Why the current model cannot be trained on images of that size, if it cannot."""
        try:
            layer_specs(self.selection.settings, data.shape, self.visitor.host.model_bytes)
        except LabError as error:
            size = "×".join(map(str, data.shape))
            return f"Images of {size} do not suit the current model: try {_USUAL_SIZE} under “Resize to”. {error}"
        return None

    def _as_chosen(self) -> Job[Data]:
        options = ReadOptions.checked(**self._typed, transpose=self._transpose)
        return read_data(self._upload, options, decoder=self.visitor.host.picture_decoder)

    def _reading(self, is_new: bool) -> Job[None]:
        try:
            why = None
            try:
                data = yield from self._as_chosen()
                if is_new and data.shape[0] * data.shape[1] > _USUAL_SIDE**2 and self._misfit(data):
                    why = f"At {data.shape[0]}×{data.shape[1]} they were too large for the current model"
                    del data
            except NeedsResize:
                if not is_new:
                    raise
                why = "They were too large or of mixed sizes"
            if why:
                self._typed = self._typed | {"resize": _USUAL_SIZE}
                self._chosen_for_them["resize"] = f"{why}, so they are resized."
                data = yield from self._as_chosen()
        except LabError as error:
            self._problem = str(error)
            return
        if is_new and is_like_paper(data):
            self._invert = True
            self._chosen_for_them["invert"] = "They are mostly light, like ink on paper, so they are inverted."
        elif is_new and self._on_is_dark and are_photographs(data):
            self._invert = True
            self._chosen_for_them["invert"] = (
                "They look like photographs, so they are inverted: this theme draws on as dark, "
                "and would show them as negatives."
            )
        self._data, self._facts = data, facts(data) | {"notes": data.notes}
        self._draw(data)

    def _draw(self, data: Data) -> None:
        size = data.shape[0] * data.shape[1]
        chosen = examples(data, int(np.clip(MOST_PIXELS // size, _FEWEST_SHOWN, _MOST_SHOWN)))
        grey = abs(self._invert - in_unit_range(data._pixels[chosen]))
        labels = [NO_LABEL] * len(chosen) if data.labels is None else data.labels[chosen]
        summary = [*describe(self._facts), *self._chosen_for_them.values()]
        if size > _SLOW_PIXELS:
            summary.append("Images this large train slowly: 32 to 64 pixels a side suits a first try.")
        self._problem = self._misfit(data)
        self._preview = {
            "grey": pictures(grey),
            "seen": pictures(binarised(grey, self._binarize, np.random.default_rng(0))),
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
        return self._preview | {
            "options": self._typed | {"invert": self._invert, "transpose": self._transpose, "binarize": self._binarize},
            "uploaded": self._upload is not None,
            "problem": self._problem,
            "progress": self._task.progress,
            "most_bytes": self.visitor.host.upload_bytes,
        }


TOOL = OwnData
