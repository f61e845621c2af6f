"""Memory shared by all contenders, so that each works on the very same pages."""

from __future__ import annotations

import ctypes
import io
import math
import mmap
import os
import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .task import Array, address, span_bytes

CAPACITY = 4 << 30
"""Address space only: pages exist once they are touched."""
ALIGNMENT = 256
STAGGER = 5 * ALIGNMENT
"""A gap between arrays, so that equal indices do not fall in the same cache set."""


class Arena:
    """A bump allocator over a memory file, whose arrays are pickled by reference."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._bytes = np.frombuffer(mmap.mmap(descriptor, CAPACITY), np.uint8)
        self._used = 0

    @staticmethod
    def create() -> Arena:
        # conda-forge builds Python without os.memfd_create.
        descriptor = ctypes.CDLL(None).memfd_create(b"ndexec-bench", 0)
        os.ftruncate(descriptor, CAPACITY)
        return Arena(descriptor)

    def clear(self) -> None:
        self._used = 0

    def empty(self, shape: Sequence[int], dtype: DTypeLike) -> Array:
        start = self._used
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self._used += -(-size // ALIGNMENT) * ALIGNMENT + STAGGER
        return np.ndarray(tuple(shape), dtype, self._bytes.data, start)

    def dumps(self, message: object) -> bytes:
        base = address(self._bytes)

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> object:
                if not isinstance(value, np.ndarray):
                    return None
                return address(value) - base, value.dtype.name, value.shape, value.strides

        stream = io.BytesIO()
        Pickler(stream, protocol=4).dump(message)
        return stream.getvalue()

    def loads(self, message: bytes) -> Any:
        memory = self._bytes

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, reference: Any) -> Array:
                start, dtype, shape, strides = reference
                array = np.ndarray(shape, dtype, memory.data, start, strides)
                # Map the pages now, so that no timed call pays for it.
                memory[start : start + span_bytes(array) : mmap.PAGESIZE].max(initial=0)
                return array

        return Unpickler(io.BytesIO(message)).load()
