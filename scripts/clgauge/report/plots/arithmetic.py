"""Peak rates, the accumulator curve and the matrix units."""

from __future__ import annotations

from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Bars, Chart, Curve, Lines
from clgauge.report.phrases import gain, run_more, width_advice
from clgauge.results import Run
from clgauge.text import counted, percent, quantity, times


def charts(run: Run) -> Iterator[Chart]:
    for slug, title, counter, unit, usual in (
            ("peak-float", "Floating-point peak", "flops", "FLOP/s", "float"),
            ("peak-integer", "Integer peak", "iops", "OP/s", "int")):
        by_type = query.curves(run, f"peak/{query.VECTOR}", counter)
        if by_type:
            yield Lines(slug, title, unit, _peak_advice(by_type, usual, unit), "vector width",
                        by_type)
    for curve in query.curves(run, f"(fma_sweep)/accum:{query.NUMBER}", "flops").values():
        yield Lines("accumulators", "Independent accumulators", "FLOP/s",
                    _accumulator_advice(curve), "accumulators", {"": curve})
    yield from _matrix_units(run)


def _peak_advice(by_type: dict[str, Curve], usual: str, unit: str) -> str:
    tops = query.tops(by_type)
    fastest, top = query.highest(tops)
    if usual not in tops:
        usual = fastest
    sentences = [width_advice(usual, by_type[usual], unit, "peak/")]
    if top > 1.2 * tops[usual]:
        sentences.append(f"Where it fits the job, {fastest} gives {gain(top / tops[usual])} "
                         f"{usual}.")
    slowest, bottom = query.lowest(tops)
    if tops[usual] > 1.5 * bottom:
        sentences.append(f"Using {slowest} costs {times(tops[usual] / bottom)} as much as {usual}.")
    return " ".join(sentences)


def _accumulator_advice(curve: Curve) -> str:
    best, top = query.highest(curve)
    fewest, most, enough = min(curve), max(curve), query.saturation(curve)
    if len(curve) == 1:
        return (f"With {counted(best, 'accumulator')} the rate is {quantity(top, 'FLOP/s')}"
                + run_more("fma_sweep", "how many this device needs"))
    if enough == most:
        advice = f"The rate still rises at {counted(most, 'accumulator')}, so use at least as many"
    else:
        advice = f"{counted(enough, 'accumulator')} saturate{'s' * (enough == 1)} this device"
    if enough > fewest:
        advice += f"; with {fewest:g} it reaches {percent(curve[fewest] / top)} of its best"
    spilled = [count for count, rate in curve.items() if count > best and rate < 0.8 * top]
    if spilled:
        advice += (f". Stay below {spilled[0]:g}, where the rate falls to "
                   f"{percent(curve[spilled[0]] / top)}")
    return advice + "."


def _matrix_units(run: Run) -> Iterator[Chart]:
    floating, integer = (query.values(run, r"tensor/(\w+)", rate) for rate in ("flops", "iops"))
    if not floating and not integer:
        return
    name, top = query.highest(floating or integer)
    advice = f"{name} reaches {quantity(top, 'FLOP/s' if floating else 'OP/s')}"
    peak = query.peak_flops(run)
    if floating and 0 < 1.5 * peak < top:
        advice += (f", {times(top / peak)} the float peak: move matrix products there if their "
                   "precision allows")
    yield Bars("tensor", "Matrix units", "FLOP/s", advice + ".", {**floating, **integer},
               dict.fromkeys(integer, "OP/s"))
