"""Outputs that meet inputs, streams and each other; and surroundings that are not as usual."""
import os
import re
import shlex
import signal
import subprocess
import time

import pytest

from conftest import Run, strict_json
from drive import SAXPY, outcomes, rows
from faulty import FIRST, QUICK, SECOND, SECOND_BUILD, THREE_CASES

ONE_CASE = (f"--benchmark_filter={FIRST}$", *QUICK)
FILES = {
    "k.cl": '#include "near.h"\n#include "here.h"\n#define NAME "computed.h"\n#include NAME\n'
            '#define TEXT(x) #x\n#define FILE(a, b) TEXT(a##b.h)\n#include FILE(pas, ted)\n'
            + SAXPY,
    "near.h": "#include <far.h>\n", "lib/far.h": "\n", "here.h": "\n", "computed.h": "\n",
    "pasted.h": "\n", "x.bin": "four" * 1024,
}


@pytest.fixture
def shell(build, tmp_path):
    """shell("bench_all", flags, ">log"): the last argument is the shell's."""
    def run(program, flags, redirection, env={}, before=""):
        line = f"{before}{shlex.join([str(build / program), *flags])} {redirection}"
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=os.environ | env, text=True,
                              capture_output=True, timeout=240)
        return Run(done.returncode, done.stdout, done.stderr)
    return run


@pytest.fixture
def inputs(tmp_path):
    """Saves FILES, and gives the flags that read them all."""
    for name, text in FILES.items():
        path = tmp_path / ("src" if name in ("k.cl", "near.h") else "") / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return ["--srcs=src/k.cl", "--cl_build_opt=-Ilib", "--arg=x=fill:file:x.bin"]


@pytest.fixture
def refused(shell, tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(program, flags, redirection="", env={}):
        before = contents()
        result = shell(program, flags, redirection, env)
        assert (result.status, result.stdout) == (2, ""), result.stderr
        assert contents() == before
        return result.stderr
    return run


@pytest.mark.parametrize("victim", ["src/k.cl", "src/near.h", "lib/far.h", "here.h", "computed.h",
                                    "pasted.h", "x.bin", "new/../x.bin"])
def test_the_result_file_replaces_no_input(refused, inputs, victim):
    said = refused("bench_all", [*inputs, f"--benchmark_out={victim}", "--dump=new"])
    assert "--benchmark_out would write over the input" in said


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("program, flags, output", [
    ("bench_all", ["--benchmark_out=run.json"], "run.json"),
    ("bench_all", ["--benchmark_out=run.json", "--device=all"], "run.device0.json"),
    ("bench_all", ["--benchmark_out=run.json", "--dump=."], "saxpy.y.bin"),
    ("bench_drive", ["--dump=."], "saxpy.y.bin"),
])
def test_nor_does_any_output_through_a_link(refused, tmp_path, link, program, flags,
                                            output):
    (tmp_path / "plain.cl").write_text(SAXPY)
    link(tmp_path / "plain.cl", tmp_path / output)
    assert "over the input plain.cl" in refused(program, ["--srcs=plain.cl", *flags])


def test_a_flag_file_and_standard_output_count_too(refused, tmp_path):
    (tmp_path / "k.cl").write_text(SAXPY)
    (tmp_path / "saxpy.y.bin").write_text("--srcs=k.cl\n")
    assert "saxpy.y.bin" in refused("bench_drive", ["--flagfile=saxpy.y.bin", "--dump=."])
    for program in ("bench_all", "bench_drive"):
        assert "standard output" in refused(program, ["--srcs=k.cl"], ">>k.cl")


def test_a_dump_may_lie_beside_a_fill_file(run_program, tmp_path):
    (tmp_path / "k.cl").write_text(SAXPY)
    (tmp_path / "x.bin").write_text(FILES["x.bin"])
    run = run_program("bench_drive", "--srcs=k.cl", "--arg=x=fill:file:x.bin", "--dump=.")
    assert outcomes(run) == {"saxpy": "PASS"}
    assert (tmp_path / "saxpy.y.bin").stat().st_size == 4096


@pytest.mark.parametrize("path, redirection", [
    ("/dev/stdout", ">>log"), ("/dev/fd/1", ">>log"), ("log", ">>log"), ("/dev/fd/3", "3>>log"),
    ("/dev/stderr", "2>>log"), ("log", "2>>log"), ("/dev/stdout", "2>>other | cat >>log"),
])
def test_a_stream_is_continued(shell, tmp_path, path, redirection):
    for name in ("log", "other"):
        (tmp_path / name).write_text("earlier\n")
    assert shell("bench_all", [*ONE_CASE, f"--benchmark_out={path}"], redirection).status == 0
    log = (tmp_path / "log").read_text()
    assert log.startswith("earlier\n") and (tmp_path / "other").read_text().startswith("earlier\n")
    assert strict_json(log[log.index("{"):])["finished"]


def test_a_descriptor_that_was_not_given_is_not_one_of_ours(shell):
    run = shell("bench_all", [*ONE_CASE, "--benchmark_out=/dev/fd/3"], "3>&-")
    assert (run.status, run.stdout) == (1, "")
    assert "cannot write /dev/fd/3" in run.stderr


@pytest.mark.parametrize("limit", [128, 32])
def test_a_low_limit_on_open_files(shell, tmp_path, limit):
    # The source comes by the highest descriptor, which no channel between processes may take.
    (tmp_path / "k.cl").write_text(SAXPY)
    for flags in ONE_CASE, [f"--srcs=/dev/fd/{limit - 1}", "--runs=2"]:
        run = shell("bench_all", [*flags, "--benchmark_format=json"], f"{limit - 1}<k.cl",
                    before=f"ulimit -n {limit}; ")
        assert (run.status, len(run.measured)) == (0, 1), run.stderr


@pytest.mark.parametrize("file, given, advised", [
    ("r.csv", None, "csv"), ("r.CSV", "console", "csv"), ("r.json", "csv", "json"),
    ("r.txt", None, "console"), ("r.csv", "csv", None), ("r.json", None, None), ("r", "csv", None),
])
def test_an_ending_that_belies_the_format_gets_one_line(run_program, file, given, advised):
    run = run_program("bench_all", *ONE_CASE, f"--benchmark_out={file}",
                      *([f"--benchmark_out_format={given}"] if given else []))
    assert run.status == 0
    assert re.findall(r"--benchmark_out_format=(\w+)", run.stderr) == ([advised] if advised else [])


def test_several_devices_cannot_share_a_stream(refused):
    assert "a file each" in refused("bench_all", ["--device=all", "--benchmark_out=/dev/stdout"])


@pytest.mark.parametrize("program, flags", [
    ("bench_all", "--benchmark_out --benchmark_filter=x"), ("bench_all", "--benchmark_out -h"),
    ("bench_all", "--benchmark_out --mistyped"), ("bench_all", "--benchmark_filter --cpu"),
    ("bench_all", "--srcs=k.cl --cl_build_opt --gsize=4"),
    ("bench_drive", "--srcs=k.cl --dump --auto"), ("bench_drive", "-srcs k.cl -dump -num-runs=3"),
    ("bench_drive", "--srcs=k.cl --cl_build_opt --nostrict"),
])
def test_a_flag_is_no_value(refused, program, flags):
    assert "needs a value, but" in refused(program, flags.split())


def test_values_may_start_with_a_dash(run_program, tmp_path):
    listed = run_program("bench_all", "--benchmark_filter", "-peak", "--benchmark_list_tests")
    assert "matmul" in listed.stdout and "peak" not in listed.stdout
    (tmp_path / "k.cl").write_text(SAXPY.replace("i < n", "i < N"))
    run = run_program("bench_drive", "--srcs", "k.cl", "--cl_build_opt", "-DN=4", "--num_runs",
                      "-1")
    assert [(row["outcome"], row["build_opts"]) for row in rows(run)] == [("PASS", "'-DN=4")] * 3


@pytest.fixture
def start(build, tmp_path):
    processes = []

    def run(program, *flags, env={}):
        processes.append(subprocess.Popen([build / program, *flags], cwd=tmp_path, text=True,
                                          env=os.environ | env, stdout=subprocess.PIPE,
                                          start_new_session=True))
        return processes[-1]
    yield run
    for process in processes:
        process.kill()
        process.communicate()


def await_row(process, name):
    assert any(name in line for line in process.stdout)


def test_a_second_run_leaves_the_first_runs_file_alone(start, driver, run_program, tmp_path):
    hanging = driver(call="clWaitForEvents", action="hang", from_=SECOND_BUILD)
    first = start("bench_all", f"--benchmark_filter={THREE_CASES}", *QUICK,
                  "--benchmark_out=run.json", env=hanging.env)
    await_row(first, FIRST)
    before = (tmp_path / "run.json").read_text()
    second = run_program("bench_all", *ONE_CASE, "--benchmark_out=run.json")
    assert second.status == 1 and "another run is writing" in second.stderr
    assert (tmp_path / "run.json").read_text() == before


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-",
                                         "2> >(exec true)"])
def test_standard_error_is_not_needed(shell, tmp_path, redirection):
    (tmp_path / "k.cl").write_text("#warning the compiler has something to say\n" + SAXPY)
    run = shell("bench_all", ["--srcs=k.cl", "--runs=2", "--benchmark_out=run.json",
                              "--benchmark_format=json"], redirection)
    assert (run.status, len(run.measured)) == (0, 1)
    assert strict_json((tmp_path / "run.json").read_text())["finished"]
    run = shell("bench_drive", ["--srcs=k.cl", "--auto", "--num_runs=3"], redirection)
    assert (run.status, outcomes(run)) == (0, {"saxpy": "PASS"})
    assert shell("bench_all", ["--no-such-flag"], redirection).status == 2


def test_a_closed_standard_output_is_not_replaced_by_the_result_file(shell, tmp_path):
    run = shell("bench_all", [*ONE_CASE, "--benchmark_out=run.json"], ">&-")
    assert run.status == 1 and "cannot write standard output" in run.stderr
    assert "context" in strict_json((tmp_path / "run.json").read_text())


def test_a_home_folder_that_cannot_be_written(bench_all, tmp_path, monkeypatch):
    for variable in ("POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    # Not even root can make a folder in /proc.
    run = bench_all(FIRST + "$", *QUICK, env={"HOME": "/proc/self", "TMPDIR": str(tmp_path)})
    assert (run.status, list(run.measured)) == (0, [FIRST]), run.stderr


def suspend(process, seconds):
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(seconds)
    os.killpg(process.pid, signal.SIGCONT)


def test_suspension_is_no_timeout(start, driver, tmp_path):
    # The second case can only time out. That it has not yet shows that the deadline has moved.
    hanging = driver(call="clWaitForEvents", action="hang", from_=SECOND_BUILD)
    process = start("bench_all", f"--benchmark_filter={THREE_CASES}", *QUICK, "--timeout=5",
                    "--benchmark_out=run.json", env=hanging.env)
    await_row(process, FIRST)
    suspend(process, 5.5)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1)
    assert process.wait(120) == 1
    assert "timed out" in Run(1, "", "", tmp_path / "run.json").failed[SECOND]


def test_a_suspended_case_is_not_skipped_as_too_slow(start, driver, tmp_path):
    stopping = driver(call="clWaitForEvents", action="stop", from_="SIDE")
    process = start("bench_all", "--benchmark_filter=matmul/tiled", "--size=256", "--budget=0.1",
                    "--runs=2", "--benchmark_out=run.json", env=stopping.env)
    while os.waitid(os.P_PID, process.pid,
                    os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED:
        suspend(process, 1.1)
    assert stopping.lines("struck")
    assert list(Run(0, "", "", tmp_path / "run.json").measured) == ["matmul/tiled/n:256"]


def test_suspension_is_no_timeout_for_a_users_kernel(start, driver, tmp_path):
    (tmp_path / "k.cl").write_text(SAXPY)
    # Only the kernel's launches are waited for with clFinish; the first may be given longer.
    hanging = driver(call="clFinish", action="hang", when="after:2", count="together")
    hanging.log_file.touch()
    process = start("bench_drive", "--srcs=k.cl", "--timeout=3", env=hanging.env)
    while "struck" not in hanging.log_file.read_text() and process.poll() is None:
        time.sleep(0.02)
    suspend(process, 3.5)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1)
    await_row(process, "TIMEOUT")


def test_csv_text_is_no_formula(run_program, tmp_path):
    (tmp_path / "k.cl").write_text(SAXPY)
    for sign in "-=+@\t":
        run = run_program("bench_drive", "--srcs=k.cl", f"--cl_build_opt={sign}x,y", "--num_runs=3")
        assert {row["build_opts"] for row in rows(run)} == {f"'{sign}x,y"}
