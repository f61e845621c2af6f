"""Sums of gathered rows, against embedding_bag. As many rows are drawn as the table has."""

from __future__ import annotations

from dataclasses import dataclass

from ..rows import Arrays
from ..task import Task


@dataclass(frozen=True)
class Sparse:
    op: str
    dtype: str
    shape: str
    lengths: str
    weighted: bool = False

    peers = ("pytorch",)

    @property
    def name(self) -> str:
        return f"{'weighted-' * self.weighted}{self.op}/{self.dtype}/{self.shape}/len{self.lengths}"

    def task(self, arrays: Arrays) -> Task:
        rows, width = shape = arrays.shape(self.shape, self.dtype)
        inputs = {
            "x": arrays.uniform(shape, self.dtype),
            "indices": arrays.holding(arrays.rng.integers(0, rows, rows), "i64"),
            "lengths": arrays.lengths(rows, self.lengths),
        }
        if self.weighted:
            inputs["weights"] = arrays.uniform([rows], "f32")
        z = arrays.empty([len(inputs["lengths"]), width], "f32")
        return Task("sparse", self.op, inputs, [z])


CASES = [
    Sparse("sum", "f32", "Nx6-16", "2-10"),
    Sparse("sum", "f32", "Nx64", "10-100"),
    Sparse("sum", "f32", "Nx100-256", "2-10"),
    Sparse("mean", "f32", "Nx17-50", "10-100"),
    Sparse("sum", "f32", "Nx17-50", "2-10", weighted=True),
    Sparse("sum", "f32", "Nx128", "10-100", weighted=True),
    Sparse("sum", "f16", "Nx51-100", "10-100"),
    Sparse("sum", "f16", "Nx32", "2-10", weighted=True),
]
