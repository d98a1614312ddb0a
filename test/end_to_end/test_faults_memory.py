"""Transfers that fall short or flatter the driver, and devices that claim too much memory."""
import os

import pytest

import faulty
from faulty import DISCRETE, ulong

MIB = 1 << 20
RAM = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
MODES = {
    "write": ["h2d/write", "h2d/alloc_write", "h2d/pinned", "bidirectional/pinned",
              "h2d/write_nonblocking"],
    "read": ["d2h/read", "d2h/pinned", "bidirectional/pinned", "d2h/read_nonblocking"],
    "copy": ["d2d/copy"],
    "map": ["h2d/map", "h2d/alloc_map", "d2h/map", "h2d/unmap_only", "d2h/map_only"],
}


def names(modes):
    return [f"transfer/{mode}/bytes:{MIB}" for mode in modes]


def transfers(bench_all, modes, *flags, env):
    return bench_all(f"^({'|'.join(names(modes))})$", f"--size={MIB}", *flags, env=env)


@pytest.mark.parametrize("how, when", [("half", ""), ("all_but_one", ""), ("marker", "every:7")])
@pytest.mark.parametrize("kind", MODES)
def test_a_copy_that_falls_short(bench_all, driver, kind, how, when):
    short = driver(copy=how, copies=kind, larger_than=MIB - 1, when=when, count="together")
    run = transfers(bench_all, MODES[kind], "--runs=9", env=short.env)
    assert sorted(run.failed) == sorted(names(MODES[kind]))
    assert all(message.startswith("wrong output") for message in run.failed.values())


def test_a_map_that_works_on_a_copy_is_no_fault(bench_all, driver):
    run = transfers(bench_all, MODES["map"], "--runs=2",
                    env=driver(copy="half", copies="map", larger_than=MIB).env)
    assert sorted(run.measured) == sorted(names(MODES["map"]))
    for row in run.measured.values():
        assert row["label"] == "host clock"
        assert row["bytes_per_second"] * row["real_time"] / 1e9 == pytest.approx(MIB)


def test_no_mapped_buffer_is_written(bench_all, driver):
    watcher = driver(copy="half", copies="map", larger_than=MIB)
    assert len(transfers(bench_all, MODES["map"], "--runs=2", env=watcher.env).measured) == 5
    assert watcher.lines("undefined") == []


def test_a_map_in_place_is_noticed_on_a_device_that_claims_memory_of_its_own(bench_all, driver):
    discrete = driver(info=DISCRETE)
    run = transfers(bench_all, ["h2d/unmap_only", "d2h/map_only"], "--runs=2", env=discrete.env)
    assert [row["label"] for row in run.measured.values()] == ["zero-copy; host clock"] * 2


def test_a_cases_bytes_depend_on_the_seed_and_not_on_the_cases_before(bench_all, driver):
    def first_words(modes, *flags):
        watcher = driver(watch_uploads=1)
        transfers(bench_all, modes, "--runs=1", "--warmup=0", *flags, env=watcher.env)
        return watcher.lines("first word")

    [alone] = first_words(["h2d/alloc_write"])
    earlier, later = first_words(["h2d/write", "h2d/alloc_write"])
    assert later == alone != earlier
    assert first_words(["h2d/alloc_write"], "--seed=2") != [alone]
    first, second = first_words(["h2d/alloc_write"], "--benchmark_repetitions=2")
    assert first == alone != second


@pytest.mark.parametrize("kernel", ["fill", "match"])
def test_a_transfers_own_kernels_are_lost(bench_all, driver, kernel):
    run = transfers(bench_all, ["d2d/copy", "bidirectional/pinned"], "--runs=9",
                    env=driver(launch="all_but_one", kernels=kernel, when="once:8").env)
    assert (run.measured, len(run.failed)) == ({}, 2)


def test_host_memory_is_aligned_touched_and_random(bench_all, driver):
    watcher = driver(watch_uploads=1)
    modes = ["h2d/write", "h2d/alloc_write", "d2h/read"]
    assert len(transfers(bench_all, modes, "--runs=2", "--warmup=0", env=watcher.env).measured) == 3
    assert (len(watcher.lines("upload")), len(watcher.lines("download"))) == (4, 2)
    assert watcher.lines("unfair") == []


def test_pinned_modes_cross_to_a_separate_device_buffer(bench_all, driver):
    watcher = driver(watch_uploads=1)
    transfers(bench_all, ["h2d/pinned", "d2h/pinned"], "--runs=2", "--warmup=0", env=watcher.env)
    assert (len(watcher.lines("upload")), len(watcher.lines("download"))) == (2, 2)
    assert watcher.lines("unfair: a copy within host memory") == []


@pytest.mark.skipif(RAM < 12000 * MIB, reason="this machine has too little memory")
def test_rising_sizes_pin_twice_and_the_next_mode_not_at_all(bench_all, driver):
    watcher = driver(info=DISCRETE, watch_uploads=1)
    run = bench_all(f"^transfer/(h2d/pinned|d2h/pinned/bytes:{1024 * MIB})", "--runs=1",
                    "--size=1024M,1025M,1026M", "--budget=9", "--max-memory=5G", env=watcher.env)
    assert [row["verified"] for row in run.rows] == [1] * 4
    assert watcher.lines("pinned") == ["pinned MiB 1024", "pinned MiB 1026"]


def test_outputs_share_pinned_memory_that_makes_no_case_skip(bench_all, driver):
    def run(**faults):
        watcher = driver(info=DISCRETE, watch_uploads=1, **faults)
        # The second case needs 88 MiB on the host, and would skip if the pinned 33 MiB counted.
        result = bench_all("^conv/vector/.*:3/channels:1", "--size=2100,3350", "--runs=1",
                           "--max-memory=100M", env=watcher.env)
        assert watcher.lines("pinned") == ["pinned MiB 33"]
        return result

    assert [row["verified"] for row in run().rows] == [1, 1]
    stale = run(copy="marker", copies="read", larger_than=MIB)
    assert ["wrong output" in reason for reason in stale.failed.values()] == [True] * 2


def test_a_map_is_not_timed_by_its_event(bench_all, driver):
    run = transfers(bench_all, MODES["map"], "--runs=2", env=driver().env)
    assert [row["label"] for row in run.measured.values()] == (
        ["host clock"] * 3 + ["zero-copy; host clock"] * 2)


@pytest.mark.skipif(RAM > 28 << 30, reason="the largest transfer could fit in half of this RAM")
def test_a_shared_memory_device_that_claims_more_than_the_ram(bench_all, driver):
    boastful = driver(allocation="create", larger_than=1 << 30, info={
        faulty.CL_DEVICE_GLOBAL_MEM_SIZE: ulong(8 * RAM),
        faulty.CL_DEVICE_MAX_MEM_ALLOC_SIZE: ulong(4 * RAM), **faulty.AS_GPU})
    run = bench_all("^transfer/", f"--size={14 << 30}", env=boastful.env)
    assert (run.status, run.rows, boastful.lines("struck")) == (0, [], [])
    reasons = [entry["reason"] for entry in run.skipped.values() if entry["kind"] == "memory"]
    assert len(reasons) >= 12
    assert all(reason.startswith("needs 28 GiB of host memory; the limit is")
               or reason.startswith("needs 56 GiB") for reason in reasons)
