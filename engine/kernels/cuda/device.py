"""Memory and launches on the one device, for any number of threads.

Everything goes through one stream, so work is done in the order in which it was asked for, even
when a run passes from one worker thread to another. Only `download` and `wait` wait for it.
"""

import math
import threading
from collections import deque
from typing import Any

import numpy as np
from cuda.bindings.driver import CUstream, cuLaunchKernel
from numba import cuda
from numba.cuda.cudadrv import driver

from ...errors import LabError
from . import SIMULATED
from .compiling import BLOCK, Kernel

_OUT_OF_MEMORY = 2  # CUDA_ERROR_OUT_OF_MEMORY


class DeviceArray:
    """A contiguous array on the device."""

    __slots__ = "_dropped", "dtype", "memory", "nbytes", "pointer", "shape", "size"

    def __init__(self, shape: tuple[int, ...], memory: Any, dropped: deque) -> None:
        self.memory, self._dropped = memory, dropped
        self.shape, self.size, self.dtype, self.nbytes = shape, memory.size, memory.dtype, memory.nbytes
        self.pointer = 0 if SIMULATED else memory.__cuda_array_interface__["data"][0]

    def __index__(self) -> int:
        """As a kernel's argument, an array is its address."""
        return self.pointer

    def __del__(self) -> None:
        # This can happen in any thread, even one with no CUDA context. The next allocation frees the memory.
        self._dropped.append(self.memory)


class Device:
    """A CUDA device, with the one stream that all launches and copies go through."""

    def __init__(self) -> None:
        self.name = "simulator" if SIMULATED else cuda.get_current_device().name
        self._stream = cuda.stream()
        self._launches = None if SIMULATED else CUstream(int(self._stream))  # the same, for `launch`
        self._dropped: deque = deque()
        # Held for each launch. Whoever needs several calls in a row undisturbed may hold it too.
        self.lock = threading.RLock()
        self._thread = threading.local()

    def _attach(self) -> None:
        """Make the device's context current in this thread, which the driver's copies take for granted."""
        if not hasattr(self._thread, "context"):
            self._thread.context = cuda.current_context()

    def empty(self, shape: tuple[int, ...], dtype: Any = np.float32) -> DeviceArray:
        self._attach()
        shape = tuple(int(length) for length in shape)
        with self.lock:
            self._dropped.clear()
            try:
                return DeviceArray(shape, cuda.device_array(math.prod(shape), dtype), self._dropped)
            except Exception as error:
                if getattr(error, "code", None) != _OUT_OF_MEMORY:
                    raise
                raise LabError(
                    "The GPU is out of memory: use a smaller model, batch or data set, or the cpu back end."
                ) from error

    def zeros(self, shape: tuple[int, ...]) -> DeviceArray:
        array = self.empty(shape)
        driver.device_memset(array.memory, 0, array.nbytes, stream=self._stream)
        return array

    def upload(self, values: np.ndarray, dtype: Any) -> DeviceArray:
        array = self.empty(values.shape, dtype)
        self.write(values, array)
        return array

    def write(self, values: np.ndarray, out: DeviceArray) -> None:
        """The driver has read `values` when this returns, since NumPy's memory is not pinned."""
        self._attach()
        flat = np.ascontiguousarray(values, out.dtype).reshape(out.size)
        driver.host_to_device(out.memory, flat, out.nbytes, stream=self._stream)

    def download(self, array: DeviceArray) -> np.ndarray:
        self._attach()
        flat = np.empty(array.size, array.dtype)
        driver.device_to_host(flat, array.memory, array.nbytes, stream=self._stream)
        self._stream.synchronize()
        return flat.reshape(array.shape)

    def copy(self, source: DeviceArray, out: DeviceArray) -> None:
        self._attach()
        driver.device_to_device(out.memory, source.memory, out.nbytes, stream=self._stream)

    def wait(self) -> None:
        self._attach()
        self._stream.synchronize()

    def launch(self, kernel: Kernel, threads: int, *arguments: Any, block: int = BLOCK) -> None:
        """Start at least that many threads. The grid has one axis, the only one that may exceed 65,535 blocks."""
        self._attach()
        block = min(block, threads)
        blocks = -(-threads // block)
        with self.lock:
            if self._launches is None:
                kernel.compiled[blocks, block](*kernel.simulated(arguments))
                return
            packed = kernel.pack(arguments)
            (status,) = cuLaunchKernel(kernel.compiled, blocks, 1, 1, block, 1, 1, 0, self._launches, packed, 0)
        if status:
            raise RuntimeError(f"{kernel.function.__name__} did not start: {status.name}")
