"""Segment reductions over ragged segments."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import reference
from ..rows import Arrays
from ..task import Task


@dataclass(frozen=True)
class Segment:
    kind: str
    op: str
    shape: str
    lengths: str
    dtype: str = "f32"

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.op}/{self.dtype}/{self.shape}/len{self.lengths}"

    @property
    def peers(self) -> tuple[str, ...]:
        ops = ("sum",) if self.kind == "unsorted" else ("sum", "mean", "max")
        has = {
            "caffe2": self.dtype == "f32" and (self.op in ops or self.op.startswith("log")),
            "tensorflow": self.kind not in ("lengths", "range_gradient"),
            "pytorch": self.kind != "range_gradient" and not self.op.startswith("log"),
        }
        return tuple(peer for peer in has if has[peer])

    def task(self, arrays: Arrays) -> Task:
        rows, *row = shape = arrays.shape(self.shape, self.dtype)
        x, lengths = arrays.uniform(shape, self.dtype), arrays.lengths(rows, self.lengths)
        z = arrays.empty([len(lengths), *row], self.dtype)
        if self.kind == "lengths":
            return Task(self.kind, self.op, {"x": x, "lengths": lengths}, [z])
        ids = arrays.holding(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), "i32")
        if self.kind == "unsorted":
            arrays.rng.shuffle(ids)
        task = Task(self.kind, self.op, {"x": x, "ids": ids}, [z])
        if self.kind != "range_gradient":
            return task
        (z[...],) = reference.expected(replace(task, kind="range"))
        inputs = {**task.inputs, "y": z, "dy": arrays.uniform(z.shape, self.dtype)}
        unread = {"bytes_read": {"x": 0, "y": 0}} if self.op == "mean" else {}
        return Task(self.kind, self.op, inputs, [arrays.empty(shape, self.dtype)], params=unread)


CASES = [
    Segment("range", "sum", "N", "2-10"),
    Segment("range", "sum", "Nx2-5", "10-100"),
    Segment("range", "sum", "Nx100-256", "2-10"),
    Segment("range", "mean", "Nx6-16", "2-10"),
    Segment("range", "mean", "Nx17-50", "100-1000"),
    Segment("range", "max", "N", "100-1000"),
    Segment("range", "max", "Nx17-50", "10-100"),
    Segment("range", "logsumexp", "N", "10-100"),
    Segment("range", "logsumexp", "Nx17-50", "2-10"),
    Segment("range", "logmeanexp", "Nx100-256", "10-100"),
    Segment("range", "sum", "Nx17-50", "giant"),
    Segment("range_gradient", "mean", "Nx6-16", "10-100"),
    Segment("range_gradient", "max", "Nx17-50", "2-10"),
    Segment("range_gradient", "logsumexp", "Nx2-5", "10-100"),
    Segment("sorted", "sum", "Nx51-100", "10-100", "f16"),
    Segment("sorted", "min", "Nx2-5", "2-10"),
    Segment("sorted", "mean", "N", "10-100", "f64"),
    Segment("sorted", "max", "Nx6-16", "100-1000", "i32"),
    Segment("unsorted", "sum", "N", "100-1000"),
    Segment("unsorted", "sum", "Nx17-50", "10-100"),
    Segment("unsorted", "max", "Nx6-16", "10-100"),
    Segment("lengths", "sum", "N", "10-100"),
    Segment("lengths", "sum", "Nx51-100", "100-1000"),
    Segment("lengths", "mean", "Nx2-5", "2-10"),
    Segment("lengths", "max", "Nx100-256", "10-100"),
    Segment("lengths", "max", "Nx6-16", "2-10"),
]
