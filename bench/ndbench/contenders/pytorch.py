"""PyTorch in eager mode, with `out=` wherever an op takes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ..task import Array, Task
from . import THREADS, Call, in_turn

VERSION = torch.__version__
torch.set_num_threads(THREADS)
torch.set_grad_enabled(False)

NN = torch._C._nn  # The activations that take `out=`.
MAPS: dict[str, Callable[..., Any]] = {
    "equal": torch.eq,
    "relu": torch.clamp_min,
    "leaky_relu": NN.leaky_relu,
    "elu": NN.elu,
    "softplus": NN.softplus,
    "swish": torch.ops.aten.silu.out,
    "mish": torch.ops.aten.mish.out,
    "isnan": lambda x, out: torch.isnan(x),
    "isinf": lambda x, out: torch.isinf(x),
    "isfinite": lambda x, out: torch.isfinite(x),
    "cast": lambda x, out: out.copy_(x),
}
FOLDS: dict[str, Callable[..., Any]] = {
    "max": torch.amax,
    "min": torch.amin,
    "norm1": partial(torch.linalg.vector_norm, ord=1),
    "norm2": torch.linalg.vector_norm,
    "normmax": partial(torch.linalg.vector_norm, ord=torch.inf),
    "isnan": lambda x, **options: torch.any(torch.isnan(x), **options),
    "isinf": lambda x, **options: torch.any(torch.isinf(x), **options),
    "isfinite": lambda x, **options: torch.all(torch.isfinite(x), **options),
    "ispositive": lambda x, **options: torch.any(x > 0, **options),
}


def tensor(array: Array) -> Any:
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_numpy(value: Any) -> Any:
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy()


def function(task: Task) -> Callable[..., Any]:
    """The op of a map, or of a reduction of one operand."""
    chosen = (MAPS if task.kind == "map" else FOLDS).get(task.op) or getattr(torch, task.op)
    if task.kind == "map":
        return chosen
    if task.op in ("argmax", "argmin"):
        return partial(chosen, dim=task.axes and task.axes[0])
    return partial(chosen, dim=task.axes or tuple(range(task.x.ndim)))


def operands(task: Task) -> list[Any]:
    return [tensor(task.x), *(tensor(y) if y.ndim else y.item() for y in task.operands[1:])]


def _map(task: Task) -> Iterator[Call]:
    yield partial(function(task), *operands(task), out=tensor(task.z))


def _reduce(task: Task) -> Iterator[Call]:
    x, y, z, axis = tensor(task.x), tensor(task.operands[-1]), tensor(task.z), task.axes
    if task.op in ("dot", "cosine") and axis is None:
        x, y = x.ravel(), y.ravel()
        if task.op == "dot":
            yield partial(torch.dot, x, y, out=z)
        else:
            yield lambda: x.dot(y) / (x.dot(x) * y.dot(y)).sqrt()
    elif task.op == "dot" and axis:
        yield partial(torch.linalg.vecdot, x, y, dim=axis[0], out=z)
    elif task.op == "cosine" and axis:
        norm = partial(torch.linalg.vector_norm, dim=axis[0])
        yield lambda: torch.linalg.vecdot(x, y, dim=axis[0]) / (norm(x) * norm(y))
    else:
        yield partial(function(task), x, out=z)
        if task.op in ("argmax", "argmin") and axis:  # Another kernel, often the faster.
            yield lambda: getattr(torch, task.op[3:])(x, axis[0]).indices


def _chain(task: Task) -> Iterator[Call]:
    yield in_turn([next(calls(step)) for step in task.steps])


def _partition(task: Task) -> Iterator[Call]:
    x, ids, z = tensor(task.x), tensor(task.inputs["ids"]), tensor(task.z)
    parts = len(task.params["counts"])
    count = partial(torch.bincount, ids, minlength=parts)
    yield in_turn([count, lambda: torch.index_select(x, 0, ids.argsort(stable=True), out=z)])
    if parts <= 10:
        yield lambda: [x.index_select(0, (ids == part).nonzero()[:, 0]) for part in range(parts)]


def _stitch(task: Task) -> Iterator[Call]:
    indices = tensor(task.inputs["indices"]).long()
    yield partial(tensor(task.z).index_copy_, 0, indices, tensor(task.x))


def _pad(task: Task) -> Iterator[Call]:
    paddings = task.params["paddings"]
    first = next(axis for axis, sides in enumerate(paddings) if any(sides))
    amounts = [amount for sides in reversed(paddings[first:]) for amount in sides]
    x = tensor(task.x)
    if task.op != "symmetric":  # Reflection needs a batch axis.
        yield partial(functional.pad, x if first else x[None], amounts, task.op)


def _by_lengths(task: Task) -> Iterator[Call]:
    x, lengths = tensor(task.x), tensor(task.inputs["lengths"])
    yield partial(torch.segment_reduce, x, task.op, lengths=lengths, unsafe=True)


def _by_ids(task: Task) -> Iterator[Call]:
    x, z, ids = tensor(task.x), tensor(task.z), tensor(task.inputs["ids"])
    if task.op not in ("sum", "mean", "max", "min"):
        return
    slots = ids.long().view(-1, *[1] * (x.ndim - 1)).expand_as(x)
    if task.op == "sum":
        yield lambda: z.zero_().scatter_add_(0, slots, x)
    else:
        reducer = "mean" if task.op == "mean" else f"a{task.op}"
        yield partial(z.scatter_reduce_, 0, slots, x, reducer, include_self=False)
    if task.kind != "unsorted" and x.is_floating_point():
        yield lambda: torch.segment_reduce(x, task.op, lengths=ids.bincount(), unsafe=True)


def _sparse(task: Task) -> Iterator[Call]:
    table, indices, lengths = (tensor(task.inputs[name]) for name in ("x", "indices", "lengths"))
    offsets = functional.pad(lengths.cumsum(0), (1, 0)).to(indices.dtype)
    weights = tensor(task.inputs["weights"]).to(table.dtype) if "weights" in task.inputs else None
    bag = partial(functional.embedding_bag, mode=task.op, include_last_offset=True)
    yield partial(bag, indices, table, offsets, per_sample_weights=weights)


KINDS: dict[str, Callable[[Task], Iterator[Call]]] = {
    "map": _map,
    "reduce": _reduce,
    "chain": _chain,
    "partition": _partition,
    "stitch": _stitch,
    "pad": _pad,
    "lengths": _by_lengths,
    "sparse": _sparse,
    **dict.fromkeys(("range", "sorted", "unsorted"), _by_ids),
}


def calls(task: Task) -> Iterator[Call]:
    return KINDS[task.kind](task)
