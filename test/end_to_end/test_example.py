"""docs/example, on our main and on Google Benchmark's; and the family that release 0.1 showed."""
import csv
import io
import json
import re

import pytest

from faulty import CL_DEVICE_NAME, text

SAXPY = "saxpy/1048576"
NORMS = "row_norms/rows:16384/width:16"
SMALL = "--benchmark_filter=/1048576|width:16/"


def test_our_main_has_the_programs_cases_alone_and_all_of_them(run_program):
    listed = run_program("saxpy", "--benchmark_list_tests").stdout.split()
    assert listed == run_program("saxpy_stock", "--benchmark_list_tests").stdout.split()
    assert sorted(listed) == [f"{name}/manual_time" for name in (
        NORMS, "row_norms/rows:16384/width:256", SAXPY, "saxpy/67108864")]
    assert run_program("saxpy", "--srcs=a.cl").status == 2


@pytest.mark.parametrize("program", ["saxpy", "saxpy_stock"])
def test_both_mains_give_checked_rates_and_aggregates(run_program, program):
    run = run_program(program, SMALL, "--benchmark_format=json", "--benchmark_repetitions=2")
    rows = json.loads(run.stdout)["benchmarks"]  # The stock reporter may write NaN.
    rate = "bytes_per_second"
    for name, work in ((SAXPY, 12 * 1048576), (NORMS, 4 * 16384 * 49)):
        first, second, mean = [row for row in rows if row["name"].startswith(name)][:3]
        for row in (first, second):
            assert (row["verified"], row["work_per_sample"]) == (1, work)
            assert row["real_time"] == pytest.approx(row["device_ns"])
            assert row[rate] == pytest.approx(work / row["device_ns"] * 1e9)
        assert mean["aggregate_name"] == "mean"
        assert mean[rate] == pytest.approx((first[rate] + second[rate]) / 2)
    assert run.status == 0


def test_the_stock_console_and_csv_have_the_counters(run_program, tmp_path):
    run = run_program("saxpy_stock", SMALL, "--benchmark_out=run.csv", "--benchmark_out_format=csv")
    assert run.status == 0, run.stderr
    assert re.search(rf"{SAXPY}/.*bytes_per_second=.*device_ns=.*verified=1", run.stdout)
    table = (tmp_path / "run.csv").read_text()
    rows = {row["name"].removesuffix("/manual_time"): row
            for row in csv.DictReader(io.StringIO(table[table.index("name,iterations"):]))}
    for row in (rows[SAXPY], rows[NORMS]):
        assert row["verified"] == "1"
        assert float(row["bytes_per_second"]) == pytest.approx(
            float(row["work_per_sample"]) / float(row["device_ns"]) * 1e9, rel=1e-4)


def test_the_environment_names_the_stock_programs_device(run_program, driver):
    def run(device):
        return run_program("saxpy_stock", "--benchmark_filter=width:16/",
                           env={**named.env, "CLGAUGE_DEVICE": device})

    named = driver(info={CL_DEVICE_NAME: text("Abacus 9000")})
    assert "Abacus 9000" in run("abacus").stderr and "verified=1" in run("0").stdout
    wrong = run("slide rule")
    assert wrong.status == 2 and "verified" not in wrong.stdout
    assert "CLGAUGE_DEVICE" in wrong.stderr and "slide rule" in wrong.stderr


@pytest.mark.parametrize("program, status", [("saxpy", 1), ("saxpy_stock", 0)])
@pytest.mark.parametrize("kernel", ["square", "sum_rows"])
def test_a_lost_kernel_fails_the_pipeline(run_program, driver, program, status, kernel):
    run = run_program(program, "--benchmark_filter=width:16/", "--benchmark_format=json",
                      env=driver(launch="marker", kernels=kernel).env)
    assert run.status == status and "wrong output" in run.failed[NORMS]


@pytest.mark.parametrize("program, is_heard", [("saxpy", False), ("saxpy_stock", True)])
def test_the_compiler_is_muted_only_by_the_main_that_can_unmute_it(run_program, driver, program,
                                                                   is_heard):
    run = run_program(program, "--benchmark_filter=/1048576", "--benchmark_format=json",
                      env=driver(replace="a * x[GLOBAL_ID]", with_="lost").env)
    assert "undeclared identifier 'lost'" in run.failed[SAXPY]
    assert ("generated." in run.stderr) == is_heard
