"""One module a contender, each loaded in a process of its own.

A module has a `VERSION`, and `calls(task)`, which yields each way that it has of doing the task;
the fastest counts. A call returns its result, a list of them, or None if it wrote the task's
outputs. `to_numpy` converts a result where `numpy.asarray` cannot.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Call = Callable[[], object]

THREADS = int(os.environ["OMP_NUM_THREADS"])


@dataclass
class NativeLoop:
    """A call that can be repeated without returning to Python."""

    repeat: Callable[[int], object]
    result: Call = lambda: None

    def __call__(self) -> object:
        self.repeat(1)
        return self.result()


def in_turn(steps: Sequence[Call]) -> Call:
    def run() -> object:
        for step in steps:
            result = step()
        return result

    return run
