"""However a run ends, its file is valid and keeps every finished row."""
import os
import signal
import subprocess
import time

import pytest

from conftest import Run
from faulty import FIRST, QUICK, SECOND, SECOND_BUILD, THIRD, THREE_CASES


@pytest.mark.parametrize("call, action, message", [
    ("clBuildProgram", "abort", "signal 6"),
    ("clEnqueueNDRangeKernel", "segv", "signal 11"),
    ("clCreateKernel", "exit", "exit()"),
])
def test_the_driver_dies(bench_all, driver, call, action, message):
    run = bench_all(THREE_CASES, *QUICK,
                    env=driver(call=call, action=action, from_=SECOND_BUILD).env)
    assert (run.status, run.json["finished"]) == (1, False)
    assert FIRST in run.measured
    [error] = run.failed.values()
    assert message in error


@pytest.mark.parametrize("call", ["clFinish", "clWaitForEvents"])
def test_the_driver_hangs(bench_all, driver, call):
    bench_all(THREE_CASES, *QUICK)  # With the programs cached, no honest step nears the timeout.
    run = bench_all(THREE_CASES, *QUICK, "--timeout=2",
                    env=driver(call=call, action="hang", from_=SECOND_BUILD).env)
    assert (run.status, run.json["finished"], list(run.measured)) == (1, False, [FIRST])
    assert "--timeout" in run.failed[SECOND]


@pytest.mark.parametrize("action, message", [("hang", "--timeout"), ("segv", "signal 11")])
def test_the_driver_dies_before_any_case(run_program, driver, action, message):
    run = run_program("bench_all", "--timeout=0.5" if action == "hang" else "--list-devices",
                      env=driver(call="clGetDeviceIDs", action=action).env)
    assert run.status == 1
    assert "while looking for devices" in run.stderr and message in run.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal(build, driver, tmp_path, number):
    stuck = driver(call="clWaitForEvents", action="hang", from_=SECOND_BUILD)
    stuck.log_file.touch()
    file = tmp_path / "run.json"
    with subprocess.Popen([build / "bench_all", f"--benchmark_filter={THREE_CASES}", *QUICK,
                           f"--benchmark_out={file}", "--benchmark_format=json"], text=True,
                          env=os.environ | stuck.env, stdout=subprocess.PIPE) as process:
        while "struck" not in stuck.log_file.read_text() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        stdout = process.communicate(timeout=60)[0]
    assert process.returncode == -number
    outputs = [Run(0, "", "", file)] + ([] if number == signal.SIGKILL else [Run(0, stdout, "")])
    for run in outputs:
        assert (list(run.measured), run.failed, run.json["finished"]) == ([FIRST], {}, False)


@pytest.mark.parametrize("call", ["clEnqueueNDRangeKernel", "clWaitForEvents", "clCreateBuffer",
                                  "clEnqueueWriteBuffer", "clCreateKernel"])
def test_a_lost_context_fails_the_rest(bench_all, driver, call):
    run = bench_all(THREE_CASES, *QUICK,
                    env=driver(call=call, action="lose:-5", from_=SECOND_BUILD).env)
    assert (run.status, list(run.measured), list(run.failed)) == (1, [FIRST], [SECOND, THIRD])
    assert "CL_OUT_OF_RESOURCES" in run.failed[SECOND]


@pytest.mark.parametrize("call", ["clEnqueueNDRangeKernel", "clCreateBuffer"])
def test_after_a_reset_the_next_case_gets_a_new_context(bench_all, driver, call):
    run = bench_all(THREE_CASES, *QUICK,
                    env=driver(call=call, action="reset:-5", from_=SECOND_BUILD).env)
    assert (list(run.measured), list(run.failed)) == ([FIRST, THIRD], [SECOND])


def test_any_call_may_fail(every_family, driver):
    flaky = driver(call="any", action="error:-5", when="every:173")
    outcomes = every_family("--runs=2", only="^(?!compile/)", env=flaky.env)
    assert outcomes.failed
    assert all(row["verified"] == 1 for row in outcomes.measured.values())


def test_a_full_disk(build, run_program):
    run = run_program("bench_all", f"--benchmark_filter={FIRST}$", "--benchmark_out=/dev/full")
    assert run.status == 1
    assert "cannot write /dev/full: No space left" in run.stderr
    with open("/dev/full", "w") as full:
        for flag in ("--list-devices", f"--benchmark_filter={FIRST}$"):
            assert subprocess.run([build / "bench_all", flag], stdout=full).returncode == 1
