"""The gate's error rates on simulated machines.

`GATE_TRIALS=2000 pytest -s test/scripts/test_gate_noise.py -k recipe` prints the recipe's. At that
size it missed no twofold slowdown, and 0.15% to 1.75% of its comparisons of 10 cases had a false
alarm. The worst machine was the one that slows four processes in five by 30 to 50%.
"""

import os
import random
import statistics
from pathlib import Path

import pytest
from clgauge.gate.compare import compare
from clgauge.gate.findings import Verdict
from clgauge.gate.rules import Rules
from clgauge.results import Case, Outcome, Run

TRIALS = int(os.environ.get("GATE_TRIALS", 200))
CASES = 10
# The factor by which a process is slowed down.
MACHINES = {
    "even": lambda rng: rng.uniform(1, 1.5),
    "two-speed": lambda rng: rng.choice((1, 1.5)) * rng.gauss(1, 0.01),
    "mostly-slow": lambda rng: 1 if rng.random() < 0.2 else rng.uniform(1.3, 1.5),
    "lucky": lambda rng: 1 if rng.random() < 0.02 else rng.uniform(1.8, 2),
    "stalls": lambda rng: rng.uniform(2, 5) if rng.random() < 0.05 else rng.uniform(1, 1.5),
}


def side(rng, machine, processes, slowdown):
    def case(name):
        return Case(name, Outcome.MEASURED, slowdown * MACHINES[machine](rng), noise=0.01)
    return [Run(Path(), {}, {str(i): case(str(i)) for i in range(CASES)}, True)
            for _ in range(processes)]


def alarms(machine, processes, threshold, slowdown):
    """How many cases were called slower, in each comparison."""
    rng = random.Random(1)
    return [sum(finding.verdict is Verdict.SLOWER for finding in compare(
        side(rng, machine, processes, 1), side(rng, machine, processes, slowdown),
        Rules(threshold))) for _ in range(TRIALS)]


@pytest.mark.parametrize("machine", MACHINES)
def test_error_rates_of_the_recipe(machine):
    false_alarms = sum(map(bool, alarms(machine, 12, 0.25, 1))) / TRIALS
    missed = CASES * TRIALS - sum(alarms(machine, 12, 0.25, 2))
    print(f"\n{machine}: false alarms {false_alarms:.2%}, missed {missed} of {CASES * TRIALS}")
    assert false_alarms <= 0.05
    assert missed == 0


@pytest.mark.parametrize("processes", [2, 3, 4, 5, 12])
def test_the_noise_alone_holds_false_alarms_below_one_case_in_fifty(processes):
    assert sum(alarms("even", processes, 0, 1)) / (CASES * TRIALS) < 0.02


def gpu_run(rng, samples, spread, slowdown):
    def case(name):
        times = [1e6 * slowdown * rng.gauss(1, spread) for _ in range(samples)]  # Nanoseconds.
        median = statistics.median(times)
        noise = 1.4826 * statistics.median(abs(time - median) for time in times) / median
        return Case(name, Outcome.MEASURED, median / 1e9, noise, {
            "noise": noise, "samples": samples, "device_ns": median, "device_min_ns": min(times)},
            timings=tuple(time / 1e9 for time in times))
    return [Run(Path(), {"device_type": "GPU"}, {str(i): case(str(i)) for i in range(TRIALS * 5)},
                True)]


# As many samples as the sampler takes for each spread.
@pytest.mark.parametrize("samples, spread", [(10, 0.002), (10, 0.015), (36, 0.03), (144, 0.06)])
def test_a_gpus_median_is_judged_however_its_samples_scatter(samples, spread):
    rng = random.Random(1)
    base = gpu_run(rng, samples, spread, 1)

    def share(verdict, slowdown):
        findings = compare(base, gpu_run(rng, samples, spread, slowdown), Rules())
        return sum(finding.verdict is verdict for finding in findings) / len(findings)
    unchanged, caught = share(Verdict.UNCHANGED, 1), share(Verdict.SLOWER, 1.1)
    false_alarms = share(Verdict.SLOWER, 1)
    print(f"\nspread {spread:.1%}: unchanged {unchanged:.2%}, false alarms {false_alarms:.2%}, "
          f"10% slowdowns caught {caught:.2%}")
    assert unchanged > 0.98 and false_alarms <= 1 / 200 and caught > 0.9


@pytest.mark.parametrize("base, new", [([1], [1.9, 3]), ([1, 1.02], [1.5, 3])])
def test_on_a_gpu_the_new_sides_scatter_hides_no_slowdown(base, new):
    rng = random.Random(1)
    sides = ([gpu_run(rng, 10, 0.002, factor)[0] for factor in factors] for factors in (base, new))
    assert {finding.verdict for finding in compare(*sides, Rules())} == {Verdict.SLOWER}
