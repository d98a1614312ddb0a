"""Compiles the built-in kernels for GPUs that are not here, and checks their assembly.

bench_all --only-build runs on a driver that poses as each card, and that hands every program to
that maker's compiler. A program must compile, unless it is a probe whose failure the case survives.
In peak, fma_sweep and tensor, the main loop must hold the operations that the case counts, and
nothing may spill. The assembly is left in build/isa. The exit status is 1 if anything is wrong.

For a target such as sm_75, ptxas must be on PATH, and only checks that the inline PTX suits it.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from isa.cards import card
from isa.checks import Program, check_target

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
# They are a part of other programs, or are for CPUs or for NVIDIA.
NOT_FOR_THESE_GPUS = {"prelude", "matmul_packed", "matmul_mma", "matmul_wgmma", "matrix_units",
                      "ptx_probe", "tensor", "tensor_map", "describe_matrix"}
TARGETS = ["pvc", "dg2", "gfx90a", "gfx942", "gfx1100", "gfx1201"]  # The slowest first.
# By --size. The other cases differ from one of these only in a constant or a type.
USUAL_CASES = {
    "": "^(peak|fma_sweep|tensor|throughput)/|^anatomy/(tlb|wave|occupancy)",
    "1M": "^(math/(sin|native_exp)/float|bandwidth/([a-z]+/float4|(strided|banks)/stride:2|"
          "cache/.*|atomic/.*)|transfer/h2d/map/.*|queue/(launches/queues:1|overlap/two_kernels)|"
          "latency/(dispatch|memory/.*|image|atomic/.*|op/fma_(float|half))|intensity/float/ops:2|"
          "sync/(barrier/group:64|sub_group/.*|atomic/.*/local)|branch/ways:4|reduce/.*|"
          "global_write(_stream)?/int4/.*(:4|scope))$",
    "1024": "^(matmul/[^c]|conv/.*/filter:5/channels:1)",
}
EVERY_CASE = {"": "-^(compile/|matmul/clblast)"}


def compiler(build: Path, target: str) -> list[str]:
    return [sys.executable, "-BS", str(Path(__file__).with_name("compile_one.py")), target,
            str(build / "isa" / target)]


def build_digest(build: Path, target: str) -> list[str]:
    """Only users' kernels need this program, so no built-in case builds it."""
    source = f'#line 1 "digest.cl"\n{(KERNELS / "digest.cl").read_text()}'
    run = subprocess.run(compiler(build, target), env=os.environ | {"OPTIONS": "-DON_CPU=0"},
                         input=source, capture_output=True, text=True)
    return [run.stdout + run.stderr] if run.returncode else []


def build_cases(build: Path, target: str, size: str, cases: str, flags: list[str]) -> list[str]:
    """Returns the failures."""
    env = {"OPENCL_LAYERS": str(build / "test/libfaulty_driver.so"), "FAULTY_COMPILES_ONLY": "1",
           "FAULTY_COMPILER": shlex.join(compiler(build, target)), "CLGAUGE_BUILDERS": "0",
           "CLGAUGE_IGNORE_BUSY": "1", "FAULTY_OBEYS": "kernel", "POCL_AFFINITY": "0",
           **{f"FAULTY_INFO_{query:X}": answer.hex() for query, answer in card(target).items()}}
    run = subprocess.run(
        [str(build / "bench_all"), "--only-build", "--budget=1000", "--benchmark_format=json",
         f"--benchmark_filter={cases}", *([f"--size={size}"] if size else []), *flags],
        env=os.environ | env, capture_output=True, text=True)
    if not run.stdout:
        return [run.stderr]
    result = json.loads(run.stdout)
    # Some cases check a first launch as soon as they have built it, and here no kernel runs.
    failures = [f"{row['name']}: {row['error_message']}" for row in result["benchmarks"]
                if not row["error_message"].startswith("wrong output")]
    return failures + [f"{skip['name']}: {skip['reason']}" for skip in result["skipped"]
                       if is_wrongly_skipped(target, skip["name"], skip["reason"])]


def is_wrongly_skipped(target: str, name: str, reason: str) -> bool:
    """Whether the card has the instruction of a case that was skipped."""
    own = {"gfx9": "tensor/mfma|peak/dot", "gfx1": "tensor/wmma|peak/dot", "dg2": "tensor/dpas",
           "pvc": "tensor/dpas", "sm_": "tensor/mma_(f16|s8)|peak/dot"}
    return reason != "only built" and any(
        target.startswith(prefix) and re.match(cases, name) for prefix, cases in own.items())


def check(build: Path, target: str, cases: dict[str, str], flags: list[str]) -> bool:
    folder = build / "isa" / target
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    faults = [fault for size, pattern in cases.items()
              for fault in build_cases(build, target, size, pattern, flags)]
    faults += build_cases(build, target, "", "^health/memory", ["--health"])
    faults += build_digest(build, target)
    programs = [Program(path.stem, path.with_suffix(".options").read_text(), path.read_text())
                for path in sorted(folder.glob("*.s"))]
    files = {program.name.rpartition("-")[0] for program in programs}
    if target.startswith("sm_"):
        faults += [log.read_text() for log in folder.glob("*.log") if "ptxas" in log.read_text()]
    else:
        faults += check_target(target, programs)
        if cases in (USUAL_CASES, EVERY_CASE):
            wanted = {path.stem for path in KERNELS.glob("*.cl")} - NOT_FOR_THESE_GPUS
            faults += [f"no case built {name}.cl" for name in sorted(wanted - files)]
    print(f"{target}: {len(programs)} programs from {len(files)} files, {len(faults)} faults",
          *faults, sep="\n  ", flush=True)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser("check_isa", description=__doc__, allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="Other arguments, such as --variant, go to bench_all.")
    parser.add_argument("--target", action="append", help=f"repeatable [{' '.join(TARGETS)}]")
    parser.add_argument("--cases", help="a filter, or 'all' [some cases of every kernel]")
    options, flags = parser.parse_known_args(sys.argv[2:])
    cases = {None: USUAL_CASES, "all": EVERY_CASE}.get(options.cases, {"": options.cases})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda target: check(Path(sys.argv[1]), target, cases, flags),
                               options.target or TARGETS))
    sys.exit(0 if all(passed) else 1)


main()
