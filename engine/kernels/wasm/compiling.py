"""The program that `building.py` runs: Numba's LLVM code for each kernel becomes part of a module for Pyodide.

That works because the kernels allocate nothing, call no library, and use only LLVM's generic vectors.
"""

import re
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba import NumbaWarning, types
from tqdm import tqdm

from ..cpu.backend import KERNELS
from ..cpu.vectors import TilingType
from .backend import MODULE_NAME, tiling_number
from .variants import Variant, all_variants

_TRIPLE = "wasm32-unknown-emscripten"
_SIMD = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext,+mutable-globals"
# name: (the back end's description, LLVM's features)
_MODULES = {"simd": ("WebAssembly SIMD", _SIMD), "relaxed": ("WebAssembly relaxed SIMD", f"{_SIMD},+relaxed-simd")}
_FORMATS = {"float32": "f", "uint8": "B", "int64": "q"}


def _with_entry(variant: Variant, entry: str) -> tuple[str, int]:
    """The variant's code, with a function `entry` that takes its arguments from a row of slots; and their number."""
    kernel = KERNELS[variant.kernel]
    kernel.compile(variant.types)
    compiled = kernel.overloads[variant.types]
    code, name = compiled.library.get_llvm_str(), compiled.fndesc.mangled_name
    # Numba's first two arguments are places for the result and for an exception.
    kinds = [str(argument.type) for argument in compiled.library.get_function(name).arguments][2:]
    lines = [f"define i32 @{entry}(ptr %slots) {{", "%result = alloca i64", "%exception = alloca i64"]
    for at, kind in enumerate(kinds):
        lines += [f"%slot{at} = getelementptr i64, ptr %slots, i32 {at}", f"%value{at} = load {kind}, ptr %slot{at}"]
    values = ", ".join(f"{kind} %value{at}" for at, kind in enumerate(kinds))
    lines += [f'%status = call i32 @"{name}"(ptr %result, ptr %exception, {values})', "ret i32 %status", "}"]
    return "\n".join([re.sub(r"^target .*", "", code, flags=re.MULTILINE), *lines]), len(kinds)


def _optimised(codes: list[str], machine: Any) -> Any:
    """All the codes as one LLVM module, which offers only their entries."""
    whole, *others = map(llvm.parse_assembly, codes)
    for other in others:
        whole.link_in(other)
    whole.triple, whole.data_layout = _TRIPLE, str(machine.target_data)
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration and not value.name.startswith("run_"):
            value.linkage = "internal"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(whole, builder)
    return whole


def _parameter(kind: Any) -> str:
    """A `Parameter` of calling.h."""
    if isinstance(kind, types.Array):
        return f"{{ARRAY, '{_FORMATS[str(kind.dtype)]}', {kind.ndim}}}"
    if isinstance(kind, TilingType):
        return f"{{TILING, 0, {tiling_number(kind.rows, kind.lanes, kind.periodic)}}}"
    return "{REAL}" if isinstance(kind, types.Float) else "{WHOLE}"


def _module_source(entries: dict[str, Variant], description: str, most_slots: int) -> str:
    """The C source of the extension module: a function for each kernel, which picks among its variants."""
    lines = [f"#define MOST_SLOTS {most_slots}", Path(__file__).with_name("calling.h").read_text("utf-8")]
    tables = dict.fromkeys(KERNELS, "")
    for entry, (kernel, kinds) in entries.items():
        lines.append(f"int {entry}(const Slot *);")
        tables[kernel] += f"{{{entry}, {len(kinds)}, (Parameter[]){{{', '.join(map(_parameter, kinds))}}}}}, "
    for kernel, table in tables.items():
        lines.append(f"static const Variant {kernel}_variants[] = {{{table}{{0}}}};")
        lines.append(f"static PyObject *{kernel}(PyObject *module, PyObject *const *arguments, long count) {{")
        lines.append(f'    return call("{kernel}", {kernel}_variants, arguments, count);\n}}')
    methods = "".join(f'{{"{kernel}", {kernel}, METH_FASTCALL}}, ' for kernel in tables)
    lines.append(f"static PyMethodDef methods[] = {{{methods}{{0}}}};")
    lines.append(f'static PyModuleDef module = {{{{1}}, "{MODULE_NAME}", "{description}", 0, methods}};')
    lines.append(f"PyObject *PyInit_{MODULE_NAME}(void) {{ return PyModuleDef_Init(&module); }}")
    return "\n".join(lines)


def _zig(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "ziglang", *arguments], check=True)


def main(out: Path) -> None:
    """Write the modules into that folder, and what they are made of into the working folder."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    warnings.filterwarnings("ignore", "Cannot cache", NumbaWarning)
    for kernel in KERNELS.values():  # this process's Python never calls them
        kernel.targetoptions.update(no_cpython_wrapper=True, no_cfunc_wrapper=True)
    entries = {f"run_{variant.kernel}_{number}": variant for number, variant in enumerate(all_variants())}
    shown = tqdm(entries.items(), "Kernels", leave=False, disable=None)
    codes, slots = zip(*(_with_entry(variant, entry) for entry, variant in shown), strict=True)
    target = llvm.Target.from_triple(_TRIPLE)
    optimised = _optimised(list(codes), target.create_target_machine(features=_SIMD))
    for name, (description, features) in _MODULES.items():
        machine = target.create_target_machine(features=features, opt=3, reloc="pic", codemodel="default")
        Path("kernels.o").write_bytes(machine.emit_object(optimised.clone()))
        Path("module.c").write_text(_module_source(entries, description, max(slots)), "utf-8")
        _zig("clang", f"--target={_TRIPLE}", "-O2", "-fPIC", "-c", "module.c", "-o", "module.o")
        shared = "-shared", "--experimental-pic", "--unresolved-symbols=import-dynamic"
        _zig("wasm-ld", *shared, f"--export=PyInit_{MODULE_NAME}", "module.o", "kernels.o", "-o", out / f"{name}.wasm")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
