"""The runtime's own costs: compiling and launching."""

from __future__ import annotations

from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Bars, Chart, Stacks
from clgauge.report.phrases import gain
from clgauge.results import Run
from clgauge.text import digits, duration, percent

_STAGES = {"build": "build_ns", "kernel creation": "create_ns", "first launch": "first_launch_ns"}
_COLD = "source/serial"


def charts(run: Run) -> Iterator[Chart]:
    stages = {name: [query.figure(case, counter) * 1e-9 for counter in _STAGES.values()]
              for (name,), case in query.matching(run, "compile/(.+)")}
    stages = {name: seconds for name, seconds in stages.items() if any(seconds)}
    if stages:
        yield Stacks("compile-stages", "Compile stages", "s", _stage_advice(stages),
                     list(_STAGES), stages)
    rates = query.values(run, "compile/(.+)", "kernels_per_second")
    if rates:
        yield Bars("compile", "Kernels compiled per second", "/s", _compile_advice(rates), rates)
    launches = query.values(run, "latency/(launch|dispatch)", "seconds")
    if launches:
        name, cost = query.highest(launches)
        what = "A launch and its wait cost" if name == "launch" else "A dispatch costs"
        yield Bars("launch", "Launch latency", "s",
                   f"{what} {duration(cost)}: give a kernel {duration(10 * cost)} of work or "
                   "more to keep that under a tenth.", launches)


def _stage_advice(stages: dict[str, list[float]]) -> str:
    name = _COLD if _COLD in stages else next(iter(stages))
    shares = {stage: seconds / sum(stages[name]) for stage, seconds in zip(_STAGES, stages[name])}
    deferred = 1 - shares["build"]
    if deferred < 0.2:
        return (f"The build is {percent(shares['build'])} of the time in {name}, so building "
                "ahead of time hides nearly all of it.")
    return (f"In {name}, {percent(deferred)} of the time comes after the build: launch each "
            "kernel once before its speed matters.")


def _compile_advice(rates: dict[str, float]) -> str:
    if _COLD not in rates or len(rates) == 1:
        name, top = query.highest(rates)
        return f"{name} readies {digits(top)} kernels a second."
    sentences = []
    for names, action, verdict in (
            (("source/threaded", "source/async"), "Build in parallel", "Parallel builds gain"),
            (("binary/serial",), "Save binaries", "Saved binaries gain"),
            (("source/cached",), "Keep the driver's cache", "The driver's cache gains")):
        measured = {name: rates[name] for name in names if name in rates}
        if measured:
            name, top = query.highest(measured)
            sentences.append(f"{action}: {name} gives {gain(top / rates[_COLD])} {_COLD}."
                             if top > 1.2 * rates[_COLD] else f"{verdict} little here.")
    name, top = query.highest(rates)
    return " ".join(sentences) or f"The best is {name}, at {digits(top)} kernels a second."
