"""How CPU kernels are compiled: without the GIL, without allocation, and cached on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

_HERE = Path(__file__).parent
# Numba's cache notices a change only in a kernel's own file. With this digest in each kernel's
# name, a change to anything that it calls is noticed too.
_CALLED = ("activation", "compiling", "learning", "products", "vectors", "../../sampling/randomness")
_SOURCES = [_HERE / f"{name}.py" for name in _CALLED]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]

# Without its runtime Numba counts no references, and refuses to compile an allocation.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # no folder is writable: compile at each start
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
