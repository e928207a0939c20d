"""LRBM Lab: restricted Boltzmann machines with local and lateral connections.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from lrbm._run import Run, load, start, train
from lrbm.engine.errors import LabError

__all__ = ["LabError", "Run", "load", "start", "train"]
