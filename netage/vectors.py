"""Eight 64-bit numbers that stay in the processor's vector registers: a set of 512 bits, or eight floats.

numba would keep a row of an array in memory and loop over it. These few operations are written in LLVM's portable
vector form instead, which each processor maps to the widest registers it has.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import models, register_model

from netage.arrays import Ints
from netage.jit import instruction, kernel

LANES = 8


class _VectorType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.get_value_type(_VectorType(signature.args[0].dtype))
    rows = context.make_array(signature.args[0])(context, builder, args[0])
    row = context.cast(builder, args[1], signature.args[1], numba.intp)
    return builder.gep(builder.bitcast(rows.data, vector.as_pointer()), [row])


@instruction
def load(_typing: Any, rows: Any, row: Any) -> Any:
    """A row of a contiguous array of `LANES` columns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _VectorType(rows.dtype)(rows, row), emit


@instruction
def store(_typing: Any, rows: Any, row: Any, vector: Any) -> Any:
    """Write a vector to a row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return numba.void(rows, row, vector), emit


@instruction
def add(_typing: Any, first: Any, second: Any) -> Any:
    """The sum of two vectors of floats."""
    return first(first, second), lambda _context, builder, _signature, args: builder.fadd(*args)


@instruction
def scale(_typing: Any, vector: Any, _factor: Any) -> Any:
    """A vector of floats times a number."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        factors = args[0]
        for lane in range(LANES):
            factors = builder.insert_element(factors, args[1], ir.IntType(32)(lane))
        return builder.fmul(args[0], factors)

    return vector(vector, vector.dtype), emit


@instruction
def union(_typing: Any, first: Any, second: Any) -> Any:
    """The bits that are in either set."""
    return first(first, second), lambda _context, builder, _signature, args: builder.or_(*args)


@instruction
def weigh(_typing: Any, bits: Any, exponents: Any) -> Any:
    """The total weight of a set, where each bit of word i weighs ``2 ** exponents[i]``."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        words = args[0].type

        def call(name: str, returns: Any, argument: Any) -> Any:
            kind, full_name = ir.FunctionType(returns, [words]), f"llvm.{name}.v{LANES}i64"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [argument])

        return call("vector.reduce.add", words.element, builder.shl(call("ctpop", words, args[0]), args[1]))

    return numba.int64(bits, exponents), emit


@kernel
def zero_rows(count: int) -> Ints:
    """Rows for `count` vectors, placed so that none straddles two cache lines."""
    words = np.zeros((count + 1) * LANES, np.int64)
    skip = -(np.int64(words.ctypes.data) // 8) % LANES
    return words[skip : skip + count * LANES].reshape((count, LANES))
