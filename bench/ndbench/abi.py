"""The numbers and structs of the C ABI."""

from __future__ import annotations

import ctypes
from enum import IntEnum

from .task import Array, element_strides

Family = IntEnum(
    "Family",
    "transform_same transform_strict transform_float transform_bool transform_any "
    "scalar scalar_bool scalar_int pairwise pairwise_bool pairwise_int "
    "reduce_same reduce_float reduce_bool reduce_long index_reduce summary_stats reduce3 "
    "broadcast broadcast_bool broadcast_int",
    start=0,
)
DATA_TYPES = {
    "bool": 1,
    "float16": 3,
    "float32": 5,
    "float64": 6,
    "int8": 7,
    "int16": 8,
    "int32": 9,
    "int64": 10,
    "uint8": 11,
    "uint16": 12,
    "uint32": 13,
    "uint64": 14,
    "bfloat16": 17,
}
REDUCERS = ["sum", "mean", "max", "min", "prod", "logsumexp", "logmeanexp"]
PAD_MODES = ["constant", "reflect", "symmetric"]

_ARITHMETIC = {"add": 0, "subtract": 1, "multiply": 2, "divide": 3}
_COMPARISONS = {"equal": 0, "greater": 1, "less": 2}
OP_NUMBERS = {
    Family.transform_same: {"abs": 0, "square": 12},
    Family.transform_strict: {
        **{"exp": 23, "log": 24, "sigmoid": 26, "sin": 27},
        **{"softplus": 28, "tanh": 29, "swish": 43, "log1p": 44},
    },
    Family.transform_float: {"sqrt": 1},
    Family.transform_any: {"cast": 0},
    Family.scalar: {**_ARITHMETIC, "maximum": 6, "elu": 7, "leaky_relu": 35, "relu": 39},
    Family.scalar_bool: _COMPARISONS,
    Family.pairwise: {"add": 0, "divide": 2, "multiply": 3, "subtract": 6, "maximum": 7},
    Family.pairwise_bool: _COMPARISONS,
    Family.broadcast: {**_ARITHMETIC, "maximum": 14},
    Family.broadcast_bool: _COMPARISONS,
    Family.reduce_same: {"sum": 0, "max": 1, "min": 2},
    Family.reduce_float: {"mean": 0, "norm1": 2, "norm2": 3, "normmax": 4},
    Family.reduce_bool: {
        "any": 0,
        "all": 1,
        "isfinite": 2,
        "isnan": 4,
        "isinf": 5,
        "ispositive": 6,
    },
    Family.index_reduce: {"argmax": 0, "argmin": 1},
    Family.summary_stats: {"var": 0, "std": 1},
    Family.reduce3: {"cosine": 2, "dot": 3},
}


class OpInfo(ctypes.Structure):
    _fields_ = (
        ("family", ctypes.c_int32),
        ("op_num", ctypes.c_int32),
        ("name", ctypes.c_char_p),
        ("dtypes", ctypes.c_uint32),
        ("extra_params", ctypes.c_int32),
    )


class Step(ctypes.Structure):
    _fields_ = (
        ("family", ctypes.c_int32),
        ("op_num", ctypes.c_int32),
        ("y", ctypes.c_void_p),
        ("y_shape_info", ctypes.c_void_p),
        ("extra_params", ctypes.c_void_p),
        ("reversed", ctypes.c_bool),
        ("uncorrected", ctypes.c_bool),
        ("dtype", ctypes.c_int32),
    )


def find_op(name: str, prefix: str = "") -> tuple[Family, int]:
    """The op of that name, in the first family that has it and whose name starts with `prefix`."""
    return next(
        (family, numbers[name])
        for family, numbers in OP_NUMBERS.items()
        if family.name.startswith(prefix) and name in numbers
    )


def shape_info(library: ctypes.CDLL, array: Array) -> ctypes.Array[ctypes.c_int64]:
    words, axes = (ctypes.c_int64 * 68)(), ctypes.c_int64 * array.ndim
    extents, strides = axes(*array.shape), axes(*element_strides(array))
    if library.ndx_shapeInfoBuild(
        DATA_TYPES[array.dtype.name], array.ndim, extents, strides, words
    ):
        raise ValueError(last_error(library))
    return words


def last_error(library: ctypes.CDLL) -> str:
    return text(library, "ndx_lastErrorMessage")


def text(library: ctypes.CDLL, function: str) -> str:
    getter = library[function]
    getter.restype = ctypes.c_char_p
    return str(getter().decode())
