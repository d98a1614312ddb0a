"""The step of the users' workflow that gates their kernels, run as GitHub runs it."""
import os
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
WORKFLOW = yaml.safe_load((ROOT / "docs/example/kernel-gate.yml").read_text())
SAXPY = """kernel void saxpy(global const float* x, global float* y, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
"""


@pytest.fixture
def pull_request(build, tmp_path):
    """Gives the step's ending and the job's summary, for two versions of the kernel."""
    (tmp_path / "clgauge").mkdir()
    (tmp_path / "clgauge/scripts").symlink_to(ROOT / "scripts")
    (tmp_path / "clgauge/build").symlink_to(build)
    summary = tmp_path / "summary.md"
    summary.touch()
    (step,) = (step for step in WORKFLOW["jobs"]["gate"]["steps"]
               if step["name"] == "Gate the kernels")

    def run(base, new, **env):
        for side, source in (("base", base), ("new", new)):
            (tmp_path / side / "kernels").mkdir(parents=True)
            if source:
                (tmp_path / side / "kernels/saxpy.cl").write_text(source)
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, timeout=240,
            env={**os.environ, **WORKFLOW["env"], **step["env"], "GATE_ROUNDS": "1",
                 "GATE_FLAGS": "--runs=3", "GITHUB_STEP_SUMMARY": str(summary), **env},
            capture_output=True, text=True)
        return done, summary.read_text()
    return run


def test_an_edit_is_judged(pull_request):
    done, summary = pull_request(SAXPY, SAXPY.replace("+=", "-="))
    assert "the kernel was edited, and its launch is the same" in summary, done.stderr
    assert done.returncode == ("gate: FAIL" in summary)


def test_an_edit_that_needs_a_longer_buffer_is_judged(pull_request):
    done, summary = pull_request(SAXPY, SAXPY.replace("x[i]", "x[i + 1]"),
                                 GATE_OPTIONS="--threshold 1e9")
    assert "the kernel was edited, and its launch is the same" in summary, done.stderr
    assert done.returncode == 0


@pytest.mark.parametrize("options, status", [("", 1), ("--any-launch --threshold '.=1e9'", 0)])
def test_a_changed_launch_fails_until_it_is_accepted(pull_request, options, status):
    done, summary = pull_request(SAXPY, SAXPY.replace("int n", "int n, float unused"),
                                 GATE_OPTIONS=options)
    assert done.returncode == status, done.stderr
    assert "its sizes, scalars, lengths or inputs differ" in summary


def test_the_recipe_runs_all_cases_of_a_program_of_ones_own(build):
    done = subprocess.run(
        [ROOT / "scripts/gate_recipe", build / "saxpy", build / "saxpy", "--", "--threshold=1e9"],
        env={**os.environ, "GATE_ROUNDS": "1", "GATE_FLAGS": "--runs=3"}, timeout=240,
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "saxpy/1048576" in done.stdout and "row_norms/" in done.stdout


def test_a_kernel_that_no_longer_builds_fails(pull_request):
    done, summary = pull_request(SAXPY, SAXPY.replace("x[i]", "z[i]"))
    assert done.returncode == 1, done.stderr
    assert "NEWLY FAILED" in summary


@pytest.mark.parametrize("source, status", [(SAXPY, 0), ("kernel void saxpy(", 1)])
def test_a_file_that_the_base_lacks_must_only_run(pull_request, source, status):
    done, _ = pull_request(None, source)
    assert done.returncode == status, done.stderr
    assert "::warning::" in done.stdout


@pytest.mark.parametrize("base, new, status", [
    ([], ["--seed=2"], 0),
    (["--arg=x=fill:file:ones.bin"], ["--arg=x=fill:file:twos.bin", "--seed=2"], 1),
    (["--tune=STEP=1,2", "--gsize=4096"], ["--tune=STEP=1,2", "--gsize=1024"], 1),
    (["--tune=STEP=1,2", "--gsize=4096"], ["--tune=STEP=1,2", "--gsize=4096", "--seed=2"], 0)])
def test_only_another_problem_is_a_changed_launch(run_program, tmp_path, base, new, status):
    (tmp_path / "k.cl").write_text("#ifndef STEP\n#define STEP 1\n#endif\n"
                                   + SAXPY.replace("a * x", "STEP * a * x"))
    (tmp_path / "ones.bin").write_bytes(b"\0\0\x80\x3f" * 1024)
    (tmp_path / "twos.bin").write_bytes(b"\0\0\0\x40" * 1024)
    for name, flags in (("base", base), ("new", new)):
        assert run_program("bench_all", "--srcs=k.cl", "--arg=n=1024", "--runs=2", *flags,
                           f"--benchmark_out={name}.json").status == 0
    gate = run_program(ROOT / "scripts/bench_gate.py", "base.json", "new.json", "--threshold=1e9")
    assert (gate.status, "LAUNCH CHANGED" in gate.stdout) == (status, bool(status)), gate.stdout
