"""Everyday ops on views of every kind, to find the layouts that no chosen row has."""

from __future__ import annotations

import random
from dataclasses import dataclass

import numpy as np

from ..rows import BYTES, Arrays, Row, kept_shape
from ..task import Array, Task
from .reduce import Reduce

CASES = 400
EXTENTS = ("2-5", "2-5", "6-16", "17-50", "51-200")
LAYOUTS = ("c", "c", "c", "f", "permuted", "trimmed", "block", "stepped")
REDUCTIONS = ("sum", "max", "argmax")
# Each map, with the form of its y.
MAPS = (("add", "full"), ("add", "broadcast"), ("greater", "full"), ("exp", ""), ("cast", ""))


def view(arrays: Arrays, shape: tuple[int, ...], dtype: str, layout: str) -> Array:
    """Along one axis, a view is `trimmed` by a few elements, a `block` of a larger array, or
    `stepped`. That axis is the last in half of the cases."""
    rng, order = arrays.rng, list(range(len(shape)))
    if layout == "f":
        order.reverse()
    elif layout == "permuted":
        rng.shuffle(order)
    extents, cuts = [shape[axis] for axis in order], [slice(None)] * len(shape)
    axis = -1 if rng.random() < 0.5 else arrays.draw(f"0-{len(shape) - 1}")
    factor = arrays.draw("2-3")
    if layout in ("trimmed", "block", "stepped"):
        cuts[axis] = slice(None, None, factor) if layout == "stepped" else slice(extents[axis])
        extents[axis] = extents[axis] + factor if layout == "trimmed" else extents[axis] * factor
    return arrays.uniform(extents, dtype)[tuple(cuts)].transpose(np.argsort(order).tolist())


@dataclass(frozen=True)
class MapViews:
    op: str
    y: str
    dtype: str
    shape: str
    layouts: tuple[str, ...]
    """Of x, y and z."""

    peers = ("pytorch", "numpy")

    @property
    def name(self) -> str:
        op = "-".join(filter(None, [self.op, self.y]))
        return f"{op}/{self.dtype}/{self.shape}/{'-'.join(self.layouts)}"

    def task(self, arrays: Arrays) -> Task:
        shape = arrays.shape(self.shape, self.dtype)
        inputs = {"x": view(arrays, shape, self.dtype, self.layouts[0])}
        if self.y:
            kept = tuple(n if self.y == "full" or arrays.rng.random() < 0.5 else 1 for n in shape)
            inputs["y"] = view(arrays, kept, self.dtype, self.layouts[1])
        z = view(arrays, shape, "bool" if self.op == "greater" else self.dtype, self.layouts[2])
        return Task("map", self.op, inputs, [z])


class ReduceView(Reduce):
    peers = MapViews.peers

    def task(self, arrays: Arrays) -> Task:
        x = view(arrays, arrays.shape(self.shape, self.dtype), self.dtype, self.layout)
        if self.dtype == "f16":
            x -= np.float16(0.5)  # Sums of these stay in range only if their mean is 0.
        dtype = "i64" if self.op == "argmax" else self.dtype
        z = arrays.empty(kept_shape(x.shape, self.axes), dtype)
        return Task("reduce", self.op, {"x": x}, [z], self.axes)


def _case(rng: random.Random) -> MapViews | ReduceView:
    extents = rng.sample(EXTENTS, rng.choice([1, 1, 2, 3]))
    extents.insert(rng.choice([0, rng.randint(0, len(extents))]), "N")
    dtype, shape = rng.choice(["f32", "f32", "f64", "f16"]), "x".join(extents)
    if rng.random() < 0.6:
        return MapViews(*rng.choice(MAPS), dtype, shape, tuple(rng.choices(LAYOUTS, k=3)))
    op = rng.choice(REDUCTIONS)
    axes = rng.sample(range(len(extents)), 1 if op == "argmax" else rng.randint(1, len(extents)))
    return ReduceView(op, dtype, shape, tuple(sorted(axes)), rng.choice(LAYOUTS))


def rows(seed: int) -> list[Row]:
    rng = random.Random(seed)
    cases = dict.fromkeys(_case(rng) for _ in range(CASES))
    return [Row("views", case, size) for case in cases for size in BYTES]
