"""The process that hosts one contender: `python -m ndbench.worker NAME ARENA_FD SOCKET_FD`."""

from __future__ import annotations

import ctypes
import importlib
import math
import signal
import sys
import time
import traceback
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from .arena import Arena
from .contenders import Call, NativeLoop
from .task import Task

PR_SET_PDEATHSIG = 1
SAMPLE_SECONDS = 300e-6
"""Short calls are timed in batches of about this length."""
BUDGET_SECONDS = 0.03
MIN_SAMPLES = 4
SLOW_CALL_SECONDS = 0.1
"""Calls this long vary little, so two samples are enough."""


def batch_seconds(call: Call, times: int) -> float:
    start = time.perf_counter()
    if isinstance(call, NativeLoop):
        call.repeat(times)
    else:
        for _ in range(times):
            call()
    return (time.perf_counter() - start) / times


def call_seconds(call: Call, to_beat: float) -> float:
    """The lower quartile of repeated calls, or a rougher time once it is far from `to_beat`."""
    first = batch_seconds(call, 1)
    if first > 4 * to_beat + SLOW_CALL_SECONDS:
        return first
    samples = [batch_seconds(call, 1)]
    if min(first, samples[0]) > 2 * to_beat + BUDGET_SECONDS / 10:
        return min(first, samples[0])
    times = math.ceil(SAMPLE_SECONDS / samples[0])
    enough = 2 if samples[0] > SLOW_CALL_SECONDS else MIN_SAMPLES
    start = time.perf_counter()
    while True:
        budget = BUDGET_SECONDS / 3 if min(samples) > 2 * to_beat else BUDGET_SECONDS
        if len(samples) >= enough and time.perf_counter() - start > budget:
            return sorted(samples)[(len(samples) - 1) // 4]
        samples.append(batch_seconds(call, times))


class Host:
    """The requests that a worker answers."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._contender = importlib.import_module(f"ndbench.contenders.{name}")
        self._calls: list[Call] = []

    def version(self) -> str:
        return str(self._contender.VERSION)

    def prepare(self, task: Task) -> int:
        """Returns how many ways the contender has of doing the task."""
        self._task = task
        if task.kind == "table" and self._name not in ("ndexec", "stream"):
            task = replace(task, kind=task.params["kind"])
        self._calls = list(self._contender.calls(task))
        return len(self._calls)

    def run(self, way: int) -> None:
        """Makes one call, and leaves its results in the task's outputs."""
        result = self._calls[way]()
        if result is None:
            return
        to_numpy = getattr(self._contender, "to_numpy", np.asarray)
        parts = [to_numpy(part) for part in (result if isinstance(result, list) else [result])]
        if len(parts) > len(self._task.outputs):  # Partitions lie end to end in one output.
            parts = [np.concatenate([part.ravel() for part in parts])]
        for output, part in zip(self._task.outputs, parts):
            output[...] = part.reshape(output.shape)

    def time(self, to_beat: float) -> float:
        """Returns the seconds that the fastest way takes."""
        best = math.inf
        while self._calls:
            best = min(best, call_seconds(self._calls.pop(0), min(best, to_beat)))
        return best


def main() -> None:
    # A stopped process cannot notice that the harness has gone.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    name, arena, connection = sys.argv[1], Arena(int(sys.argv[2])), Connection(int(sys.argv[3]))
    host = Host(name)
    while True:
        request, *args = arena.loads(connection.recv_bytes())
        reply: tuple[bool, Any]
        try:
            reply = True, getattr(host, request)(*args)
        except Exception as error:
            traceback.print_exc()
            reply = False, f"{type(error).__name__}: {error}".splitlines()[0]
        connection.send_bytes(arena.dumps(reply))


if __name__ == "__main__":
    main()
