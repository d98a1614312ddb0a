"""How far two sides' best times can differ by chance.

A disturbance only ever slows a process down, so a side's fastest process is its best estimate,
and one very slow process says nothing about the code.
"""

from __future__ import annotations

import bisect
import functools
import math
import statistics
from typing import Sequence

from clgauge.results import Case

CHANCE = 0.005  # The accepted probability that an unchanged case exceeds its noise.
_CHANCE_WITH_FEW = 0.01  # Any stricter, and three noisy processes a side would miss a doubling.
_DEVIATIONS = 2.0
_RANK_SUM_DEVIATIONS = statistics.NormalDist().inv_cdf(1 - 0.001)


def best(side: Sequence[Case]) -> Case:
    return min(side, key=lambda case: case.seconds)


def noise_limit(leader: Sequence[Case], other: Sequence[Case]) -> float | None:
    """The fraction by which other's best may trail leader's by chance; None if nothing tells.

    Each side has one Case per process.
    """
    rank, chance = _decisive_rank(len(leader), len(other))
    if chance <= CHANCE:
        times = sorted(case.seconds for case in leader)
        return times[rank - 1] / times[0] - 1

    limits = []
    spreads = [case.noise for case in (best(leader), best(other)) if case.noise is not None]
    if spreads:
        # Samples of one process share its disturbances, so their number does not narrow this.
        limits.append(_DEVIATIONS * math.hypot(spreads[0], spreads[-1]))
    if len(leader) + len(other) > 2:
        # Few processes show only part of their range: widen it by how far the ranks fall short.
        widening = max(1.0, math.sqrt(chance / _CHANCE_WITH_FEW))
        limits.append(widening * max(_range(leader), _range(other)))
    return max(limits, default=None)


def proven_median_rise(base: Sequence[Case], new: Sequence[Case]) -> float:
    """The rise in the median time if the Mann-Whitney test confirms one; otherwise 0.

    On a machine that is nearly always busy, one undisturbed new process can match the base's best
    and hide a slowdown that all the others show.
    """
    pairs = len(base) * len(new)
    before, after = (sorted(case.seconds for case in side) for side in (base, new))
    slower_pairs = sum(bisect.bisect_left(before, seconds) for seconds in after)
    deviation = math.sqrt(pairs * (len(base) + len(new) + 1) / 12)
    if slower_pairs - 0.5 - pairs / 2 < _RANK_SUM_DEVIATIONS * deviation:
        return 0.0
    return statistics.median(after) / statistics.median(before) - 1


@functools.lru_cache(maxsize=None)
def _decisive_rank(leaders: int, others: int) -> tuple[int, float]:
    """How many of the fastest processes must all be the leader's to rule out luck.

    This is the precedence test. If the sides are alike, every order of the processes is equally
    likely, whatever the shape of the noise. Also returns the probability of that event.
    """
    chance = 1.0
    for rank in range(leaders):
        chance *= (leaders - rank) / (leaders + others - rank)
        if chance <= CHANCE:
            return rank + 1, chance
    return leaders, chance


def _range(side: Sequence[Case]) -> float:
    return max(case.seconds for case in side) / best(side).seconds - 1
