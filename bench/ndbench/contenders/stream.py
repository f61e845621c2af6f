"""The streaming loop: it reads a task's inputs and writes its outputs, and computes nothing."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from itertools import chain

from ..task import Array, Task, address, span_bytes
from . import THREADS, Call
from .native import LOOPS, native_loop

VERSION = "cc -O3 -march=native"
BLOCK_BYTES = 256
BURSTS = (2, 32)
"""Blocks taken from one array at a time. Memory favours short bursts, and caches long ones."""
ONE_THREAD_BYTES = 10**7


def _span(array: Array, size: int, written: bool) -> tuple[int, int, int]:
    return address(array), -(-size // BLOCK_BYTES), written


def calls(task: Task) -> Iterator[Call]:
    # A row may say that the op reads only part of an input.
    partly = task.params.get("bytes_read", {})
    spans = [_span(a, partly.get(name, span_bytes(a)), False) for name, a in task.inputs.items()]
    spans += [_span(z, span_bytes(z), True) for z in task.outputs]
    table = (ctypes.c_int64 * (3 * len(spans)))(*chain(*spans))
    ways = [(burst, THREADS) for burst in BURSTS]
    if THREADS > 1 and task.x.nbytes < ONE_THREAD_BYTES:
        ways.append((BURSTS[-1], 1))
    for burst, threads in ways:
        arguments = [table, len(spans), burst, threads]
        yield native_loop([(LOOPS.stream, arguments)], lambda: "too many arrays")
