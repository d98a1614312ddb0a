"""The gate's error rates on simulated machines. docs/gate.md quotes them; -s prints them."""

import os
import random
from pathlib import Path

import pytest
from clgauge.gate.compare import Rules, Verdict, compare
from clgauge.results import Case, Outcome, Run

TRIALS = int(os.environ.get("GATE_TRIALS", 200))
CASES = 10
# The factor by which a process is slowed down.
MACHINES = {
    "gpu": lambda rng: rng.gauss(1, 0.001),
    "even": lambda rng: rng.uniform(1, 1.5),
    "two-speed": lambda rng: rng.choice((1, 1.5)) * rng.gauss(1, 0.01),
    "mostly-slow": lambda rng: 1 if rng.random() < 0.2 else rng.uniform(1.3, 1.5),
    "lucky": lambda rng: 1 if rng.random() < 0.02 else rng.uniform(1.8, 2),
    "stalls": lambda rng: rng.uniform(2, 5) if rng.random() < 0.05 else rng.uniform(1, 1.5),
}


def side(rng, machine, processes, slowdown):
    def case(name):
        return Case(name, Outcome.MEASURED, slowdown * MACHINES[machine](rng),
                    noise=0.001 if machine == "gpu" else 0.01)
    return [Run(Path(), {}, {str(i): case(str(i)) for i in range(CASES)}, True)
            for _ in range(processes)]


def alarms(machine, processes, threshold, slowdown):
    """How many cases were called slower, in each comparison."""
    rng = random.Random(1)
    return [sum(finding.verdict is Verdict.SLOWER for finding in compare(
        side(rng, machine, processes, 1), side(rng, machine, processes, slowdown),
        Rules(threshold))) for _ in range(TRIALS)]


@pytest.mark.parametrize("machine, processes, threshold, slowdown, allowed", [
    ("gpu", 1, 0.02, 1.03, 0),
    *((machine, 12, 0.25, 2, 0.05) for machine in MACHINES if machine != "gpu"),
])
def test_error_rates(machine, processes, threshold, slowdown, allowed):
    false_alarms = sum(map(bool, alarms(machine, processes, threshold, 1))) / TRIALS
    missed = CASES * TRIALS - sum(alarms(machine, processes, threshold, slowdown))
    print(f"\n{machine}: false alarms {false_alarms:.2%}, missed {missed} of {CASES * TRIALS}")
    assert false_alarms <= allowed
    assert missed == 0


@pytest.mark.parametrize("processes", [2, 3, 4, 5, 12])
def test_the_noise_alone_holds_false_alarms_below_one_case_in_fifty(processes):
    assert sum(alarms("even", processes, 0, 1)) / (CASES * TRIALS) < 0.02
