"""ND4J through its Java API, with prebuilt ops on arrays that wrap the arena.

A call costs some microseconds in JPype and Java before libnd4j starts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import jpype
from jpype import JClass, JDouble, JInt, JLong

from ..task import Array, Task, address, element_strides, span_bytes
from . import THREADS, Call

# The JVM's own threads would otherwise compete with libnd4j's.
jpype.startJVM("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED")
ND4J = JClass("org.nd4j.linalg.factory.Nd4j")
EXECUTIONER = ND4J.getExecutioner()
ND4J.getEnvironment().setMaxThreads(THREADS)
ND4J.getEnvironment().setMaxMasterThreads(THREADS)
VERSION = "1.0.0-M2.1"

DATA_TYPES = {"float16": "HALF", "float32": "FLOAT", "float64": "DOUBLE"}
FOLDS = {
    "any": "reduce.bool.Any",
    "all": "reduce.bool.All",
    "isnan": "reduce.bool.IsNaN",
    "isinf": "reduce.bool.IsInf",
    "sum": "reduce.same.Sum",
    "max": "reduce.same.Max",
    "min": "reduce.same.Min",
    "mean": "reduce.floating.Mean",
    "norm1": "reduce.floating.Norm1",
    "norm2": "reduce.floating.Norm2",
    "normmax": "reduce.floating.NormMax",
    "var": "summarystats.Variance",
    "std": "summarystats.StandardDeviation",
    "dot": "reduce3.Dot",
    "cosine": "reduce3.CosineSimilarity",
}
TRANSFORMS = {
    **{op: f"strict.{op.title()}" for op in ("exp", "log", "sin", "tanh", "sigmoid", "swish")},
    "log1p": "strict.Log1p",
    "softplus": "strict.SoftPlus",
    "abs": "same.Abs",
    "square": "same.Square",
    "sqrt": "floating.Sqrt",
    "cast": "any.Assign",
}
SCALARS = {
    "add": "ScalarAdd",
    "subtract": "ScalarSubtraction",
    "multiply": "ScalarMultiplication",
    "divide": "ScalarDivision",
}
ACTIVATIONS = {"relu": "RectifiedLinear", "leaky_relu": "LeakyReLU"}
COMPARISONS = {"greater": "ScalarGreaterThan", "less": "ScalarLessThan", "equal": "ScalarEquals"}
BROADCASTS = {"add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div"}


def _wrap(array: Array) -> Any:
    name = DATA_TYPES.get(array.dtype.name, array.dtype.name.upper())
    dtype = getattr(JClass("org.nd4j.linalg.api.buffer.DataType"), name)
    length = span_bytes(array) // array.itemsize
    pointer = JClass("org.nd4j.linalg.api.memory.pointers.PagedPointer")(JLong(address(array)))
    buffer = ND4J.createBuffer(pointer.capacity(length).limit(length), JLong(length), dtype)
    order = "f" if array.flags.f_contiguous and not array.flags.c_contiguous else "c"
    shape, strides = JLong[:](array.shape), JLong[:](element_strides(array))
    return ND4J.create(buffer, shape, strides, JLong(0), jpype.JChar(order), dtype)


def _discarding(call: Call) -> Call:
    def run() -> None:
        call()

    return run


def _legacy(name: str, *arguments: Any) -> Call:
    op = JClass(f"org.nd4j.linalg.api.ops.impl.{name}")(*arguments)
    interfaces = [JClass(f"org.nd4j.linalg.api.ops.{n}") for n in ("ReduceOp", "BroadcastOp", "Op")]
    interface = next(interface for interface in interfaces if isinstance(op, interface))
    return _discarding(partial(EXECUTIONER.exec_, jpype.JObject(op, interface)))


def _custom(
    name: str, inputs: Sequence[Any], outputs: Sequence[Any], integers: Sequence[int] = ()
) -> Call:
    op = JClass("org.nd4j.linalg.api.ops.DynamicCustomOp").builder(name).build()
    context = EXECUTIONER.buildContext()
    context.setInputArrays(*inputs)
    context.setOutputArrays(*outputs)
    context.setIArguments(JLong[:](integers))
    return _discarding(partial(EXECUTIONER.exec_, op, context))


def _reduce(task: Task) -> Iterator[Call]:
    operands, z = [_wrap(array) for array in task.operands], _wrap(task.z)
    if task.op in ("argmax", "argmin"):
        yield _custom(task.op, operands, [z], task.axes or ())
    elif task.op in FOLDS:
        corrected = [True] if task.op in ("var", "std") else []
        yield _legacy(FOLDS[task.op], *operands, z, *corrected, JInt[:](task.axes or ()))


def _map(task: Task) -> Iterator[Call]:
    op, x, z, y = task.op, _wrap(task.x), _wrap(task.z), task.inputs.get("y")
    if y is None:
        yield _legacy(f"transforms.{TRANSFORMS[op]}", x, z)
    elif op == "elu":
        yield _custom(op, [x], [z])  # Its default factor, 1, is the rows'.
    elif op in ACTIVATIONS:
        yield _legacy(f"scalar.{ACTIVATIONS[op]}", x, z, JDouble(float(y)))
    elif y.ndim == 0:
        number = JClass("java.lang.Double").valueOf(JDouble(float(y)))
        if op in COMPARISONS:
            yield _legacy(f"scalar.comparison.{COMPARISONS[op]}", x, z, number)
        else:
            yield _legacy(f"scalar.{SCALARS[op]}", x, None, z, number)
    else:
        yield _custom("equals" if op == "equal" else op, [x, _wrap(y)], [z])
        if y.shape != task.x.shape and op in BROADCASTS:
            axis = JInt[:]([1 if y.ndim == 1 else 0])
            yield _legacy(f"broadcast.Broadcast{BROADCASTS[op]}Op", x, _wrap(y.ravel()), z, axis)


def _partition(task: Task) -> Iterator[Call]:
    counts, start, outputs = task.params["counts"], 0, []
    for count in counts:
        outputs.append(_wrap(task.z[start : start + count]))
        start += count
    inputs = [_wrap(task.x), _wrap(task.inputs["ids"])]
    yield _custom("dynamic_partition", inputs, outputs, [len(counts)])


def calls(task: Task) -> Iterator[Call]:
    return {"reduce": _reduce, "map": _map, "partition": _partition}[task.kind](task)
