import os
import shutil
import subprocess

import pytest
from samples import document, failure, row

BUILT_IN = "peak/float8/manual_time bandwidth/read/float16/manual_time"


@pytest.fixture
def recipe(scripts, save, tmp_path):
    """Runs the recipe on two stand-ins for bench_all, which log their calls."""
    def program(name, result, status):
        path = save(f"""#!/bin/bash
[[ $2 != --benchmark_list_tests ]] || exec echo {BUILT_IN}
echo "{name} $1" >>'{tmp_path}/calls'
cp '{save(document(result))}' "${{2#--benchmark_out=}}"
echo 'a line of the log'
exit {status}
""".encode(), f"{name} program")
        path.chmod(0o755)
        return path

    def run(result, status, *arguments):
        return subprocess.run([scripts / "gate_recipe", program("base", row("a"), 0),
                               program("new", result, status), *arguments],
                              env={**os.environ, "GATE_ROUNDS": "2"},
                              capture_output=True, text=True)
    return run


def test_sides_take_turns_with_the_filter_and_the_gate_gets_its_options(recipe, tmp_path):
    result = recipe(row("a", 1.2e-3), 0, "^a", "--", "--format=markdown")
    assert result.returncode == 0
    assert result.stdout.startswith("### Benchmark gate: PASS")
    assert (tmp_path / "calls").read_text().splitlines() == [
        f"{side} --benchmark_filter=^a" for side in ("base", "new", "new", "base")]


@pytest.mark.parametrize("result, status, expected, said", [
    (row("a", 2e-3), 0, 1, "1 slower"), (failure("a"), 1, 1, "1 newly failed"),
    (row("a"), 139, 2, "a line of the log"),
])
def test_exit_status(recipe, result, status, expected, said):
    outcome = recipe(result, status)
    assert outcome.returncode == expected
    assert said in outcome.stdout + outcome.stderr


@pytest.fixture
def commands(scripts, save, tmp_path):
    """Runs the recipe beside `bench`, which logs its flags and gives the result $RESULT names."""
    save(document(row("a")), "fast.json")
    (tmp_path / "other folder").mkdir()
    save(document(row("a", 2e-3)), "other folder/fast.json")
    save(document(row("a", 2e-3)), "slow.json")
    save(f"""#!/bin/bash
[[ ${{*: -1}} != --benchmark_list_tests ]] || exec echo "${{CASES-{BUILT_IN}}}"
echo "${{*:1:$#-1}}" >>'{tmp_path}/calls'
out=${{*: -1}}
cp "${{RESULT:-fast}}.json" "${{out#--benchmark_out=}}"
""".encode(), "bench").chmod(0o755)

    def run(*arguments, program=scripts / "gate_recipe", **env):
        return subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True,
                              env={**os.environ, "GATE_ROUNDS": "2", "GATE_DIR": "kept here",
                                   **env})
    return run


@pytest.mark.parametrize("base, new, status", [
    ("RESULT=fast ./bench", "RESULT=slow ./bench", 1),
    ("env RESULT=slow ./bench", "./bench", 0),
    ("./bench", "cd 'other folder' &&\n  ../bench --cpu\n", 1),
])
def test_a_side_may_be_a_command_with_its_own_environment(commands, tmp_path, base, new, status):
    assert commands(base, new).returncode == status
    assert len(list(tmp_path.glob("kept here/*.json"))) == 4


@pytest.mark.parametrize("arguments, flags, expected", [
    (["./bench --srcs=a.cl"] * 2, "", "--srcs=a.cl"),
    (["./bench"] * 2, "--config job.toml", "--config job.toml"),
    (["./bench '--benchmark_filter=x|y'"] * 2, "", "--benchmark_filter=x|y"),
    (["./bench --srcs=a.cl"] * 2 + ["k$|; *"], "", "--srcs=a.cl --benchmark_filter=k$|; *"),
    (["./bench --cpu"] * 2, "--runs=3", "--cpu --runs=3 --benchmark_filter=^(peak/float8|"
                                        "bandwidth/read/float16|matmul/tuned/n:512)/"),
])
def test_the_default_cases_give_way_to_chosen_ones(commands, tmp_path, arguments, flags, expected):
    assert commands(*arguments, GATE_FLAGS=flags).returncode == 0
    assert set((tmp_path / "calls").read_text().splitlines()) == {expected}


@pytest.mark.parametrize("listed", ["", "matmul/tuned/n:512/manual_time"])
def test_a_program_of_the_users_own_runs_all_its_cases(commands, tmp_path, listed):
    result = commands("./bench --cpu", "RESULT=slow ./bench --cpu", CASES=listed)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "FAIL: 1 slower.")
    assert set((tmp_path / "calls").read_text().splitlines()) == {"--cpu"}


@pytest.mark.parametrize("side, cause", [
    ("./absent", "./absent is not an executable program"), ("", "is not an executable program"),
    ("A=1 ./absent", "./absent: No such file"), ("cd absent && ./bench", "gave no usable result"),
    ("./bench 'open", "gave no usable result"),
    ("./bench --srcs='new-1.log'", "would replace the input"),
])
def test_a_side_that_cannot_run_is_no_verdict(commands, save, side, cause):
    save(b"kernel", "new-1.log")
    result = commands("./bench", side, GATE_DIR=".")
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_mistyped_option_of_the_gate_costs_one_round(recipe, tmp_path):
    result = recipe(row("a"), 0, "--", "--format", "junti")
    assert result.returncode == 2 and "junti" in result.stderr
    assert len((tmp_path / "calls").read_text().splitlines()) == 2


def test_the_installed_recipe_finds_the_installed_gate(commands, scripts, tmp_path):
    shutil.copytree(scripts / "clgauge", tmp_path / "share/clgauge/python/clgauge")
    (tmp_path / "bin").mkdir()
    shutil.copy(scripts / "bench_gate.py", tmp_path / "bin/bench_gate")
    result = commands("./bench", "RESULT=slow ./bench",
                      program=shutil.copy(scripts / "gate_recipe", tmp_path / "bin"))
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "FAIL: 1 slower.")
