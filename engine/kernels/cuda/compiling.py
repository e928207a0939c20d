"""How CUDA kernels are declared and compiled.

Numba's dispatcher takes longer over a launch than a GPU should take over most of these kernels. So
they have fixed signatures of bare pointers and numbers, which go straight to the driver. In the
simulator a pointer is a flat array.
"""

import hashlib
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from inspect import get_annotations
from pathlib import Path
from typing import Annotated, Any, TypeAlias, get_args

import numba
import numpy as np
from cuda.bindings.driver import CUfunction
from numba import cuda
from numba.cuda import types

from . import SIMULATED

Floats: TypeAlias = Annotated[Any, types.CPointer(types.float32)]
Integers: TypeAlias = Annotated[Any, types.CPointer(types.int32)]
Bytes: TypeAlias = Annotated[Any, types.CPointer(types.uint8)]
_SCALARS = {int: types.int64, float: types.float32}
# Each argument is packed into eight bytes. Any other than these is a pointer.
_PACKED_AS = {types.int64: "q", types.float32: "f4x"}

# The most threads in a block. Any kernel can have this many, however many registers it takes.
BLOCK = 256

_HERE = Path(__file__).parent
# Numba's cache notices a change only in a kernel's own file. With this digest in each kernel's
# name, a change to anything that it calls is noticed too.
_SOURCES = [*sorted(_HERE.glob("*.py")), _HERE.with_name("backend.py")]
_SOURCES += [_HERE.parents[1] / name for name in ("model/geometry.py", "sampling/randomness.py")]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]


class Kernel:
    """A function that the host launches. Its annotations are its signature, and its first launch compiles it."""

    def __init__(self, function: Callable[..., None]) -> None:
        function.__qualname__ += f"_{_DIGEST}"
        self.function = function
        kinds = [kind for name, kind in get_annotations(function).items() if name != "return"]
        self.signature = types.void(*(_SCALARS.get(kind) or get_args(kind)[1] for kind in kinds))
        self._packing = struct.Struct("=" + "".join(_PACKED_AS.get(kind, "Q") for kind in self.signature.args))
        self._packed = np.zeros(len(kinds), np.uint64)
        self._addresses = self._packed.ctypes.data + 8 * np.arange(len(kinds), dtype=np.uint64)
        self._first_address = self._addresses.ctypes.data

    def pack(self, arguments: tuple) -> int:
        """The arguments as the driver takes them: the address of their addresses. It holds until the next call."""
        self._packing.pack_into(self._packed.data, 0, *arguments)
        return self._first_address

    def simulated(self, arguments: tuple) -> list:
        """The arguments as the simulator takes them."""
        numbers = self._packing.unpack(self._packing.pack(*arguments))
        return [
            np.float32(number) if kind == types.float32 else number if kind == types.int64 else argument.memory
            for kind, number, argument in zip(self.signature.args, numbers, arguments, strict=True)
        ]

    @cached_property
    def compiled(self) -> Any:
        """The driver's handle, or the simulator's stand-in."""
        if SIMULATED:
            return cuda.jit(self.function)
        # Link-time optimisation has nothing to link, and without it the PTX that the tests read is what runs.
        self._dispatcher = cuda.jit(self.function, lto=False)
        with suppress(RuntimeError):  # no folder is writable: compile at each start
            self._dispatcher.enable_caching()
        return CUfunction(int(self._dispatcher.compile(self.signature).library.get_cufunc().handle))


def inlined(function: Callable[..., Any]) -> Any:
    """A function that only kernels call. It does not use `cuda.…`, which the simulator gives to kernels alone."""
    return function if SIMULATED else cuda.jit(function, device=True, forceinline=True)


def exact(function: Callable[..., Any]) -> Any:
    """As `inlined`, for arithmetic that must wrap and round in the simulator as it does on a device."""
    return numba.njit(function) if SIMULATED else inlined(function)
