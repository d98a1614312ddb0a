"""How well one process knows a case's time, which is the median of its samples."""

from __future__ import annotations

import functools
import math
import statistics

from clgauge.results import Case

CHANCE = 0.005  # The accepted probability that an unchanged case exceeds its noise.
DEVIATIONS = statistics.NormalDist().inv_cdf(1 - CHANCE)
_FEWEST_TIMINGS = 3  # Two on each side lie apart by chance one time in six.


def standard_error(case: Case) -> float:
    """As a fraction: from the samples' spread, or from the repetitions' if that gives more."""
    def error(spread: float | None, count: str) -> float:
        # A spread that comes from few values is itself uncertain, so two of them do not count.
        return abs(spread or 0) * math.sqrt(math.pi / 2 / max(1, case.counters.get(count, 1) - 2))
    return max(error(case.counters.get("noise", case.noise), "samples"),
               error(case.repetition_noise, "repetitions"))


def interval(case: Case) -> tuple[float, float]:
    """The least and the most that the true median can plausibly be, in seconds.

    The ends are two of the timings themselves, so they hold whatever the shape of the noise, and
    slow outliers cannot lower the first. A file without the timings has only their spread.
    """
    if len(case.timings) < _FEWEST_TIMINGS:
        factor = 1 + DEVIATIONS * standard_error(case)
        return case.seconds / factor, case.seconds * factor
    ordered, outside = sorted(case.timings), _timings_outside(len(case.timings))
    return ordered[outside], ordered[-1 - outside]


@functools.lru_cache(maxsize=None)
def _timings_outside(count: int) -> int:
    """How many timings lie beyond each end of the interval.

    Each timing falls below the true median as a coin falls heads. This is the normal approximation
    to that binomial count, rounded down. With fewer than 12 timings the interval is their range.
    """
    return max(0, math.floor((count - DEVIATIONS * math.sqrt(count) - 1) / 2))
