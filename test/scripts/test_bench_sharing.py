"""bench_sharing.py, with stand-ins for bench_all and for the load."""
import subprocess

import pytest
from samples import document, failure, fielded, skip

PEAK, CONV = "peak/float4", "conv/tiled"


@pytest.fixture
def compare(scripts, save, tmp_path):
    """Runs the script. The stand-in gives 1 ms for both cases alone, and `beside` under load."""
    def run(beside, then="exec sleep 60"):
        result = save(document(fielded(PEAK), fielded(CONV)))
        program = save(f"#!/bin/bash\nsleep 0.2\ncp '{result}' \"${{2#*=}}\"\n".encode(), "program")
        program.chmod(0o755)
        load = save(f"cp '{save(beside)}' '{result}'\necho running\n{then}\n".encode(), "load")
        return subprocess.run([scripts / "bench_sharing.py", "--program", program,
                               "--load", f"bash '{load}'"], capture_output=True, text=True)
    return run


@pytest.mark.parametrize("rows, skips, missed", [
    ([fielded(PEAK, 1.1e-3)], [skip(CONV, "busy")], ""),
    ([fielded(PEAK), fielded(CONV, 2e-3, warnings=["busy"])], [], ""),
    ([fielded(PEAK, 1.25e-3), fielded(CONV)], [], f"{PEAK}: the rate changed by -20.0%"),
    ([fielded(CONV)], [skip(PEAK, "busy", "shared")], f"{PEAK}: skipped: shared"),
    ([fielded(PEAK)], [skip(CONV, "time", "slow")], f"{CONV}: skipped: slow"),
    ([fielded(PEAK), failure(CONV, "wrong")], [], f"{CONV}: failed: wrong"),
    ([fielded(PEAK)], [], f"{CONV}: did not run"),
])
def test_only_a_true_or_marked_figure_or_a_due_skip_passes(compare, rows, skips, missed):
    run = compare(document(*rows, skipped=skips))
    expected = [missed, "1 of 2 cases missed"] if missed else ["0 of 2 cases missed"]
    assert (run.returncode, run.stdout.splitlines()) == (int(bool(missed)), expected)


def test_a_load_that_ends_early_is_no_pass(compare):
    run = compare(document(fielded(PEAK), fielded(CONV)), then="exit")
    assert run.returncode == 1 and "The load ended" in run.stderr
