"""What a row asks of every contender."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

with contextlib.suppress(ImportError):  # Caffe2's environment lacks it, and gets no such row.
    import ml_dtypes  # noqa: F401  Teaches NumPy the name "bfloat16".

Array = NDArray[Any]


@dataclass
class Task:
    """One operation on given arrays. Contenders look it up by `kind`, and then by `op`."""

    kind: str
    op: str
    inputs: dict[str, Array]
    outputs: list[Array]
    axes: tuple[int, ...] | None = None
    """The axes of a reduction; None means the whole array."""
    params: dict[str, Any] = field(default_factory=dict)
    steps: list[Task] = field(default_factory=list)
    """A chain as separate calls, each of which takes the last one's output as its x."""

    @property
    def x(self) -> Array:
        return self.inputs["x"]

    @property
    def z(self) -> Array:
        return self.outputs[0]

    @property
    def operands(self) -> list[Array]:
        return [self.inputs[name] for name in ("x", "y") if name in self.inputs]

    @property
    def in_place(self) -> bool:
        return address(self.z) == address(self.x)


def address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def element_strides(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides]


def span_bytes(array: Array) -> int:
    """The bytes from the first element to the end of the last. No row has negative strides."""
    return array.itemsize + sum((n - 1) * step for n, step in zip(array.shape, array.strides))


def is_float(array: Array) -> bool:
    return "float" in array.dtype.name
