"""From a fresh Pyodide to a `WorkerLab`: all that differs there from an ordinary Python, and the `Host`."""

import errno
import gc
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from lrbm import assets
from lrbm.lessons.authored.own_files import OwnFiles
from lrbm.lessons.authored.packing import PackedFiles
from lrbm.lessons.course import BUILT_IN, load_course

from ..history.store import Unavailable
from ..protocol.host import Device, Host
from .files import BrowserFiles
from .lab import WorkerLab
from .picture_decoder import decode_in_browser

OWN_LESSONS = BUILT_IN / "own"  # where the build puts a lecturer's
# A phone ends a tab well before WebAssembly's own limit of 4 GB, and views and saves need several copies of a model.
_MODEL_BYTES, _UPLOAD_BYTES = 256 * 2**20, 100 * 2**20


def _fetch(fetch_now: Callable[[str], bool], path: Path) -> None:
    if path.is_file() and not path.stat().st_size and not fetch_now(str(path)):
        # With that cause, a store that meets the error blames no file of its own.
        cause = OSError(errno.EIO, "not fetched")
        raise Unavailable("Data for that could not be fetched. Check the connection, or reload the page.") from cause


def _files_in(folder: Path) -> OwnFiles:
    return PackedFiles(folder, assets.fetch) if folder == OWN_LESSONS and assets.fetch else OwnFiles(folder)


def _executor(*arguments: Any) -> Any:
    from .trials import BrowserExecutor  # not before a sweep runs

    return BrowserExecutor(*arguments)


def start(
    stored: Any,
    decoding: Any,
    fetch_now: Callable[[str], bool],
    send: Callable[[str, str], None],
    device: Any,
    join_url: str,
) -> WorkerLab:
    """`stored` is the browser's storage, and `decoding` its decoder of pictures.

    `fetch_now` fetches a file that the first download left out. `device` is from `thisDevice` in trial_pool.js.
    """
    time.thread_time = time.perf_counter  # there is one thread, and no clock of processor time
    assets.fetch = partial(_fetch, fetch_now)
    course = cache(partial(load_course, *filter(Path.is_dir, (BUILT_IN, OWN_LESSONS)), files_in=_files_in))
    gc.freeze()  # what is loaded by now stays for good
    host = Host(
        "auto",
        _MODEL_BYTES,
        _UPLOAD_BYTES,
        course,
        join_url or None,
        picture_decoder=partial(decode_in_browser, decoding),
        cluster=partial(_executor, device.newPool),
        is_browser=True,
        device=Device(device.cores, int(device.memoryBytes)),
    )
    return WorkerLab(host, BrowserFiles(stored), send)
