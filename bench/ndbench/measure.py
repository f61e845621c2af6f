"""Checks and times rows, with all contenders taking turns on each."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from . import reference
from .arena import Arena
from .install import Settings
from .processes import ContenderError, Process
from .results import BESIDE, Result, Saved
from .rows import Row
from .task import Task

OURS = ("ndexec", "unfused")
HOPELESS_FACTOR = 4
CALL_OVERHEAD_SECONDS = 200e-6
REMATCHES = 2
"""Further turns for ndexec and the fastest peer, as a shared machine slows single turns."""


@dataclass(frozen=True)
class Plan:
    seed: int
    reuse_peers: bool
    check_peers: bool
    torch_compile: bool


class Bench:
    def __init__(self, settings: Settings, plan: Plan, saved: Saved) -> None:
        self._settings, self._plan, self._saved = settings, plan, saved
        self._arena = Arena.create()
        self._processes: dict[str, Process] = {}

    def start(self, rows: Iterable[Row]) -> None:
        """Starts the contenders of these rows together, and waits until all are idle."""
        names = sorted({name for row in rows for name in self._contenders(row)})
        print(f"Starting {', '.join(names)}", file=sys.stderr)
        for name in names:
            self._processes[name] = Process(name, self._arena, self._settings)
        for name, process in self._processes.items():
            try:
                self._saved.setup[name] = process.ask("version")
            except ContenderError as error:
                sys.exit(f"{name} did not start: {error}")

    def close(self) -> None:
        for process in self._processes.values():
            process.close()

    def measure(self, row: Row) -> Result:
        task = row.task(self._arena, self._plan.seed)
        result = Result(row.name, list(task.x.shape))
        earlier = self._reusable(row)
        if earlier:
            result.seconds, result.reused = earlier.peers, True
        contenders = [name for name in self._contenders(row) if not self._hopeless(row, name)]
        for name in self._turns(contenders, result):
            if task.in_place and result.seconds:  # The last contender has changed the input.
                task = row.task(self._arena, self._plan.seed)
            is_peer = name in row.case.peers and name not in BESIDE
            to_beat = min(result.peers.values(), default=math.inf) if is_peer else math.inf
            try:
                ways = self._processes[name].ask("prepare", task)
                if name not in result.seconds and self._is_checked(row, task, name):
                    self._check(task, name, ways)
                if ways:
                    seconds = self._processes[name].ask("time", to_beat)
                    result.seconds[name] = min(seconds, result.seconds.get(name, math.inf))
            except ContenderError as error:
                if name in OURS:
                    result.error = result.error or f"{name}: {error}"
                elif task.kind != "table":  # The sweep tries dtypes that peers refuse.
                    print(f"{row.name}: left out {name}: {error}", file=sys.stderr)
        if row.case.peers and not result.peers and task.kind != "table":
            result.error = result.error or "no peer ran"
        self._saved.rows[row.name] = result
        return result

    @staticmethod
    def _turns(contenders: list[str], result: Result) -> Iterator[str]:
        yield from contenders
        if result.peers and not result.error:
            finalists = [name for name in contenders if name in (*OURS, result.rival)]
            yield from finalists * REMATCHES

    def _reusable(self, row: Row) -> Result | None:
        earlier = self._saved.rows.get(row.name)
        return earlier if self._plan.reuse_peers and earlier and earlier.peers else None

    def _contenders(self, row: Row) -> list[str]:
        peers = [
            name
            for name in row.case.peers
            if (name in OURS or not self._reusable(row))
            and (name != "compiled" or self._plan.torch_compile)
        ]
        # Memory bandwidth drifts, so we run between the streaming loop and the likeliest winner.
        return ["stream", "ndexec", *peers]

    def _hopeless(self, row: Row, name: str) -> bool:
        """Whether a peer lost at 1 MB by more than its threads and its overhead could explain."""
        small = self._saved.rows.get(replace(row, size="small").name)
        if row.size != "large" or small is None or name not in small.peers:
            return False
        bar = HOPELESS_FACTOR * self._settings.threads * small.seconds[small.rival]
        return small.seconds[name] > bar + CALL_OVERHEAD_SECONDS

    def _is_checked(self, row: Row, task: Task, name: str) -> bool:
        if name == "stream" or task.kind == "table":
            return False
        if name in OURS:
            # NumPy takes far longer over a large row than timing us does.
            return row.size != "large" or not self._reusable(row)
        # torch.compile has been seen to leave z as it was.
        return self._plan.check_peers or name == "compiled"

    def _check(self, task: Task, name: str, ways: int) -> None:
        for way in range(ways):
            wanted = reference.expected(task)
            reference.spoil_outputs(task)
            spoiled = [z.tobytes() for z in task.outputs]
            self._processes[name].ask("run", way)
            problem = reference.mismatch(task, wanted)
            if problem and spoiled == [z.tobytes() for z in task.outputs]:
                raise ContenderError("it wrote nothing")
            if problem and name in OURS:
                raise ContenderError(problem)
            if problem:  # A peer that rounds badly still competes.
                print(f"{name}, way {way}: {problem}", file=sys.stderr)
