"""The CPU back end: the kernels as Numba compiles them for this processor, shared among threads."""

from functools import partial
from types import SimpleNamespace

from numba.extending import is_jitted

from . import activation, backpropagation, gaussian, learning, matrices, products
from .operations import CompiledBackend
from .plans import MEDIUM, WIDE, Tiles
from .threads import KernelThreads
from .vectors import WIDE_REGISTERS, Tiling

KERNELS = {
    name: value
    for module in (activation, backpropagation, gaussian, learning, products)
    for name, value in vars(module).items()
    if is_jitted(value) and not value.targetoptions.get("forceinline")
}


class CpuBackend(CompiledBackend):
    """The back end of Numba's kernels, on that many threads."""

    name = "cpu"

    def __init__(self, threads: int = 1, tiles: Tiles = WIDE if WIDE_REGISTERS else MEDIUM) -> None:
        self.description = "CPU" if threads == 1 else f"CPU, {threads} threads"
        self._threads = KernelThreads(threads)
        on_blas = partial(matrices.multiply, self._threads)
        super().__init__(SimpleNamespace(**KERNELS), tiles, Tiling, self._threads.share, on_blas)
