"""Element-wise ops: the `map` group."""

from __future__ import annotations

from dataclasses import dataclass

from ..rows import Arrays
from ..task import Array, Task

COMPARISONS = ("greater", "less", "equal")
POSITIVE = (0.25, 4)
SIGNED = (-4, 4)
SCALARS = {"relu": 0, "leaky_relu": 0.125, "elu": 1}


def operand(arrays: Arrays, op: str, form: str, shape: tuple[int, ...], dtype: str) -> Array:
    """A y for an x of this shape: a `scalar`, a `row`, a `column`, or all of it in some layout."""
    if form == "scalar":
        return arrays.holding(SCALARS.get(op, 1.5), dtype)
    bounds = POSITIVE if op == "divide" else SIGNED
    if form in ("row", "column"):
        return arrays.uniform(shape[-1:] if form == "row" else (shape[0], 1), dtype, "c", bounds)
    return arrays.uniform(shape, dtype, form, bounds)


@dataclass(frozen=True)
class Map:
    op: str
    dtype: str
    shape: str = "N"
    y: str | None = None
    layout: str = "c"
    """Of x. z is in c order unless it is x."""
    to: str | None = None
    in_place: bool = False

    peers = ("pytorch", "numpy", "nd4j")

    @property
    def name(self) -> str:
        dtypes = "-".join(filter(None, [self.dtype, self.to]))
        layouts = "-".join(filter(None, [self.layout, self.y, "inplace" * self.in_place]))
        return f"{self.op}/{dtypes}/{self.shape}/{layouts}"

    def task(self, arrays: Arrays) -> Task:
        shape = arrays.shape(self.shape, self.dtype)
        bounds = POSITIVE if self.op in ("sqrt", "log", "log1p") or self.dtype == "u8" else SIGNED
        inputs = {"x": arrays.uniform(shape, self.dtype, self.layout, bounds)}
        if self.y:
            inputs["y"] = operand(arrays, self.op, self.y, shape, self.dtype)
        dtype = "bool" if self.op in COMPARISONS else self.to or self.dtype
        z = inputs["x"] if self.in_place else arrays.empty(shape, dtype)
        return Task("map", self.op, inputs, [z])


CASES = [
    # Arithmetic and comparisons.
    Map("add", "f32", y="c"),
    Map("multiply", "f64", y="c"),
    Map("divide", "f32", y="c"),
    Map("add", "f16", y="c"),
    Map("multiply", "bf16", y="c"),
    Map("subtract", "i32", y="c"),
    Map("multiply", "f32", y="scalar"),
    Map("add", "f32", y="c", in_place=True),
    Map("maximum", "f32", y="c"),
    Map("greater", "f32", y="c"),
    Map("less", "f16", y="scalar"),
    Map("equal", "i32", y="c"),
    # Casts.
    Map("cast", "f32", to="f16"),
    Map("cast", "bf16", to="f32"),
    Map("cast", "f64", to="f32"),
    Map("cast", "f32", to="i32"),
    Map("cast", "i32", to="f64"),
    # Maths and activations.
    Map("exp", "f32"),
    Map("exp", "f64"),
    Map("log", "f32"),
    Map("tanh", "f32"),
    Map("tanh", "f64"),
    Map("tanh", "f16"),
    Map("sigmoid", "f32"),
    Map("sigmoid", "bf16"),
    Map("sigmoid", "f32", in_place=True),
    Map("sin", "f32"),
    Map("sqrt", "f32"),
    Map("softplus", "f32"),
    Map("swish", "f32"),
    Map("elu", "f32", y="scalar"),
    Map("leaky_relu", "f16", y="scalar"),
    Map("relu", "f32", y="scalar", in_place=True),
    # c order against f order.
    Map("cast", "f32", "Nx300-900", layout="f"),
    Map("add", "f32", "Nx300-900", y="f"),
    Map("multiply", "f64", "Nx6-16", y="f"),
    Map("cast", "f16", "Nx17-50", layout="f"),
    # Broadcasts.
    Map("add", "f32", "Nx2-5", y="row"),
    Map("multiply", "f32", "Nx17-50", y="row"),
    Map("add", "f32", "Nx300-900", y="row", in_place=True),
    Map("subtract", "f32", "Nx2-5", y="column"),
    Map("divide", "f64", "Nx6-16", y="column"),
    Map("multiply", "bf16", "Nx300-900", y="column"),
    Map("greater", "f32", "Nx6-16", y="row"),
    # Views.
    Map("add", "f32", "Nx300-900", y="stepped", layout="stepped"),
    Map("exp", "f32", "Nx300-900", layout="stepped"),
    Map("tanh", "f32", "Nx6-16", layout="sliced"),
    Map("add", "f64", "Nx17-50", y="scalar", layout="stepped", in_place=True),
]
