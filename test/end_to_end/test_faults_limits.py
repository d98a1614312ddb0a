"""Devices with odd limits, names and features, and platforms that do not work."""
import csv
import io
import shutil
import subprocess

import pytest

import faulty
from faulty import AS_GPU, FIRST, QUICK, SECOND, THREE_CASES, text, ulong

GIB = 1 << 30
SMALL_GROUPS = {
    "kernel limit of 12": {"kernel_limit": 12, "info": AS_GPU},
    "device limit of 1": {"info": {faulty.CL_DEVICE_MAX_WORK_GROUP_SIZE: ulong(1)}},
    "1024x1x1": {"info": {faulty.CL_DEVICE_MAX_WORK_ITEM_SIZES: ulong(1024, 1, 1)}},
}


@pytest.mark.parametrize("limit", SMALL_GROUPS)
def test_work_group_limits(every_family, driver, limit):
    limited = driver(**SMALL_GROUPS[limit])
    outcomes = every_family("--runs=1", only="^(?!compile/)", env=limited.env)
    assert outcomes.failed == {}
    assert limited.lines("misuse") == []
    assert {"peak/int4", SECOND} <= set(outcomes.measured)
    assert {entry["kind"] for entry in outcomes.skipped.values()} <= {"unsupported"}


def test_a_local_size_beyond_the_kernels_limit_is_skipped(bench_all, driver):
    run = bench_all(f"{FIRST}$", "--local-size=16", env=driver(kernel_limit=12).env)
    assert run.skipped[FIRST]["reason"] == "needs work-groups of 16; this kernel's limit is 12"


def test_an_opencl_1_2_device(every_family, run_program, driver):
    old = driver(version="1.2")
    outcomes = every_family("--runs=1", env=old.env)
    assert outcomes.failed == {}
    assert {"peak/int4", SECOND} <= set(outcomes.measured)
    assert old.lines("misuse") == []
    [device] = run_program("bench_all", "--device-info", "--benchmark_format=json", "--device=0",
                           env=old.env).json["devices"]
    assert not [key for key in device if "svm" in key.lower()]


@pytest.mark.parametrize("fault", [
    {"allocation": "create"},
    {"allocation": "create", "status": -5},
    {"allocation": "write"},
    {"allocation": "launch"},
    {"allocation": "event"},
], ids=str)
def test_a_failed_allocation_is_a_skip(every_family, driver, fault):
    outcomes = every_family("--runs=1", only="^(?!compile/)",
                            env=driver(larger_than=2047, **fault).env)
    assert outcomes.failed == {}
    assert outcomes.skipped[SECOND]["kind"] == "memory"
    assert "cannot allocate" in outcomes.skipped[SECOND]["reason"]


def test_the_run_goes_on_after_a_failed_allocation(bench_all, driver):
    run = bench_all(THREE_CASES, *QUICK, env=driver(
        call="clCreateBuffer", action="error:-4", from_=faulty.SECOND_BUILD, when="once:1").env)
    assert (run.status, len(run.measured), list(run.skipped)) == (0, 2, [SECOND])


@pytest.mark.parametrize("size", [4 * GIB, 8 * GIB])
def test_limits_at_powers_of_two_are_not_truncated(bench_all, driver, size):
    info = {faulty.CL_DEVICE_GLOBAL_MEM_SIZE: ulong(size),
            faulty.CL_DEVICE_MAX_MEM_ALLOC_SIZE: ulong(size)}
    run = bench_all(f"{FIRST}$", *QUICK, env=driver(info=info).env)
    assert run.json["context"]["global_memory_bytes"] == size
    assert FIRST in run.measured


def test_a_count_past_32_bits(bench_all):
    run = bench_all("peak/float16$", "--variant=chains=4,shape=factor,spelling=expr", "--budget=9",
                    "--work-items=8448", "--iters=4096", "--benchmark_dry_run")
    assert run.measured["peak/float16"]["work_per_sample"] == 8448 * 4096 * 16 * 4 * 2 > 1 << 32


ONE_VARIANT = ("--variant=chains=2,shape=factor,spelling=expr", *QUICK)
FP64 = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable"
PROBE_RESULT = "out[0] = (uint)((T)(in[0] % 32)"
NO_EXTENSIONS = {faulty.CL_DEVICE_EXTENSIONS: text("")}


def test_an_unadvertised_feature_is_measured_and_labelled(bench_all, driver):
    run = bench_all("peak/(double|float)4$", *ONE_VARIANT, env=driver(info=NO_EXTENSIONS).env)
    assert "unadvertised fp64" in run.measured["peak/double4"]["label"]
    assert "unadvertised" not in run.measured["peak/float4"]["label"]


def test_an_advertised_feature_that_does_not_build_is_skipped_alone(bench_all, driver):
    run = bench_all("peak/(double|float)4$", *ONE_VARIANT,
                    env=driver(replace=FP64, with_="#error no doubles today").env)
    assert "no doubles today" in run.skipped["peak/double4"]["reason"]
    assert (run.status, list(run.measured)) == (0, ["peak/float4"])


def test_a_feature_that_is_refused_when_its_kernel_is_created(bench_all, driver):
    run = bench_all("peak/(double|float)4$", *ONE_VARIANT, env=driver(
        call="clCreateKernel", action="error:-45", from_="T=double", when="once:1").env)
    assert "CL_INVALID_PROGRAM_EXECUTABLE" in run.skipped["peak/double4"]["reason"]
    assert (run.status, list(run.measured)) == (0, ["peak/float4"])


def test_a_feature_that_computes_wrongly_fails_only_if_advertised(bench_all, driver):
    wrong = {"replace": PROBE_RESULT, "with_": PROBE_RESULT + " + 1"}
    advertised = bench_all("peak/double4$", env=driver(**wrong).env)
    assert "advertises fp64, but computes wrongly" in advertised.failed["peak/double4"]
    silent = bench_all("peak/double4$", env=driver(info=NO_EXTENSIONS, **wrong).env)
    assert "computes wrong results" in silent.skipped["peak/double4"]["reason"]


@pytest.mark.parametrize("how", ["empty", "failing", "mute", "mute_device", "no_context",
                                 "unavailable"])
def test_a_bad_platform_is_reported_and_passed_over(bench_all, run_program, driver, how):
    env = driver(platform=how).env
    run = bench_all(f"{FIRST}$", *QUICK, env=env)
    assert (run.status, list(run.measured)) == (0, [FIRST])
    assert "Skipping" in run.stderr
    listing = run_program("bench_all", "--list-platforms", "--benchmark_format=json", env=env)
    assert len(listing.json["platforms"]) == 2


@pytest.mark.parametrize("raw, shown, part", [
    (b'Odd "GPU", rev\\2\0junk\0', 'Odd "GPU", rev\\2', '"gpu", rev'),
    (b"  Tab\there\n\xff {} %s\0\0\0", "Tab here \ufffd {} %s", "{} %s"),
])
def test_an_odd_device_name(run_program, driver, raw, shown, part):
    run = run_program("bench_all", f"--benchmark_filter={FIRST}$", *QUICK, f"--device={part}",
                      "--benchmark_format=json", env=driver(info={faulty.CL_DEVICE_NAME: raw}).env)
    assert (run.json["context"]["device"], list(run.measured)) == (shown, [FIRST])


def test_a_decimal_comma_locale_changes_nothing(bench_all, driver, tmp_path):
    if not shutil.which("localedef") or subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"]).returncode != 0:
        pytest.skip("needs the locales package")
    plain, german = (
        bench_all(THREE_CASES, *QUICK, "--budget=0.5", "--benchmark_format=csv",
                  env=driver(simulated_time=True, step_ns=300, locale=name).env
                  | {"LOCPATH": str(tmp_path)}) for name in ("C", "de_DE"))
    assert len(list(csv.DictReader(io.StringIO(german.stdout)))) == 3
    assert german.stdout == plain.stdout
    assert german.rows == plain.rows
    assert german.json["context"]["caches"] == plain.json["context"]["caches"]
