"""C calls whose arguments are built once and then repeated from C."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Sequence
from typing import Any

from . import NativeLoop

LOOPS = ctypes.CDLL(os.environ["NDEXEC_BENCH_LOOPS"])
ARGUMENTS = 14

CCall = tuple[Any, Sequence[Any]]
"""A C function and its arguments: integers, None, or ctypes objects to pass by address."""


def _word(argument: Any) -> int:
    if argument is None or isinstance(argument, int):
        return int(argument or 0)
    return ctypes.cast(argument, ctypes.c_void_p).value or 0


def native_loop(calls: Sequence[CCall], explain: Callable[[], str]) -> NativeLoop:
    call_type = ctypes.c_ssize_t * (1 + ARGUMENTS)
    table = (call_type * len(calls))(
        *(call_type(_word(function), *map(_word, arguments)) for function, arguments in calls)
    )

    def repeat(times: int) -> None:
        # Naming `calls` here keeps alive all that the table points to.
        status = LOOPS.repeat(table, ctypes.c_int64(len(calls)), ctypes.c_int64(times))
        if status:
            raise RuntimeError(f"status {status}: {explain()}")

    return NativeLoop(repeat)
