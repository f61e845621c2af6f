"""Every op of the library's own table, against PyTorch and NumPy where they have it, and
otherwise against the streaming loop. Results are not checked."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from pathlib import Path

from ..abi import DATA_TYPES, Family, OpInfo
from ..rows import DTYPES, SIZES, Arrays, Row, kept_shape
from ..task import Task, is_float

# Each layout's shape, its shape at 64 elements, its strides and the axes that a reduction takes.
LAYOUTS: dict[str, tuple[str, str, str, tuple[int, ...] | None]] = {
    "contiguous": ("Nx300-900", "Nx8", "c", None),
    "transposed": ("Nx300-900", "Nx8", "f", (1,)),
    "stepped": ("Nx300-900", "Nx8", "stepped", (1,)),
    "narrow": ("Nx3-9", "Nx4", "sliced", (1,)),
    "broadcast": ("Nx17-50", "Nx8", "c", (0,)),
}
# By count. As conditions (c, eps, mode) the three never hold, so no search ends early.
EXTRA_PARAMS = {1: [2], 2: [1, 2], 3: [100, 0, 3], 4: [0.5, 0, 0, 3]}
FLOAT_RESULTS = (Family.transform_float, Family.reduce_float, Family.summary_stats, Family.reduce3)
# What the peers call the ops that they have: the same in lower case, or something else.
SAME_NAMES = (
    "Abs Sign Round Reciprocal Square Floor Exp Log Sigmoid Sin SoftPlus Tanh ACos ASin ATan Sinh "
    "Cosh Tan Swish Log1p Erf ACosh ASinh Erfc Expm1 ATanh Mish Sqrt RSqrt IsInf IsNan IsFinite "
    "Add Subtract Multiply Divide FMod Pow Atan2 Xlogy IGamma IGammac ELU RELU "
    "Any All Sum Max Min Prod Mean Norm1 Norm2 NormMax Dot"
)
PEER_NAMES = {name: name.lower() for name in SAME_NAMES.split()} | {
    **{"Neg": "negative", "Ceiling": "ceil", "Cosine": "cos", "Assign": "cast", "Rint": "round"},
    **{"MaxPairwise": "maximum", "MinPairwise": "minimum", "LeakyRELU": "leaky_relu"},
    **{"FloorDiv": "floor_divide", "FloorMod": "remainder"},
    **{"EqualTo": "equal", "NotEqualTo": "not_equal", "GreaterThan": "greater"},
    **{"LessThan": "less", "GreaterThanOrEqual": "greater_equal", "LessThanOrEqual": "less_equal"},
    **{"And": "logical_and", "Or": "logical_or", "Xor": "logical_xor"},
    **{"ShiftLeft": "bitwise_left_shift", "ShiftRight": "bitwise_right_shift"},
    **{"IntAnd": "bitwise_and", "IntOr": "bitwise_or", "IntXor": "bitwise_xor"},
    **{"IndexMax": "argmax", "IndexMin": "argmin", "CosineSimilarity": "cosine"},
    **{"SummaryStatsVariance": "var", "SummaryStatsStandardDeviation": "std"},
}


@dataclass(frozen=True)
class Sweep:
    family: Family
    op_num: int
    op: str
    extra_params: int
    dtype: str
    layout: str
    tiny: bool

    @property
    def peers(self) -> tuple[str, ...]:
        # At 64 elements Python is most of what is timed, and the peers' dot of bools is logical.
        differs = self.tiny or (self.dtype == "bool" and self.family in FLOAT_RESULTS)
        return ("pytorch", "numpy") if self.op in PEER_NAMES and not differs else ()

    @property
    def name(self) -> str:
        return f"{self.family.name}/{self.op}/{self.dtype}/{self.layout}"

    def _bounds(self) -> tuple[float, float]:
        """Values inside the op's domain, on which no reduction can leave early."""
        if self.op == "Prod" or (self.family is Family.reduce_bool and self.op == "All"):
            return 1, 1
        if self.family is Family.reduce_bool:
            return 0, 0
        if "f" not in self.dtype or self.op.startswith("ACosh"):
            return 1, 8
        return (-0.9, 0.9) if self.op == "ELU" else (0.1, 0.9)

    def _result_dtype(self, floating: bool) -> str:
        if self.family.name.endswith("_bool"):
            return "bool"
        if self.family in (Family.reduce_long, Family.index_reduce):
            return "i64"
        return "f32" if self.family in FLOAT_RESULTS and not floating else self.dtype

    def task(self, arrays: Arrays) -> Task:
        pattern, tiny_pattern, layout, axes = LAYOUTS[self.layout]
        shape = arrays.shape(tiny_pattern if self.tiny else pattern, self.dtype)
        stem = self.family.name.split("_")[0]
        paired = stem in ("pairwise", "reduce3")
        repeated = "repeated" if self.layout == "broadcast" else layout
        layouts = {"x": (shape, layout if paired or stem == "broadcast" else repeated)}
        if paired:
            layouts["y"] = shape, repeated
        elif stem == "scalar":
            layouts["y"] = (), "c"
        elif stem == "broadcast":
            layouts["y"] = (shape[0], 1) if self.layout == "broadcast" else shape[1:], "c"
        inputs = {
            name: arrays.uniform(extents, self.dtype, strides, self._bounds())
            for name, (extents, strides) in layouts.items()
        }
        reduces = Family.reduce_same <= self.family <= Family.reduce3
        z_dtype = self._result_dtype(is_float(inputs["x"]))
        z = arrays.empty(kept_shape(shape, axes) if reduces else shape, z_dtype)
        params: dict[str, object] = {"family": int(self.family), "op_num": self.op_num}
        params["kind"] = "reduce" if reduces else "map"
        if self.extra_params:
            dtype = z_dtype if self.family in FLOAT_RESULTS else self.dtype
            params["extra"] = arrays.holding(EXTRA_PARAMS[self.extra_params], dtype)
        return Task("table", PEER_NAMES.get(self.op, self.op), inputs, [z], axes, params)


def rows(library_path: Path) -> list[Row]:
    library, info, chosen = ctypes.CDLL(str(library_path)), OpInfo(), []
    for index in range(library.ndx_opCount()):
        library.ndx_opInfo(index, ctypes.byref(info))
        op = Family(info.family), info.op_num, info.name.decode(), info.extra_params
        chosen += [
            Row("sweep", Sweep(*op, dtype, layout, size == "tiny"), size)
            for dtype in DTYPES
            if info.dtypes >> DATA_TYPES[DTYPES[dtype]] & 1
            for layout in LAYOUTS
            for size in SIZES
        ]
    return chosen
