"""A device that something else is using gives a true figure, none, or one with a warning."""
import json
import os
import subprocess
import sys

import pytest

from drive import SAXPY, rows
from faulty import AS_GPU, FIRST, SECOND, SECOND_BUILD, THIRD, THREE_CASES

WATCHING = {"CLGAUGE_IGNORE_BUSY": "0"}
STEADY = {"burst_ns": 1e9}
BURSTY = {"burst_ns": 75e6, "period_ns": 350e6}
FLICKERING = {"burst_ns": 2e6, "period_ns": 7e6}
DESKTOP = {"burst_ns": 0.7e6, "period_ns": 16.7e6}
# At 2 ns for each work-item's trip, one accumulator makes 1 GFLOP/s.
FLOPS = {FIRST: 1e9, SECOND: 2e9, THIRD: 4e9}
# A long sample, a short one and the host's work.
LONG, SHORT, HOST = "reduce/sequential/n:262144", "latency/dispatch", "latency/launch"


@pytest.fixture
def gpu(driver):
    def environment(submit_ns=2000, step_ns=2, **neighbour):
        return driver(info=AS_GPU, simulated_time=True, step_ns=step_ns, submit_ns=submit_ns,
                      **neighbour).env | WATCHING
    return environment


def flops(run):
    return {name: row["flops"] for name, row in run.measured.items()}


def other_cases(bench_all, env, *flags):
    return bench_all(f"^({LONG}|{SHORT}|{HOST})$", "--size=262144", *flags,
                     env=env | {"FAULTY_STEP_NS": "30"})


@pytest.mark.parametrize("neighbour", [
    {}, STEADY, BURSTY, FLICKERING, DESKTOP, STEADY | {"from_": SECOND_BUILD},
    STEADY | {"slice_ns": 0.8e6}])
def test_arithmetic_reads_true_beside_any_neighbour(bench_all, gpu, neighbour):
    run = bench_all(THREE_CASES, "--local-size=16", env=gpu(**neighbour))
    assert flops(run) == pytest.approx(FLOPS, rel=0.02)
    assert [(row["clock"], row["warnings"]) for row in run.rows] == [("events", [])] * 3


def test_without_the_check_the_neighbour_would_show(bench_all, gpu):
    run = bench_all(f"{FIRST}$", "--local-size=16", "--ignore-busy", env=gpu(**STEADY))
    assert run.measured[FIRST]["flops"] < 0.7 * FLOPS[FIRST]


def test_a_read_is_shortened_to_fit_in_a_time_slice(bench_all, gpu):
    idle, shared = (bench_all("^bandwidth/read/float16$", "--variant=unroll=16", "--runs=3",
                              "--max-memory=400M", env=gpu(step_ns=10, **neighbour)).rows[0]
                    for neighbour in ({}, STEADY))
    assert idle["device_ns"] > 2e6 > shared["device_ns"]
    assert shared["bytes_per_second"] == pytest.approx(idle["bytes_per_second"], rel=0.02)


def test_a_steady_neighbour_leaves_other_cases_a_skip_or_a_warning(bench_all, gpu):
    run = other_cases(bench_all, gpu(**STEADY))
    assert (run.status, list(run.measured)) == (0, [HOST])
    assert run.measured[HOST]["warnings"] == ["busy"]
    assert {name: entry["kind"] for name, entry in run.skipped.items()} == {
        LONG: "busy", SHORT: "busy"}
    assert run.stdout.count("another process is using the GPU; stop it") == 1


@pytest.mark.parametrize("neighbour, may_skip", [(DESKTOP, False), (BURSTY, False),
                                                 (FLICKERING, True)])
def test_other_cases_are_true_or_absent(bench_all, gpu, neighbour, may_skip):
    idle = other_cases(bench_all, gpu())
    assert [row["warnings"] for row in idle.rows] == [[]] * 3
    run = other_cases(bench_all, gpu(**neighbour))
    assert may_skip or not run.skipped
    for name in (LONG, SHORT):
        if name in run.skipped:
            assert run.skipped[name]["kind"] == "busy"
        else:
            assert run.measured[name]["real_time"] == pytest.approx(
                idle.measured[name]["real_time"], rel=0.08)
            assert (run.measured[name]["clock"], run.measured[name]["warnings"]) == ("events", [])


@pytest.mark.parametrize("neighbour", [
    STEADY | {"slice_ns": 0.5e6}, STEADY | {"slice_ns": 10e6}, STEADY | {"submit_ns": 0},
    {"burst_ns": 1e6, "period_ns": 8.3e6}, {"burst_ns": 0.5e6, "period_ns": 2e6}])
def test_no_rhythm_of_a_neighbour_gets_a_false_figure_through(bench_all, gpu, neighbour):
    idle, run = (bench_all(f"^({LONG}|{HOST}|{FIRST})$", "--size=262144",
                           env=gpu(step_ns=15, **each)) for each in ({}, neighbour))
    assert {*run.measured, *run.skipped} == set(idle.measured)
    for name, row in run.measured.items():
        is_true = row["real_time"] == pytest.approx(idle.measured[name]["real_time"], rel=0.1)
        assert is_true or (name == HOST and "busy" in row["warnings"]), name


def test_a_desktop_costs_no_sample_and_no_warning(bench_all, gpu):
    run = other_cases(bench_all, gpu(**DESKTOP), "--runs=7")
    assert [(row["samples"], row["warnings"]) for row in run.rows] == [(7, [])] * 3


@pytest.mark.parametrize("timer", ["durations:0.09", "durations:0.5", "constant:3000"])
def test_a_faulty_timer_does_not_pass_for_a_neighbour(bench_all, gpu, timer):
    run = other_cases(bench_all, gpu(timer=timer, shorter_than_ns=1e6))
    assert not run.skipped
    assert not [row for row in run.rows if "busy" in row["warnings"]]


def test_the_hosts_clock_is_no_way_out_on_a_shared_gpu(bench_all, gpu):
    run = bench_all(f"{FIRST}$", "--local-size=16",
                    env=gpu(timer="durations:0.5", shorter_than_ns=2e6, **STEADY))
    assert run.skipped[FIRST]["kind"] == "busy"


def test_health_does_not_pass_if_a_neighbour_prevents_a_check(run_program, gpu):
    run = run_program("bench_all", "--health", "--max-memory=4M", "--benchmark_format=json",
                      env=gpu(timer="durations:0.5", shorter_than_ns=2e6, **STEADY))
    health = run.json["health"]
    assert health["checks"][1] == {"name": "float", "status": "not_judged",
                                   "detail": "the device is busy with other work"}
    assert (run.status, health["verdict"]) == (0, "incomplete")


def test_a_neighbours_turns_do_not_pass_for_a_slow_case(bench_all, gpu):
    kinds = [other_cases(bench_all, gpu(**neighbour), "--budget=0.001").skipped.get(LONG, {})
             .get("kind") for neighbour in ({}, STEADY)]
    assert kinds == [None, "busy"]


def test_a_rising_clock_does_not_pass_for_a_neighbour(bench_all, gpu):
    run = bench_all(THREE_CASES, "--local-size=16", "--clock-ramp=0.7", env=gpu(ramp_ns=300e6))
    assert flops(run) == pytest.approx(FLOPS, rel=0.02)
    assert not [row for row in run.rows if "label" in row]


def test_a_users_kernel_is_true_or_absent(run_program, gpu, tmp_path):
    (tmp_path / "saxpy.cl").write_text(SAXPY)

    def run(neighbour):
        return run_program("bench_all", "--srcs=saxpy.cl", "--gsize=524288",
                           "--benchmark_format=json", env=gpu(step_ns=10, **neighbour))

    assert [row["real_time"] for row in run(DESKTOP).rows] == [pytest.approx(10 * 524288, rel=0.01)]
    busy = run(STEADY)
    assert (busy.status, [entry["kind"] for entry in busy.skipped.values()]) == (0, ["busy"])
    driven = run_program("bench_drive", "--srcs=saxpy.cl", env=gpu(**STEADY))
    assert [(row["outcome"], row["kernel_time_ns"]) for row in rows(driven)] == [
        ("DEVICE_BUSY", "")]


def test_a_search_blames_no_configuration_for_a_neighbour(run_program, gpu, tmp_path):
    (tmp_path / "scale.cl").write_text(
        "kernel void scale(global float* x) { x[get_global_id(0)] *= FACTOR; }")

    def search(neighbour):
        return run_program("bench_all", "--srcs=scale.cl", "--tune=FACTOR=2,3", "--tune-out=t.json",
                           "--benchmark_format=json", env=gpu(**neighbour))

    assert [entry["kind"] for entry in search(STEADY).skipped.values()] == ["busy"]
    assert len(search({}).measured) == 1
    results = json.loads((tmp_path / "t.json").read_text())["results"]
    assert [result["invalidity"] for result in results] == ["correct"] * 2


@pytest.mark.parametrize("spell_ns", [100e6, 200e6])
def test_a_virtual_cpus_slow_spell_is_sampled_again(bench_all, driver, spell_ns):
    spell = driver(simulated_time=True, step_ns=2, spell_ns=spell_ns, from_=SECOND_BUILD).env
    run = bench_all(THREE_CASES, env=spell | WATCHING)
    assert flops(run) == pytest.approx(FLOPS, rel=0.02)
    assert [row["warnings"] for row in run.rows] == [[]] * 3
    if spell_ns == 200e6:
        unwatched = bench_all(THREE_CASES, env=spell)
        assert flops(unwatched)[SECOND] == pytest.approx(FLOPS[SECOND] / 2, rel=0.02)


def test_a_cpu_that_stays_slow_keeps_its_figure_with_a_warning(bench_all, driver):
    slow = driver(simulated_time=True, step_ns=2, spell_ns=1e12, from_=SECOND_BUILD).env
    run = bench_all(THREE_CASES, env=slow | WATCHING)
    assert [row["warnings"] for row in run.rows] == [[], ["busy"], ["busy"]]
    assert "busy: other work was using the device" in run.stdout


def test_so_does_a_cpu_that_other_processes_load_from_the_start(bench_all):
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"])
             for _ in range(2 * len(os.sched_getaffinity(0)))]
    try:
        run = bench_all(f"{FIRST}$", env=WATCHING)
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert (run.status, run.measured[FIRST]["verified"]) == (0, 1)
    assert "busy" in run.measured[FIRST]["warnings"]
