"""Pieces of advice that several groups of plots share."""

from __future__ import annotations

from clgauge.report import query
from clgauge.report.chart import Curve
from clgauge.text import percent, quantity, times


def width_advice(name: str, curve: Curve, unit: str, family: str) -> str:
    top = quantity(max(curve.values()), unit)
    narrowest, enough = min(curve), query.saturation(curve)
    if len(curve) == 1:
        return f"At width {narrowest:g}, {name} reaches {top}{run_more(family, 'the best width')}"
    if enough == narrowest:
        return f"Wider vectors gain nothing: {name} is within 5% of its {top} at width {enough:g}."
    return (f"Use width {enough:g}: {name} reaches {quantity(curve[enough], unit)} there, "
            f"{gain(curve[enough] / curve[narrowest])} width {narrowest:g}.")


def gain(ratio: float) -> str:
    return f"{percent(ratio - 1)} more than" if ratio < 1.5 else f"{times(ratio)} the rate of"


def run_more(cases: str, goal: str) -> str:
    """Ends a sentence about too few points to advise on."""
    return f"; run --benchmark_filter={cases} to find {goal}."
