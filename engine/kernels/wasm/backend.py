"""The WebAssembly back end: the CPU's operations, on the kernels of a module that `building.py` made."""

from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec

from ..cpu.operations import CompiledBackend
from ..cpu.plans import NARROW

MODULE_NAME = "lrbm_kernels"
TILES = NARROW


def tiling_number(rows: int, lanes: int, periodic: bool) -> int:
    """A tile's shape, as the module is told it."""
    return 10_000 * periodic + 1000 * rows + lanes


class WasmBackend(CompiledBackend):
    """The back end of the extension module in that file. It has one thread, and no BLAS."""

    name = "wasm"

    def __init__(self, path: str) -> None:
        kernels = module_from_spec(ModuleSpec(MODULE_NAME, ExtensionFileLoader(MODULE_NAME, path), origin=path))
        self.description = str(kernels.__doc__)
        super().__init__(kernels, TILES, tiling_number)
