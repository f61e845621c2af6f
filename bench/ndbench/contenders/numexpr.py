"""numexpr, on chains."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numexpr
import numpy as np
from numexpr.necompiler import getType

from .. import numpy_ops
from ..task import Task
from . import THREADS, Call, in_turn

VERSION = numexpr.__version__
numexpr.set_num_threads(THREADS)

FORMULAS = {
    "add": "({x} + {y})",
    "subtract": "({x} - {y})",
    "multiply": "({x} * {y})",
    "divide": "({x} / {y})",
    "greater": "({x} > {y})",
    "relu": "maximum({x}, {y})",
    "square": "({x} ** 2)",
    "sigmoid": "(1 / (1 + exp(-{x})))",
    **{name: name + "({x})" for name in ("abs", "sqrt", "exp", "log", "log1p", "tanh")},
}


def calls(task: Task) -> Iterator[Call]:
    """numexpr's own reductions are slow and single-threaded, so NumPy takes over from there."""
    kinds = [step.kind for step in task.steps]
    count = kinds.index("reduce") if "reduce" in kinds else len(kinds)
    if count == 0:
        return
    formula, operands = "x", {"x": task.x}
    for number, step in enumerate(task.steps[:count]):
        formula = FORMULAS[step.op].format(x=formula, y=f"y{number}")
        if "y" in step.inputs:
            operands[f"y{number}"] = step.inputs["y"]
    signature = [(name, getType(np.asarray(array))) for name, array in operands.items()]
    program = numexpr.NumExpr(formula, signature)
    options = {"out": task.steps[count - 1].z, "casting": "same_kind", "ex_uses_vml": True}
    rest = [next(numpy_ops.calls(step)) for step in task.steps[count:]]
    yield in_turn([partial(program, *operands.values(), **options), *rest])
