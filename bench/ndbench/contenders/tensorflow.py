"""TensorFlow in eager mode. It has neither views nor preallocated outputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from ..task import Array, Task
from . import THREADS, Call

VERSION = tf.__version__
tf.config.threading.set_intra_op_parallelism_threads(THREADS)
tf.config.threading.set_inter_op_parallelism_threads(1)

RAW = tf.raw_ops


def _truth(x: Any) -> Any:
    return x if x.dtype == tf.bool else tf.cast(x, tf.bool)


def _dot(x: Any, y: Any, axis: Any) -> Any:
    return RAW.Sum(input=RAW.Mul(x=x, y=y), axis=axis)


def _variance(x: Any, axis: Any) -> Any:
    mean = RAW.Mean(input=x, axis=axis, keep_dims=True)
    count = x.shape.num_elements() // mean.shape.num_elements()
    return RAW.Sum(input=RAW.SquaredDifference(x=x, y=mean), axis=axis) / (count - 1)


FOLDS: dict[str, Callable[..., Any]] = {
    "any": lambda x, axis: RAW.Any(input=_truth(x), axis=axis),
    "all": lambda x, axis: RAW.All(input=_truth(x), axis=axis),
    "isnan": lambda x, axis: RAW.Any(input=RAW.IsNan(x=x), axis=axis),
    "isinf": lambda x, axis: RAW.Any(input=RAW.IsInf(x=x), axis=axis),
    "isfinite": lambda x, axis: RAW.All(input=RAW.IsFinite(x=x), axis=axis),
    "ispositive": lambda x, axis: RAW.Any(input=x > 0, axis=axis),
    "sum": lambda x, axis: RAW.Sum(input=x, axis=axis),
    "mean": lambda x, axis: RAW.Mean(input=x, axis=axis),
    "max": lambda x, axis: RAW.Max(input=x, axis=axis),
    "min": lambda x, axis: RAW.Min(input=x, axis=axis),
    "norm1": lambda x, axis: RAW.Sum(input=RAW.Abs(x=x), axis=axis),
    "norm2": lambda x, axis: RAW.EuclideanNorm(input=x, axis=axis),
    "normmax": lambda x, axis: RAW.Max(input=RAW.Abs(x=x), axis=axis),
    "argmax": lambda x, axis: RAW.ArgMax(input=x, dimension=axis),
    "argmin": lambda x, axis: RAW.ArgMin(input=x, dimension=axis),
    "var": _variance,
    "std": lambda x, axis: RAW.Sqrt(x=_variance(x, axis)),
    "dot": _dot,
    "cosine": lambda x, y, axis: _dot(x, y, axis) / tf.sqrt(_dot(x, x, axis) * _dot(y, y, axis)),
}


def tensor(array: Array) -> Any:
    """Shares the arena's pages, as the other contenders do."""
    if array.dtype.name == "bfloat16":
        return tf.bitcast(tensor(array.view(np.int16)), tf.bfloat16)
    return tf.experimental.dlpack.from_dlpack(array.__dlpack__())


def _reduce(task: Task) -> Iterator[Call]:
    x, axes, rank = task.x, task.axes, task.x.ndim
    if not x.flags.c_contiguous:
        # An f-order matrix is the transpose of a c-order one, which serves but for flat indices.
        if x.flags.f_contiguous and rank == 2 and (axes or not task.op.startswith("arg")):
            inputs = {name: array.T for name, array in task.inputs.items()}
            yield from _reduce(replace(task, inputs=inputs, axes=axes and (1 - axes[0],)))
        return
    operands = [tensor(array if axes else array.ravel()) for array in task.operands]
    axes = axes or (0,)
    yield partial(FOLDS[task.op], *operands, tf.constant(axes if len(axes) > 1 else axes[0]))


def _partition(task: Task) -> Iterator[Call]:
    x, ids, parts = tensor(task.x), tensor(task.inputs["ids"]), len(task.params["counts"])
    yield partial(RAW.DynamicPartition, data=x, partitions=ids, num_partitions=parts)


def _stitch(task: Task) -> Iterator[Call]:
    counts = task.params["counts"]
    indices, x = (tf.split(tensor(task.inputs[name]), counts) for name in ("indices", "x"))
    yield partial(RAW.DynamicStitch, indices=indices, data=x)
    yield partial(RAW.ParallelDynamicStitch, indices=indices, data=x)


def _pad(task: Task) -> Iterator[Call]:
    x, paddings = tensor(task.x), tf.constant(task.params["paddings"])
    if task.op == "constant":
        yield partial(RAW.Pad, input=x, paddings=paddings)
    else:
        yield partial(RAW.MirrorPad, input=x, paddings=paddings, mode=task.op.upper())


def _segments(task: Task) -> Iterator[Call]:
    x, ids = tensor(task.x), tensor(task.inputs["ids"])

    def fold(op: str, data: Any) -> Any:
        return getattr(RAW, f"Segment{op.title()}")(data=data, segment_ids=ids)

    def log_of(op: str) -> Any:
        peak = fold("max", x)
        return peak + tf.math.log(fold(op, tf.exp(x - tf.gather(peak, ids))))

    if task.op.startswith("log"):
        yield partial(log_of, task.op.removeprefix("log").removesuffix("exp"))
        return
    if task.kind != "unsorted":
        yield partial(fold, task.op, x)
    if task.op != "mean":
        unsorted = getattr(RAW, f"UnsortedSegment{task.op.title()}")
        yield partial(unsorted, data=x, segment_ids=ids, num_segments=tf.constant(len(task.z)))


KINDS: dict[str, Callable[[Task], Iterator[Call]]] = {
    "reduce": _reduce,
    "partition": _partition,
    "stitch": _stitch,
    "pad": _pad,
    **dict.fromkeys(("range", "sorted", "unsorted"), _segments),
}


def calls(task: Task) -> Iterator[Call]:
    return KINDS[task.kind](task)
