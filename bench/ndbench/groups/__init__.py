"""The rows, a module for each group."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..rows import Case, Row
from . import boolean, elementwise, fused, padding, partition, reduce, segment, sort, sparse

CASES: dict[str, Sequence[Case]] = {
    "bool": boolean.CASES,
    "partition": partition.CASES,
    "reduce": reduce.CASES,
    "segment": segment.CASES,
    "sparse": sparse.CASES,
    "padding": padding.CASES,
    "map": elementwise.CASES,
    "sort": sort.CASES,
    "fused": fused.CASES,
}
LARGE_ROWS = 16
"""The most rows at 100 MB in a group. They take nearly all of a run's time."""


def rows(seed: int, full: bool) -> list[Row]:
    """Every case at 1 MB, and at 100 MB an evenly spaced sample that moves with the seed."""
    chosen = []
    for group, cases in CASES.items():
        spacing = 1 if full else math.ceil(len(cases) / LARGE_ROWS)
        for position, case in enumerate(cases):
            chosen.append(Row(group, case, "small"))
            if (position + seed) % spacing == 0:
                chosen.append(Row(group, case, "large"))
    return chosen
