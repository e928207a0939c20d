"""The first frame that the lab sends a new visitor. web/site/first_frame.js shows it while the lab loads."""

import json
from typing import Any

from .node import run_in_pyodide
from .python_files import Tree

_KERNELS = "/tmp/kernels.so"

_IN_PYODIDE = f"""
import json, os

os.environ["LRBM_WASM_KERNELS"] = {_KERNELS!r}
from lrbm.app.history.files import MemoryFiles
from lrbm.app.protocol.host import Host
from lrbm.app.worker.lab import WorkerLab

sent = []
host = Host("auto", 2**30, 0, course=None, is_browser=True)
lab = WorkerLab(host, MemoryFiles(), lambda connection, text: sent.append(json.loads(text)))
lab.receive("", json.dumps(dict(kind="hello", token="t" * 22)))
lab.take_turn()
while any(visitor.owes_frame for visitor in lab.visitors.values()):
    lab.receive("", json.dumps(dict(kind="seen")))
    lab.take_turn()
frames = [message for message in sent if "changes" in message]
if notices := [notice["text"] for frame in frames for notice in frame["notices"]]:
    raise RuntimeError(notices[0])
with open("result", "w") as out:
    json.dump(dict(page=frames[0]["page"], changes=[each for frame in frames for each in frame["changes"]]), out)
"""


def first_frame(python: Tree, kernels: bytes) -> dict[str, Any]:
    """Its `page` and `changes`, as the site's own Python files and kernels compute them."""
    return json.loads(run_in_pyodide(_IN_PYODIDE, python | {_KERNELS: kernels}, "Computing the first screen"))
