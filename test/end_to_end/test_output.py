"""The console, JSON and CSV, and the Google Benchmark flags that shape them."""
import csv
import io

import pytest

from conftest import RATES
from faulty import FIRST, QUICK, SAMPLE, SAMPLE_FLAGS, SECOND, THIRD, THREE_CASES

GOOGLE_KEYS = {"name", "family_index", "per_family_instance_index", "run_name", "run_type",
               "repetitions", "repetition_index", "threads", "iterations", "real_time", "cpu_time",
               "time_unit", "label"}


@pytest.mark.parametrize("size", SAMPLE)
def test_csv_keeps_every_counter_of_every_family(bench_all, size):
    run = bench_all(f"^({'|'.join(SAMPLE[size])})$", f"--size={size}", *SAMPLE_FLAGS, "--runs=1",
                    "--benchmark_format=csv")
    lines = list(csv.DictReader(io.StringIO(run.stdout)))
    assert len(lines) == len(run.rows) > 0
    for line, row in zip(lines, run.rows):
        assert (line["name"], line["label"]) == (row["name"], row.get("label", ""))
        assert (line["warnings"].split(), line["clock"]) == (row["warnings"], row["clock"])
        only_in_json = {"variant", "samples_ns", "input_ranges", "warning_details"}
        for key in set(row) - GOOGLE_KEYS - only_in_json - {"warnings", "clock"} | {"real_time"}:
            assert float(line[key]) == row[key], key


@pytest.mark.parametrize("size", SAMPLE)
def test_the_console_fits_100_columns(bench_all, size):
    run = bench_all(f"^({'|'.join(SAMPLE[size])})$", f"--size={size}", *SAMPLE_FLAGS, "--runs=2",
                    "--benchmark_counters_tabular")
    assert max(map(len, run.stdout.splitlines())) <= 100
    assert run.stdout.startswith("Device  " + run.json["context"]["device"][:20])
    assert [name for name in SAMPLE[size] if name not in run.stdout] == []
    assert "\033" not in run.stdout + run.stderr


def test_time_by_rate_is_a_constant_of_the_name(every_family, driver):
    def work(outcomes):
        return {(name, rate): row[rate] * row["real_time"]
                for name, row in outcomes.measured.items() for rate in RATES if rate in row}

    fast, slow = (every_family("--runs=1", "--budget=9", only="^(?!compile/)",
                               env=driver(simulated_time=True, slowdown=factor).env)
                  for factor in (10, 100))
    assert work(slow) == pytest.approx(work(fast))


def test_repetitions_and_their_aggregates(bench_all):
    run = bench_all(THREE_CASES, *QUICK, "--benchmark_repetitions=3",
                    "--benchmark_enable_random_interleaving=true",
                    "--benchmark_display_aggregates_only")
    for name in (FIRST, SECOND, THIRD):
        rows = [row for row in run.json["benchmarks"] if row["run_name"] == f"{name}/manual_time"]
        assert [row.get("repetition_index", row.get("aggregate_name")) for row in rows] == [
            0, 1, 2, "mean", "median", "stddev", "cv"]
        assert rows[4]["flops"] == sorted(row["flops"] for row in rows[:3])[1]
        assert f"{name}_median" in run.stdout and f"{name} " not in run.stdout


@pytest.mark.parametrize("launch, repetition", [(20, 0), (60, 1), (100, 2)])
@pytest.mark.parametrize("aggregates_only", [False, True])
def test_one_failed_repetition_among_good_ones(bench_all, driver, launch, repetition,
                                               aggregates_only):
    # About 40 launches a repetition. By the real clock, a busy host can have one timed twice.
    faulty = driver(launch="marker", kernels="chains", count="together", when=f"once:{launch}",
                    simulated_time=True, step_ns=1)
    run = bench_all(f"{FIRST}$", *QUICK, "--runs=30", "--benchmark_repetitions=3",
                    f"--benchmark_report_aggregates_only={aggregates_only}", env=faulty.env)
    assert run.status == 1
    failed = {row["repetition_index"]: "error_occurred" in row for row in run.json["benchmarks"]}
    assert failed == {index: index == repetition for index in range(3)}


def test_aggregates_only(bench_all):
    run = bench_all(f"{FIRST}$", *QUICK, "--benchmark_repetitions=2",
                    "--benchmark_report_aggregates_only")
    assert [row["run_type"] for row in run.json["benchmarks"]] == ["aggregate"] * 4


@pytest.mark.parametrize("flag, samples", [
    ("--benchmark_dry_run", 1), ("--benchmark_min_time=7x", 7), ("--benchmark_min_time=0.5s", 50),
    ("--benchmark_min_time=0.5", 50), ("--benchmark_min_warmup_time=0.1", 10),
])
def test_flags_that_decide_the_samples(bench_all, driver, flag, samples):
    # Each sample takes 10 ms and has no noise, so ten are usually enough.
    run = bench_all(f"{FIRST}$", "--work-items=1024", "--iters=977", "--budget=9", flag,
                    env=driver(simulated_time=True, step_ns=10).env)
    assert run.measured[FIRST]["samples"] == samples


def test_the_context_and_the_time_unit(bench_all):
    run = bench_all(f"{FIRST}$", *QUICK, "--benchmark_time_unit=ms", "--v=0",
                    "--benchmark_context=commit=abc,device=mine",
                    "--benchmark_perf_counters=CYCLES")
    context, row = run.json["context"], run.measured[FIRST]
    assert (context["commit"], context["user_device"]) == ("abc", "mine")
    assert context["clgauge_format"] == 1
    assert row["time_unit"] == "ms"
    assert row["flops"] * row["real_time"] / 1e3 == pytest.approx(1e9)


def test_a_csv_file_and_a_coloured_failure(bench_all, driver):
    run = bench_all(f"{FIRST}$", *QUICK, "--benchmark_out_format=csv", "--benchmark_color=true",
                    env=driver(launch="marker", kernels="chains").env)
    [line] = csv.DictReader(io.StringIO(run.file.read_text()))
    assert (line["error_occurred"], line["flops"], line["real_time"]) == ("true", "", "")
    assert line["error_message"].startswith("wrong output: element 0 is")
    assert "\033[31mFAILED" in run.stdout


def test_a_label_reproduces_its_variant(bench_all):
    label = "chains=2,shape=addend"
    run = bench_all("peak/int4$", *QUICK, f"--variant={label}; host clock")
    assert run.measured["peak/int4"]["label"].startswith(label)


def test_what_a_driver_prints_stays_out_of_the_results(run_program, driver):
    chatty = driver(replace="out[LOCAL_ID] = y;", with_='out[LOCAL_ID] = y; printf("noise");')
    run = run_program("bench_all", f"--benchmark_filter={FIRST}$", *QUICK,
                      "--benchmark_format=json", env=chatty.env)
    assert list(run.measured) == [FIRST]
    assert "noise" in run.stderr
