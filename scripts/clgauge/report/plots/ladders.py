"""The reduce, matmul and conv ladders, from the textbook kernel to the tuned one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Dict, Iterator, Sequence

from clgauge.report import query
from clgauge.report.chart import Bars, Chart, Lines
from clgauge.report.phrases import gain
from clgauge.results import Case, Run
from clgauge.text import percent, quantity

Rungs = Dict[str, Case]
_LIBRARY = "clblast"  # A baseline beside the ladder, not a technique on it.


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

    def rates(self, rungs: Rungs) -> dict[str, float]:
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
        yield Bars(slug, f"{ladder.title} ladder, {_spoken(problem)}", ladder.unit,
                   _ladder_advice(ladder, problems[problem]), ladder.rates(problems[problem]))
        yield from _sweep(ladder, slug, problems, problem)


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


def _ladder_advice(ladder: Ladder, rungs: Rungs) -> str:
    rates = ladder.rates(rungs)
    own = {rung: rate for rung, rate in rates.items() if rung != _LIBRARY} or rates
    names = list(own)
    best, top = query.highest(own)
    advice = f"The {best} kernel reaches {quantity(top, ladder.unit)}"
    advice += f", {gain(top / own[names[0]])} {names[0]}." if best != names[0] else "."
    if _LIBRARY in rates and best != _LIBRARY:
        library = rates[_LIBRARY]
        advice += (f" It gives {gain(top / library)} CLBlast." if top > library else
                   f" Use CLBlast: it gives {gain(library / top)} {best}.")
    if len(names) > 2:
        rung, step = query.highest({name: own[name] / max(own[below] for below in names[:index])
                                    for index, name in enumerate(names) if index})
        if step > 1.1:
            advice += f" The step to {rung} pays most: {gain(step)} the best before it."
    return advice + _transfer_advice(rungs[best])


def _transfer_advice(case: Case) -> str:
    whole = query.figure(case, "end_to_end_ns") * 1e-9
    if whole < 2 * case.seconds:
        return ""
    return (f" The kernel is {percent(case.seconds / whole)} of the time from upload to read-back, "
            "so keep the data on the device.")


def _sweep(ladder: Ladder, slug: str, problems: dict[str, Rungs], problem: str) -> Iterator[Chart]:
    sweep = sweep_through(ladder, problems, problem)
    by_rung = query.best_curves((rung, x, rate) for x, rungs in sweep.items()
                                for rung, rate in ladder.rates(rungs).items())
    if not any(len(curve) > 1 for curve in by_rung.values()):
        return
    best, top = query.highest(query.tops(by_rung))
    enough = query.saturation(by_rung[best], 0.9)
    advice = (f"The {best} kernel comes within 10% of its best, {quantity(top, ladder.unit)}, "
              f"from {ladder.swept} = {enough:,.0f}")
    smallest = min(by_rung[best])
    if smallest < enough:
        advice += f"; at {smallest:,.0f} expect {percent(by_rung[best][smallest] / top)} of that"
    fixed = _spoken(_unswept(ladder, problem))
    title = f"{ladder.title} by filter, {fixed}" if fixed else f"{ladder.title} by size"
    yield Lines(f"{slug}-sweep", title, ladder.unit, advice + ".", ladder.x_label, by_rung)
