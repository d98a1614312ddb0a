"""Clocks that rise slowly, slow submission, and timers that are wrong only for short commands."""
import pytest

from drive import SAXPY, rows
from faulty import FIRST, QUICK, SECOND, SECOND_BUILD, THIRD, THREE_CASES

# At 2 ns for each work-item's trip, one accumulator makes 1 GFLOP/s.
SIMULATED = {"simulated_time": True, "step_ns": 2}
RAMP = "--clock-ramp=0.7"
REDUCE = "reduce/sequential/n:16384"  # Two launches, of 16,384 and of 256 work-items.
REDUCE_NS = 2 * (16384 + 256)


@pytest.fixture
def saxpy(tmp_path):
    (tmp_path / "saxpy.cl").write_text(SAXPY)
    return "--srcs=saxpy.cl"


@pytest.mark.parametrize("ramp_ns", [100e6, 450e6, 650e6])
def test_every_case_waits_for_the_full_clock(bench_all, driver, ramp_ns):
    run = bench_all(THREE_CASES, *QUICK, RAMP,
                    env=driver(simulated_time=True, step_ns=50, ramp_ns=ramp_ns).env)
    assert {name: row["flops"] for name, row in run.measured.items()} == pytest.approx(
        {FIRST: 4e7, SECOND: 8e7, THIRD: 16e7}, rel=1e-3)
    assert not [row for row in run.rows if "label" in row]


def test_without_the_wait_the_ramp_would_show(bench_all, driver):
    run = bench_all(f"{FIRST}$", *QUICK, env=driver(ramp_ns=450e6, **SIMULATED).env)
    assert run.measured[FIRST]["flops"] == pytest.approx(1e9 / 3, rel=1e-3)


def test_a_users_kernel_waits_for_the_full_clock(run_program, driver, saxpy):
    env = driver(simulated_time=True, step_ns=50, ramp_ns=450e6).env | {"CLGAUGE_CLOCK_RAMP": "0.7"}
    [row] = run_program("bench_all", saxpy, "--benchmark_format=json", env=env).rows
    assert row["real_time"] == pytest.approx(50 * 1024, abs=2)
    assert {row["kernel_time_ns"] for row in rows(run_program("bench_drive", saxpy, env=env))} == {
        str(50 * 1024 + 1)}


def test_a_clock_that_never_comes_back_is_labelled(bench_all, driver):
    hot = driver(simulated_time=True, step_ns=50, hot=2, from_=SECOND_BUILD)
    run = bench_all(THREE_CASES, *QUICK, RAMP, env=hot.env)
    assert [row.get("label") for row in run.rows] == [
        None, *["slow clock: 50% of the device's best"] * 2]


def test_a_short_sample_is_not_charged_its_submission(bench_all, driver):
    run = bench_all(f"{REDUCE}$|latency/launch", "--size=16384",
                    env=driver(submit_ns=40000, **SIMULATED).env)
    row = run.measured[REDUCE]
    assert (row["device_ns"], row.get("label")) == (pytest.approx(REDUCE_NS, abs=5), None)
    # The host's times are those of an idle queue, with no cover in them.
    assert row["host_ns"] == pytest.approx(2 * 40000 + 2 * 256, abs=1000)
    assert run.measured["latency/launch"]["real_time"] == pytest.approx(40000, abs=100)


def test_nor_is_a_users_kernel(run_program, driver, saxpy):
    env = driver(submit_ns=40000, **SIMULATED).env
    [row] = run_program("bench_all", saxpy, "--benchmark_format=json", env=env).rows
    assert row["real_time"] == pytest.approx(2 * 1024, abs=2)
    assert {row["kernel_time_ns"] for row in rows(run_program("bench_drive", saxpy, env=env))} == {
        "2049"}


@pytest.mark.parametrize("timer", ["durations:0.09", "durations:0.5", "constant:3000"])
@pytest.mark.parametrize("shorter_than_ns", [1e6, 40e3])
def test_a_timer_that_is_wrong_only_for_short_commands(bench_all, driver, timer, shorter_than_ns):
    wrong = driver(timer=timer, shorter_than_ns=shorter_than_ns, **SIMULATED)
    run = bench_all("reduce/atomic/", "--size=524288", "--runs=12", env=wrong.env)
    [row] = run.rows
    assert row["label"].startswith("host clock: event times")
    assert (row["samples"], row["device_ns"]) == (12, row["host_ns"])
    assert row["device_ns"] == pytest.approx(2 * 16384 + 5000, abs=100)


def test_long_commands_keep_that_timer(bench_all, driver):
    wrong = driver(timer="durations:0.5", shorter_than_ns=1e6, **SIMULATED)
    row = bench_all(f"{FIRST}$", env=wrong.env).measured[FIRST]
    assert (row["flops"], row.get("label")) == (pytest.approx(1e9, rel=1e-3), None)


@pytest.mark.parametrize("timer", ["constant:1", "timestamps:0.012", "timestamps:41.67"])
def test_bench_drive_has_the_audited_clock(run_program, driver, saxpy, timer):
    run = run_program("bench_drive", saxpy, "--num_runs=5",
                      env=driver(timer=timer, **SIMULATED).env)
    assert [(row["outcome"], int(row["kernel_time_ns"])) for row in rows(run)] == [
        ("PASS", pytest.approx(2 * 1024 + 5000, abs=100))] * 5
    assert "saxpy: note: host clock: event times" in run.stderr


@pytest.mark.parametrize("timer, least_ns", [("", 3.8e6), ("missing", 55e6)])
def test_a_slow_round_trip_does_not_end_calibration(bench_all, driver, timer, least_ns):
    remote = driver(simulated_time=True, step_ns=20, round_trip_ns=6e6, timer=timer,
                    watchdog_ns=0.11e9)
    row = bench_all(f"{FIRST}$", env=remote.env).measured[FIRST]
    assert row["work_per_sample"] / 1e8 * 1e9 > least_ns
    assert row["flops"] == pytest.approx(1e8, rel=0.1 if timer else 1e-3)
    assert remote.lines("misuse") == []


def test_a_whole_run_that_is_faster_than_its_kernel(bench_all, driver):
    late = driver(round_trip_ns=3e6, charged=1, **SIMULATED)
    [row] = bench_all("reduce/atomic/", "--size=16384", "--runs=3", env=late.env).rows
    assert row["label"] == "host clock: event times exceed a whole run with its transfers"


def slow_sum(bench_all, driver, runs, **faults):
    """One run takes 0.13 s."""
    watcher = driver(simulated_time=True, step_ns=2000, show_argument="sequential:0", **faults)
    run = bench_all("reduce/sequential/", "--size=65536", f"--runs={runs}", env=watcher.env)
    return run, len(watcher.lines("argument"))


def test_slow_work_is_not_run_once_more_for_its_end_to_end_time(bench_all, driver):
    launches = []
    for runs in (1, 2, 3):
        run, count = slow_sum(bench_all, driver, runs)
        [row] = run.rows
        assert (row["samples"], row["verified"], row.get("label")) == (runs, 1, None)
        assert row["end_to_end_ns"] == pytest.approx(row["device_ns"], rel=0.01)
        launches.append(count)
    assert launches[0] == launches[1] < launches[2]


def test_an_upload_lost_before_a_slow_sample_is_noticed(bench_all, driver):
    run, _ = slow_sum(bench_all, driver, 2, copy="marker", copies="write", larger_than=262143)
    assert "after uploading the inputs again" in run.rows[0]["error_message"]


def test_a_doubted_timer_does_not_double_the_least_time(bench_all, driver):
    def launches(**faults):
        watcher = driver(show_argument="sequential:0", **SIMULATED, **faults)
        [row] = bench_all(f"{REDUCE}$", "--size=16384", "--benchmark_min_time=0.1",
                          env=watcher.env).rows
        return row["clock"], len(watcher.lines("argument"))

    believed, doubted = launches(), launches(timer="durations:0.5", shorter_than_ns=1e6)
    assert (believed[0], doubted[0]) == ("events", "host")
    assert doubted[1] < 1.2 * believed[1]
