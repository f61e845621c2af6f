"""The contenders' processes, which run only while they answer a request."""

from __future__ import annotations

import os
import signal
import subprocess
from multiprocessing import Pipe
from typing import Any

from .arena import Arena
from .install import CACHE, Settings, launcher

PATIENCE_SECONDS = 180


class ContenderError(Exception):
    """A contender raised, died, hung or gave a wrong result."""


class Process:
    """One contender's worker. It is stopped when idle, since thread pools spin after a call."""

    def __init__(self, name: str, arena: Arena, settings: Settings) -> None:
        self._name, self._arena, self._settings = name, arena, settings
        self._log = CACHE / f"{name}.log"
        self._start()

    def _start(self) -> None:
        python, variables = launcher(self._name, self._settings)
        self._connection, theirs = Pipe()
        descriptors = [self._arena.descriptor, theirs.fileno()]
        with theirs, self._log.open("w") as log:
            self._child = subprocess.Popen(
                [python, "-m", "ndbench.worker", self._name, *map(str, descriptors)],
                env=variables,
                cwd=CACHE,
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def ask(self, request: str, *args: object) -> Any:
        """Calls a method of `worker.Host`. A worker that was lost is started afresh."""
        if self._child.poll() is not None:
            self._start()
        self._child.send_signal(signal.SIGCONT)
        try:
            self._connection.send_bytes(self._arena.dumps((request, *args)))
            if not self._connection.poll(PATIENCE_SECONDS):
                raise TimeoutError
            succeeded, reply = self._arena.loads(self._connection.recv_bytes())
        except (EOFError, OSError) as error:
            self.close()
            fate = "hung" if isinstance(error, TimeoutError) else "died"
            raise ContenderError(f"{fate}, see {self._log}") from error
        self._child.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if not succeeded:
            raise ContenderError(reply)
        return reply

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
