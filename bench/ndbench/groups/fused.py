"""Chains of 2 to 6 steps. Unfused contenders work in place on one preallocated temporary."""

from __future__ import annotations

from dataclasses import dataclass

from ..rows import Arrays, axes_name, kept_shape
from ..task import Task
from .elementwise import SIGNED, operand

REDUCTIONS = ("sum", "mean", "max", "norm2")


@dataclass(frozen=True)
class Chain:
    label: str
    steps: str
    """Ops in order; `op:form` has a y, in a form of `elementwise.operand`."""
    dtype: str = "f32"
    shape: str = "N"
    axes: tuple[int, ...] | None = None

    @property
    def name(self) -> str:
        reduces = any(step in REDUCTIONS for step in self.steps.split())
        where = f"/{axes_name(self.axes)}" * reduces
        return f"{self.label}/{self.dtype}/{self.shape}{where}"

    @property
    def peers(self) -> tuple[str, ...]:
        in_numexpr = self.dtype in ("f32", "f64")
        return ("unfused", "pytorch", "numpy", *("numexpr",) * in_numexpr, "compiled")

    def task(self, arrays: Arrays) -> Task:
        value = x = arrays.uniform(arrays.shape(self.shape, self.dtype), self.dtype, "c", SIGNED)
        inputs, steps = {"x": x}, []
        for number, step in enumerate(self.steps.split()):
            op, _, form = step.partition(":")
            operands = {"x": value}
            if form:
                y = operand(arrays, op, form, value.shape, self.dtype)
                operands["y"] = inputs[f"y{number}"] = y
            if op in REDUCTIONS:
                value = arrays.empty(kept_shape(x.shape, self.axes), self.dtype)
                steps.append(Task("reduce", op, operands, [value], self.axes))
            else:
                value = arrays.empty(x.shape, self.dtype) if value is x else value
                steps.append(Task("map", op, operands, [value]))
        return Task("chain", self.label, inputs, [value], self.axes, steps=steps)


CASES = [
    Chain("affine", "multiply:scalar add:scalar"),
    Chain("axpy", "multiply:scalar add:c", "f64"),
    Chain("bias-relu", "add:row relu:scalar", shape="Nx300-900"),
    Chain("gate", "add:c sigmoid multiply:c"),
    Chain("gate", "add:c sigmoid multiply:c", "f16"),
    Chain("normalise", "subtract:row divide:row multiply:row add:row", shape="Nx17-50"),
    Chain("gaussian", "subtract:scalar square divide:scalar subtract:scalar exp"),
    Chain("cell", "multiply:c add:row tanh multiply:scalar add:scalar abs", shape="Nx6-16"),
    Chain("scale-relu", "multiply:row add:row relu:scalar", "bf16", "Nx300-900"),
    Chain("squared-error", "subtract:c square sum"),
    Chain("absolute-error", "subtract:c abs mean", "f64"),
    Chain("distance", "subtract:row square sum sqrt", shape="Nx6-16", axes=(1,)),
    Chain("log-sum-exp", "exp sum log", shape="Nx300-900", axes=(1,)),
    Chain("deviation", "subtract:row square mean add:scalar sqrt", shape="Nx17-50", axes=(0,)),
]
