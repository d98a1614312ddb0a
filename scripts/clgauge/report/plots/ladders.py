"""The reduce, matmul and conv ladders, from the textbook kernel to the tuned one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Dict, Iterator, Sequence

from clgauge.report import query
from clgauge.report.chart import Advice, Bars, Chart, Lines
from clgauge.report.figure import Curve, Figure, exceeds
from clgauge.report.phrases import gain
from clgauge.results import Case, Run
from clgauge.text import percent, quantity

Rungs = Dict[str, Case]
_LIBRARY = "clblast"  # A baseline beside the ladder, not a technique on it.
HALF_RUNG = "tensor_f16"  # Solves the problem in another precision, on other units.


@dataclass(frozen=True)
class Ladder:
    family: str
    title: str
    counter: str
    unit: str
    swept: str  # The parameter on the x axis of the family's curves.
    x_label: str
    order: Sequence[str]

    def problems(self, run: Run) -> dict[str, Rungs]:
        """The measured rungs of each problem, such as "n:1024"."""
        found: dict[str, Rungs] = {}
        pattern = rf"{self.family}/(\w+)/((?:/?[a-z]+:[1-9]\d{{0,17}})+)"
        for (rung, problem), case in query.matching(run, pattern):
            if query.figure(case, self.counter):
                found.setdefault(problem, {})[rung] = case
        return found

    def rates(self, rungs: Rungs) -> dict[str, Figure]:
        """From the bottom rung up, in whichever order the cases ran."""
        ordered = [rung for rung in (*self.order, *rungs) if rung in rungs]
        return {rung: query.figure(rungs[rung], self.counter) for rung in ordered}


REDUCE = Ladder("reduce", "Sum", "bytes_per_second", "B/s", "n", "elements",
                ("interleaved", "interleaved_nondivergent", "sequential", "first_add", "atomic",
                 "tuned"))
MATMUL = Ladder("matmul", "Matrix product", "flops", "FLOP/s", "n", "matrix size",
                ("naive", "transposed", "tiled", "register_tiled", "tuned"))
CONV = Ladder("conv", "Convolution", "flops", "FLOP/s", "filter", "filter size",
              ("naive", "unrolled", "vector", "tiled", "tuned"))


def charts(run: Run, runs: Sequence[Run]) -> Iterator[Chart]:
    for ladder in (REDUCE, MATMUL, CONV):
        problems = ladder.problems(run)
        if not problems:
            continue
        # Overlaid bars must show one problem, so take the one that the runs share best.
        problem = fullest_problem([ladder.problems(other) for other in runs])
        slug = ladder.family
        if problem not in problems:
            problem = fullest_problem([problems])
            slug += "-" + re.sub(r"\W", "-", problem)
        by_rung = query.best_curves(
            (rung, x, rate) for x, rungs in sweep_through(ladder, problems, problem).items()
            for rung, rate in ladder.rates(rungs).items())
        yield Bars(slug, f"{ladder.title} ladder, {_spoken(problem)}", ladder.unit,
                   list(_ladder_advice(ladder, problems[problem], by_rung)),
                   ladder.rates(problems[problem]))
        yield from _sweep(ladder, slug, by_rung, problem)


def fullest_problem(by_run: Sequence[dict[str, Rungs]]) -> str:
    """The problem in the most runs, then with the most rungs, one channel, and the largest."""
    def rank(problem: str) -> tuple[int, int, bool, list[int]]:
        return (sum(problem in problems for problems in by_run),
                sum(len(problems.get(problem, ())) for problems in by_run),
                problem.endswith("channels:1"), list(map(int, re.findall(r"\d+", problem))))

    return max((problem for problems in by_run for problem in problems), key=rank)


def sweep_through(ladder: Ladder, problems: dict[str, Rungs], problem: str) -> dict[float, Rungs]:
    """The problems that differ from this one in the swept parameter alone, by its value."""
    found = {}
    for other, rungs in problems.items():
        value = re.search(rf"\b{ladder.swept}:(\d+)", other)
        if value and _unswept(ladder, other) == _unswept(ladder, problem):
            found[float(value[1])] = rungs
    return found


def _unswept(ladder: Ladder, problem: str) -> str:
    return re.sub(rf"/?\b{ladder.swept}:\d+", "", problem)


def _spoken(problem: str) -> str:
    parameters = re.findall(r"(\w+):(\d+)", problem)
    return ", ".join(f"n = {int(value):,}" if name == "n" else f"{name} {value}"
                     for name, value in parameters)


def _ladder_advice(ladder: Ladder, rungs: Rungs, by_rung: dict[str, Curve]) -> Iterator[Advice]:
    def exception(winner: str, loser: str) -> str:
        lead = query.widest_lead(by_rung.get(loser, {}), by_rung.get(winner, {}), 1.1)
        return f"; but at {ladder.swept} = {lead[0]:,.0f}, {loser} is faster" if lead else ""

    rates = ladder.rates(rungs)
    own = {rung: rate for rung, rate in rates.items() if rung not in (_LIBRARY, HALF_RUNG)} or rates
    (best, top), (first, bottom) = query.highest(own), next(iter(own.items()))
    reach = f"The {best} kernel reaches {quantity(top, ladder.unit)}"
    if exceeds(top, bottom):
        yield Advice(f"{reach}, {gain(top / bottom)} {first}{exception(best, first)}.",
                     top / bottom)
    else:
        yield Advice(f"{reach}.")
    library = rates.get(_LIBRARY, top)
    if exceeds(top, library):
        yield Advice(f"That is {gain(top / library)} CLBlast{exception(best, _LIBRARY)}.")
    elif exceeds(library, top):
        yield Advice(f"Use CLBlast: it gives {gain(library / top)} {best}"
                     f"{exception(_LIBRARY, best)}.", library / top)
    if exceeds(half := rates.get(HALF_RUNG, top), top):
        yield Advice(f"Where half inputs will do, {HALF_RUNG} reaches "
                     f"{quantity(half, ladder.unit)}, {gain(half / top)} {best}"
                     f"{exception(HALF_RUNG, best)}.", half / top)
    yield from _best_step(own)
    whole = query.figure(top.case, "end_to_end_ns") * 1e-9
    if whole > 2 * top.case.seconds:
        yield Advice("Keep the data on the device: the kernel is "
                     f"{percent(top.case.seconds / whole)} of the time from upload to read-back.")


def _best_step(rates: dict[str, Figure]) -> Iterator[Advice]:
    ordered = list(rates.values())
    steps = {rung: Figure(rate / max(ordered[:index]), rate.case)
             for index, (rung, rate) in enumerate(rates.items())
             if index and exceeds(rate, max(ordered[:index]))}
    if len(rates) > 2 and steps:
        rung, step = query.highest(steps)
        if all(exceeds(step, other) for name, other in steps.items() if name != rung):
            yield Advice(f"The step to {rung} pays most: {gain(step)} the best before it.")


def _sweep(ladder: Ladder, slug: str, by_rung: dict[str, Curve], problem: str) -> Iterator[Chart]:
    if not any(len(curve) > 1 for curve in by_rung.values()):
        return
    tops = query.tops(by_rung)
    best, top = query.highest({rung: tops[rung] for rung in tops if rung != HALF_RUNG} or tops)
    curve = by_rung[best]
    at, rate = f"{ladder.swept} = {query.highest(curve)[0]:,.0f}", quantity(top, ladder.unit)
    is_peak = all(exceeds(top, other) for other in curve.values() if other is not top)
    advice = (f"The {best} kernel peaks at {at}, with {rate}" if is_peak and len(curve) > 1
              else f"The {best} kernel reaches {rate} at {at}")
    for end in dict.fromkeys((min(curve), max(curve))):
        if exceeds(top, curve[end], 1.1):
            advice += f"; at {ladder.swept} = {end:,.0f} expect {percent(curve[end] / top)} of that"
    fixed = _spoken(_unswept(ladder, problem))
    title = f"{ladder.title} by filter, {fixed}" if fixed else f"{ladder.title} by size"
    yield Lines(f"{slug}-sweep", title, ladder.unit, [Advice(f"{advice}.")], ladder.x_label,
                by_rung)
