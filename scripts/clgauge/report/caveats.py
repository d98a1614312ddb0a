"""Circumstances that change what figures mean, which no form of the report leaves out."""

from __future__ import annotations

from typing import Iterable, Iterator, Sequence

from clgauge.report.figure import has_one_sample
from clgauge.report.user_cases import quoted, quoted_cause
from clgauge.results import Case, Outcome, Run
from clgauge.text import counted

_MEANINGS = {
    "busy": "ran while another process used the device, and may be faster on an idle one",
    "above_limit": "read above the hardware's limit, so the time or the limit is wrong",
    "throttled": "ran throttled{details}, and may be faster at the full clock",
    "slow_clock": "ran on a slow clock, and may be faster at the full one",
    "host_clock": "fell back to the host's clock, which adds the cost of launching",
}
_MOST_DETAILS = 3


def is_throttled(case: Case) -> bool:
    return "throttled" in case.warnings


def case_caveats(cases: Iterable[Case]) -> Iterator[str]:
    warned = [case for case in cases if case.warnings]
    for code, meaning in _MEANINGS.items():
        if found := [case for case in warned if code in case.warnings]:
            details = dict.fromkeys(filter(None, (quoted(case.warnings[code]) for case in found)))
            shown = "; ".join(list(details)[:_MOST_DETAILS])
            yield f"{_named(found)} {meaning.format(details=shown and f' ({shown})')}."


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
        if busy := [case for case in run.having(Outcome.SKIPPED) if case.skip_kind == "busy"]:
            own.insert(0, f"{_named(busy)} got no figure, since another process used the device.")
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
