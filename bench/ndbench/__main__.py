"""The command line of bench/run."""

from __future__ import annotations

import argparse
import os
import random
import re
import sys
from pathlib import Path

from . import groups, report
from .groups import sweep, views
from .install import CACHE, ROOT, Settings, build_library, cpu_field
from .measure import Bench, Plan
from .results import Result, Saved
from .rows import SIZES, Row


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Times ndexec beside its peers and a streaming loop. "
        f"Groups: {', '.join(groups.CASES)}. Those of sweep and views run only if the filter "
        "names them.",
    )
    add = parser.add_argument
    add("filter", nargs="?", default="", help="a regular expression, searched for in row names")
    add("--library", type=Path, help="time this libndexec.so, and build none")
    add("--seed", type=int, default=1, help="draws the shapes, values and samples (default: 1)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every contender")
    add("--size", choices=SIZES, help="only rows of 1 MB, 100 MB or (in the sweep) 64 elements")
    add("--simd", choices=["native", "avx2"], default="native", help="caps every contender")
    add("--full", action="store_true", help="every case at 100 MB, not only a sample")
    add("--sample", type=int, metavar="N", help="draw N of the matching rows")
    add("--list", action="store_true", help="print the rows' names and stop")
    add(
        "--reuse-peers",
        action="store_true",
        help="for tuning: take peers' times from the saved results, and check small rows only",
    )
    add("--check-peers", action="store_true", help="also compare the peers' results with NumPy's")
    add("--torch-compile", action="store_true", help="time torch.compile beside the fused rows")
    add("--results", type=Path, help="the JSON file (default: in the cache, named by the options)")
    add("--report", action="store_true", help="print the saved results as Markdown, and chart them")
    add("--chart", type=Path, default=ROOT / "docs/speed.svg", help="default: docs/speed.svg")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    if options.library and not options.library.is_file():
        parser.error(f"--library {options.library} is not a file")
    try:
        options.filter = re.compile(options.filter)
    except re.error as error:
        parser.error(f"the filter is no regular expression: {error}")
    name = f"seed{options.seed}-threads{options.threads}-{options.simd}.json"
    options.results = options.results or CACHE / "results" / name
    return options


def choose_rows(options: argparse.Namespace, library: Path) -> list[Row]:
    rows = groups.rows(options.seed, options.full)
    if "sweep" in options.filter.pattern:
        rows += sweep.rows(library)
    if "views" in options.filter.pattern:
        rows += views.rows(options.seed)
    rows = [r for r in rows if options.filter.search(r.name) and options.size in (None, r.size)]
    if options.sample is not None and options.sample < len(rows):
        drawn = random.Random(options.seed).sample(range(len(rows)), max(0, options.sample))
        rows = [rows[position] for position in sorted(drawn)]
    if not rows:
        sys.exit("No row matches. `bench/run --list` names them all.")
    return rows


def run(rows: list[Row], bench: Bench) -> list[Result]:
    width, digits = max(len(row.name) for row in rows), len(str(len(rows)))
    results = []
    try:
        bench.start(rows)
        print(" " * (2 * digits + 2) + report.header(width))
        for number, row in enumerate(rows, 1):
            results.append(bench.measure(row))
            print(f"{number:{digits}}/{len(rows)} {report.line(results[-1], width)}", flush=True)
    finally:
        bench.close()
        print(report.summary(results, width))
    return results


def main() -> None:
    options = parse_options()
    saved = Saved.load(options.results)
    if options.report:
        saved.rows = {name: row for name, row in saved.rows.items() if options.filter.search(name)}
        if not saved.rows:
            sys.exit(f"{options.results} holds no such results: run the benchmark first.")
        print(report.markdown(saved))
        report.chart(saved, options.chart)
        return
    library = (options.library or build_library()).resolve()
    rows = choose_rows(options, library)
    if options.list:
        print("\n".join(row.name for row in rows))
        return
    saved.setup.update(
        cpu=cpu_field("model name"), threads=str(options.threads), seed=str(options.seed)
    )
    plan = Plan(options.seed, options.reuse_peers, options.check_peers, options.torch_compile)
    try:
        results = run(rows, Bench(Settings(library, options.threads, options.simd), plan, saved))
    finally:
        saved.save(options.results)
        print(f"Saved in {options.results}", file=sys.stderr)
    sys.exit(any(result.error for result in results))


if __name__ == "__main__":
    main()
