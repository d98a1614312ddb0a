"""The few figures that say what a device can do."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from clgauge.report import query
from clgauge.report.caveats import caveats_of
from clgauge.report.figure import Figure, exceeds, is_noisy
from clgauge.report.phrases import factor
from clgauge.report.plots.ladders import HALF_RUNG
from clgauge.report.plots.transfer_parts import NOT_A_PART
from clgauge.report.summary import RATES
from clgauge.results import Run
from clgauge.text import quantity

_BYTES = "bytes_per_second"
_HEADLINES = (
    ("float peak", r"peak/float\d*", "flops"),
    ("double peak", r"peak/double\d*", "flops"),
    ("half peak", r"peak/half\d*", "flops"),
    ("int peak", r"peak/int\d*", "iops"),
    ("matrix units, fp16", r"tensor/\w+_f16", "flops"),
    ("matrix units, fp8", r"tensor/\w+_e4m3", "flops"),
    ("matrix units, int8", r"tensor/\w+_s8", "iops"),
    ("matrix product", rf"matmul/(?!{HALF_RUNG}).*", "flops"),
    ("matrix product, fp16", rf"matmul/{HALF_RUNG}/.*", "flops"),
    ("memory read", r"bandwidth/read/.*", _BYTES),
    ("local memory", r"bandwidth/local/.*", _BYTES),
    ("host to device", rf"transfer/{NOT_A_PART}h2d/.*", _BYTES),
    ("device to host", rf"transfer/{NOT_A_PART}d2h/.*", _BYTES),
    ("launch and wait", r"latency/launch", "seconds"),
)


class Entry(NamedTuple):
    """One run's value of a headline."""

    figure: str = "–"
    ratio: str = ""  # Of its speed to the first run's.
    note: str = ""


def headlines(runs: Sequence[Run]) -> dict[str, list[Entry]]:
    found = {}
    for title, pattern, counter in _HEADLINES:
        bests = [query.best_of(run, pattern, counter) for run in runs]
        if any(bests):
            found[title] = [
                Entry(quantity(best, RATES.get(counter, "s"), zeros=True),
                      _ratio(bests[0], runs[0], best, run, counter), _note(best, len(runs) == 1))
                if best else Entry() for best, run in zip(bests, runs)]
    return found


def _note(best: Figure, with_share: bool) -> str:
    share = query.figure(best.case, "pct_of_peak")
    return "; ".join([f"{share:.1f}% of the limit"] * bool(share and with_share)
                     + [kind for kind, _ in caveats_of(best.case)]
                     + ["noisy"] * is_noisy(best.case))


def _ratio(first: Figure | None, first_run: Run, best: Figure, run: Run, counter: str) -> str:
    if not first or run is first_run:
        return ""
    speedup = first / best if counter == "seconds" else best / first
    winner, losing_run = (best, first_run) if speedup > 1 else (first, run)
    # A run that left out the other's best case is not slower for that.
    if winner.case.full_name not in losing_run.cases:
        return "not the same cases"
    if not exceeds(first, best) and not exceeds(best, first):
        return "no clear change"
    return f"{factor(speedup)} the speed"
