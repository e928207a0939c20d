"""The CPU kernels hold nothing that only x86 can do."""

import re

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from lrbm.engine.kernels.cpu import activation, learning, products
from lrbm.engine.kernels.cpu.plans import MEDIUM, kernel_plan
from lrbm.engine.kernels.cpu.vectors import Tiling
from lrbm.engine.model.geometry import Grid, Windows

WINDOWS = Windows(Grid(1, 8, 8), Grid(4, 4, 4), 2, 3)
PLAN, WEIGHTS = kernel_plan(MEDIUM, Tiling, WINDOWS, 16), np.zeros(WINDOWS.shape, np.float32)
BIAS, BATCH = np.zeros((1, 1, 1), np.float32), np.zeros((1, 1, 1, 16), np.float32)
# Between them these use every kind of vector primitive: tiles, sigmoids, hashes, lane sums, masks and transposes.
CALLS = {
    "up": (products.up, *PLAN.product[1:], WEIGHTS, BIAS, BATCH, BATCH, BATCH, BATCH, 0),
    "gradient": (learning.gradient, *PLAN.gradient[1:], BATCH, BATCH, 1.0, WEIGHTS),
    "recentre": (learning.recentre_source, *PLAN.product[1:], WEIGHTS, BIAS, BIAS),
    "load": (activation.load_images, np.zeros((1, 1, 1), np.uint8), np.zeros(16, np.int64), 1.0, BATCH),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_kernel_compiles_to_neon_vectors(name):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    kernel, *arguments = CALLS[name]
    # A cached kernel keeps no LLVM code, so this one is compiled afresh.
    fresh = numba.njit(kernel.py_func, no_cpython_wrapper=True, error_model="numpy", _nrt=False)
    fresh.compile(signature := tuple(map(numba.typeof, (0, 0, *arguments))))
    code = fresh.inspect_llvm(signature)
    assert "llvm.x86" not in code
    module = llvm.parse_assembly(re.sub(r"target (triple|datalayout) = .*", "", code))
    machine = llvm.Target.from_triple("aarch64-linux-gnu").create_target_machine()
    assert re.search(r"(fmla|fmul)\s+v\d+\.4s", machine.emit_assembly(module))
