"""What the user asked the gate to judge, and how strictly."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Sequence

from clgauge.results import Case

DEFAULT_THRESHOLD = 0.05


@dataclass(frozen=True)
class Rules:
    threshold: float = DEFAULT_THRESHOLD
    case_thresholds: Sequence[tuple[re.Pattern[str], float]] = ()
    ignored: Sequence[re.Pattern[str]] = ()
    process_noise: float | None = None
    case_process_noise: Sequence[tuple[re.Pattern[str], float]] = ()
    any_launch: bool = False
    only: Sequence[re.Pattern[str]] = ()

    @property
    def patterns(self) -> list[re.Pattern[str]]:
        return [*self.only, *self.ignored,
                *(pattern for pattern, _ in (*self.case_thresholds, *self.case_process_noise))]

    def threshold_for(self, case: Case) -> float:
        return [self.threshold, *_values_for(case, self.case_thresholds)][-1]

    def process_noise_for(self, case: Case) -> float | None:
        return [self.process_noise, *_values_for(case, self.case_process_noise)][-1]

    def selects(self, case: Case) -> bool:
        return not self.only or any(matches(pattern, case) for pattern in self.only)

    def ignores(self, case: Case) -> bool:
        return any(matches(pattern, case) for pattern in self.ignored)


def matches(pattern: re.Pattern[str], case: Case) -> bool:
    return bool(pattern.search(case.name) or pattern.search(case.full_name))


def _values_for(case: Case, entries: Sequence[tuple[re.Pattern[str], float]]) -> list[float]:
    return [value for pattern, value in entries if matches(pattern, case)]
