"""Non-blocking copies, and the map and the unmap alone, each beside the whole transfer."""

from __future__ import annotations

import math
from typing import Iterator, Sequence

from clgauge.report import query
from clgauge.report.chart import Advice, Bars, Chart
from clgauge.report.figure import Curve, at_most
from clgauge.report.phrases import gain
from clgauge.results import Run
from clgauge.text import percent, quantity, size

_RATE = "bytes_per_second"
_WHOLE_OF = {"h2d/write_nonblocking": "h2d/write", "h2d/unmap_only": "h2d/map",
             "d2h/read_nonblocking": "d2h/read", "d2h/map_only": "d2h/map"}
_WORTH_MAPPING = 1.2
_OTHER_SHARE = 0.25  # A share of the copy that differs by this much is another result.
NOT_A_PART = f"(?!{'|'.join(_WHOLE_OF)})"  # For a pattern, after "transfer/".


def charts(run: Run, runs: Sequence[Run]) -> Iterator[Chart]:
    own = _sizes(run)
    if not own:
        return
    # Overlaid bars must show one size.
    at = max(own, key=lambda count: (sum(count in _sizes(other) for other in runs), count))
    cases = {route: case for (route,), case in query.matching(run, f"transfer/(.+)/bytes:{at}")}
    rates = {route: rate for part, whole in _WHOLE_OF.items() if part in cases
             for route in (whole, part)
             if route in cases and (rate := query.figure(cases[route], _RATE))}
    advice = [Advice(f"{part} copies nothing at {size(at)}, so work directly in the mapped memory.",
                     math.inf)
              for part in _WHOLE_OF if part in cases and "zero_copy" in cases[part].warnings]
    curves = query.curves(run, f"transfer/(.+)/bytes:{query.NUMBER}", _RATE)
    advice += [_advice(part, float(at), curves[part], curves.get(whole, {}))
               for part, whole in _WHOLE_OF.items() if part in rates]
    if advice:
        yield Bars("transfer-parts", f"Parts of a transfer of {size(at)}", "B/s",
                   advice, rates, pale=list(_WHOLE_OF.values()))


def _sizes(run: Run) -> set[int]:
    pattern = f"transfer/(?:{'|'.join(_WHOLE_OF)})/bytes:{query.NUMBER}"
    return {int(count) for (count,), _ in query.matching(run, pattern)}


def _advice(part: str, at: float, rates: Curve, whole: Curve) -> Advice:
    """Speaks of the plot's size, and of another if the result there is different."""
    blocked = {count: min(1.0, call * 1e-9 / rate.case.seconds) for count, rate in rates.items()
               if (call := query.figure(rate.case, "call_ns"))}
    if at in blocked:
        return _blocking_advice(part, at, blocked)
    if lead := (query.widest_lead({at: rates[at]}, whole, _WORTH_MAPPING)
                or query.widest_lead(rates, whole, _WORTH_MAPPING)):
        count, ratio = lead
        idle = [x for x in rates if x in whole and at_most(rates[x], whole[x], _WORTH_MAPPING)]
        but = f", but gains little at {size(max(idle))}" if idle else ""
        return Advice(f"Work directly in mapped memory: {part} gives {gain(ratio)} a map with a "
                      f"memcpy at {size(count)}{but}.", ratio)
    return Advice(f"{part} moves {quantity(rates[at], 'B/s')} at {size(at)}.")


def _blocking_advice(part: str, at: float, blocked: dict[float, float]) -> Advice:
    text = f"{part} blocks the host for {percent(blocked[at])} of a copy of {size(at)}"
    other, gap = query.highest({x: abs(share - blocked[at]) for x, share in blocked.items()})
    if gap > _OTHER_SHARE:
        text += f", but for {percent(blocked[other])} of a copy of {size(other)}"
    return Advice(f"{text}.")
