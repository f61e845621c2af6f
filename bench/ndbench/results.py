"""Measured rows, and the JSON file that gathers them over runs."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

LIMIT_MARGIN = 1.1
BESIDE = ("unfused", "compiled")
"""Contenders that are reported beside the peers, but are not among them."""


@dataclass
class Result:
    name: str
    shape: list[int]
    seconds: dict[str, float] = field(default_factory=dict)
    """By contender. A peer that was clearly not the fastest has a rough time, or none."""
    reused: bool = False
    """The peers' times come from an earlier run."""
    error: str | None = None

    @property
    def group(self) -> str:
        group = self.name.split("/")[0]
        return group if self.peers else f"{group}, no peer"

    @property
    def peers(self) -> dict[str, float]:
        others = ("ndexec", "stream", *BESIDE)
        return {name: time for name, time in self.seconds.items() if name not in others}

    @property
    def rival(self) -> str:
        """The fastest peer, or the streaming loop where there is none."""
        return min(self.peers, key=self.seconds.__getitem__, default="stream")

    @property
    def ratio(self) -> float:
        return self.ratio_to(self.rival)

    def ratio_to(self, contender: str) -> float:
        return self.seconds[contender] / self.seconds["ndexec"]

    @property
    def at_limit(self) -> bool:
        return self.seconds["ndexec"] <= LIMIT_MARGIN * self.seconds.get("stream", -math.inf)


@dataclass
class Saved:
    """The latest result of each row, for one seed, thread count and SIMD cap."""

    setup: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Result] = field(default_factory=dict)

    @staticmethod
    def load(path: Path) -> Saved:
        if not path.exists():
            return Saved()
        data = json.loads(path.read_text())
        return Saved(data["setup"], {name: Result(**row) for name, row in data["rows"].items()})

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")
