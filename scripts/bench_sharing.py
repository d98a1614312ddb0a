#!/usr/bin/python3
"""Whether bench_all's figures stay true while another process loads the device.

Runs bench_all alone, then beside the load. Exits with 1 if a figure without the warning `busy` is
over 10% off, or if a case that should fit in a time slice gives no figure. Further arguments go to
bench_all.
"""
import argparse
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from clgauge.results import Case, Outcome, Run, load_run

ROOT = Path(__file__).resolve().parents[1]
FITS_A_TIME_SLICE = "^(peak|fma_sweep|tensor|bandwidth/read)/"
TOLERANCE = 0.10
# One product is always queued behind the one that runs, so that the load never pauses.
MATRIX_PRODUCTS = """
import torch
matrix = torch.randn(8192, 8192, device="cuda")
matrix @ matrix
print("running", flush=True)
while True:
    earlier = torch.cuda.Event()
    earlier.record()
    matrix @ matrix
    earlier.synchronize()
"""


def measure(command: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "run.json")
        log = subprocess.run([*command, f"--benchmark_out={file}"], capture_output=True, text=True)
        if not file.exists():
            raise SystemExit(log.stderr)
        return load_run(file)


def measure_beside(load: list[str], command: list[str]) -> Run:
    with subprocess.Popen(load, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            process.stdout.readline()
            run = measure(command)
            if process.poll() is not None:
                raise SystemExit("The load ended before the run did, so the run shows nothing.")
            return run
        finally:
            process.kill()


def miss(alone: Case, beside: Case | None) -> str:
    """Says what is wrong with a case's result beside the load; empty if nothing is."""
    if beside is None:
        return "did not run"
    if beside.outcome is not Outcome.MEASURED:
        may_skip = beside.skip_kind == "busy" and not re.match(FITS_A_TIME_SLICE, alone.name)
        return "" if may_skip else f"{beside.outcome.value}: {beside.reason}"
    change = alone.seconds / beside.seconds - 1
    is_wrong = abs(change) > TOLERANCE and "busy" not in beside.warnings
    return f"the rate changed by {change:+.1%}" if is_wrong else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bench_all")
    parser.add_argument("--load", type=shlex.split, default=["python3", "-c", MATRIX_PRODUCTS],
                        help="a command that prints a line once it loads the device, and runs "
                             "until it is killed (default: PyTorch multiplies matrices)")
    options, flags = parser.parse_known_args()
    command = [str(options.program.resolve()), f"--benchmark_filter={FITS_A_TIME_SLICE}", *flags]

    cases = measure(command).having(Outcome.MEASURED)
    if not cases:
        raise SystemExit("No case was measured without the load. Is the device idle?")
    beside = measure_beside(options.load, command).cases
    misses = [f"{case.name}: {why}" for case in cases
              if (why := miss(case, beside.get(case.full_name)))]
    print(*misses, f"{len(misses)} of {len(cases)} cases missed", sep="\n")
    raise SystemExit(1 if misses else 0)


if __name__ == "__main__":
    main()
