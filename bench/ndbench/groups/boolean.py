"""Boolean reductions, on inputs where leaving early gains nothing."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..rows import Arrays, axes_name, kept_shape
from ..task import Task

# The bounds of the values that decide nothing, and a value that decides.
VALUES = {
    "any": ((0, 0), 1),
    "all": ((1, 2), 0),
    "isnan": ((-2, 3), math.nan),
    "isinf": ((-2, 3), math.inf),
    "isfinite": ((-2, 3), math.inf),
    "ispositive": ((-2, 0), 1),
}
DECIDED_EVERY = 97


@dataclass(frozen=True)
class Boolean:
    op: str
    dtype: str
    shape: str
    axes: tuple[int, ...] | None = None
    layout: str = "c"
    host_tads: bool = False

    @property
    def name(self) -> str:
        where = axes_name(self.axes) + "-tads" * self.host_tads
        return f"{self.op}/{self.dtype}/{self.shape}/{self.layout}/{where}"

    @property
    def peers(self) -> tuple[str, ...]:
        in_nd4j = self.op not in ("isfinite", "ispositive")
        return ("numpy", "tensorflow", "pytorch") + ("nd4j",) * in_nd4j

    def task(self, arrays: Arrays) -> Task:
        bounds, decider = VALUES[self.op]
        x = arrays.uniform(arrays.shape(self.shape, self.dtype), self.dtype, self.layout, bounds)
        z = arrays.empty(kept_shape(x.shape, self.axes), "bool")
        # Some TADs are decided by their very last element, so that the results are not all alike.
        last = [
            slice(-1, None) if a in (self.axes or range(x.ndim)) else slice(None)
            for a in range(x.ndim)
        ]
        ends = x[tuple(last)]
        ends[np.unravel_index(np.arange(0, ends.size, DECIDED_EVERY), ends.shape)] = decider
        inputs = {"x": x}
        if self.host_tads:
            inputs["tad_offsets"] = arrays.empty([z.size], "i64")
        return Task("reduce", self.op, inputs, [z], self.axes)


CASES = [
    Boolean("any", "bool", "N"),
    Boolean("all", "f32", "N"),
    Boolean("isnan", "f32", "N"),
    Boolean("isfinite", "f16", "N"),
    Boolean("any", "f32", "Nx300-900", layout="f"),
    Boolean("isinf", "f64", "Nx300-900", layout="stepped"),
    Boolean("all", "bool", "Nx300-900", (1,)),
    Boolean("any", "f32", "Nx300-900", (1,), host_tads=True),
    Boolean("isnan", "f16", "Nx300-900", (1,)),
    Boolean("any", "bool", "Nx300-900", (0,), host_tads=True),
    Boolean("isnan", "f32", "Nx300-900", (0,)),
    Boolean("all", "f16", "Nx300-900", (0,)),
    Boolean("any", "f32", "Nx2-5", (1,)),
    Boolean("any", "bool", "Nx6-16", (1,)),
    Boolean("all", "f32", "Nx6-16", (1,), host_tads=True),
    Boolean("isnan", "f32", "Nx17-50", (1,)),
    Boolean("all", "bool", "Nx17-50", (1,), host_tads=True),
    Boolean("isinf", "f16", "Nx6-16", (1,)),
    Boolean("all", "bool", "Nx2-5", (0,)),
    Boolean("ispositive", "f32", "Nx6-16", (0,)),
    Boolean("any", "f16", "Nx17-50", (0,), host_tads=True),
    Boolean("isfinite", "f32", "Nx17-50", (0,)),
    Boolean("any", "f32", "Nx6-16", (1,), "f", host_tads=True),
    Boolean("all", "bool", "Nx300-900", (1,), "f"),
    Boolean("isnan", "f32", "Nx300-900", (0,), "f"),
    Boolean("any", "i32", "Nx17-50", (1,), "stepped"),
    Boolean("any", "bool", "Nx17-50x6-16", (1,)),
    Boolean("isnan", "f32", "Nx6-16x17-50", (0, 2)),
]
