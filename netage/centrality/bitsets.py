"""A set of 512 bits that stays in the processor's vector registers.

numba would keep a row of an array in memory and loop over its words. These few operations are written
in LLVM's portable vector form instead, which each processor maps to the widest registers it has.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import models, register_model

from netage.arrays import Ints
from netage.jit import instruction, kernel

WORDS = 8
_VECTOR = ir.VectorType(ir.IntType(64), WORDS)


class _BitsetType(numba.types.Type):  # type: ignore[misc]
    pass


_BITSET = _BitsetType("Bitset")
register_model(_BitsetType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, args[0])
    row = context.cast(builder, args[1], signature.args[1], numba.intp)
    return builder.gep(builder.bitcast(rows.data, _VECTOR.as_pointer()), [row], source_etype=_VECTOR)


def _call(builder: Any, name: str, returns: Any, vector: Any) -> Any:
    kind = ir.FunctionType(returns, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORDS}i64")
    return builder.call(function, [vector])


@instruction
def load(_typing: Any, rows: Any, row: Any) -> Any:
    """The bit set in a row of a contiguous array of `WORDS` columns."""
    return _BITSET(rows, row), lambda *call: call[1].load(_address(*call), align=8, typ=_VECTOR)


@instruction
def store(_typing: Any, rows: Any, row: Any, bits: Any) -> Any:
    """Write a bit set to a row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return numba.void(rows, row, bits), emit


@instruction
def union(_typing: Any, first: Any, second: Any) -> Any:
    """The bits that are in either set."""
    return _BITSET(first, second), lambda _context, builder, _signature, args: builder.or_(*args)


@instruction
def weigh(_typing: Any, bits: Any, exponents: Any) -> Any:
    """The total weight of a set, where each bit of word i weighs ``2 ** exponents[i]``."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        weights = builder.shl(_call(builder, "ctpop", _VECTOR, args[0]), args[1])
        return _call(builder, "vector.reduce.add", _VECTOR.element, weights)

    return numba.int64(bits, exponents), emit


@kernel
def empty_sets(count: int) -> Ints:
    """Rows for `count` empty bit sets, placed so that none straddles two cache lines."""
    words = np.zeros((count + 1) * WORDS, np.int64)
    skip = -(np.int64(words.ctypes.data) // 8) % WORDS
    return words[skip : skip + count * WORDS].reshape((count, WORDS))
