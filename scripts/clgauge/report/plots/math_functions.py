"""The built-in math functions: a bar for the speed of each, with its error beside it."""

from __future__ import annotations

import re
from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Advice, Bars, Chart
from clgauge.report.figure import Figure, at_most, exceeds
from clgauge.report.phrases import gain, listed
from clgauge.report.user_cases import quoted
from clgauge.results import Run
from clgauge.text import digits, percent, quantity, times

_WORTH_AN_ERROR = 1.2


def charts(run: Run) -> Iterator[Chart]:
    by_type = {kind: query.values(run, rf"math/(\w+)/{kind}", "items_per_second")
               for kind in ("float", "double", "half")}
    for kind, rates in by_type.items():
        if not rates:
            continue
        order = list(dict.fromkeys(map(_precise, rates)))
        rates = dict(sorted(rates.items(), key=lambda item: order.index(_precise(item[0]))))
        advice = [*_native_advice(rates), *_against_float(kind, rates, by_type["float"]),
                  _cost_advice(rates)]
        yield Bars(f"math-{kind}", f"Math calls in {kind}", "calls/s", advice,
                   rates, notes={name: _error(rate) for name, rate in rates.items()},
                   pale=[name for name in rates if name != _precise(name)])


def _precise(name: str) -> str:
    """The function of which this may be a quicker and rougher form."""
    return re.sub("^(native|half)_", "", name).replace("powr", "pow")


def _error(rate: Figure) -> str:
    ulp = rate.case.counters.get("max_ulp")
    return "? ulp" if ulp is None else f"{digits(ulp)} ulp"


def _domain(rate: Figure) -> str:
    """A native function's error has no bound outside the range that was tried."""
    spans = [f"{quoted(name)} from {low:g} to {high:g}"
             for name, (low, high) in rate.case.input_ranges.items()]
    return f" That is for {listed(spans)}." if spans else ""


def _native_advice(rates: dict[str, Figure]) -> Iterator[Advice]:
    pairs = {name: (rate, rates[_precise(name)]) for name, rate in rates.items()
             if name.startswith("native_") and _precise(name) in rates}
    gains = {name: native / precise for name, (native, precise) in pairs.items()
             if exceeds(native, precise, _WORTH_AN_ERROR)}
    if gains:
        name, ratio = query.highest(gains)
        yield Advice(f"Where an error of {_error(rates[name])} will do, use {name}: it gives "
                     f"{gain(ratio)} {_precise(name)}, which errs by {_error(pairs[name][1])}."
                     f"{_domain(rates[name])}", ratio)
        if others := [other for other in gains if other != name]:
            yield Advice(f"There is also a gain in {listed(others)}.")
    if idle := [name for name, pair in pairs.items() if at_most(*pair, _WORTH_AN_ERROR)]:
        yield Advice(f"There is little to gain from {listed(idle, 'or')}.")


def _against_float(kind: str, rates: dict[str, Figure],
                   floats: dict[str, Figure]) -> Iterator[Advice]:
    shared = {name: rate / floats[name] for name, rate in rates.items() if name in floats}
    if slower := {name: ratio for name, ratio in shared.items()
                  if exceeds(floats[name], rates[name], 1.2)}:
        name, share = query.lowest(slower)
        yield Advice(f"In {kind}, {name} runs at {percent(share)} of its rate in float.", 1 / share)
    if faster := {name: ratio for name, ratio in shared.items()
                  if exceeds(rates[name], floats[name], 1.2)}:
        name, ratio = query.highest(faster)
        yield Advice(f"In {kind}, {name} gives {gain(ratio)} float.", ratio)


def _cost_advice(rates: dict[str, Figure]) -> Advice:
    precise = {name: rate for name, rate in rates.items() if name == _precise(name)} or rates
    (fastest, top), (slowest, bottom) = query.highest(precise), query.lowest(precise)
    if exceeds(top, bottom, 1.2):
        return Advice(f"A call of {slowest} costs {times(top / bottom)} as much as {fastest}.")
    return Advice(f"{fastest} reaches {quantity(top, 'calls/s')}, and errs by {_error(top)}.")
