import os
import subprocess

import pytest
from samples import document, failure, row


@pytest.fixture
def recipe(scripts, save, tmp_path):
    """Runs the recipe on two stand-ins for bench_all, which log their calls."""
    def program(name, result, status):
        path = save(f"""#!/bin/bash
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
