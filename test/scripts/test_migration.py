"""Files from before release 0.2 get the fields that later files have."""
import copy
import json
from pathlib import Path

import pytest
from clgauge.migration import migrate
from clgauge.report.cli import main
from clgauge.results import load_run
from samples import cases, document, failure, fielded, row, skip

RELEASED = Path(__file__).parent / "data/release_0_1.json"


@pytest.fixture
def case_of(save):
    def load(*rows):
        (case,) = load_run(save(document(*rows))).cases.values()
        return case
    return load


def test_a_released_file_opens_whole(gate, tmp_path):
    run = load_run(RELEASED)
    peak, _, power, _, launch, _, reference, tuned = run.cases.values()
    assert (peak.variant, peak.clock, peak.warnings) == (
        {"chains": "12", "shape": "factor", "spelling": "expr"}, "events", {})
    assert power.input_ranges == {"x": (0.25, 8), "y": (0.5, 4)}
    assert launch.clock == "host" and "host_clock" not in launch.warnings
    assert (reference.is_reference, reference.fingerprint, reference.launch_hash) == (
        True, "44998f9a8decfb8a", "2fb55ee91a1914c6")
    assert (tuned.is_reference, tuned.defines, tuned.variant) == (False, {"PER": "1"}, {})
    assert [(each.title, each.case.name) for each in run.headlines] == [
        ("float", "matmul/tuned/n:256"), ("matrix product", "matmul/tuned/n:256"),
        ("launch and wait", "latency/launch")]
    assert gate(RELEASED, RELEASED).returncode == 0
    assert main([str(RELEASED), "-o", str(tmp_path / "r.txt")]) == 0
    assert "The winner is PER=1." in (tmp_path / "r.txt").read_text()


@pytest.mark.parametrize("label, warnings", [
    ("host clock", {}), ("reference", {}), ("chains=8; over 2 GiB", {}),
    ("host clock: the events are zero", {"host_clock": "the events are zero"}),
    ("throttled: power cap, thermal; watts when 45% busy",
     {"throttled": "power cap, thermal", "partly_idle": "45% busy"}),
    ("slow clock: 60% of the device's best", {"slow_clock": "60% of the device's best"}),
    ("zero-copy; host clock", {"zero_copy": ""}),
    ("the most that fits, so a cache may hold part of it", {"cached": ""}),
    ("covers 25%", {"partial": "covers 25%"}), ("6% busy", {"idle_items": "6% busy"}),
    ("guessed", {"guessed": ""}), ("rows overlap", {"rows_overlap": ""}),
    ("1 of 2 dimensions", {"too_few_dimensions": "1 of 2 dimensions"}),
    ("no output", {"no_output": ""}), ("nondeterministic", {"varies": ""}),
    ("counts extrapolated; uncounted: give --bytes",
     {"estimated": "", "uncounted": "give --bytes"}),
])
def test_a_labels_warnings_become_codes(case_of, label, warnings):
    assert case_of(row("a", label=label, samples=10, verified=1)).warnings == warnings


def test_counters_give_the_other_warnings(case_of):
    assert list(case_of(row("a", samples=9, noise=0.1)).warnings) == ["noisy", "unchecked"]
    assert not case_of(row("user/a.cl/k/gsize:1/lsize:1", samples=9, label="reference")).warnings


def test_a_warning_of_any_repetition_counts(case_of):
    case = case_of(row("a"), row("a", label="host clock: the events are zero"))
    assert (case.clock, list(case.warnings)) == ("host", ["host_clock"])


@pytest.mark.parametrize("label, defines", [
    ("V=f(1,2),launch=3; gsize=8; lsize=8", {"V": "f(1,2)", "launch": "3"}),
    ("gsize=8; lsize=8", {})])
def test_a_winners_defines_are_kept_apart_from_its_sizes_and_hashes(case_of, label, defines):
    case = case_of(row("user/a.cl/k/tuned", label=f"{label}; fingerprint=ab; launch=cd"))
    assert (case.defines, case.fingerprint, case.launch_hash) == (defines, "ab", "cd")


def test_a_counter_with_a_fields_name_stays_a_counter(case_of):
    case = case_of(row("a", clock=3, variant=4, warnings=5, defines=6, fingerprint=7))
    assert [case.counters[f"user_{name}"] for name in ("clock", "variant", "warnings")] == [3, 4, 5]
    assert (case.clock, case.variant, case.warnings, case.fingerprint) == ("events", {}, {}, "")


def test_a_plain_benchmarks_label_is_only_text(case_of):
    case = case_of(row("a", noise=None, label="n=3; throttled: on purpose"))
    assert (case.warnings, case.variant, case.clock) == ({}, {}, "")


def test_a_file_with_the_fields_is_left_alone():
    current = {**document(fielded("peak/float", flops=1, label="throttled: heat")), "headlines": []}
    current = json.loads(json.dumps(current), parse_int=float)
    migrated = copy.deepcopy(current)
    migrate(migrated)
    assert migrated == current


def test_malformed_fields_are_left_out(case_of):
    case = case_of(fielded("a", warnings=[{}], warning_details=3, variant=[], defines="x",
                           samples_ns=[1, None], input_ranges={"x": [1], "y": 2}))
    assert (case.timings, case.variant, case.defines, case.input_ranges) == ((), {}, {}, {})


@pytest.mark.parametrize("lost, incomplete", [
    ({}, False), ({"skipped": [skip("peak/float8")]}, False),
    ({"skipped": [skip("peak/float8", "memory")]}, True),
    ({"skipped": [skip("peak/double", "time")]}, False)])
def test_headlines_follow_the_consoles_rules(save, lost, incomplete):
    rows = [*cases("{}", "flops", {"peak/float4": 2, "fma_sweep/accum:8": 3, "matmul/naive/n:8": 1,
                                   "matmul/tensor_f16/n:8": 9, "peak/half": 4}),
            failure("peak/half2")]
    assert [(each.title, each.case.name, each.value, each.incomplete)
            for each in load_run(save(document(*rows, **lost))).headlines] == [
        ("float", "fma_sweep/accum:8", 3e9, incomplete), ("half", "peak/half", 4e9, True),
        ("matrix product, fp16", "matmul/tensor_f16/n:8", 9e9, False)]
