"""The report's text: each run's device and headline figures, its problems, and every case."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Sequence

from clgauge.report import query
from clgauge.results import Case, Outcome, Run
from clgauge.text import digits, duration, printable, quantity, size

_RATES = {"flops": "FLOP/s", "iops": "OP/s", "bytes_per_second": "B/s",
          "kernels_per_second": "kernels/s", "items_per_second": "items/s"}
_FACTS = {"device": "Device", "device_type": "Type", "platform": "Platform", "driver": "Driver",
          "opencl_version": "OpenCL", "compute_units": "Compute units", "clock_mhz": "Clock, MHz",
          "global_memory_bytes": "Memory", "host_name": "Host", "date": "Date",
          "clgauge_version": "clgauge"}
_HEADLINES = (
    ("float peak", r"peak/float\d*", "flops"),
    ("double peak", r"peak/double\d*", "flops"),
    ("half peak", r"peak/half\d*", "flops"),
    ("int peak", r"peak/int\d*", "iops"),
    ("matrix units", r"tensor/.*", "flops"),
    ("matrix product", r"matmul/.*", "flops"),
    ("memory read", r"bandwidth/read/.*", "bytes_per_second"),
    ("host to device", r"transfer/h2d/.*", "bytes_per_second"),
)


@dataclass(frozen=True)
class Problem:
    """The cases of one run that failed or were skipped for one reason."""

    run: int
    kind: str
    reason: str
    names: list[str]


@dataclass(frozen=True)
class Cell:
    figure: str
    detail: str = ""
    failed: bool = False


def run_names(runs: Sequence[Run]) -> list[str]:
    """The devices' names; the files' where that does not tell the runs apart."""
    for names in ([run.about("device") or run.path.name for run in runs],
                  [run.path.name for run in runs],
                  [f"{run.path.parent.name}/{run.path.name}" for run in runs]):
        if len(set(names)) == len(names):
            return list(map(printable, names))
    return [printable(f"{number}: {run.path.name}") for number, run in enumerate(runs, 1)]


def facts(run: Run) -> dict[str, str]:
    found = {title: run.about(key) for key, title in _FACTS.items()}
    if found["Memory"].isdecimal():
        found["Memory"] = size(float(found["Memory"]))
    found["Date"] = re.sub(r"T(\d\d:\d\d):\d\d", r" \1 ", found["Date"])
    found["File"] = run.path.name
    found["Cases"] = ", ".join(f"{len(run.having(outcome)):,} {outcome.value}"
                               for outcome in Outcome)
    return {title: printable(value) for title, value in found.items() if value}


def headlines(run: Run) -> dict[str, str]:
    return {title: quantity(rate, _RATES[counter]) for title, pattern, counter in _HEADLINES
            if (rate := query.best_of(run, pattern, counter))}


def problems(runs: Sequence[Run], outcome: Outcome) -> list[Problem]:
    found: dict[tuple[int, str, str], Problem] = {}
    for index, run in enumerate(runs):
        for case in run.having(outcome):
            key = (index, case.skip_kind or "failed", case.reason.strip() or "no reason given")
            found.setdefault(key, Problem(*key, [])).names.append(printable(case.name))
    return list(found.values())


def tables(runs: Sequence[Run]) -> dict[str, list[tuple[str, list[Cell]]]]:
    """By family, a row for every case with a cell for every run."""
    cases = {name: case for run in runs for name, case in run.cases.items()}
    found: dict[str, list[tuple[str, list[Cell]]]] = {}
    for full_name, case in cases.items():
        first = runs[0].cases.get(full_name)
        cells = [_cell(run.cases.get(full_name), first) for run in runs]
        family = re.split("[/<]", case.name)[0]
        found.setdefault(printable(family), []).append((printable(case.name), cells))
    return found


def _cell(case: Case | None, first: Case | None) -> Cell:
    if case is None:
        return Cell("–")
    if case.outcome is not Outcome.MEASURED:
        return Cell(case.outcome.value, case.skip_kind, case.outcome is Outcome.FAILED)
    figures = [quantity(rate, unit) for counter, unit in _RATES.items()
               if (rate := query.figure(case, counter))]
    figures.append(duration(case.seconds))
    if case.noise is not None:
        figures.append(f"noise {case.noise:.1%}")
    if share := query.figure(case, "pct_of_peak"):
        figures.append(f"{share:.1f}% of peak")
    if first and first is not case and first.seconds and first.fingerprint == case.fingerprint:
        figures.append(f"{digits(case.seconds / first.seconds)}× the first run's time")
    if case.label:
        figures.append(printable(case.label))
    return Cell(figures[0], " · ".join(figures[1:]))
