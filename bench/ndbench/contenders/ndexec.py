"""ndexec, through its C ABI."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from .. import abi
from ..abi import Family
from ..task import Array, Task, address
from . import Call
from .native import LOOPS, CCall, native_loop

LIBRARY = ctypes.CDLL(os.environ["NDEXEC_BENCH_LIBRARY"])
VERSION = f"{abi.text(LIBRARY, 'ndx_version')} ({abi.text(LIBRARY, 'ndx_simdLevel')})"
NO_TADS = [None, None]


def _call(name: str, *arguments: Any) -> CCall:
    return LIBRARY[f"ndx_{name}"], arguments


def loop(c_calls: Sequence[CCall]) -> Call:
    return native_loop(c_calls, partial(abi.last_error, LIBRARY))


def _pair(array: Array | None) -> list[Any]:
    return [None, None] if array is None else [address(array), abi.shape_info(LIBRARY, array)]


def _pairs(task: Task, *names: str) -> list[Any]:
    """The named inputs, and then every output."""
    arrays = [*map(task.inputs.get, names), *task.outputs]
    return [word for array in arrays for word in _pair(array)]


def _dims(axes: Sequence[int] | None) -> list[Any]:
    return [None, 0] if axes is None else [(ctypes.c_int * len(axes))(*axes), len(axes)]


def _pieces(array: Array, counts: Sequence[int]) -> list[Any]:
    """Consecutive slices, as an array of data pointers and an array of shape infos."""
    pairs = [_pair(array[end - n : end]) for n, end in zip(counts, accumulate(counts))]
    data, infos = zip(*pairs)
    info_pointer = ctypes.POINTER(ctypes.c_int64)
    return [(ctypes.c_void_p * len(data))(*data), (info_pointer * len(infos))(*infos)]


def _host_tads(task: Task) -> list[Any]:
    if "tad_offsets" not in task.inputs:
        return NO_TADS
    tads = [(ctypes.c_int64 * 68)(), address(task.inputs["tad_offsets"])]
    loop([_call("tadPack", _pair(task.x)[1], *_dims(task.axes), *tads)])()
    return tads


def _op(task: Task, broadcast: str) -> tuple[Family, int]:
    """The task's family and op number. `broadcast` is the family for a y of a smaller shape."""
    if task.kind == "table":
        return Family(task.params["family"]), task.params["op_num"]
    y = task.inputs.get("y")
    if task.kind == "reduce" or y is None:
        return abi.find_op(task.op)
    if y.ndim == 0:
        return abi.find_op(task.op, "scalar")
    return abi.find_op(task.op, "pairwise" if y.shape == task.x.shape else broadcast)


def executioner(task: Task) -> list[CCall]:
    family, op = _op(task, "broadcast")
    x, y, z = _pair(task.x), _pair(task.inputs.get("y")), _pair(task.z)
    extra = address(task.params["extra"]) if "extra" in task.params else None
    stem, _, variety = family.name.partition("_")
    variety = variety.capitalize()
    if stem == "transform":
        return [_call(f"execTransform{variety}", op, *x, *z, extra, *NO_TADS)]
    if stem == "scalar":
        return [_call(f"execScalar{variety}", op, *x, *z, *y, extra)]
    if stem == "pairwise":
        return [_call(f"execPairwise{variety}Transform", op, *x, *y, *z, extra)]
    if stem == "broadcast":
        return [_call(f"execTrueBroadcast{variety}", op, *x, *y, *z, extra)]
    name = "exec" + family.name.title().replace("_", "")
    arguments = [op, *x, extra, *(y if family is Family.reduce3 else []), *z]
    corrected = [True] if family is Family.summary_stats else []
    if task.axes is None:
        return [_call(f"{name}Scalar", *arguments, *corrected)]
    return [_call(name, *arguments, *_dims(task.axes), *(corrected or _host_tads(task)))]


def _chain(task: Task) -> list[CCall]:
    steps = (abi.Step * len(task.steps))()
    operands = [_pair(step.inputs.get("y")) for step in task.steps]
    for c_step, step, (y, y_info) in zip(steps, task.steps, operands):
        c_step.family, c_step.op_num = _op(step, "pairwise")
        c_step.y, c_step.y_shape_info = y, y_info and ctypes.cast(y_info, ctypes.c_void_p)
    return [_call("execFused", steps, len(steps), *_pairs(task, "x"), *_dims(task.axes))]


def _sort(task: Task) -> list[CCall]:
    restore = LOOPS.copy, [address(task.z), address(task.x), task.x.nbytes]
    if task.x.ndim == 1:
        return [restore, _call("execSort", *_pair(task.z), False)]
    return [restore, _call("execSortTad", *_pair(task.z), *_dims([1]), *NO_TADS, False)]


def _partition(task: Task) -> list[CCall]:
    counts, ids = task.params["counts"], _pair(task.inputs["ids"])
    return [
        _call("dynamicPartitionCounts", *ids, len(counts), (ctypes.c_int64 * len(counts))()),
        _call("dynamicPartition", *_pair(task.x), *ids, len(counts), *_pieces(task.z, counts)),
    ]


def _stitch(task: Task) -> list[CCall]:
    counts = task.params["counts"]
    indices, x = _pieces(task.inputs["indices"], counts), _pieces(task.x, counts)
    return [_call("dynamicStitch", len(counts), *indices, *x, *_pair(task.z))]


def _padding(name: str, rows: Sequence[str], task: Task) -> list[CCall]:
    sequences = [*_pair(task.x), *_pair(task.inputs["lengths"])]
    return [_call(name, *sequences, *task.params.get("widths", ()), *_pairs(task, *rows))]


def _pad(task: Task) -> list[CCall]:
    amounts = [amount for sides in task.params["paddings"] for amount in sides]
    paddings, zero = (ctypes.c_int64 * len(amounts))(*amounts), (ctypes.c_int64 * 1)()
    mode = abi.PAD_MODES.index(task.op)
    return [_call("pad", *_pair(task.x), paddings, mode, zero, *_pair(task.z))]


def _segments(name: str, inputs: Sequence[str], task: Task) -> list[CCall]:
    return [_call(name, abi.REDUCERS.index(task.op), *_pairs(task, "x", *inputs))]


KINDS: dict[str, Callable[[Task], list[CCall]]] = {
    "map": executioner,
    "reduce": executioner,
    "table": executioner,
    "chain": _chain,
    "sort": _sort,
    "partition": _partition,
    "stitch": _stitch,
    "add_padding": partial(_padding, "addPadding", ["row", "end_row"]),
    "remove_padding": partial(_padding, "removePadding", []),
    "gather_padding": partial(_padding, "gatherPadding", []),
    "pad_empty_samples": partial(_padding, "padEmptySamples", []),
    "pad": _pad,
    "range": partial(_segments, "sortedSegmentRange", ["ids"]),
    "range_gradient": partial(_segments, "sortedSegmentRangeGradient", ["y", "dy", "ids"]),
    "sorted": partial(_segments, "sortedSegment", ["ids"]),
    "unsorted": partial(_segments, "unsortedSegment", ["ids"]),
    "lengths": partial(_segments, "lengthsReduce", ["lengths"]),
    "sparse": partial(_segments, "sparseLengthsReduce", ["indices", "lengths", "weights"]),
}


def calls(task: Task) -> Iterator[Call]:
    yield loop(KINDS[task.kind](task))
