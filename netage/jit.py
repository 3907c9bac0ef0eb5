"""The one place that sets numba's options, and the processor instructions numba has no name for.

Kernels keep vertex and arc numbers in unsigned arrays: numba then leaves out its test for a negative
index, which is a large part of a loop that only follows indices.
"""

import logging
import threading
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL while running, and cache the machine code."""
    # numba renews a kernel's cache only when its own file changes, yet builds in what it calls from other files.
    # The cache is filed under this name, so an update of any of them leads to a new one.
    function.__qualname__ += "_" + _stage_checksum(function.__module__.split(".")[1])
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache folder can be written.
        return cast(Function, numba.njit(**options)(function))


@cache
def _stage_checksum(stage: str) -> str:
    package = Path(__file__).parent
    files = [package / "jit.py", package / "vectors.py", *sorted((package / stage).rglob("*.py"))]
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._once = threading.Lock()

    def on_start(self, _event: Any) -> None:
        if self._once.acquire(blocking=False):
            logging.getLogger("netage").info(
                "Compiling kernels for this machine. It happens once, and takes under a minute."
            )

    def on_end(self, _event: Any) -> None:
        pass


def announce_compilation() -> AbstractContextManager[Any]:
    """Log one line if a kernel is not in the cache, so that the wait is explained."""
    return cast(AbstractContextManager[Any], event.install_listener("numba:compile", _Announcer()))


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for use in kernels from one that gives its signature and its LLVM code."""
    return cast(Callable[..., Any], intrinsic(definition))


@instruction
def count_bits(_typing: Any, word: Any) -> Any:
    """The number of set bits of a 64-bit word."""
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@instruction
def lowest_bit(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a 64-bit word that is not 0."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        position = builder.cttz(args[0], context.get_constant(numba.boolean, True))
        return builder.trunc(position, context.get_value_type(numba.uint32))

    return numba.uint32(word), emit
