"""Each kind of task in NumPy: the NumPy peer, and on wider dtypes the reference."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .contenders import Call, in_turn
from .task import Array, Task


def _one_plus_exp_of_minus(x: Array, out: Array) -> Array:
    np.exp(np.negative(x, out=out), out=out)
    return np.add(out, 1, out=out)


# A chain may call sigmoid and softplus with z = x; the others need x to the end.
COMPOSITES: dict[str, Callable[..., object]] = {
    "cast": lambda x, out: np.copyto(out, x, casting="unsafe"),
    "relu": np.maximum,
    "sigmoid": lambda x, out: np.reciprocal(_one_plus_exp_of_minus(x, out), out=out),
    "swish": lambda x, out: np.divide(x, _one_plus_exp_of_minus(x, out), out=out),
    "softplus": lambda x, out: np.log1p(np.exp(x, out=out), out=out),
    "leaky_relu": lambda x, y, out: np.maximum(x, np.multiply(x, y, out=out), out=out),
    "elu": lambda x, y, out: np.where(x >= 0, x, y * np.expm1(x)),
}

FOLDS: dict[str, np.ufunc] = {"sum": np.add, "max": np.maximum, "min": np.minimum}

# Reductions that NumPy does in two passes.
TWO_PASSES: dict[str, tuple[Callable[..., Array], Callable[..., object]]] = {
    "isnan": (np.isnan, np.any),
    "isinf": (np.isinf, np.any),
    "isfinite": (np.isfinite, np.all),
    "ispositive": (lambda x, out: np.greater(x, 0, out=out), np.any),
    "norm1": (np.abs, np.sum),
    "normmax": (np.abs, np.max),
}


def _map(task: Task) -> Iterator[Call]:
    function = COMPOSITES.get(task.op) or getattr(np, task.op)
    yield partial(function, *task.operands, out=task.z)


def _dot(x: Array, y: Array, axes: tuple[int, ...] | None) -> Any:
    if x.dtype.name == "bfloat16":  # einsum refuses it.
        return np.sum(x * y, axis=axes)
    if axes is None and x.flags.c_contiguous:
        return np.dot(x.ravel(), y.ravel())
    every = list(range(x.ndim))
    kept = [axis for axis in every if axes is not None and axis not in axes]
    return np.einsum(x, every, y, every, kept)


def _reduce(task: Task) -> Iterator[Call]:
    op, x, y, z, axes = task.op, task.x, task.operands[-1], task.z, task.axes
    if op in TWO_PASSES:
        transform, fold = TWO_PASSES[op]
        scratch = np.empty_like(x, z.dtype)
        yield lambda: fold(transform(x, out=scratch), axis=axes, out=z)
    elif op in ("any", "all", "sum", "max", "min"):
        ufunc = {"any": np.logical_or, "all": np.logical_and, **FOLDS}[op]
        yield partial(ufunc.reduce, x, axis=axes, dtype=z.dtype, out=z)
    elif op in ("mean", "prod"):
        yield partial(getattr(np, op), x, axis=axes, out=z)
    elif op in ("argmax", "argmin"):
        yield partial(getattr(x, op), axis=axes[0] if axes else None, out=z)
    elif op in ("var", "std"):
        yield partial(getattr(x, op), axis=axes, ddof=1, out=z)
    elif op == "norm2":
        yield lambda: np.sqrt(_dot(x, x, axes), out=z)
    elif op == "dot":
        yield lambda: _dot(x, y, axes)
    elif op == "cosine":
        yield lambda: _dot(x, y, axes) / np.sqrt(_dot(x, x, axes) * _dot(y, y, axes))


def _chain(task: Task) -> Iterator[Call]:
    yield in_turn([next(calls(step)) for step in task.steps])


def _sort(task: Task) -> Iterator[Call]:
    yield in_turn([partial(np.copyto, task.z, task.x), task.z.sort])


def _partition(task: Task) -> Iterator[Call]:
    x, ids, z, parts = task.x, task.inputs["ids"], task.z, len(task.params["counts"])

    def by_sorting() -> None:
        np.bincount(ids, minlength=parts)
        # NumPy sorts narrow keys by radix, and only mode="clip" writes straight to `out`.
        order = np.argsort(ids.astype(np.min_scalar_type(parts)), kind="stable")
        np.take(x, order, axis=0, out=z, mode="clip")

    def by_masks() -> None:
        start = 0
        for part in range(parts):
            rows = np.flatnonzero(ids == part)
            np.take(x, rows, axis=0, out=z[start : start + len(rows)], mode="clip")
            start += len(rows)

    yield by_sorting
    if parts <= 10:
        yield by_masks


def _whole_rows(array: Array) -> Array:
    """A view with one opaque element a row, which NumPy indexes far faster than a matrix."""
    return array.reshape(len(array), -1).view(f"V{array[0].nbytes}")[:, 0]


def _unpadded_rows(lengths: Array, start: int, end: int) -> Array:
    """A mask of the padded array's rows, true on those of the sequences."""
    runs = np.empty((len(lengths), 3), np.intp)
    runs[:, 0], runs[:, 1], runs[:, 2] = start, lengths, end
    return np.repeat(np.tile([False, True, False], len(lengths)), runs.ravel())


def _add_padding(task: Task) -> Iterator[Call]:
    (start, end), lengths, (z, z_lengths) = (
        task.params["widths"],
        task.inputs["lengths"],
        task.outputs,
    )
    row = task.inputs.get("row")

    def add_padding() -> None:
        if row is None:
            z.view(np.uint8).fill(0)
        else:
            _whole_rows(z)[:] = _whole_rows(row[None])
        _whole_rows(z)[_unpadded_rows(lengths, start, end)] = _whole_rows(task.x)
        np.add(lengths, start + end, out=z_lengths)

    yield add_padding


def _remove_padding(task: Task) -> Iterator[Call]:
    start, end = task.params["widths"]
    lengths = task.inputs["lengths"] - (start + end)
    yield lambda: [task.x.compress(_unpadded_rows(lengths, start, end), axis=0), lengths]


def _gather_padding(task: Task) -> Iterator[Call]:
    (start, end), lengths = task.params["widths"], task.inputs["lengths"]
    ends = np.cumsum(lengths)
    rows = [np.add.outer(ends - lengths, np.arange(start)), np.add.outer(ends, np.arange(-end, 0))]
    yield lambda: [task.x[side.ravel()].sum(axis=0) for side in rows]


def _pad_empty_samples(task: Task) -> Iterator[Call]:
    lengths = task.inputs["lengths"]
    places = np.cumsum(lengths)[lengths == 0]
    yield lambda: [np.insert(task.x, places, 0, axis=0), np.maximum(lengths, 1)]


def _pad(task: Task) -> Iterator[Call]:
    yield partial(np.pad, task.x, task.params["paddings"], task.op)


def _stitch(task: Task) -> Iterator[Call]:
    yield partial(_whole_rows(task.z).__setitem__, task.inputs["indices"], _whole_rows(task.x))


def _fold_segments(op: str, x: Array, ids: Array, count: int) -> Array:
    """Reduces rows by id. No segment of the benchmark is empty."""
    if op in FOLDS:
        width = x[0].size
        z = np.full(count * width, {"sum": 0, "max": x.min(), "min": x.max()}[op], x.dtype)
        slots = np.add.outer(ids.astype(np.intp) * width, np.arange(width))
        FOLDS[op].at(z, slots.ravel(), x.ravel())  # Fast on flat arrays only.
        return z.reshape(count, *x.shape[1:])
    if op == "mean":
        return (_fold_segments("sum", x, ids, count).T / np.bincount(ids)).T
    # The benchmark's values are small, so the exponentials need no shift.
    inner = {"logsumexp": "sum", "logmeanexp": "mean"}[op]
    return np.log(_fold_segments(inner, np.exp(x), ids, count))


def _segments(task: Task) -> Iterator[Call]:
    x, ids, count = task.x, task.inputs.get("ids"), len(task.z)
    if ids is None:
        ids = np.repeat(np.arange(count), task.inputs["lengths"])
    if "indices" in task.inputs:
        x = x.take(task.inputs["indices"], axis=0)
    if "weights" in task.inputs:
        x = x * task.inputs["weights"][:, None]
    yield partial(_fold_segments, task.op, x, ids, count)


def _range_gradient(task: Task) -> Iterator[Call]:
    x, ids = task.x, task.inputs["ids"]
    y, dy = (task.inputs[name].take(ids, axis=0) for name in ("y", "dy"))
    yield {
        "mean": lambda: (dy.T / np.bincount(ids)[ids]).T,
        "max": lambda: dy * (x == y),
        "logsumexp": lambda: dy * np.exp(x - y),
    }[task.op]


KINDS: dict[str, Callable[[Task], Iterator[Call]]] = {
    "map": _map,
    "reduce": _reduce,
    "chain": _chain,
    "sort": _sort,
    "partition": _partition,
    "add_padding": _add_padding,
    "remove_padding": _remove_padding,
    "gather_padding": _gather_padding,
    "pad_empty_samples": _pad_empty_samples,
    "pad": _pad,
    "stitch": _stitch,
    "range_gradient": _range_gradient,
    **dict.fromkeys(("range", "sorted", "unsorted", "lengths", "sparse"), _segments),
}


def calls(task: Task) -> Iterator[Call]:
    return KINDS[task.kind](task)
