"""Dynamic partition, counting included, and AddPadding."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..rows import Arrays, Case
from ..task import Task

ND4J_PARTITIONS = 10
"""ND4J scans all ids once for each partition, so with more it takes minutes."""


@dataclass(frozen=True)
class Partition:
    dtype: str
    shape: str
    parts: str

    @property
    def name(self) -> str:
        return f"dynamic/{self.dtype}/{self.shape}/parts{self.parts}"

    @property
    def peers(self) -> tuple[str, ...]:
        few = int(self.parts.split("-")[-1]) <= ND4J_PARTITIONS
        return ("tensorflow", "numpy", "pytorch") + ("nd4j",) * few

    def task(self, arrays: Arrays) -> Task:
        shape, parts = arrays.shape(self.shape, self.dtype), arrays.draw(self.parts)
        x, ids = (
            arrays.uniform(shape, self.dtype),
            arrays.uniform(shape[:1], "i32", "c", (0, parts)),
        )
        counts = np.bincount(ids, minlength=parts).tolist()
        z = arrays.empty(shape, self.dtype)
        return Task("partition", "", {"x": x, "ids": ids}, [z], params={"counts": counts})


@dataclass(frozen=True)
class AddPadding:
    dtype: str
    shape: str
    lengths: str
    widths: tuple[int, int]
    zeros: bool = True

    peers = ("caffe2", "numpy")

    @property
    def name(self) -> str:
        fill = "zeros" if self.zeros else "row"
        return f"addPadding/{self.dtype}/{self.shape}/len{self.lengths}/{fill}"

    def task(self, arrays: Arrays) -> Task:
        rows, *row = shape = arrays.shape(self.shape, self.dtype)
        lengths = arrays.lengths(rows, self.lengths)
        inputs = {"x": arrays.uniform(shape, self.dtype), "lengths": lengths}
        if not self.zeros:
            inputs["row"] = arrays.uniform(row, self.dtype)
        z = arrays.empty([rows + len(lengths) * sum(self.widths), *row], self.dtype)
        outputs = [z, arrays.empty(lengths.shape, "i32")]
        return Task("add_padding", "", inputs, outputs, params={"widths": self.widths})


CASES: list[Case] = [
    Partition("f32", "N", "2"),
    Partition("f32", "N", "3-10"),
    Partition("f32", "N", "30-100"),
    Partition("f64", "N", "500-1000"),
    Partition("f32", "Nx2-5", "2"),
    Partition("f32", "Nx2-5", "30-100"),
    Partition("f16", "Nx6-16", "3-10"),
    Partition("f32", "Nx6-16", "500-1000"),
    Partition("i64", "Nx17-50", "11-29"),
    Partition("f32", "Nx17-50", "3-10"),
    Partition("f32", "Nx51-100", "2"),
    Partition("f32", "Nx51-100", "100-300"),
    AddPadding("f32", "N", "1-8", (1, 1)),
    AddPadding("i32", "N", "10-60", (2, 1), zeros=False),
    AddPadding("f32", "Nx2-5", "1-8", (1, 2), zeros=False),
    AddPadding("i64", "N", "100-1000", (1, 1)),
    AddPadding("f32", "Nx6-16", "10-60", (2, 2)),
    AddPadding("f64", "Nx17-50", "1-8", (1, 0)),
    AddPadding("f32", "Nx51-100", "10-60", (1, 1), zeros=False),
    AddPadding("f32", "Nx17-50", "100-1000", (3, 3)),
]
