"""scripts/lib, with stand-ins for apt-get, sudo and bench_all."""
import os
import subprocess
import sys

import pytest

LOCKED = "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 7 (apt-get)"


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def shell(scripts, tmp_path):
    """Runs commands with the libraries loaded, and an empty folder as the checkout."""
    program(tmp_path / "bin/sudo", 'exec "$@"')
    program(tmp_path / "bin/sleep", "")
    program(tmp_path / "bin/apt-cache", "")
    program(tmp_path / "bin/apt-get", 'echo "$*" >>apt.log')
    (tmp_path / "apt.log").touch()

    def run(commands, **env):
        prelude = ('set -euo pipefail; for name in build runtimes tests; do '
                   'source "$0/lib/$name.sh"; done; root=$PWD; ')
        return subprocess.run(["bash", "-c", prelude + commands, scripts], cwd=tmp_path,
                              env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
                                   "HOME": str(tmp_path), **env},
                              capture_output=True, text=True, timeout=60)
    return run


def apt_calls(folder):
    return [line.split()[1] for line in (folder / "apt.log").read_text().splitlines()]


def test_both_the_update_and_the_installation_wait_for_apts_lock(shell, tmp_path):
    program(tmp_path / "bin/apt-get", f"""echo "$*" >>apt.log
            (($(grep -c "$2" apt.log) == 3)) || {{ echo "{LOCKED}" >&2; exit 100; }}""")
    run = shell("require_packages some-tool")
    assert (run.returncode, run.stdout) == (0, "")
    assert apt_calls(tmp_path) == ["update"] * 3 + ["install"] * 3


def test_another_error_of_apt_is_not_waited_for(shell, tmp_path):
    program(tmp_path / "bin/apt-get", 'echo "$*" >>apt.log; echo "E: No such package"; exit 100')
    run = shell("require_packages some-tool")
    assert (run.returncode, apt_calls(tmp_path)) == (1, ["update", "install"])
    assert "No such package" in run.stderr and "Could not install: some-tool" in run.stderr


def test_an_optional_package_that_the_release_lacks_is_passed_over(shell, tmp_path):
    program(tmp_path / "bin/apt-cache", '[[ $2 == absent-tool ]] || echo "$2 | 1.0 | main"')
    assert shell("prefer_packages absent-tool some-tool").returncode == 0
    assert apt_calls(tmp_path) == ["update", "install"]
    assert "absent-tool" not in (tmp_path / "apt.log").read_text()


@pytest.mark.parametrize("status, env, installs", [
    (2, {}, True), (0, {}, False), (2, {"OCL_ICD_VENDORS": "/chosen/"}, False)])
def test_pocl_is_installed_where_the_program_finds_no_device(shell, tmp_path, status, env,
                                                             installs):
    program(tmp_path / "build/bench_all", f"[[ $1 == --list-devices ]] && exit {status}")
    run = shell('package_signs[pocl-opencl-icd]="file absent.icd"; provide_device', **env)
    assert (run.returncode, run.stdout) == (0, "")
    assert ("pocl-opencl-icd" in (tmp_path / "apt.log").read_text()) == installs


@pytest.mark.parametrize("runtime, enabled", [("pocl", "radeonsi"), ("rusticl", "llvmpipe")])
def test_a_runtime_hides_every_other_driver_from_both_loaders(shell, runtime, enabled):
    run = shell(f"use_runtime {runtime}; env", OCL_ICD_VENDORS="/gpu/", OCL_ICD_FILENAMES="gpu.so",
                RUSTICL_ENABLE="radeonsi")
    env = dict(line.split("=", 1) for line in run.stdout.splitlines())
    assert "OCL_ICD_FILENAMES" not in env
    assert env["OCL_ICD_VENDORS"].endswith("/")
    assert os.listdir(env["OCL_ICD_VENDORS"]) == [f"{runtime}.icd"]
    assert env["RUSTICL_ENABLE"] == enabled


@pytest.mark.parametrize("reason, required, status", [
    ("needs Oclgrind", "", 0), ("needs Oclgrind", "1", 1), ("this RAM is too large", "1", 0)])
def test_tests_that_were_left_out_are_named(shell, tmp_path, reason, required, status):
    (tmp_path / "test_some.py").write_text(
        f"import pytest\ndef test_one(): pass\ndef test_two(): pytest.skip('{reason}')\n")
    (tmp_path / "CTestTestfile.cmake").write_text(
        f'add_test(some "{sys.executable}" -m pytest -q -rs test_some.py)')
    run = shell("run_tests .", CLGAUGE_REQUIRE_TOOLS=required)
    assert run.returncode == status
    assert run.stdout.endswith(f"Tests that were left out:\n  1 in test_some.py:3: {reason}\n")


def test_a_failed_test_fails_the_run(shell, tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text("add_test(some false)")
    run = shell("run_tests .")
    assert run.returncode != 0 and "left out" not in run.stdout


@pytest.mark.parametrize("flags, built_before, with_workbench", [
    ("--benchmark_filter=peak/float4", False, False), ("--benchmark_out=--srcs", False, False),
    ("--runs=2 --srcs=a.cl", False, True), ("--config job.toml", False, True), ("", True, True)])
def test_only_what_the_flags_need_is_installed_and_built(shell, tmp_path, flags, built_before,
                                                         with_workbench):
    if built_before:
        program(tmp_path / "build/clgauge_workbench", "")
    run = shell("require_packages() { echo $*; }; prefer_packages() { :; }; "
                "require_llvm() { echo llvm; }; build_programs() { echo $*; }; "
                f"build_bench_all {flags}")
    words = set(run.stdout.split())
    workbench = {"clgauge_workbench", "llvm", "libicu-dev", "libmuparser-dev"}
    assert {"bench_all", "libbenchmark-dev"} <= words
    assert words & workbench == (workbench if with_workbench else set())
    assert not words & {"bench_drive", "libprotobuf-dev"}
