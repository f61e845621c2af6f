"""Results as text, as a Markdown table and as a chart."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

from .results import BESIDE, Result, Saved

WORST_ROWS = 3
WORST_SWEEP_ROWS = 40


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scale, unit = (
        (1e3, "ms") if seconds >= 1e-3 else (1e6, "us") if seconds >= 1e-6 else (1e9, "ns")
    )
    return f"{seconds * scale:.1f} {unit}"


def header(width: int) -> str:
    return f"{'row':{width}} {'ndexec':>9} {'stream':>9}  {'fastest peer':20} {'ratio':>7}  shape"


def line(result: Result, width: int) -> str:
    ours, stream, rival = (
        _duration(result.seconds.get(n)) for n in ("ndexec", "stream", result.rival)
    )
    times = f"{result.name:{width}} {ours:>9} {stream:>9}  {result.rival:10} {rival:>9}"
    if result.error:
        return f"{times}  FAILED: {result.error}"
    notes = [f"{name} {result.ratio_to(name):.2f}x" for name in BESIDE if name in result.seconds]
    notes += ["at the limit"] * result.at_limit
    shape = "x".join(map(str, result.shape))
    return "  ".join([f"{times} {result.ratio:6.2f}x", shape, *notes])


def _by_group(results: Iterable[Result]) -> dict[str, list[Result]]:
    """The rows that ran, worst first."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if not result.error:
            groups.setdefault(result.group, []).append(result)
    return {group: sorted(rows, key=lambda row: row.ratio) for group, rows in groups.items()}


def _mean(rows: list[Result]) -> float:
    return geometric_mean(row.ratio for row in rows)


def _beside(rows: list[Result]) -> list[str]:
    notes = []
    for name in BESIDE:
        for size in ("1MB", "100MB"):
            there = [row for row in rows if name in row.seconds and row.name.endswith(f"/{size}")]
            if there:
                mean = geometric_mean(row.ratio_to(name) for row in there)
                notes.append(f"{mean:.2f}x {name} at {size}")
    return notes


def summary(results: list[Result], width: int) -> str:
    lines = []
    for group, rows in _by_group(results).items():
        short = [row for row in rows if not row.at_limit]
        figures = [f"{_mean(rows):.2f}x over {len(rows)} rows", *_beside(rows)]
        lines += ["", f"{group}: {', '.join(figures)}; {len(rows) - len(short)} at the limit."]
        worst = short[: WORST_SWEEP_ROWS if group.startswith("sweep") else WORST_ROWS]
        lines += ["Worst of the others:"] * bool(worst) + [line(row, width) for row in worst]
    failed = [result for result in results if result.error]
    if failed:
        lines += ["", f"{len(failed)} rows FAILED and are in no figure."]
    return "\n".join(lines)


def markdown(saved: Saved) -> str:
    lines = [
        "| Group | Rows | Geometric mean | At the limit | Worst of the others | Its ratio |",
        "| --- | ---: | ---: | ---: | --- | ---: |",
    ]
    notes = []
    for group, rows in _by_group(saved.rows.values()).items():
        short = [row for row in rows if not row.at_limit]
        worst = f"`{short[0].name}` | {short[0].ratio:.2f}x {short[0].rival}" if short else "- | -"
        at_limit = len(rows) - len(short)
        lines.append(f"| {group} | {len(rows)} | {_mean(rows):.2f}x | {at_limit} | {worst} |")
        notes += [f"{group}: {', '.join(_beside(rows))}."] * bool(_beside(rows))
    reused = sum(row.reused for row in saved.rows.values())
    failed = sum(bool(row.error) for row in saved.rows.values())
    notes += [f"{reused} rows compare with peer times from an earlier run."] * bool(reused)
    notes += [f"{failed} rows failed and are in no figure."] * bool(failed)
    rule = (
        "A ratio is the fastest peer's time over ours (with no peer, the streaming loop's). "
        "A row within 10% of the streaming loop is at the limit."
    )
    setup = "; ".join(f"{name}: {value}" for name, value in saved.setup.items())
    return "\n\n".join(["\n".join(lines), rule, *notes, f"{setup}."])


def chart(saved: Saved, path: Path) -> None:
    """One line a group: a dot for each row, and a bar at the geometric mean."""
    import matplotlib  # Slow to import, and only this needs it.
    from matplotlib.figure import Figure

    groups = _by_group(row for row in saved.rows.values() if row.peers)
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ndexec", "font.size": 9})
    figure = Figure(figsize=(7, 0.9 + 0.32 * len(groups)), layout="constrained")
    plot = figure.subplots()
    placed = [(row, level) for level, rows in enumerate(groups.values()) for row in rows]
    for size, shift, colour in (("1MB", -0.13, "#4c78a8"), ("100MB", 0.13, "#f58518")):
        dots = [
            (row.ratio, level + shift) for row, level in placed if row.name.endswith(f"/{size}")
        ]
        ratios, levels = [ratio for ratio, _ in dots], [level for _, level in dots]
        plot.plot(ratios, levels, "o", color=colour, alpha=0.6, ms=4, mew=0, label=size)
    means = [_mean(rows) for rows in groups.values()]
    plot.plot(means, range(len(groups)), "|", color="black", ms=16, mew=2, label="geometric mean")
    plot.axvline(1, color="grey", linewidth=0.8)
    plot.set_xscale("log", base=2)
    plot.set_xlim(min(0.5, plot.get_xlim()[0]), 2 ** math.ceil(math.log2(plot.get_xlim()[1])))
    plot.xaxis.set_major_formatter("{x:g}x")
    plot.set_xlabel("The fastest peer's time over ndexec's")
    plot.set_yticks(range(len(groups)), [f"{g}  {m:.1f}x" for g, m in zip(groups, means)])
    plot.set_ylim(len(groups) - 0.5, -0.5)
    plot.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None})
