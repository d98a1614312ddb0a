"""Users' kernels as cases of bench_all."""
import re

import pytest

from drive import KERNELS, SAXPY

CASE = "user/saxpy.cl/saxpy/gsize:1024/lsize:128"


@pytest.fixture
def measure(run_program, tmp_path):
    (tmp_path / "saxpy.cl").write_text(SAXPY)
    return lambda *flags, **options: run_program(
        "bench_all", "--benchmark_format=json", "--runs=3", *flags, **options)


def fingerprint(run):
    [row] = run.measured.values()
    return re.search(r"fingerprint=([0-9a-f]{16})", row["label"])[1]


def test_a_kernel_is_a_case_with_rates_and_repetitions(measure):
    run = measure("--srcs=saxpy.cl", "--flops=2048", "--bytes=12288", "--benchmark_repetitions=2")
    assert (run.status, list(run.measured), len(run.rows)) == (0, [CASE], 2)
    row = run.measured[CASE]
    assert row["flops"] == pytest.approx(2048e9 / row["real_time"])
    assert row["bytes_per_second"] == pytest.approx(6 * row["flops"])
    assert "verified" not in row
    assert f"{CASE}/manual_time_median" in [entry["name"] for entry in run.json["benchmarks"]]
    counted = measure("--srcs=saxpy.cl").measured[CASE]
    assert counted["work_per_sample"] == 2 * 1024
    assert counted["bytes_per_second"] == pytest.approx(6 * counted["flops"])


def test_a_filter_chooses_among_all_cases(run_program, measure):
    listed = run_program("bench_all", "--srcs=saxpy.cl", "--benchmark_filter=saxpy|peak/float4$",
                         "--benchmark_list_tests")
    assert listed.stdout.split() == ["peak/float4/manual_time", f"{CASE}/manual_time"]
    assert measure("--gsize=64").status == 2


def test_the_fingerprint_follows_the_source_and_the_arguments(measure, tmp_path):
    usual = fingerprint(measure("--srcs=saxpy.cl"))
    assert usual != fingerprint(measure("--srcs=saxpy.cl", "--arg", "a=2"))
    (tmp_path / "saxpy.cl").write_text(SAXPY.replace("\n", "\r\n"), encoding="utf-16")
    assert usual == fingerprint(measure("--srcs=saxpy.cl"))
    (tmp_path / "saxpy.cl").write_text(SAXPY.replace("+=", "-="))
    assert usual != fingerprint(measure("--srcs=saxpy.cl"))


def test_the_launch_hash_follows_the_inputs_and_not_the_source(measure, tmp_path):
    def launch(path):
        row = measure("--srcs=saxpy.cl", "--arg", f"x=len:1024,fill:file:{path}").measured[CASE]
        return re.search(r"launch=([0-9a-f]{16})", row["label"])[1]

    (tmp_path / "x.bin").write_bytes(b"\0\0\x80\x3f" * 4)
    (tmp_path / "same.bin").write_bytes(b"\0\0\x80\x3f" * 4)
    usual = launch("x.bin")
    (tmp_path / "x.bin").write_bytes(b"\0\0\0\x40" * 4)
    assert usual != launch("x.bin")
    (tmp_path / "saxpy.cl").write_text(SAXPY.replace("+=", "-="))
    assert usual == launch("same.bin")
    (tmp_path / "saxpy.cl").write_text(re.sub(r"\b([ay])\b", r"new_\1", SAXPY))
    assert usual == launch("same.bin")


def test_doubt_is_in_the_note_and_the_label(measure):
    run = measure("--srcs=saxpy.cl", "--gsize=1024", "--arg", "n=4096")
    assert "note: the launch covers 25% of the problem set by n" in run.stderr
    assert "covers 25%" in run.measured[CASE]["label"]


def test_a_sweep_names_its_choice(measure):
    run = measure(f"--srcs={KERNELS / 'irregular.cl'}", "--kernel=small_local_array",
                  "--sweep-lsize")
    [(name, row)] = run.measured.items()
    assert name.endswith("/small_local_array/gsize:1024/lsize:best")
    assert row["label"].startswith("lsize=64;")  # The only size that fills its local array.


def test_failures_are_rows_and_the_rest_is_measured(measure, tmp_path):
    (tmp_path / "broken.cl").write_text("kernel void k(global int* a) { *a = MISSING; }")
    run = measure(f"--srcs=broken.cl,{KERNELS / 'accidents.cl'},{KERNELS / 'cldrive_rules.cl'}",
                  "--kernel=null_pointer,endless,survivor,no_arguments,writes_nothing",
                  "--timeout=3")
    assert [message.split(":")[0] for message in run.failed.values()] == \
        ["PROGRAM_COMPILATION_FAILURE", "CRASH", "TIMEOUT", "NO_OUTPUT"]
    assert "MISSING" in run.failed["user/broken.cl"]
    assert [entry["kind"] for entry in run.skipped.values()] == ["unsupported"]
    assert [name.split("/")[-3] for name in run.measured] == ["survivor"]
    assert (run.status, run.json["finished"]) == (1, True)


def test_a_search_that_finds_nothing_is_timed_and_labelled(measure, tmp_path):
    (tmp_path / "search.cl").write_text("""kernel void search(global uint* found, uint tries) {
      for (uint k = 0; k < tries; ++k)
        if ((get_global_id(0) * 977 + k) * 2654435761u == 12345) *found = k;
    }""")
    [row] = measure("--srcs=search.cl").measured.values()
    assert "no output" in row["label"]
    [message] = measure("--srcs=search.cl", "--arg=tries=0").failed.values()
    assert message.startswith("NO_OUTPUT")


@pytest.mark.parametrize("timer", ["durations:41.67", "zero"])
def test_a_false_timer_gives_way_to_the_host_clock(measure, driver, timer):
    row = measure("--srcs=saxpy.cl", env=driver(timer=timer).env).measured[CASE]
    assert "host clock" in row["label"]
    assert row["real_time"] == pytest.approx(row["host_ns"])


def test_buffers_reach_the_edge_of_a_launch_too_large_to_simulate(measure, tmp_path):
    (tmp_path / "rows.cl").write_text("""
        kernel void rows(global const float* a, global float* sums, int n) {
          int i = get_global_id(0);
          if (i >= n) return;
          float sum = 0;
          for (int k = 0; k < n; ++k) sum += a[i * n + k];
          sums[i] = sum;
        }""")
    run = measure("--srcs=rows.cl", "--gsize=8192", "--arg=n=3000")
    assert (run.status, len(run.measured)) == (0, 1)
    assert int(re.search(r"--arg a=len:(\d+)", run.stderr)[1]) >= 3000 * 3000


def test_a_gsize_of_too_few_dimensions_gets_a_note(measure, tmp_path):
    (tmp_path / "grid.cl").write_text(
        "kernel void grid(global int* a) { a[get_global_id(1) * 64 + get_global_id(0)] += 1; }")
    assert "uses 2 dimensions" in measure("--srcs=grid.cl", "--gsize=64").stderr
