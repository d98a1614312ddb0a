"""Google Benchmark's part: any benchmark's rows, its filter and aggregates, and its own main."""
import csv
import io
import re

import pytest

PLAIN = ["Plain/8", "Plain/16", "Plain/32"]
KNOWN = ["known/n:1", "known/n:2"]
THRICE = "--benchmark_repetitions=3"


@pytest.fixture
def mixed(run_program):
    def run(*flags, program="mixed", form="json", misbehave=""):
        if program == "mixed":
            flags += ("--benchmark_min_time=0.01",)
        done = run_program(program, *flags, f"--benchmark_format={form}",
                           env={"MISBEHAVE": misbehave})
        if program == "mixed_stock":  # Its JSON is not strict.
            done.stdout = re.sub("-?NaN", "null", done.stdout)
        return done
    return run


def aggregates(run, case):
    return {row["aggregate_name"]: row for row in run.json["benchmarks"]
            if row["run_type"] == "aggregate" and row["run_name"] == f"{case}/manual_time"}


def outcomes(run, case):
    return ["failed" if row.get("error_occurred") else row["real_time"]
            for row in run.rows if row["run_name"] == f"{case}/manual_time"]


def test_every_kind_of_benchmark_gets_its_row(mixed):
    run = mixed()
    assert (run.status, list(run.measured)) == (0, [*PLAIN, *KNOWN, "own_loop"])
    assert [(row["family_index"], row["per_family_instance_index"]) for row in run.rows] == [
        (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0)]
    plain, known, own = (run.measured[name] for name in ("Plain/16", "known/n:2", "own_loop"))
    assert (plain["width"], plain["time_unit"]) == (16, "us") and plain["iterations"] > 1
    assert plain["items_per_second"] * plain["cpu_time"] == pytest.approx(1e6)
    expected = {"iterations": 1, "real_time": 2000, "cpu_time": 2500, "device_ns": 2000,
                "flops": 5e8, "verified": 1, "items_per_second": 1.5e6}
    assert {key: known[key] for key in expected} == pytest.approx(expected)
    assert (own["real_time"], own["units"]) == (0.25e9, run.json["context"]["compute_units"])
    fit, error = (row for row in run.json["benchmarks"] if row["run_type"] == "aggregate")
    assert (fit["name"], fit["big_o"], error["name"]) == ("Plain_BigO", "N", "Plain_RMS")
    assert "clgauge_" not in str(run.json["benchmarks"])
    assert run.json["context"]["commit"] == "abc"


def test_a_device_family_has_a_complexity(mixed):
    fit = mixed("--benchmark_filter=known", misbehave="fit").json["benchmarks"][2]
    assert (fit["big_o"], fit["real_coefficient"]) == ("N", pytest.approx(1000))


def test_the_console_and_csv_take_them_too(mixed):
    table = mixed(form="console").stdout
    assert all(text in table for text in (*PLAIN, *KNOWN, "own_loop", "width 16", "items/s"))
    lines = {line["name"]: line for line in csv.DictReader(io.StringIO(mixed(form="csv").stdout))}
    assert lines["Plain/16"]["label"] == "width=16"
    assert float(lines["known/n:2/manual_time"]["items_per_second"]) == pytest.approx(1.5e6)


@pytest.mark.parametrize("pattern, names", [
    ("n:1$", ["known/n:1"]), ("n:1/manual_time$", ["known/n:1"]), ("-[$]|Plain|loop$", KNOWN),
    (r"^(Plain/8|known/n:2)$|\$", ["Plain/8", "known/n:2"]),
])
def test_a_dollar_ends_a_name_with_or_without_its_suffix(mixed, pattern, names):
    listing = mixed(f"--benchmark_filter={pattern}", "--benchmark_list_tests").stdout
    assert listing.replace("/manual_time", "").split() == names


@pytest.mark.parametrize("program", ["mixed", "mixed_stock"])
def test_each_repetition_is_one_measurement(mixed, program):
    run = mixed("--benchmark_filter=known", THRICE, program=program)
    assert outcomes(run, "known/n:2") == pytest.approx([2000, 4000, 12000])
    rows = aggregates(run, "known/n:1")
    assert {name: row["real_time"] for name, row in rows.items()} == pytest.approx(
        {"mean": 3000, "median": 2000, "stddev": 2645.751, "cv": 0.881917})
    assert (rows["median"]["flops"], rows["median"]["verified"]) == (5e8, 1)
    if program == "mixed":
        assert (rows["median"]["cpu_time"], rows["cv"]["noise"]) == (2500, 0)


@pytest.mark.parametrize("misbehave, status, expected", [
    ("first_fails", 1, ["failed", 2000, 6000]),
    ("second_fails", 1, [1000, "failed", 6000]),
    ("second_skips", 0, [1000, 6000]),
])
def test_a_partly_measured_case_keeps_its_rows(mixed, misbehave, status, expected):
    run = mixed("--benchmark_filter=n:1$", THRICE, "--benchmark_report_aggregates_only",
                misbehave=misbehave)
    assert (run.status, aggregates(run, "known/n:1")) == (status, {})
    assert outcomes(run, "known/n:1") == pytest.approx(expected)
    assert [skip["kind"] for skip in run.json["skipped"]] == ["memory"] * (1 - status)


@pytest.mark.parametrize("misbehave, expected", [
    ("first_fails", ["failed"] * 3), ("second_fails", [1000, "failed", 6000])])
def test_the_stock_main_survives_a_partly_failed_case(mixed, misbehave, expected):
    run = mixed("--benchmark_filter=n:1/", THRICE, program="mixed_stock", misbehave=misbehave)
    assert outcomes(run, "known/n:1") == pytest.approx(expected)


@pytest.mark.parametrize("misbehave, failed, cause", [
    ("plain_error", PLAIN, "no input"),
    ("plain_crash", ["Plain/16"], "signal 6"),
    ("plain_throws", ["Plain/16"], "boom"),
    ("throws_int", ["own_loop"], "not a std::exception"),
    ("no_loop", ["own_loop"], "did not call Measure"),
    ("loop_throws", ["own_loop"], "from the loop"),
])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_failure_costs_only_its_case(mixed, misbehave, failed, cause, shuffled):
    run = mixed(f"--benchmark_enable_random_interleaving={shuffled}", misbehave=misbehave)
    assert (run.status, run.json["finished"], set(run.failed)) == (1, True, set(failed))
    assert all(cause in message for message in run.failed.values())
    assert sorted([*run.measured, *failed]) == sorted([*PLAIN, *KNOWN, "own_loop"])


def test_a_crash_loses_no_other_cases_repetition(mixed):
    run = mixed("--benchmark_filter=known", THRICE, "--benchmark_enable_random_interleaving",
                misbehave="second_crashes")
    assert outcomes(run, "known/n:1") == pytest.approx([1000, "failed"])
    times = outcomes(run, "known/n:2")
    assert len(times) == 3
    assert aggregates(run, "known/n:2")["mean"]["real_time"] == pytest.approx(sum(times) / 3)
    assert aggregates(run, "known/n:1") == {}


@pytest.mark.parametrize("misbehave, cause", [("crashes_at_end", "signal 6"),
                                              ("hangs_at_end", "--timeout")])
def test_a_drivers_death_after_the_last_row_is_told(mixed, misbehave, cause):
    mixed("--benchmark_filter=known")  # With the programs cached, no honest step nears the timeout.
    run = mixed("--benchmark_filter=known", "--timeout=3", misbehave=misbehave)
    assert (run.status, run.json["finished"], list(run.measured)) == (1, True, KNOWN)
    assert re.search(f"after the last case: .*{cause}", run.stderr)


def test_every_row_has_warnings_and_only_repetitions_have_samples(mixed):
    rows = mixed(THRICE, misbehave="second_fails").json["benchmarks"]
    assert [row["warnings"] for row in rows] == [[]] * len(rows)
    rows = mixed(THRICE, "--benchmark_filter=known/n:1").json["benchmarks"]
    assert [row.get("samples_ns") for row in rows] == [[1000], [2000], [6000], *[None] * 4]
    assert {row["clock"] for row in rows} == {"events"}


def test_a_counter_that_has_a_fields_name_is_kept(mixed):
    [row] = mixed("--benchmark_filter=known/n:1", misbehave="counter_named_clock").rows
    assert (row["clock"], row["user_clock"]) == ("events", 7)
