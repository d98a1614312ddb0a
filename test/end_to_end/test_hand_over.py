"""bench_all alone has the built-in cases, and hands users' kernels to a second program."""
import shutil
import subprocess

import pytest

from drive import SAXPY
from faulty import FIRST, QUICK


@pytest.fixture
def alone(build, tmp_path):
    (tmp_path / "bin").mkdir()
    return shutil.copy(build / "bench_all", tmp_path / "bin")


def test_the_core_links_none_of_the_workbenchs_libraries(build):
    def libraries(program):
        return subprocess.check_output(["objdump", "-p", build / program], text=True)

    assert "libicuuc" in libraries("clgauge_workbench")
    assert [name for name in ("libicu", "libmuparser", "libprotobuf", "libLLVM")
            if name in libraries("bench_all")] == []


def test_alone_it_runs_the_built_in_cases_and_gives_its_help(run_program, alone):
    run = run_program(alone, f"--benchmark_filter={FIRST}$", *QUICK, "--benchmark_format=json")
    assert (run.status, run.measured[FIRST]["verified"]) == (0, 1)
    assert "--benchmark_filter" in run_program(alone, "--help").stdout
    assert "unknown flag --frobnicate" in run_program(alone, "--frobnicate").stderr


@pytest.mark.parametrize("flags", [["--srcs=k.cl"], ["--runs=2", "--config", "job.toml"]])
def test_alone_it_says_in_one_line_how_to_get_the_rest(run_program, alone, flags):
    run = run_program(alone, *flags)
    [line] = run.stderr.splitlines()
    assert (run.status, run.stdout, "scripts/build" in line) == (2, "", True)


def test_an_installation_has_the_helpers_in_libexec(run_program, build, alone, tmp_path):
    helpers = tmp_path / "libexec/clgauge"
    helpers.mkdir(parents=True)
    for name in ("clgauge_workbench", "clgauge_planner"):
        shutil.copy(build / name, helpers)
    (tmp_path / "saxpy.cl").write_text(SAXPY)
    run = run_program(alone, "--srcs=saxpy.cl", "--runs=2", "--benchmark_format=json")
    [row] = run.rows
    assert (run.status, run.json["context"]["executable"]) == (0, str(alone))
    assert "guessed" not in row["warnings"] and row["flops"] > 0
