"""What the device was doing: its clock, its power, and the work that a joule buys."""

from __future__ import annotations

import re
from typing import Iterator

from clgauge.report import query
from clgauge.report.caveats import is_throttled
from clgauge.report.chart import Advice, Bars, Chart
from clgauge.report.figure import Figure, exceeds
from clgauge.report.summary import joule_unit
from clgauge.report.user_cases import quoted
from clgauge.results import Case, Outcome, Run
from clgauge.text import counted, percent, quantity, times

_MOST_BARS = 12
_STEADY = 0.98  # Of the highest clock.
# Bars share an axis only if their work is alike.
_KINDS = (("arithmetic", "Operations", ("FLOP/J", "OP/J")), ("bytes", "Bytes", ("B/J",)),
          ("items", "Calls and launches", ("items/J", "kernels/J")))


def charts(run: Run) -> Iterator[Chart]:
    cases = run.having(Outcome.MEASURED)
    yield from _clock(cases)
    if watts := _leaders(cases, "watts"):
        name, top = query.highest(watts)
        yield Bars("power", "Power", "W",
                   [Advice(f"The highest draw is {quantity(top, 'W')}, in {quoted(name)}.")],
                   watts, notes=_idleness(watts))
    for slug, work, units in _KINDS:
        if yields := _leaders([case for case in cases if joule_unit(case) in units],
                              "work_per_joule"):
            yield Bars(f"energy-{slug}", f"{work} for each joule", units[0],
                       [_energy_advice(yields)], yields,
                       {name: joule_unit(each.case) for name, each in yields.items()},
                       _idleness(yields))


def _clock(cases: list[Case]) -> Iterator[Chart]:
    clocks = {case.name: Figure(mhz * 1e6, case) for case in cases
              if (mhz := query.figure(case, "clock_mhz"))}
    if not clocks:
        return
    fastest, top = query.highest(clocks)
    low = sorted((name for name in clocks if clocks[name] < _STEADY * top),
                 key=clocks.__getitem__)
    advice = (f"The clock was within {percent(1 - _STEADY)} of {quantity(top, 'Hz')} wherever it "
              "was read.")
    if low:
        advice = (f"The clock was below its {quantity(top, 'Hz')} in {counted(len(low), 'case')} "
                  f"of {len(clocks):,}, and fell to {percent(clocks[low[0]] / top)} of that in "
                  f"{quoted(low[0])}.")
    elif throttled := [case for case in cases if is_throttled(case)]:
        advice = (f"The clock read within {percent(1 - _STEADY)} of {quantity(top, 'Hz')}, but "
                  f"readings lag: it may have been lower in {quoted(throttled[0].name)}, which ran "
                  "throttled.")
    shown = [fastest, *low[:_MOST_BARS - 1]] if low else []
    yield Bars("clock", "Clock", "Hz", [Advice(advice)], {name: clocks[name] for name in shown},
               pale=[fastest])


def _leaders(cases: list[Case], counter: str) -> dict[str, Figure]:
    """The highest few, with one for all the widths and sizes of a kernel."""
    figures = sorted(filter(None, (query.figure(case, counter) for case in cases)), reverse=True)
    by_kernel: dict[str, Figure] = {}
    for figure in figures:
        by_kernel.setdefault(re.sub(r"/\w+:[^/]*|(?<=[a-z]{3})\d+\b", "", figure.case.name), figure)
    return {figure.case.name: figure for figure in list(by_kernel.values())[:_MOST_BARS]}


def _idleness(figures: dict[str, Figure]) -> dict[str, str]:
    return {name: quoted(figure.case.warnings["partly_idle"]) or "partly idle"
            for name, figure in figures.items() if "partly_idle" in figure.case.warnings}


def _energy_advice(yields: dict[str, Figure]) -> Advice:
    # A device that idled between launches was charged for that too.
    busy = {name: each for name, each in yields.items() if name not in _idleness(yields)}
    (best, top), (worst, bottom) = query.highest(busy or yields), query.lowest(busy or yields)
    text = f"{quoted(best)} gets {quantity(top, joule_unit(top.case))}"
    if busy and exceeds(top, bottom, 1.2):
        text += f", {times(top / bottom)} as much as {quoted(worst)}"
    return Advice(f"{text}.")
