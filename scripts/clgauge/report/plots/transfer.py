"""Transfer curves by mode."""

from __future__ import annotations

import math
from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Advice, Axis, Chart, Lines
from clgauge.report.figure import Curve, at_most, exceeds
from clgauge.report.phrases import gain, listed
from clgauge.report.plots.transfer_parts import NOT_A_PART
from clgauge.results import Run
from clgauge.text import percent, quantity, size, times

_RATE = "bytes_per_second"
_WORTH_A_MODE = 1.15


def charts(run: Run) -> Iterator[Chart]:
    one_way: list[Curve] = []
    for direction, title, plain in (("h2d", "Host to device", "write"),
                                    ("d2h", "Device to host", "read")):
        pattern = rf"transfer/{NOT_A_PART}{direction}/(\w+)/bytes:{query.NUMBER}"
        by_mode = query.curves(run, pattern, _RATE)
        one_way += by_mode.values()
        zero_copy = {mode: None for (mode, _), case in query.matching(run, pattern)
                     if "zero_copy" in case.warnings}
        advice = list(_mode_advice(by_mode, plain)) if by_mode else []
        if zero_copy:
            advice.insert(0, Advice(f"Prefer {listed(zero_copy, 'or')}: nothing is copied there, "
                                    "so it has no rate.", math.inf))
        if advice:
            yield Lines(f"transfer-{direction}", title, "B/s", advice, "transfer size", by_mode,
                        Axis.BYTES)
    others = query.curves(run, rf"transfer/(d2d|bidirectional)/\w+/bytes:{query.NUMBER}", _RATE)
    if others:
        names = {"d2d": "device to device", "bidirectional": "both directions"}
        yield Lines("transfer-other", "Device copies and two-way transfers", "B/s",
                    [_other_advice(kind, curve, one_way) for kind, curve in others.items()],
                    "transfer size", {names[name]: curve for name, curve in others.items()},
                    Axis.BYTES)


def _mode_advice(by_mode: dict[str, Curve], plain: str) -> Iterator[Advice]:
    # Small transfers flatter a mode that stays in a cache, so modes meet at one large size.
    sizes = by_mode[plain] if plain in by_mode else [x for c in by_mode.values() for x in c]
    at = max(sizes, key=lambda x: (x >= 2 ** 24, sum(x in c for c in by_mode.values()), x))
    rates = {mode: curve[at] for mode, curve in by_mode.items() if at in curve}
    mode, top = query.highest(rates)
    reach = f"{quantity(top, 'B/s')} at {size(at)}"
    usual = rates.get(plain) if len(rates) > 1 else None
    if usual and exceeds(top, usual, _WORTH_A_MODE):
        yield Advice(f"Use {_named(mode)}: it moves {reach}, {gain(top / usual)} a plain {plain}"
                     f"{_exception(by_mode, mode)}.", top / usual)
    elif usual and all(at_most(rate, usual, _WORTH_A_MODE)
                       for rate in rates.values() if rate is not usual):
        yield Advice(f"A plain {plain} will do at {size(at)}: it moves {quantity(usual, 'B/s')}, "
                     f"and no mode is over {percent(_WORTH_A_MODE - 1)} faster"
                     f"{_exception(by_mode, plain)}.")
    else:
        yield Advice(f"The best measured is {_named(mode)}: {reach}{_exception(by_mode, mode)}.")
    curve = by_mode[mode]
    smallest, enough = min(curve), query.saturation(curve, 1.25)
    if enough > smallest:
        yield Advice(f"Batch small transfers: {size(smallest)} moves at "
                     f"{percent(curve[smallest] / curve[enough])} of the rate of {size(enough)}.")


def _named(mode: str) -> str:
    return "pinned memory" if mode == "pinned" else f"the {mode} mode"


def _exception(by_mode: dict[str, Curve], advised: str) -> str:
    """The size at which another mode beats the advised one by the most, if any does."""
    leads = {(mode, lead[0]): lead[1] for mode, curve in by_mode.items()
             if (lead := query.widest_lead(curve, by_mode[advised], _WORTH_A_MODE))}
    if not leads:
        return ""
    (mode, at), ratio = query.highest(leads)
    return f"; but at {size(at)}, {_named(mode)} is {times(ratio)} as fast"


def _other_advice(kind: str, curve: Curve, one_way: list[Curve]) -> Advice:
    at = max(curve, key=lambda x: (sum(x in other for other in one_way), x))
    singles = query.best_curves(("", *point) for other in one_way
                                for point in other.items()).get("", {})
    rate, single = curve[at], singles.get(at)
    reach = f"{quantity(rate, 'B/s')} at {size(at)}"
    if kind == "d2d":
        if single and exceeds(rate, single, 2):
            return Advice(f"Keep data on the device: a copy there moves {reach}, "
                          f"{gain(rate / single)} a host transfer.", rate / single)
        return Advice(f"A copy within the device moves {reach}.")
    if single and exceeds(rate, single, 1.2):
        loss = query.widest_lead(singles, curve, 1.2)
        but = f"; but at {size(loss[0])}, one direction alone is faster" if loss else ""
        return Advice(f"Overlap uploads and downloads on two queues: together they move {reach}, "
                      f"{gain(rate / single)} one direction{but}.", rate / single)
    text = f"Both directions at once move {reach}"
    if single and at_most(rate, single, 1.2):
        text += ": a second queue gains little"
    if lead := query.widest_lead(curve, singles, 1.2):
        text += f"; but at {size(lead[0])}, they give {gain(lead[1])} one direction"
    return Advice(f"{text}.")
