"""Gives every case a verdict."""

from __future__ import annotations

import enum
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Sequence

from clgauge.gate.noise import best, noise_limit, proven_median_rise
from clgauge.results import Case, Outcome, Run

DEFAULT_THRESHOLD = 0.05
_ROUNDING = 1e-9  # A change of exactly the threshold is not beyond it.


class Verdict(enum.Enum):
    """In the order of the output, worst first."""

    FAILED = "newly failed"
    UNSUPPORTED = "newly unsupported"
    VANISHED = "vanished"
    SLOWER = "slower"
    STILL_FAILING = "still failing"
    SKIPPED = "skipped"
    KERNEL_CHANGED = "kernel changed"
    NOISY = "too noisy to tell"
    FASTER = "faster"
    NEW = "new"
    UNCHANGED = "unchanged"
    NEVER_MEASURED = "never measured"
    IGNORED = "ignored"


FAILURES = (Verdict.FAILED, Verdict.UNSUPPORTED, Verdict.VANISHED, Verdict.SLOWER)
WARNINGS = (Verdict.STILL_FAILING, Verdict.SKIPPED, Verdict.KERNEL_CHANGED, Verdict.NOISY)


@dataclass(frozen=True)
class Rules:
    threshold: float = DEFAULT_THRESHOLD
    case_thresholds: Sequence[tuple[re.Pattern[str], float]] = ()
    ignored: Sequence[re.Pattern[str]] = ()

    def threshold_for(self, case: Case) -> float:
        own = [value for pattern, value in self.case_thresholds if matches(pattern, case)]
        return own[-1] if own else self.threshold

    def ignores(self, case: Case) -> bool:
        return any(matches(pattern, case) for pattern in self.ignored)


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Verdict
    detail: str = ""
    base_seconds: float | None = None
    new_seconds: float | None = None
    noise: float | None = None

    @property
    def change(self) -> float | None:
        if self.base_seconds is None or self.new_seconds is None:
            return None
        return self.new_seconds / self.base_seconds - 1


class _Side:
    """What the processes of one side made of one case."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self.measured = [case for case in cases if case.outcome is Outcome.MEASURED]
        self.failed = [case for case in cases if case.outcome is Outcome.FAILED]
        skipped = [case for case in cases if case.outcome is Outcome.SKIPPED]
        self.unsupported = [case for case in skipped if case.skip_kind not in ("memory", "time")]
        self.seconds = best(self.measured).seconds if self.measured else None
        self.fingerprints = {case.fingerprint for case in self.measured}


def matches(pattern: re.Pattern[str], case: Case) -> bool:
    return bool(pattern.search(case.name) or pattern.search(case.full_name))


def compare(base: Sequence[Run], new: Sequence[Run], rules: Rules) -> list[Finding]:
    """One finding per case, worst first."""
    sides: dict[str, tuple[list[Case], list[Case]]] = defaultdict(lambda: ([], []))
    for index, runs in enumerate((base, new)):
        for run in runs:
            for name, case in run.cases.items():
                sides[name][index].append(case)
    _pair_resized_kernels(sides)
    findings = [_judge(_Side(before), _Side(after), rules) for before, after in sides.values()]
    order = {verdict: index for index, verdict in enumerate(Verdict)}
    return sorted(findings, key=lambda finding: (
        order[finding.verdict],
        0 if finding.verdict is Verdict.UNCHANGED else -abs(finding.change or 0)))


def _pair_resized_kernels(sides: dict[str, tuple[list[Case], list[Case]]]) -> None:
    """Editing a user's kernel can change its chosen sizes, and so its name. It has not vanished."""
    unmatched: dict[str, list[str]] = defaultdict(list)
    for name, (before, after) in sides.items():
        kernel = re.match(r"(user/.+)/gsize:[^/]*/lsize:", name)
        if kernel and not (before and after):
            unmatched[kernel[1]].append(name)
    for names in unmatched.values():
        # The base's names were entered first.
        if len(names) == 2 and sides[names[0]][0] and sides[names[1]][1]:
            sides[names[0]][1].extend(sides.pop(names[1])[1])


def _judge(base: _Side, new: _Side, rules: Rules) -> Finding:
    case = (base.cases or new.cases)[0]
    if rules.ignores(case):
        return Finding(case.name, Verdict.IGNORED, "", base.seconds, new.seconds)
    settled = _judge_outcomes(base, new)
    if settled:
        return Finding(case.name, *settled, base.seconds, new.seconds)

    threshold = rules.threshold_for(case)
    verdict, noise = _judge_times(base.measured, new.measured, threshold)
    details = [] if threshold == rules.threshold else [f"threshold {threshold * 100:g}%"]
    median_rise = proven_median_rise(base.measured, new.measured)
    if verdict is not Verdict.SLOWER and median_rise > threshold + _ROUNDING:
        verdict = Verdict.SLOWER
        details.append(f"the median of the processes rose by {median_rise:.1%}")
    before, after = best(base.measured).label, best(new.measured).label
    if verdict is Verdict.UNCHANGED and new.failed:
        verdict = Verdict.STILL_FAILING
        details.append(new.failed[0].reason)
    elif verdict in (Verdict.SLOWER, Verdict.FASTER) and before != after:
        details.append(f"label was '{before}', now '{after}'")
    return Finding(case.name, verdict, "; ".join(details), base.seconds, new.seconds, noise)


def _judge_outcomes(base: _Side, new: _Side) -> tuple[Verdict, str] | None:
    """The verdict on a case whose times cannot be compared."""
    if new.failed and not base.failed:
        return Verdict.FAILED, new.failed[0].reason
    if new.failed and not new.measured:
        return Verdict.FAILED if base.measured else Verdict.STILL_FAILING, new.failed[0].reason
    if not base.measured:
        if new.measured:
            return Verdict.NEW, "failed in the base" if base.failed else ""
        if not base.failed:
            return Verdict.NEVER_MEASURED, (new.cases or base.cases)[0].reason
    if not new.cases:
        return Verdict.VANISHED, ""
    if new.unsupported and not (base.unsupported and new.measured):
        return Verdict.UNSUPPORTED, new.unsupported[0].reason
    if not new.measured:
        return Verdict.SKIPPED, f"{new.cases[0].skip_kind}: {new.cases[0].reason}"
    if len(base.fingerprints | new.fingerprints) > 1:
        return Verdict.KERNEL_CHANGED, "its source or arguments differ, so the times are not judged"
    return None


def _judge_times(base: list[Case], new: list[Case],
                 threshold: float) -> tuple[Verdict, float | None]:
    ratio = best(new).seconds / best(base).seconds
    gain_noise = noise_limit(new, base)
    if 1 / ratio - 1 > max(threshold, gain_noise or 0) + _ROUNDING:
        return Verdict.FASTER, gain_noise
    noise = noise_limit(base, new)
    if ratio - 1 > max(threshold, noise or 0) + _ROUNDING:
        return Verdict.SLOWER, noise
    return Verdict.NOISY if (noise or 0) > threshold else Verdict.UNCHANGED, noise
