"""Transfer curves by mode."""

from __future__ import annotations

from typing import Iterator

from clgauge.report import query
from clgauge.report.chart import Axis, Chart, Curve, Lines
from clgauge.results import Run
from clgauge.text import quantity, size, times

_RATE = "bytes_per_second"


def charts(run: Run) -> Iterator[Chart]:
    for direction, title, plain in (("h2d", "Host to device", "write"),
                                    ("d2h", "Device to host", "read")):
        pattern = rf"transfer/{direction}/(\w+)/bytes:{query.NUMBER}"
        by_mode = query.curves(run, pattern, _RATE)
        zero_copy = {mode: None for (mode, _), case in query.matching(run, pattern)
                     if "zero-copy" in case.label}
        sentences = _mode_advice(by_mode, plain) if by_mode else []
        if zero_copy:
            sentences.insert(0, f"Prefer {' or '.join(zero_copy)}: nothing is copied there, so "
                                "there is no rate to plot.")
        if sentences:
            yield Lines(f"transfer-{direction}", title, "B/s", " ".join(sentences),
                        "transfer size", by_mode, Axis.BYTES)
    others = query.curves(run, rf"transfer/(d2d|bidirectional)/\w+/bytes:{query.NUMBER}", _RATE)
    if others:
        names = {"d2d": "device to device", "bidirectional": "both directions"}
        yield Lines("transfer-other", "Within the device, and both ways at once", "B/s",
                    " ".join(_other_advice(run, others)), "transfer size",
                    {names[name]: curve for name, curve in others.items()}, Axis.BYTES)


def _mode_advice(by_mode: dict[str, Curve], plain: str) -> list[str]:
    # Small transfers flatter a mode that stays in a cache, so modes meet at one large size.
    sizes = by_mode[plain] if plain in by_mode else [x for c in by_mode.values() for x in c]
    at = max(sizes, key=lambda x: (x >= 2 ** 24, sum(x in c for c in by_mode.values()), x))
    rates = {mode: curve[at] for mode, curve in by_mode.items() if at in curve}
    mode, top = query.highest(rates)
    figure = f"{quantity(top, 'B/s')} at {size(at)}"
    named = "pinned memory" if mode == "pinned" else f"the {mode} mode"
    if plain not in rates or len(rates) == 1:
        sentences = [f"The best measured is {named}: {figure}."]
    elif top > 1.15 * rates[plain]:
        sentences = [f"Use {named}: it is {times(top / rates[plain])} faster here than a plain "
                     f"{plain} ({figure})."]
    else:
        sentences = [f"A plain {plain} will do: no mode that copies beats it by more than 15% "
                     f"(the best is {figure})."]
    enough = query.saturation(by_mode[mode], 0.8)
    if enough > min(by_mode[mode]):
        sentences.append(f"Batch transfers to {size(enough)} or more.")
    return sentences


def _other_advice(run: Run, by_kind: dict[str, Curve]) -> Iterator[str]:
    tops = query.tops(by_kind)
    one_way = query.best_of(run, r"transfer/(h2d|d2h)/.*", _RATE)
    if "d2d" in tops:
        advice = f"A copy within the device reaches {quantity(tops['d2d'], 'B/s')}"
        if 0 < 2 * one_way < tops["d2d"]:
            advice += f", {times(tops['d2d'] / one_way)} a host transfer: keep data on the device"
        yield advice + "."
    if "bidirectional" in tops:
        both = tops["bidirectional"]
        advice = f"Both directions at once move {quantity(both, 'B/s')}"
        if one_way:
            advice += (f", {times(both / one_way)} one direction: overlap them on two queues"
                       if both > 1.2 * one_way else ": a second queue gains little")
        yield advice + "."
