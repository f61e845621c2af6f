"""Caffe2, as nets of one operator that repeat in C++ and keep their outputs between runs.

Inputs are copied into its workspace, on ordinary pages like the arena's.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from caffe2.python import core, workspace

from ..task import Task
from . import THREADS, Call, NativeLoop

VERSION = torch.__version__
workspace.GlobalInit(["caffe2", f"--caffe2_omp_num_threads={THREADS}"])

REDUCERS = {"logsumexp": "LogSumExp", "logmeanexp": "LogMeanExp"}


def _net(task: Task, operator: str, inputs: Sequence[str], **arguments: Any) -> Call:
    present = [name for name in inputs if name in task.inputs]
    outputs = [f"z{number}" for number in range(len(task.outputs))]
    workspace.ResetWorkspace()
    for name in present:
        workspace.FeedBlob(name, task.inputs[name])
    net = core.Net("row")
    # PadEmptySamples alone has the lengths first.
    order = -1 if operator == "PadEmptySamples" else 1
    net.Proto().op.append(core.CreateOperator(operator, present, outputs[::order], **arguments))
    workspace.CreateNet(net)
    return NativeLoop(
        lambda times: workspace.RunNet(net.Name(), times),
        lambda: [workspace.FetchBlob(name) for name in outputs],
    )


def calls(task: Task) -> Iterator[Call]:
    kind, reducer = task.kind, REDUCERS.get(task.op, task.op.title())
    if kind in ("add_padding", "remove_padding", "gather_padding"):
        start, end = task.params["widths"]
        operator, inputs = kind.title().replace("_", ""), ["x", "lengths", "row"]
        yield _net(task, operator, inputs, padding_width=start, end_padding_width=end)
    elif kind == "pad_empty_samples":
        yield _net(task, "PadEmptySamples", ["lengths", "x"])
    elif kind in ("range", "sorted"):
        yield _net(task, f"SortedSegmentRange{reducer}", ["x", "ids"])
    elif kind == "range_gradient":
        yield _net(task, f"SortedSegmentRange{reducer}Gradient", ["x", "y", "dy", "ids"])
    elif kind == "unsorted":
        yield _net(task, f"UnsortedSegment{reducer}", ["x", "ids"], num_segments=len(task.z))
    elif kind == "lengths":
        yield _net(task, f"Lengths{reducer}", ["x", "lengths"])
