"""LRBM Lab: restricted Boltzmann machines with local and lateral connections.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from lrbm._data import load_data
from lrbm._denoising import denoise
from lrbm._evaluation import evaluate
from lrbm._finetuning import Network, finetune, load_network
from lrbm._lessons import check_lessons, replay_hand_ins
from lrbm._reproduction import reproduce
from lrbm._run import Run, load, start, train
from lrbm._sweeps import Sweep, sweep
from lrbm.engine.data import Data
from lrbm.engine.errors import LabError

__all__ = [
    "Data",
    "LabError",
    "Network",
    "Run",
    "Sweep",
    "check_lessons",
    "denoise",
    "evaluate",
    "finetune",
    "load",
    "load_data",
    "load_network",
    "replay_hand_ins",
    "reproduce",
    "start",
    "sweep",
    "train",
]
