"""The figures that a report opens with: the files' headlines, and the user's own cases."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from clgauge.report import query
from clgauge.report.figure import Figure, exceeds
from clgauge.report.needs import is_built_in
from clgauge.report.phrases import factor
from clgauge.report.summary import RATES, figures_of
from clgauge.report.user_cases import quoted
from clgauge.results import Case, Headline, Outcome, Run
from clgauge.text import printable, quantity

_UNITS = {**RATES, "seconds": "s"}


class Entry(NamedTuple):
    """One run's value of a headline or of a case."""

    figure: str = "–"
    ratio: str = ""  # Of its speed to the first run's.
    note: str = ""


def headlines(runs: Sequence[Run]) -> dict[str, list[Entry]]:
    """Those that the files hold, so that the report cannot disagree with the console."""
    by_title = [{each.title: each for each in run.headlines if each.counter in _UNITS}
                for run in runs]
    # The run with the most headlines shows their order best.
    titles = dict.fromkeys(title for own in sorted(by_title, key=len, reverse=True)
                           for title in own)
    return {printable(title): [
        _headline_entry(own[title], run, by_title[0].get(title), runs) if title in own else Entry()
        for own, run in zip(by_title, runs)] for title in titles}


def case_figures(runs: Sequence[Run]) -> dict[str, list[Entry]]:
    """The user's own cases, which no headline stands for; every case if there is no headline."""
    has_headlines = any(run.headlines for run in runs)
    cases = {case.full_name: case for run in runs for case in run.having(Outcome.MEASURED)}
    return {printable(case.name): [_case_entry(run.cases.get(name), runs[0].cases.get(name))
                                   for run in runs]
            for name, case in cases.items() if not (has_headlines and is_built_in(case))}


def _headline_entry(own: Headline, run: Run, first: Headline | None, runs: Sequence[Run]) -> Entry:
    share = query.figure(own.case, "pct_of_peak")
    notes = [f"{share:.1f}% of the limit"] * bool(share and len(runs) == 1)
    notes += _warning_words(own.case) + ["incomplete"] * own.incomplete
    ratio = ""
    if first and run is not runs[0]:
        before, after = _speed(first), _speed(own)
        winner, losing_run = (own, runs[0]) if after > before else (first, run)
        # A run that left out the other's best case is not slower for that.
        ratio = (_ratio(before, after) if winner.case.full_name in losing_run.cases
                 else "not the same cases")
    return Entry(quantity(own.value, _UNITS[own.counter], zeros=True), ratio, "; ".join(notes))


def _case_entry(case: Case | None, first: Case | None) -> Entry:
    if case is None:
        return Entry()
    if case.outcome is not Outcome.MEASURED:
        return Entry(case.outcome.value)
    main, *others = figures_of(case)
    ratio = ""
    if first and first is not case and first.seconds:
        ratio = _ratio(Figure(1 / first.seconds, first), Figure(1 / case.seconds, case))
    return Entry(main, ratio, "; ".join(others + _warning_words(case)))


def _speed(headline: Headline) -> Figure:
    return Figure(1 / headline.value if headline.counter == "seconds" else headline.value,
                  headline.case)


def _ratio(before: Figure, after: Figure) -> str:
    if exceeds(before, after) or exceeds(after, before):
        return f"{factor(after / before)} the speed"
    return "no clear change"


def _warning_words(case: Case) -> list[str]:
    return [quoted(code.replace("_", " ")) for code in case.warnings]
