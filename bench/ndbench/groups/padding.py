"""The padding operators other than AddPadding, and stitch."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..rows import Arrays, Case
from ..task import Task


@dataclass(frozen=True)
class Sequences:
    kind: str
    shape: str
    lengths: str
    widths: tuple[int, int] = (1, 1)

    peers = ("caffe2",)

    @property
    def name(self) -> str:
        return f"{self.kind}/f32/{self.shape}/len{self.lengths}"

    def task(self, arrays: Arrays) -> Task:
        rows, *row = shape = arrays.shape(self.shape, "f32")
        x, lengths = arrays.uniform(shape, "f32"), arrays.lengths(rows, self.lengths)
        inputs, padding_rows = {"x": x, "lengths": lengths}, len(lengths) * sum(self.widths)
        params: dict[str, object] = {"widths": self.widths}
        if self.kind == "gather_padding":
            params["bytes_read"] = {"x": padding_rows * x[0].nbytes}
            sums = [arrays.empty(row, "f32") for _ in self.widths]
            return Task(self.kind, "", inputs, sums, params=params)
        if self.kind == "remove_padding":
            rows -= padding_rows
        else:
            rows, params = rows + int((lengths == 0).sum()), {}
        outputs = [arrays.empty([rows, *row], "f32"), arrays.empty(lengths.shape, "i32")]
        return Task(self.kind, "", inputs, outputs, params=params)


@dataclass(frozen=True)
class Pad:
    mode: str
    dtype: str
    shape: str
    paddings: tuple[tuple[int, int], ...]

    @property
    def name(self) -> str:
        return f"pad/{self.mode}/{self.dtype}/{self.shape}"

    @property
    def peers(self) -> tuple[str, ...]:
        return ("pytorch",) * (self.mode != "symmetric") + ("tensorflow",)

    def task(self, arrays: Arrays) -> Task:
        x = arrays.uniform(arrays.shape(self.shape, self.dtype), self.dtype)
        z = arrays.empty([n + sum(sides) for n, sides in zip(x.shape, self.paddings)], self.dtype)
        return Task("pad", self.mode, {"x": x}, [z], params={"paddings": self.paddings})


@dataclass(frozen=True)
class Stitch:
    """Undoes a partition by random ids."""

    dtype: str
    shape: str
    parts: str

    peers = ("tensorflow", "pytorch")

    @property
    def name(self) -> str:
        return f"stitch/{self.dtype}/{self.shape}/parts{self.parts}"

    def task(self, arrays: Arrays) -> Task:
        shape, parts = arrays.shape(self.shape, self.dtype), arrays.draw(self.parts)
        ids = arrays.rng.integers(0, parts, shape[0], np.uint8)
        indices = arrays.holding(np.argsort(ids, kind="stable"), "i32")
        inputs = {"x": arrays.uniform(shape, self.dtype), "indices": indices}
        params = {"counts": np.bincount(ids, minlength=parts).tolist()}
        return Task("stitch", "", inputs, [arrays.empty(shape, self.dtype)], params=params)


CASES: list[Case] = [
    Sequences("remove_padding", "N", "3-10"),
    Sequences("remove_padding", "Nx6-16", "10-60", (2, 1)),
    Sequences("remove_padding", "Nx51-100", "100-1000"),
    Sequences("gather_padding", "Nx2-5", "3-10"),
    Sequences("gather_padding", "Nx51-100", "10-60", (2, 2)),
    Sequences("pad_empty_samples", "N", "0-4"),
    Sequences("pad_empty_samples", "Nx17-50", "0-10"),
    Pad("constant", "f32", "Nx300-900", ((2, 2), (3, 3))),
    Pad("constant", "f32", "Nx2-5", ((0, 0), (1, 2))),
    Pad("constant", "f16", "Nx17-50x17-50x3", ((0, 0), (1, 1), (1, 1), (0, 0))),
    Pad("reflect", "f32", "Nx3x17-50x17-50", ((0, 0), (0, 0), (2, 2), (2, 2))),
    Pad("reflect", "f64", "Nx300-900", ((0, 0), (16, 16))),
    Pad("symmetric", "f32", "Nx17-50", ((1, 1), (3, 3))),
    Stitch("f32", "N", "2"),
    Stitch("f32", "Nx2-5", "30-100"),
    Stitch("f64", "Nx6-16", "3-10"),
    Stitch("f32", "Nx51-100", "3-10"),
]
