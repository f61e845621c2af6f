"""torch.compile, on chains. Compiling takes seconds a row, and is not timed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from ..task import Task
from . import Call
from .pytorch import VERSION, function, operands, tensor, to_numpy

__all__ = ["VERSION", "calls", "to_numpy"]


def calls(task: Task) -> Iterator[Call]:
    steps = [(function(step), operands(step)[1:]) for step in task.steps]

    def chain(value: Any, z: Any) -> None:
        for op, others in steps:
            value = op(value, *others)
        z.copy_(value)

    torch.compiler.reset()
    compiled = torch.compile(chain, fullgraph=True, dynamic=False)
    call = partial(compiled, tensor(task.x), tensor(task.z))
    call()
    yield call
