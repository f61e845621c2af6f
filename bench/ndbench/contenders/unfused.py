"""ndexec running a chain one call at a time, in place where it can."""

from __future__ import annotations

from collections.abc import Iterator

from ..task import Task
from . import Call, ndexec

VERSION = ndexec.VERSION


def calls(task: Task) -> Iterator[Call]:
    yield ndexec.loop([call for step in task.steps for call in ndexec.executioner(step)])
