"""Sorting, beside NumPy's. Both times include a copy that restores the unsorted values."""

from __future__ import annotations

from dataclasses import dataclass

from ..rows import Arrays
from ..task import Task


@dataclass(frozen=True)
class Sort:
    dtype: str
    shape: str

    peers = ("numpy",)

    @property
    def name(self) -> str:
        return f"{self.dtype}/{self.shape}"

    def task(self, arrays: Arrays) -> Task:
        shape = arrays.shape(self.shape, self.dtype)
        # Drawn in full: values that repeat would make the sort easier.
        x = arrays.holding(arrays.rng.uniform(-1e9, 1e9, shape), self.dtype)
        return Task("sort", "", {"x": x}, [arrays.empty(shape, self.dtype)])


CASES = [
    Sort("f32", "N"),
    Sort("f64", "N"),
    Sort("i32", "N"),
    Sort("f32", "Nx6-16"),
    Sort("f32", "Nx300-900"),
]
