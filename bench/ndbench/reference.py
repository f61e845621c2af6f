"""The results that a task must give, and the comparison with them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import numpy_ops
from .task import Array, Task, is_float

TOLERANCES = {"float64": 1e-12, "float32": 1e-5, "float16": 1e-3, "bfloat16": 8e-3}
ACCUMULATING = {"reduce", "range", "sorted", "unsorted", "lengths", "sparse", "gather_padding"}
ROUNDING = ACCUMULATING | {"map", "chain", "range_gradient"}
"""The kinds of task that do arithmetic. The others must match exactly."""
CHUNK = 1 << 16


def _working_dtype(array: Array, task: Task) -> np.dtype[Any]:
    if not is_float(array) or task.kind not in ROUNDING:
        return array.dtype
    if task.kind in ACCUMULATING and task.z.dtype.kind not in "bi":
        return np.dtype(np.float64)
    return np.dtype(np.float32) if array.itemsize == 2 else array.dtype


def expected(task: Task) -> list[Array]:
    """NumPy's results, computed in a dtype wide enough to judge ours."""
    if task.steps:
        value = task.x
        for step in task.steps:
            (wide,) = expected(replace(step, inputs={**step.inputs, "x": value}))
            value = wide.astype(step.z.dtype, copy=False)
        return [value]
    inputs = {
        name: array.astype(_working_dtype(array, task), copy=False)
        for name, array in task.inputs.items()
    }
    outputs = [np.empty(z.shape, _working_dtype(z, task)) for z in task.outputs]
    result = next(numpy_ops.calls(replace(task, inputs=inputs, outputs=outputs)))()
    if result is None:
        return outputs
    return [np.asarray(part) for part in (result if isinstance(result, list) else [result])]


def spoil_outputs(task: Task) -> None:
    """Makes sure that a call which writes nothing cannot pass on an earlier call's result."""
    if not task.in_place:
        for z in task.outputs:
            z.view(f"u{z.itemsize}").fill(0x55)


def mismatch(task: Task, wanted: list[Array]) -> str | None:
    """Describes the first wrong element of the task's outputs, if there is one."""
    for z, want in zip(task.outputs, wanted):
        tolerance = TOLERANCES.get(z.dtype.name, 0) if task.kind in ROUNDING else 0
        got, want = (z.view(np.uint8) if z.dtype == bool else z).ravel(), want.ravel()
        for start in range(0, len(got), CHUNK):
            part = slice(start, start + CHUNK)
            right = _close(got[part], want[part], tolerance * max(1, len(task.steps)))
            if not right.all():
                at = start + int(right.argmin())
                return f"element {at} is {got[at]}, but NumPy gives {want[at]}"
    return None


def _close(got: Array, want: Array, tolerance: float) -> Array:
    if tolerance == 0:
        return np.asarray(got == want)
    wide = np.promote_types(want.dtype, np.float32)
    got, want = got.astype(wide, copy=False), want.astype(wide, copy=False)
    size = np.abs(want)
    # Results that cancel to nearly nothing are held to the error of a typical one.
    return np.asarray(np.abs(got - want) <= tolerance * np.maximum(size, size.mean()))
