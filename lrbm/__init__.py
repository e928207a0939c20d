"""LRBM Lab: restricted Boltzmann machines with local and lateral connections.

The names in `__all__` are the public interface. Every submodule but `lrbm.authoring` is internal.

    run = lrbm.train(preset="classroom", updates=200)
    fantasies = run.sample(8)
"""

import importlib as _importlib
import typing as _typing
from importlib.util import find_spec as _find_spec

__all__ = [
    "Data",
    "Explorer",
    "LabError",
    "Network",
    "RBMTransformer",
    "Run",
    "Sweep",
    "check_lessons",
    "compare_spins",
    "denoise",
    "evaluate",
    "finetune",
    "from_matrices",
    "load",
    "load_data",
    "load_network",
    "replay_hand_ins",
    "reproduce",
    "start",
    "sweep",
    "train",
]

if _typing.TYPE_CHECKING:
    from lrbm.engine.errors import LabError
    from lrbm.engine.io.data import Data

    from ._data import load_data
    from ._denoising import denoise
    from ._evaluation import evaluate
    from ._explorer import Explorer
    from ._finetuning import Network, finetune, load_network
    from ._lessons import check_lessons
    from ._marking import replay_hand_ins
    from ._matrices import from_matrices
    from ._reproduction import reproduce
    from ._run import Run
    from ._spins import compare_spins
    from ._starting import load, start, train
    from ._sweeps import Sweep, sweep
    from ._transformer import RBMTransformer
else:
    # A name is imported when it is first used, so that a program loads only the libraries that it needs.
    _HOMES = {
        ".engine.errors": ["LabError"],
        ".engine.io.data": ["Data"],
        "._data": ["load_data"],
        "._denoising": ["denoise"],
        "._evaluation": ["evaluate"],
        "._explorer": ["Explorer"],
        "._finetuning": ["Network", "finetune", "load_network"],
        "._lessons": ["check_lessons"],
        "._marking": ["replay_hand_ins"],
        "._matrices": ["from_matrices"],
        "._reproduction": ["reproduce"],
        "._run": ["Run"],
        "._spins": ["compare_spins"],
        "._starting": ["load", "start", "train"],
        "._sweeps": ["Sweep", "sweep"],
        "._transformer": ["RBMTransformer"],
    }
    # Without its library such a name still exists, so that `from lrbm import *` and `help(lrbm)` work.
    _NEEDS = {"RBMTransformer": ("sklearn", "scikit-learn")}

    def _refusal(name):
        def refuse(*arguments, **settings):
            """This needs a library that is not installed."""
            raise __getattr__("LabError")(f"lrbm.{name} needs {_NEEDS[name][1]}: pip install {_NEEDS[name][1]}")

        return refuse

    def __getattr__(name):
        if name in _NEEDS and not _find_spec(_NEEDS[name][0]):
            return _refusal(name)
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(_importlib.import_module(home, __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
