"""The transfer family, on the real binary.

The data has a period of 65,537 words, and each sample starts one page further into it, where every
byte differs. It follows from --seed, the case's name and the repetition, whichever other cases run.
"""
import os
import subprocess

import pytest

MIB = 2 ** 20
MODES = ["h2d/write", "h2d/pinned", "h2d/map", "h2d/alloc_write", "h2d/alloc_map",
         "h2d/copy_host_ptr", "h2d/use_host_ptr", "h2d/svm", "d2h/read", "d2h/pinned", "d2h/map",
         "d2d/copy", "bidirectional/pinned", "h2d/write_nonblocking", "d2h/read_nonblocking",
         "h2d/unmap_only", "d2h/map_only"]
MAYBE_IN_PLACE = ("use_host_ptr", "unmap_only", "map_only")


# Less than a word; whole work-groups and a tail; several periods of the pattern.
@pytest.mark.parametrize("size", [1, 65536, 65538, 1000003])
def test_every_mode_moves_and_counts_any_size(bench_all, size):
    # More samples than the data has shifts, so that they wrap.
    run = bench_all("^transfer/", f"--size={size}", f"--runs={64 if size < 10 ** 6 else 3}")
    assert run.status == 0, run.stdout
    assert list(run.measured) == [f"transfer/{mode}/bytes:{size}" for mode in MODES]
    for name, row in run.measured.items():
        moved = 2 * size if "bidirectional" in name else size
        assert (row["verified"], row["work_per_sample"]) == (1, moved)
        assert "host clock" in row["label"]
        if name.split("/")[2] not in MAYBE_IN_PLACE:
            assert row["bytes_per_second"] * row["real_time"] / 1e9 == pytest.approx(moved)


def test_a_host_pointer_that_is_read_in_place_has_a_time_and_no_rate(bench_all):
    run = bench_all("^transfer/h2d/.*:1048576/", "--cpu", "--runs=2")
    zero_copy = {name: row for name, row in run.measured.items() if "zero-copy" in row["label"]}
    assert list(zero_copy) == ["transfer/h2d/use_host_ptr/bytes:1048576"]
    [row] = zero_copy.values()
    assert row["real_time"] > 0 and "bytes_per_second" not in row


def test_a_map_of_shared_memory_has_a_time_and_no_rate(bench_all):
    run = bench_all("^transfer/.*map_only/", f"--size={MIB}", "--cpu", "--runs=2")
    assert len(run.measured) == 2
    for row in run.measured.values():
        assert row["label"] == "zero-copy; host clock" and "bytes_per_second" not in row
        assert row["real_time"] > 0 and row["memcpy_ns"] > 0


def test_the_nonblocking_call_is_a_part_of_its_transfer(bench_all):
    run = bench_all("^transfer/.*_nonblocking/", f"--size={MIB}", "--runs=3")
    assert [0 < row["call_ns"] < row["real_time"] for row in run.measured.values()] == [True] * 2


def test_a_size_that_does_not_fit_is_skipped_with_the_sizes_and_the_run_goes_on(bench_all):
    run = bench_all("^transfer/(h2d/write|bidirectional/pinned)/bytes:(4096|33554432)/", "--cpu",
                    "--max-memory=48MiB", "--runs=1")
    assert run.status == 0
    assert list(run.measured) == ["transfer/h2d/write/bytes:4096",
                                  "transfer/bidirectional/pinned/bytes:4096"]
    for mode, need in ("h2d/write", "64 MiB"), ("bidirectional/pinned", "128 MiB"):
        skip = run.skipped[f"transfer/{mode}/bytes:33554432"]
        assert skip["kind"] == "memory" and need in skip["reason"] and "48 MiB" in skip["reason"]


def test_a_size_that_would_take_too_long_is_skipped(bench_all):
    run = bench_all("^transfer/d2h/read/bytes:536870912/", "--cpu", "--budget=0.001")
    assert [skip["kind"] for skip in run.skipped.values()] == ["time"]


def test_a_size_beyond_the_kernels_counts_is_refused(bench_all):
    run = bench_all("^transfer/", f"--size={16 * 1024 * MIB}")
    assert run.status == 2 and f"at most {15 * 1024 * MIB}" in run.stderr


def test_a_buffer_made_for_each_sample_is_released_after_it(build):
    def peak_bytes(runs):
        with subprocess.Popen(
                [build / "bench_all", "--benchmark_filter=^transfer/h2d/(copy_host_ptr|alloc_)",
                 f"--size={40 * MIB}", f"--runs={runs}"], stdout=subprocess.DEVNULL,
                env={**os.environ, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "")
                     + ":quarantine_size_mb=0"}) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss * 1024

    few = peak_bytes(1)
    assert peak_bytes(8) < few + 120 * MIB
