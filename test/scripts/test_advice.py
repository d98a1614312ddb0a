import random

import pytest
from clgauge.report.sections import sections
from clgauge.results import Run, load_run
from samples import document, full_run, moving, row, user_kernel


def plots_of(*runs):
    return {plot.first.slug: plot for section in sections(runs) for plot in section.plots}


@pytest.fixture
def plots(save):
    return lambda *documents: plots_of(*(load_run(save(each)) for each in documents))


def test_advice_on_a_full_run(plots):
    expected = {
        "roofline": "start with nbody at 14% of the compute roof",
        "peak-float": "half gives 1.9 times the rate of float",
        "peak-integer": "long costs 5.5 times as much as int",
        "accumulators": "4 accumulators saturate this device",
        "tensor": "939 TFLOP/s, 14 times the float peak",
        "transfer-h2d": "Use pinned memory: it is 8.3 times faster here",
        "transfer-d2h": "6.8 times faster",
        "transfer-other": "1.8 times one direction",
        "bandwidth": "Use width 4: read reaches 3.17 TB/s there, 43% more than width 1",
        "address-spaces": "local memory: it gives 9.2 times",
        "strided": "a stride of 16 leaves 6.2%",
        "atomics": "2,000 times the rate of contended",
        "cache": "steps down after 128 KiB and 32 MiB",
        "latency": "17 ns there, and 340 ns at 1 GiB",
        "compile-stages": "The build is 99%",
        "compile": "binary/serial gives 30 times",
        "launch": "give a kernel 90 µs of work",
        "global-write-types": "Use width 4",
        "global-write-counts": "16 writes",
        "global-write-stream": "within 10% of a buffer",
        "reduce": "11 times the rate of interleaved",
        "reduce-sweep": "from n = 67,108,864",
        "matmul": "1.6 times the rate of CLBlast. The step to register_tiled pays most",
        "matmul-sweep": "from n = 2,048",
        "conv": "6.3 times the rate of naive",
        "conv-sweep": "at 3 expect 15%",
        "user": "the longest of 2 cases",
    }
    found = plots(full_run())
    assert list(found) == list(expected)
    for slug, phrase in expected.items():
        assert phrase in found[slug].first.advice


@pytest.mark.parametrize("slug, phrase, rows", [
    ("transfer-h2d", "A plain write will do",
     [moving("transfer/h2d/write/bytes:4096", 9e9), moving("transfer/h2d/pinned/bytes:4096", 9e9)]),
    ("transfer-d2h", "Prefer map: nothing is copied",
     [row("transfer/d2h/map/bytes:4096", label="zero-copy; host clock")]),
    ("accumulators", "still rises at 2",
     [row("fma_sweep/accum:1", flops=1e9), row("fma_sweep/accum:2", flops=2e9)]),
    ("peak-float", "run --benchmark_filter=peak/ to find", [row("peak/float4", flops=1e9)]),
    ("matmul", "Use CLBlast: it gives 2.0 times",
     [row("matmul/tuned/n:8", flops=1e9), row("matmul/clblast/n:8", flops=2e9)]),
    ("matmul", "3.0 times the rate of naive",
     [row("matmul/tuned/n:8", flops=3e9), row("matmul/naive/n:8", flops=1e9)]),
    ("cache", "steps down after 2 KiB.",
     [moving(f"bandwidth/cache/bytes:{1024 << i}", 1e9 / 1.2 ** i) for i in range(4)]),
    ("cache", "no cache step",
     [moving(f"bandwidth/cache/bytes:{1024 << i}", rate) for i, rate in enumerate((9, 4, 9, 9))]),
    ("compile-stages", "75% of the time comes after the build",
     [row("compile/source/serial", build_ns=1e6, first_launch_ns=3e6)]),
])
def test_advice_follows_the_data(plots, slug, phrase, rows):
    assert phrase in plots(document(*rows))[slug].first.advice


def test_user_kernels_borrow_the_roof_of_their_own_device_only(plots):
    peaks = document(row("peak/float4", flops=8e12), moving("bandwidth/read/float4", 1e12))
    kernel = user_kernel("k", flops=1e12, traffic=0.5e12)
    chart = plots(peaks, document(kernel))["roofline"].charts[1]
    assert [(point.name, point.intensity) for point in chart.kernels] == [("k", 2)]
    assert "k at 50% of the memory roof" in chart.advice
    assert list(plots(peaks, document(kernel, device="Other"))["roofline"].charts) == [0]


def test_overlaid_ladders_show_one_problem(plots):
    small, large = row("matmul/tuned/n:8", flops=1e9), row("matmul/tuned/n:16", flops=5e9)
    charts = plots(document(small, large), document(small))["matmul"].charts
    assert [chart.values for chart in charts.values()] == [{"tuned": 1e9}] * 2


def test_any_subset_of_the_cases_gets_advice(save):
    whole = load_run(save(full_run()))
    rng = random.Random(1)
    names = [name for name in whole.cases if "global_write" not in name or rng.random() < 0.1]
    for _ in range(150):
        runs = [Run(whole.path, whole.context, {name: whole.cases[name] for name in rng.sample(
            names, rng.choice((1, 5, 30, 150)))}, True) for _ in range(2)]
        charts = [chart for plot in plots_of(*runs).values() for chart in plot.charts.values()]
        assert charts and all(chart.advice.endswith(".") for chart in charts)
