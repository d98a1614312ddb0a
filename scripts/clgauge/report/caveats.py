"""Circumstances that change what figures mean, which no form of the report leaves out."""

from __future__ import annotations

from typing import Iterable, Iterator, Sequence

from clgauge.report.figure import has_one_sample
from clgauge.report.phrases import listed
from clgauge.report.user_cases import quoted, quoted_cause
from clgauge.results import Case, Outcome, Run
from clgauge.text import counted

_MEANINGS = {
    "throttled": "ran throttled{causes}, and may be faster at the full clock",
    "slow clock": "ran on a slow clock, and may be faster at the full one",
    "host clock": "fell back to the host's clock, which adds the cost of launching",
}
_MOST_CAUSES = 3


def caveats_of(case: Case) -> Iterator[tuple[str, str]]:
    """Kinds and causes, as in "throttled: power cap". A bare "host clock" is by design."""
    for part in case.label.split("; "):
        kind, _, cause = part.partition(": ")
        if kind in _MEANINGS and cause.strip():
            yield kind, quoted(part).partition(": ")[2]


def is_throttled(case: Case) -> bool:
    return any(kind == "throttled" for kind, _ in caveats_of(case))


def case_caveats(cases: Iterable[Case]) -> Iterator[str]:
    affected: dict[str, list[tuple[Case, str]]] = {kind: [] for kind in _MEANINGS}
    for case in cases:
        for kind, cause in caveats_of(case):
            affected[kind].append((case, cause))
    for kind, found in affected.items():
        if found:
            causes = dict.fromkeys(each for _, cause in found for each in cause.split(", "))
            meaning = _MEANINGS[kind].format(causes=f" ({listed(list(causes)[:_MOST_CAUSES])})")
            yield f"{_named([case for case, _ in found])} {meaning}."


def run_caveats(runs: Sequence[Run], run_names: Sequence[str]) -> list[str]:
    found = []
    if len({run.method for run in runs if run.method}) > 1:
        found.append("These files were measured by different versions of the method, which moves "
                     "some figures.")
    for run, name in zip(runs, run_names):
        measured = run.having(Outcome.MEASURED)
        own = list(case_caveats(measured))
        if sum(map(has_one_sample, measured)) > len(measured) / 2:
            own.append("Most cases have one sample, so their noise is unknown, and only large "
                       "gaps count.")
        if not run.finished:
            own.insert(0, "The run was cut short, so cases may be missing.")
        if failed := run.having(Outcome.FAILED):
            own.insert(0, f"{counted(len(failed), 'case')} failed, such as {quoted(failed[0].name)}"
                       if len(failed) > 1 else f"{quoted(failed[0].name)} failed")
            own[0] += f": {quoted_cause(failed[0].reason).rstrip('.') or 'no reason given'}."
        found += [f"{name}: {text}" if len(runs) > 1 else text for text in own]
    return found


def _named(cases: Sequence[Case]) -> str:
    more = f" and {counted(len(cases) - 1, 'more case')}" if len(cases) > 1 else ""
    return quoted(cases[0].name) + more
