"""Embedded and software devices: what the specification lets them lack, and what they refuse."""
import pytest

import faulty
from faulty import AS_GPU, QUICK, text, uint, ulong

MIB = 1 << 20


@pytest.fixture
def embedded(driver):
    return driver(no_int64=1, argument_bytes=256, info={
        faulty.CL_DEVICE_PROFILE: text("EMBEDDED_PROFILE"),
        faulty.CL_DEVICE_EXTENSIONS: text(""),
        faulty.CL_DEVICE_MAX_PARAMETER_SIZE: ulong(256),
        faulty.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: ulong(1024),
        faulty.CL_DEVICE_LOCAL_MEM_SIZE: ulong(1024)})


def test_every_family_on_an_embedded_device(every_family, embedded):
    outcomes = every_family("--runs=1", env=embedded.env)
    assert outcomes.failed == {}
    assert {name.split("/")[0] for name in outcomes.skipped} <= {"tensor", "global_write"}


def test_only_64_bit_cases_skip_there(bench_all, embedded):
    run = bench_all("peak/long$|bandwidth/(cache/|(local|constant)/float16)|"
                    "conv/(naive|unrolled)/.*filter:9/channels:1|add_long/local", "--size=40",
                    "--runs=1", env=embedded.env)
    assert (run.failed, len(run.measured)) == ({}, 5)
    assert list(run.skipped) == ["peak/long", "sync/atomic/add_long/local"]


def test_loops_that_are_cut_short(bench_all, driver):
    capped = driver(loop_cap=65535)
    run = bench_all("latency/(launch|memory)|transfer/d2d|bandwidth/read/float$", "--size=4096",
                    "--runs=2", "--variant=unroll=1", env=capped.env)
    assert (run.failed, run.skipped, len(run.measured)) == ({}, {}, 4)
    assert len(capped.lines("struck")) == 4


def test_a_version_of_opencl_c_that_is_not_listed_is_not_tried(bench_all, driver):
    run = bench_all("global_write/int/.*writes:1$", "--size=4096", "--runs=1",
                    env=driver(abort_on="-cl-std=CL2.0").env)
    assert (run.status, len(run.measured) + len(run.skipped)) == (0, 1)


def test_arrays_shrink_to_the_largest_buffer_and_say_so(bench_all, driver):
    small = driver(info={faulty.CL_DEVICE_MAX_MEM_ALLOC_SIZE: ulong(20 * MIB)})
    [row] = bench_all("bandwidth/copy/float16", "--variant=unroll=4", "--runs=1",
                      env=small.env).rows
    assert row["work_per_sample"] == 2 * 16 * MIB
    # On a busy host, the warning about the host's clock may stand between the two.
    assert "over 16 MiB;" in row["label"] and "the most that fits" in row["label"]


@pytest.mark.parametrize("refused, chosen", [("STEP_product", "shape=addend"),
                                             ("STEP_square", "shape=factor")])
def test_a_variant_that_is_refused_at_launch_is_passed_over(bench_all, driver, refused, chosen):
    picky = driver(refused=refused)
    run = bench_all("peak/int4$", "--variant=chains=2", *QUICK, env=picky.env)
    assert chosen in run.measured["peak/int4"]["label"]
    assert picky.lines("struck")


def test_a_case_whose_every_variant_is_refused_fails(bench_all, driver):
    run = bench_all("peak/int4$", "--variant=chains=2", *QUICK, env=driver(refused="CHAINS").env)
    assert "CL_OUT_OF_RESOURCES" in run.failed["peak/int4"]


def test_a_refusal_that_loses_the_device_fails_the_case(bench_all, driver):
    lost = driver(call="clEnqueueNDRangeKernel", action="lose:-5", from_="STEP_square")
    run = bench_all("peak/int4$", "--variant=chains=2", *QUICK, env=lost.env)
    assert "CL_OUT_OF_RESOURCES" in run.failed["peak/int4"]


def test_the_cache_sweep_counts_the_groups_that_run_at_once(bench_all, driver):
    boastful = driver(show_argument="working_set:4", kernel_limit=16,
                      info=AS_GPU | {faulty.CL_DEVICE_MAX_COMPUTE_UNITS: uint(32)})
    run = bench_all("bandwidth/cache/", "--size=65536", "--runs=1",
                    env=boastful.env | {"POCL_MAX_PTHREAD_COUNT": "2"})
    assert len(run.measured) == 1
    strides = {int(line.split()[1]) for line in boastful.lines("argument")}
    assert strides in ({0, 1}, {0, 3})  # The census, and then one or two groups made odd.
