"""Rows, and the random arrays that they are made of.

A shape is written like `Nx2-8`: extents joined by `x`, where `2-8` is drawn from the seed and `N`
is whatever brings the array to the row's size.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .arena import Arena
from .task import Array, Task, span_bytes

SIZES = {"small": "1MB", "large": "100MB", "tiny": "64"}
BYTES = {"small": 10**6, "large": 10**8}
TINY_ELEMENTS = 64
DTYPES = {
    "bool": "bool",
    "i8": "int8",
    "u8": "uint8",
    "i16": "int16",
    "u16": "uint16",
    "i32": "int32",
    "u32": "uint32",
    "i64": "int64",
    "u64": "uint64",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
}
PERIOD = 1_000_003
"""Long arrays repeat this many random values: quick to make, and too many to predict."""


class Arrays:
    """Makes the arrays of one row in the arena."""

    def __init__(self, arena: Arena, rng: np.random.Generator, size: str) -> None:
        self._arena, self.rng, self._size = arena, rng, size

    def draw(self, extent: str) -> int:
        low, _, high = extent.partition("-")
        return int(self.rng.integers(int(low), int(high or low), endpoint=True))

    def shape(self, pattern: str, dtype: str) -> tuple[int, ...]:
        extents = [0 if extent == "N" else self.draw(extent) for extent in pattern.split("x")]
        slack = self.rng.uniform(0.95, 1.05)
        elements = TINY_ELEMENTS
        if self._size in BYTES:
            elements = int(slack * BYTES[self._size] / np.dtype(DTYPES[dtype]).itemsize)
        free = max(1, elements // math.prod(extent or 1 for extent in extents))
        return tuple(extent or free for extent in extents)

    def empty(self, shape: Sequence[int], dtype: str, layout: str = "c") -> Array:
        """Layouts: `c`, `f`, `stepped` (every other column), `sliced` (all but the last columns)
        and `repeated` (one row, with stride 0)."""
        if layout == "f":
            return self.empty(shape[::-1], dtype).T
        if layout == "stepped":
            return self.empty((*shape[:-1], 2 * shape[-1]), dtype)[..., ::2]
        if layout == "sliced":
            return self.empty((*shape[:-1], shape[-1] + 2), dtype)[..., :-2]
        if layout == "repeated":
            row = self.empty(shape[-1:], dtype)
            return np.lib.stride_tricks.as_strided(
                row, shape, (0,) * (len(shape) - 1) + row.strides
            )
        return self._arena.empty(shape, DTYPES[dtype])

    def holding(self, values: Any, dtype: str) -> Array:
        array = self.empty(np.shape(values), dtype)
        array[...] = values
        return array

    def uniform(
        self,
        shape: Sequence[int],
        dtype: str,
        layout: str = "c",
        bounds: tuple[float, float] = (-2, 3),
    ) -> Array:
        """Random values from the lower bound up to the upper. The gaps of a view are filled too."""
        array = self.empty(shape, dtype, layout)
        count = span_bytes(array) // array.itemsize
        memory = np.lib.stride_tricks.as_strided(array, (count,), (array.itemsize,))
        low, high = bounds
        values = self.rng.uniform(low, high, min(count, PERIOD))
        values = (np.floor(values) if array.dtype.kind in "iu" else values).astype(array.dtype)
        for start in range(0, count, PERIOD):
            memory[start : start + PERIOD] = values[: count - start]
        return array

    def lengths(self, rows: int, spread: str) -> Array:
        """Ragged lengths that sum to `rows`, each in a range such as `2-10`. With `giant`, one
        segment amid short ones has nine tenths of the rows."""
        if spread == "giant":
            short = self._cut(rows // 10, 2, 20)
            return self.holding(np.insert(short, len(short) // 2, rows - rows // 10), "i32")
        low, high = map(int, spread.split("-"))
        return self.holding(self._cut(rows, low, high), "i32")

    def _cut(self, rows: int, low: int, high: int) -> Array:
        lengths = self.rng.integers(low, high, 3 * rows // (low + high) + 10, endpoint=True)
        lengths = lengths[: max(1, int(np.searchsorted(np.cumsum(lengths), rows, "right")))]
        lengths[-1] += rows - lengths.sum()
        return lengths


class Case(Protocol):
    """A row without its size."""

    @property
    def name(self) -> str: ...

    @property
    def peers(self) -> tuple[str, ...]:
        """The peers that have the op, likeliest winner first: the others can then stop early."""

    def task(self, arrays: Arrays) -> Task: ...


@dataclass(frozen=True)
class Row:
    group: str
    case: Case
    size: str

    @property
    def name(self) -> str:
        return f"{self.group}/{self.case.name}/{SIZES[self.size]}"

    def task(self, arena: Arena, seed: int) -> Task:
        """The same task for the same seed, whichever other rows run."""
        arena.clear()
        rng = np.random.default_rng([seed, zlib.crc32(self.case.name.encode())])
        return self.case.task(Arrays(arena, rng, self.size))


def axes_name(axes: tuple[int, ...] | None) -> str:
    return "whole" if axes is None else "axis" + "+".join(map(str, axes))


def kept_shape(shape: Sequence[int], axes: tuple[int, ...] | None) -> list[int]:
    return [extent for axis, extent in enumerate(shape) if axes is not None and axis not in axes]
