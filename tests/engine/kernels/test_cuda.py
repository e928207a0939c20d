"""What can be learnt about the CUDA back end without a GPU: from the simulator, and from the compilers."""

import importlib
import os
import pkgutil
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from lrbm.engine.kernels import cuda

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.skipif(not find_spec("numba_cuda"), reason="the cuda extra is not installed")
outside_the_simulator = pytest.mark.skipif(cuda.SIMULATED, reason="this process is the simulator")

# Numba chooses the simulator when it is imported, hence a process of its own. The simulator's many
# threads take turns for the GIL, which is twice as fast on one core and with short turns.
SIMULATOR = """
import os, runpy, sys
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
sys.setswitchinterval(1e-3)
sys.path.append("benchmarks")
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__")
"""


def simulated(*arguments):
    command, environment = [sys.executable, "-c", SIMULATOR, *arguments], os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8", check=False)


@outside_the_simulator
@pytest.mark.parametrize("tests", ["test_conformance.py", "test_closed_forms.py", "test_device.py"])
def test_in_the_simulator(tests):
    result = simulated("pytest", f"tests/engine/kernels/{tests}", "-k", "cuda", "-qp", "no:cacheprovider")
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"^\d+ passed(, \d+ deselected)? in", result.stdout, re.MULTILINE), result.stdout


@outside_the_simulator
def test_the_benchmark_in_the_simulator():
    result = simulated("gpu", "--tiny")
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.count("| LRBM 3×3, batch 4 |") == 2
    assert "yes  Every first update agrees" in result.stdout
    assert "NO   At least 100× one CPU thread" in result.stdout
    launches = re.findall(r"^\| (\w+) \| \d+ \|$", result.stdout, re.MULTILINE)
    assert (launches[:5], len(launches)) == (["load_bytes", "sample", "up", "down", "up"], 14)


@pytest.fixture(scope="module")
def ptx():
    """Every kernel's PTX, for the oldest card that CUDA 13 supports."""
    from numba.cuda import compile_ptx, dispatcher

    from lrbm.engine.kernels.cuda.compiling import Kernel

    modules = [
        importlib.import_module(f"{cuda.__name__}.{found.name}") for found in pkgutil.iter_modules(cuda.__path__)
    ]
    kernels = {name: value for module in modules for name, value in vars(module).items() if isinstance(value, Kernel)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(7, 5)))
        return {name: compile_ptx(kernel.function, kernel.signature, cc=(7, 5))[0] for name, kernel in kernels.items()}


@outside_the_simulator
def test_every_kernel_compiles_without_float64_or_spills(ptx):
    # One test, so that parallel workers do not each compile every kernel.
    from cuda.core import Linker, LinkerOptions, ObjectCode

    from lrbm.engine.kernels.cuda.compiling import BLOCK

    assert ptx.keys() >= {"up", "down", "mean_field_step", "gibbs_sweep", "pool", "gradient", "step"}
    for name, code in ptx.items():
        assert ".f64" not in code, name
        assert ".local" not in code, name
        assert ".func" not in code, f"{name} calls a function that was not inlined"
        # The read-only cache would hide from a thread what its block has just written.
        assert name not in ("gibbs_sweep", "tie") or ".nc." not in code, name
        assert name not in ("up", "down", "mean_field_step", "gradient") or "ld.global.v4" in code, name
        for architecture in ("sm_75", "sm_90", "sm_120"):
            options = LinkerOptions(arch=architecture, verbose=True, ptxas_options=["-v"], no_cache=True)
            linker = Linker(ObjectCode.from_ptx(code.encode()), options=options)
            linker.link("cubin")
            log = linker.get_info_log()
            assert " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" in log, (name, log)
            registers, shared = re.search(r"used (\d+) registers.* (\d+) bytes smem", log).groups()
            assert int(registers) * BLOCK <= 2**16, (name, log)
            assert int(shared) <= 48 * 2**10, (name, log)
