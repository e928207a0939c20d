"""Vector primitives for the CPU kernels, as LLVM's generic vector types.

LLVM maps them to whatever the processor has (SSE, AVX, AVX-512, NEON). Arrays are addressed by
flat index, unchecked. A *tile* is a tuple of vectors that a kernel keeps in registers.
"""

import itertools
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import NativeValue, intrinsic, models, overload, register_model, unbox

from ..backend import LANES

Compiled: TypeAlias = Any  # a value that exists only inside a kernel: a vector, a tile or a tiling

# AVX-512 has 32 registers of 16 floats: four times what AVX or NEON can hold.
WIDE_REGISTERS = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FUSED = ("contract",)


class Vector(types.Type):
    """Numba's type for a SIMD vector: that many lanes of one number type."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


class TilingType(types.Dummy):
    """Numba's type for a `Tiling`, which makes a tile's shape known as a kernel is compiled."""

    def __init__(self, rows: int, lanes: int, periodic: bool) -> None:
        self.rows, self.lanes, self.periodic = rows, lanes, periodic
        self.vector = Vector(types.float32, lanes)
        self.tile = types.UniTuple(self.vector, rows)
        super().__init__(f"Tiling({rows}, {lanes}, {periodic})")


@cache
class Tiling:
    """A tile's shape, as a kernel's argument. Numba compiles the kernel once for each shape.

    Periodic windows get kernels of their own too, so that the others pay nothing for crossing borders.
    """

    def __init__(self, rows: int, lanes: int, periodic: bool) -> None:
        self.rows = rows
        self._numba_type_ = TilingType(rows, lanes, periodic)


register_model(Vector)(
    lambda manager, t: models.PrimitiveModel(
        manager, t, ir.VectorType(manager.lookup(t.dtype).get_value_type(), t.lanes)
    )
)
register_model(TilingType)(models.OpaqueModel)
unbox(TilingType)(lambda _type, _value, c: NativeValue(c.context.get_dummy_value()))

FLOATS, WORDS = Vector(types.float32, LANES), Vector(types.uint32, LANES)


def _primitive(result: Any, arguments: tuple, emit: Callable[..., Any]) -> tuple:
    """An intrinsic's signature and code. `emit` gets the builder and the arguments, arrays as pointers."""

    def codegen(context: Any, builder: Any, signature: Any, values: tuple) -> Any:
        plain = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *plain)
        if isinstance(value, list):
            return context.make_tuple(builder, result, value)
        return context.get_dummy_value() if result == types.void else value

    return result(*arguments), codegen


def _shuffle(b: Any, left: Any, right: Any, picks: Any) -> Any:
    return b.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(picks)), list(picks)))


def _splat(b: Any, value: Any, lanes: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    one = b.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, _INT(0))
    return _shuffle(b, one, one, [0] * lanes)


def _pointers(b: Any, data: Any, start: Any, stride: Any, count: int) -> list:
    return [b.gep(data, [b.add(start, b.mul(stride, stride.type(row)))]) for row in range(count)]


def _as_vector(b: Any, pointer: Any, lanes: int) -> Any:
    return b.bitcast(pointer, ir.VectorType(_FLOAT, lanes).as_pointer())


def _fma(b: Any, x: Any, y: Any, total: Any) -> Any:
    return b.fadd(b.fmul(x, y, flags=_FUSED), total, flags=_FUSED)


def _lanewise(emit: Callable[..., Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    @intrinsic
    def operation(_context: Any, left: Any, right: Any) -> tuple:
        vector = left if isinstance(left, Vector) else right
        kinds = tuple(side if isinstance(side, Vector) else vector.dtype for side in (left, right))
        return _primitive(vector, kinds, lambda b, *xy: emit(b, *(_splat(b, x, vector.lanes) for x in xy)))

    return operation


def _define(python_operator: Any, on_floats: str | None, on_words: str | None) -> None:
    def emit(b: Any, x: Any, y: Any) -> Any:
        if x.type.element == _FLOAT:
            return getattr(b, str(on_floats))(x, y, flags=_FUSED)
        return getattr(b, str(on_words))(x, y)

    operation = _lanewise(emit)
    overload(python_operator, jit_options={"forceinline": True})(
        lambda x, y: (lambda x, y: operation(x, y)) if Vector in (type(x), type(y)) else None
    )


_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", None)
_define(operator.xor, None, "xor")
_define(operator.lshift, None, "shl")
_define(operator.rshift, None, "lshr")

minimum = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
maximum = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
less = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x.type(1.0), x.type(0.0)))


@intrinsic
def lane_numbers(_context: Any) -> tuple:
    """The words 0, 1, … 15."""
    return _primitive(WORDS, (), lambda b: ir.VectorType(_INT, LANES)(list(range(LANES))))


@intrinsic
def to_floats(_context: Any, words: Any) -> tuple:
    """The values of words below 2³¹."""
    return _primitive(FLOATS, (words,), lambda b, x: b.sitofp(x, ir.VectorType(_FLOAT, LANES)))


@intrinsic
def square_root(_context: Any, vector: Any) -> tuple:
    """Of 16 floats."""

    def emit(b: Any, x: Any) -> Any:
        signature = ir.FunctionType(x.type, [x.type])
        return b.call(cgutils.get_or_insert_function(b.module, signature, "llvm.sqrt.v16f32"), [x])

    return _primitive(FLOATS, (FLOATS,), emit)


@intrinsic
def same_bits(_context: Any, vector: Any) -> tuple:
    """Floats read as words, or words as floats."""
    result, element = (WORDS, _INT) if vector == FLOATS else (FLOATS, _FLOAT)
    return _primitive(result, (vector,), lambda b, x: b.bitcast(x, ir.VectorType(element, LANES)))


@intrinsic
def read(_context: Any, array: Any, index: Any) -> tuple:
    """One number."""
    return _primitive(array.dtype, (array, types.intp), lambda b, data, i: b.load(b.gep(data, [i])))


@intrinsic
def write(_context: Any, array: Any, index: Any, value: Any) -> tuple:
    kinds = (array, types.intp, array.dtype)
    return _primitive(types.void, kinds, lambda b, data, i, x: b.store(x, b.gep(data, [i])))


def _load(vector: Vector, kinds: tuple) -> tuple:
    return _primitive(
        vector, kinds, lambda b, data, i, *_: b.load(_as_vector(b, b.gep(data, [i]), vector.lanes), align=4)
    )


@intrinsic
def load(_context: Any, array: Any, index: Any) -> tuple:
    """16 floats."""
    return _load(FLOATS, (array, types.intp))


@intrinsic
def load_row(_context: Any, array: Any, index: Any, tiling: Any) -> tuple:
    """As many floats as a row of the tile holds."""
    return _load(tiling.vector, (array, types.intp, tiling))


@intrinsic
def store(_context: Any, array: Any, index: Any, vector: Any) -> tuple:
    def emit(b: Any, data: Any, i: Any, x: Any) -> None:
        b.store(x, _as_vector(b, b.gep(data, [i]), vector.lanes), align=4)

    return _primitive(types.void, (array, types.intp, vector), emit)


def _masked(b: Any, action: str, result: Any, data: Any, index: Any, count: Any, arguments: Callable[..., list]) -> Any:
    """Calls LLVM's masked load or store on the first `count` of 16 floats."""
    words = ir.VectorType(_INT, LANES)
    mask = b.icmp_signed("<", words(list(range(LANES))), _splat(b, b.trunc(count, _INT), LANES))
    values = arguments(_as_vector(b, b.gep(data, [index]), LANES), _INT(4), mask)
    signature = ir.FunctionType(result, [value.type for value in values])
    return b.call(cgutils.get_or_insert_function(b.module, signature, f"llvm.masked.{action}.v16f32.p0"), values)


@intrinsic
def load_first(_context: Any, array: Any, index: Any, count: Any) -> tuple:
    """Up to 16 floats, and zeros in the other lanes, whose memory is not touched."""
    floats = ir.VectorType(_FLOAT, LANES)

    def emit(b: Any, data: Any, i: Any, n: Any) -> Any:
        return _masked(b, "load", floats, data, i, n, lambda *place: [*place, floats(0.0)])

    return _primitive(FLOATS, (array, types.intp, types.intp), emit)


@intrinsic
def store_first(_context: Any, array: Any, index: Any, count: Any, vector: Any) -> tuple:
    def emit(b: Any, data: Any, i: Any, n: Any, x: Any) -> None:
        _masked(b, "store", ir.VoidType(), data, i, n, lambda *place: [x, *place])

    return _primitive(types.void, (array, types.intp, types.intp, vector), emit)


@intrinsic
def zeros(_context: Any) -> tuple:
    """16 floats."""
    return _primitive(FLOATS, (), lambda b: ir.VectorType(_FLOAT, LANES)(0.0))


@intrinsic
def extent(_context: Any, tiling: Any) -> tuple:
    """(rows, lanes), as constants."""
    word = ir.IntType(64)
    return _primitive(types.UniTuple(types.int64, 2), (tiling,), lambda b, _: [word(tiling.rows), word(tiling.lanes)])


@intrinsic
def is_periodic(_context: Any, tiling: Any) -> tuple:
    """A constant."""
    return _primitive(types.boolean, (tiling,), lambda b, _: ir.IntType(1)(tiling.periodic))


@intrinsic
def zero_tile(_context: Any, tiling: Any) -> tuple:
    zero = ir.VectorType(_FLOAT, tiling.lanes)(0.0)
    return _primitive(tiling.tile, (tiling,), lambda b, _: [zero] * tiling.rows)


@intrinsic
def load_tile(_context: Any, array: Any, start: Any, stride: Any, tiling: Any) -> tuple:
    """tile[j] = array[start + j·stride : …]"""

    def emit(b: Any, data: Any, i: Any, step: Any, _: Any) -> list:
        return [b.load(_as_vector(b, p, tiling.lanes), align=4) for p in _pointers(b, data, i, step, tiling.rows)]

    return _primitive(tiling.tile, (array, types.intp, types.intp, tiling), emit)


@intrinsic
def load_ring(_context: Any, array: Any, start: Any, stride: Any, first: Any, length: Any, tiling: Any) -> tuple:
    """tile[j] = array[start + (first + j)·stride : …]. On a torus, first + j may lie one `length` to either side."""

    def emit(b: Any, data: Any, i: Any, step: Any, x: Any, n: Any, _: Any) -> list:
        def row(at: Any) -> Any:
            if tiling.periodic:
                at = b.select(b.icmp_signed("<", at, at.type(0)), b.add(at, n), at)
                at = b.select(b.icmp_signed("<", at, n), at, b.sub(at, n))
            return b.load(_as_vector(b, b.gep(b.gep(data, [b.mul(at, step)]), [i]), tiling.lanes), align=4)

        return [row(b.add(x, x.type(j))) for j in range(tiling.rows)]

    return _primitive(tiling.tile, (array, *[types.intp] * 4, tiling), emit)


@intrinsic
def store_tile(_context: Any, array: Any, start: Any, stride: Any, tile: Any) -> tuple:
    def emit(b: Any, data: Any, i: Any, step: Any, rows: Any) -> None:
        for p, row in zip(_pointers(b, data, i, step, tile.count), cgutils.unpack_tuple(b, rows), strict=True):
            b.store(row, _as_vector(b, p, tile.dtype.lanes), align=4)

    return _primitive(types.void, (array, types.intp, types.intp, tile), emit)


def _weighted(result: Any, kinds: tuple, combine: Callable[..., Any]) -> tuple:
    """Hands `combine` the vector, and each row of the tile with its weight, weights[start + j·stride]."""
    tile, weights, vector = kinds

    def emit(b: Any, rows: Any, data: Any, i: Any, step: Any, x: Any) -> Any:
        factors = [_splat(b, b.load(p), vector.lanes) for p in _pointers(b, data, i, step, tile.count)]
        return combine(b, x, zip(factors, cgutils.unpack_tuple(b, rows), strict=True))

    return _primitive(result, (tile, weights, types.intp, types.intp, vector), emit)


@intrinsic
def fan_out(_context: Any, tile: Any, weights: Any, start: Any, stride: Any, vector: Any) -> tuple:
    """The tile with weights[start + j·stride] · vector added to each row j."""
    return _weighted(tile, (tile, weights, vector), lambda b, x, rows: [_fma(b, w, x, r) for w, r in rows])


@intrinsic
def fan_in(_context: Any, tile: Any, weights: Any, start: Any, stride: Any, vector: Any) -> tuple:
    """vector + Σⱼ weights[start + j·stride] · tile[j]"""

    def combine(b: Any, total: Any, rows: Any) -> Any:
        for weight, row in rows:
            total = _fma(b, weight, row, total)
        return total

    return _weighted(vector, (tile, weights, vector), combine)


@intrinsic
def zero_products(_context: Any, left: Any, right: Any) -> tuple:
    """A row of zeros for each pair of rows of two tilings."""
    count, zero = left.rows * right.rows, ir.VectorType(_FLOAT, left.lanes)(0.0)
    return _primitive(types.UniTuple(left.vector, count), (left, right), lambda b, *_: [zero] * count)


@intrinsic
def add_products(_context: Any, totals: Any, left: Any, right: Any) -> tuple:
    """totals[j, k] + left[j] · right[k], lane by lane."""

    def emit(b: Any, *tiles: Any) -> list:
        sums, xs, ys = (cgutils.unpack_tuple(b, tile) for tile in tiles)
        return [_fma(b, x, y, total) for (x, y), total in zip(itertools.product(xs, ys), sums, strict=True)]

    return _primitive(totals, (totals, left, right), emit)


def _halved(b: Any, x: Any, lanes: int) -> Any:
    """Adds the vector's halves until that many lanes are left."""
    while (half := x.type.count // 2) >= lanes:
        x = b.fadd(_shuffle(b, x, x, range(half)), _shuffle(b, x, x, range(half, 2 * half)))
    return x


@intrinsic
def total(_context: Any, vector: Any) -> tuple:
    """The sum of the lanes."""
    return _primitive(types.float32, (vector,), lambda b, x: b.extract_element(_halved(b, x, 1), _INT(0)))


def _four_totals(b: Any, rows: list) -> Any:
    """Summing four rows together takes a third of the shuffles that summing each alone would."""
    lanes = rows[0].type.count
    evens = [group + pick for group in range(0, lanes, 4) for pick in (0, 2, lanes, lanes + 2)]

    def fold(x: Any, y: Any) -> Any:
        return b.fadd(_shuffle(b, x, y, evens), _shuffle(b, x, y, [pick + 1 for pick in evens]))

    return _halved(b, fold(fold(*rows[:2]), fold(*rows[2:])), 4)


@intrinsic
def store_totals(_context: Any, array: Any, start: Any, stride: Any, totals: Any, right: Any, scale: Any) -> tuple:
    """array[start + j·stride + k] = scale · the sum of the lanes of totals[j, k]. `right` has 1, 2 or 4 rows."""

    def emit(b: Any, data: Any, i: Any, step: Any, packed: Any, _: Any, factor: Any) -> None:
        rows, run = cgutils.unpack_tuple(b, packed), right.rows
        fours = [_four_totals(b, (rows[first : first + 4] * 4)[:4]) for first in range(0, len(rows), 4)]
        for j, pointer in enumerate(_pointers(b, data, i, step, len(rows) // run)):
            four, first = divmod(j * run, 4)
            sums = b.fmul(fours[four], _splat(b, factor, 4))
            b.store(_shuffle(b, sums, sums, range(first, first + run)), _as_vector(b, pointer, run), align=4)

    return _primitive(types.void, (array, types.intp, types.intp, totals, right, types.float32), emit)


@intrinsic
def load_transposed(_context: Any, array: Any, start: Any, picks: Any, first: Any, stride: Any, scale: Any) -> tuple:
    """A tile of 16 × 16: tile[j][lane] = scale · array[start + picks[first + lane]·stride + j], as floats."""

    def emit(b: Any, data: Any, i: Any, chosen: Any, offset: Any, step: Any, factor: Any) -> list:
        kind, rows = ir.VectorType(data.type.pointee, LANES), []
        for pick in _pointers(b, chosen, offset, offset.type(1), LANES):
            row = b.load(b.bitcast(b.gep(data, [b.add(i, b.mul(b.load(pick), step))]), kind.as_pointer()), align=1)
            rows.append(row if kind.element == _FLOAT else b.uitofp(row, ir.VectorType(_FLOAT, LANES)))
        half = LANES // 2
        zips = [[low + k // 2 + k % 2 * LANES for k in range(LANES)] for low in (0, half)]
        for _ in range(4):
            rows = [_shuffle(b, x, y, order) for x, y in zip(rows[:half], rows[half:], strict=True) for order in zips]
        return [b.fmul(row, _splat(b, factor, LANES)) for row in rows]

    kinds = (array, types.intp, picks, types.intp, types.intp, types.float32)
    return _primitive(types.UniTuple(FLOATS, LANES), kinds, emit)
