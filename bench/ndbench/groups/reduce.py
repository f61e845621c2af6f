"""Numeric reductions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from ..rows import Arrays, axes_name, kept_shape
from ..task import Task


@dataclass(frozen=True)
class Reduce:
    op: str
    dtype: str
    shape: str
    axes: tuple[int, ...] | None = None
    layout: str = "c"

    peers: ClassVar[tuple[str, ...]] = ("pytorch", "tensorflow", "numpy", "nd4j")

    @property
    def name(self) -> str:
        return f"{self.op}/{self.dtype}/{self.shape}/{self.layout}/{axes_name(self.axes)}"

    def task(self, arrays: Arrays) -> Task:
        shape = arrays.shape(self.shape, self.dtype)
        names = "xy" if self.op in ("dot", "cosine") else "x"
        bounds = (-1000, 1000) if self.dtype == "i32" else (-2, 3)
        inputs = {name: arrays.uniform(shape, self.dtype, self.layout, bounds) for name in names}
        dtype = "i64" if self.op.startswith("arg") else self.dtype
        z = arrays.empty(kept_shape(shape, self.axes), dtype)
        return Task("reduce", self.op, inputs, [z], self.axes)


CASES = [
    # Whole arrays.
    Reduce("sum", "f32", "N"),
    Reduce("max", "f64", "N"),
    Reduce("mean", "f16", "N"),
    Reduce("norm2", "f32", "N"),
    Reduce("argmax", "f32", "N"),
    Reduce("var", "f32", "N"),
    Reduce("dot", "f32", "N"),
    Reduce("cosine", "f64", "N"),
    Reduce("sum", "i32", "N"),
    # Along wide rows.
    Reduce("sum", "f32", "Nx300-900", (1,)),
    Reduce("mean", "bf16", "Nx300-900", (1,)),
    Reduce("argmax", "f16", "Nx300-900", (1,)),
    Reduce("std", "f64", "Nx300-900", (1,)),
    Reduce("cosine", "f32", "Nx300-900", (1,)),
    Reduce("norm1", "f32", "Nx300-900", (1,)),
    # Across wide rows.
    Reduce("sum", "f64", "Nx300-900", (0,)),
    Reduce("max", "i32", "Nx300-900", (0,)),
    Reduce("argmax", "f32", "Nx300-900", (0,)),
    Reduce("var", "f32", "Nx300-900", (0,)),
    Reduce("norm2", "bf16", "Nx300-900", (0,)),
    # Along narrow rows.
    Reduce("sum", "f32", "Nx2-5", (1,)),
    Reduce("max", "f32", "Nx6-16", (1,)),
    Reduce("mean", "f64", "Nx17-50", (1,)),
    Reduce("argmax", "f32", "Nx6-16", (1,)),
    Reduce("norm2", "f32", "Nx2-5", (1,)),
    Reduce("var", "f32", "Nx17-50", (1,)),
    Reduce("dot", "f32", "Nx6-16", (1,)),
    Reduce("sum", "f16", "Nx17-50", (1,)),
    Reduce("argmin", "i32", "Nx17-50", (1,)),
    # Across narrow rows.
    Reduce("sum", "f32", "Nx2-5", (0,)),
    Reduce("mean", "f32", "Nx17-50", (0,)),
    Reduce("max", "f16", "Nx6-16", (0,)),
    Reduce("argmax", "f64", "Nx6-16", (0,)),
    Reduce("var", "f64", "Nx2-5", (0,)),
    Reduce("cosine", "f32", "Nx17-50", (0,)),
    # Three and four axes.
    Reduce("sum", "f32", "Nx17-50x6-16", (1,)),
    Reduce("max", "f32", "6-16xNx17-50", (0,)),
    Reduce("normmax", "f32", "Nx6-16x17-50", (2,)),
    Reduce("mean", "f32", "Nx6-16x17-30x17-30", (0, 2, 3)),
    Reduce("argmax", "f32", "Nx6-16x17-30x17-30", (1,)),
    Reduce("var", "f32", "Nx17-30x17-30x2-5", (1, 2)),
    Reduce("min", "bf16", "Nx6-16x6-16x17-50", (3,)),
    # Views.
    Reduce("sum", "f32", "Nx300-900", (1,), "f"),
    Reduce("max", "f32", "Nx17-50", (0,), "f"),
    Reduce("argmax", "f32", "Nx300-900", None, "f"),
    Reduce("sum", "f32", "Nx300-900", None, "stepped"),
    Reduce("norm2", "f64", "Nx17-50", (1,), "stepped"),
    Reduce("mean", "f32", "Nx300-900", (0,), "stepped"),
]
