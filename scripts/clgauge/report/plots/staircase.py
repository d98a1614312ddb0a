"""Bandwidth and latency over the size of the working set, which shows the cache levels."""

from __future__ import annotations

from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Axis, Chart, Curve, Lines
from clgauge.report.phrases import run_more
from clgauge.results import Run
from clgauge.text import duration, quantity, size, times

_STEP = 1.3  # Speeds that differ by less than this are on one level.


def charts(run: Run) -> Iterator[Chart]:
    for curve in query.curves(run, f"bandwidth/(cache)/bytes:{query.NUMBER}",
                              "bytes_per_second").values():
        yield Lines("cache", "Bandwidth by working set", "B/s", _bandwidth_advice(curve),
                    "working set", {"": curve}, Axis.BYTES)
    for curve in query.curves(run, f"latency/(memory)/bytes:{query.NUMBER}", "seconds").values():
        yield Lines("latency", "Latency by working set", "s", _latency_advice(curve),
                    "working set", {"": curve}, Axis.BYTES)


def _level_ends(speed: Curve) -> list[float]:
    """The last size before each lasting drop in speed. A drop over several sizes counts once."""
    sizes = list(speed)
    ends = []
    falling = False
    level = 0.0
    for index, x in enumerate(sizes[:-1]):
        # Held against the level's best, so that a gradual slope counts too.
        level = speed[x] if falling else max(level, speed[x])
        drops = level > _STEP * max(speed[later] for later in sizes[index + 1:])
        if drops and not falling:
            ends.append(x)
        falling = drops
    return ends


def _steps(ends: list[float]) -> str:
    *first, last = map(size, ends)
    return f"{', '.join(first)} and {last}" if first else last


def _flat(curve: Curve, cases: str) -> str:
    if len(curve) < 4:
        return run_more(cases, "the cache sizes")
    return "; these sizes show no cache step, so blocking gains little."


def _bandwidth_advice(curve: Curve) -> str:
    largest, ends = max(curve), _level_ends(curve)
    beyond = f"{quantity(curve[largest], 'B/s')} at {size(largest)}"
    if not ends:
        return f"Reads reach {beyond}{_flat(curve, 'bandwidth/cache')}"
    return (f"Bandwidth steps down after {_steps(ends)}. Block your data to {size(ends[0])}: it "
            f"is read {times(curve[ends[0]] / curve[largest])} faster than the {beyond}.")


def _latency_advice(curve: Curve) -> str:
    largest, ends = max(curve), _level_ends({x: 1 / y for x, y in curve.items()})
    beyond = f"{duration(curve[largest])} at {size(largest)}"
    if not ends:
        return f"A dependent load takes {beyond}{_flat(curve, 'latency/memory')}"
    return (f"Latency steps up after {_steps(ends)}. Keep linked structures within "
            f"{size(ends[0])}: a load takes {duration(curve[ends[0]])} there, and {beyond}.")
