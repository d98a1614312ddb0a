"""Every sentence under the device's plots, on data that makes it true and data that does not."""

import random
import re

import pytest
from clgauge.report.needs import CASES, need
from clgauge.report.sections import sections
from clgauge.results import Run, load_run
from samples import MIB, cases, document, full_run, moving, row, user_kernel

BYTES, ITEMS = "bytes_per_second", "items_per_second"


def plots_of(*runs):
    return {plot.first.slug: plot for section in sections(runs) for plot in section.plots}


@pytest.fixture
def plots(save):
    return lambda *documents: plots_of(*(load_run(save(each)) for each in documents))


@pytest.fixture
def says(plots):
    return lambda slug, phrase, rows: phrase in plots(document(*rows))[slug].first.advice


def peak(**rates):
    return cases("peak/{}", "flops", rates)


def accumulators(*rates):
    return cases("fma_sweep/accum:{}", "flops", {2 ** i: rate for i, rate in enumerate(rates)})


def tensor(**rates):
    return peak(float=1, double=1) + cases("tensor/{}", "flops", rates)


def transfer(size=MIB, **rates):
    return cases(f"transfer/{{}}/bytes:{size}", BYTES,
                 {mode.replace("_", "/", 1): rate for mode, rate in rates.items()})


def both_ways(rate, size=MIB):
    return transfer(size, bidirectional_pinned=rate, h2d_pinned=1)


def mapping(rate, size=MIB):
    return transfer(size, d2h_map=1, d2h_map_only=rate)


def spaces(**rates):
    return cases("bandwidth/{}/float4", BYTES, rates)


def strides(*rates):
    return cases("bandwidth/strided/stride:{}", BYTES, dict(enumerate(rates, 1)))


def atomics(*rates):
    return cases("bandwidth/atomic/{}", "iops", dict(zip(("contended", "global", "local"), rates)))


def cache(*rates, step=1):
    return cases("bandwidth/cache/bytes:{}", BYTES,
                 {1024 << i * step: rate for i, rate in enumerate(rates)})


def chase(*times, step=1):
    return [row(f"latency/memory/bytes:{1024 << i * step}", time) for i, time in enumerate(times)]


def builds(name, rate):
    return cases("compile/{}", "kernels_per_second", {"source/serial": 1, name: rate})


def stages(build):
    return [row("compile/source/serial", build_ns=build, first_launch_ns=100 - build)]


def writes(*rates):
    return cases("global_write/int/bytes:1024/writes:{}", BYTES, dict(enumerate(rates, 1)))


def stream(array):
    return cases("global_write_stream/int/bytes:1024/{}", BYTES,
                 {"program_scope": array, "buffer": 1})


def matmul(n=8, fields=(), **rates):
    return cases(f"matmul/{{}}/n:{n}", "flops", rates, **dict(fields))


def roof(flops, traffic):
    return peak(float=8) + spaces(read=2) + [user_kernel("k", flops * 1e9, traffic * 1e9)]


def calls(kind="float", ulp=2, **rates):
    return cases(f"math/{{}}/{kind}", ITEMS, rates, max_ulp=ulp)


def steps(**seconds):
    return [row("latency/local" if name == "local" else f"latency/op/{name}", time, cycles=4 * time)
            for name, time in seconds.items()]


def doubling(name, counter, *rates):
    return cases(name + ":{}", counter, {2 ** i: rate for i, rate in enumerate(rates)})


def intensity(*rates):
    return doubling("intensity/float/ops", "flops", *rates)


def barriers(*seconds):
    return [row(f"sync/barrier/group:{32 << i}", time) for i, time in enumerate(seconds)]


def banks(*rates):
    return cases("bandwidth/banks/stride:{}", BYTES, dict(zip((1, 32, 33), rates)))


def floats(**rates):
    return cases("sync/atomic/add_float/{}", ITEMS,
                 {place.rstrip("_"): rate for place, rate in rates.items()})


def launches(*rates):
    return doubling("queue/launches/queues", ITEMS, *rates)


def overlap(share):
    return [row("queue/overlap/copy_and_kernel", overlap=share)]


def nonblocking(call_ns, size=MIB):
    return cases("transfer/h2d/write_nonblocking/bytes:{}", BYTES, {size: 1}, call_ns=call_ns)


def ways(*rates):
    return doubling("branch/ways", "iops", *rates)


def throttled(rows):
    return [{**each, "label": "throttled: power cap"} for each in rows]


def clocks(*mhz):
    return [row(f"a/{'bcd'[i]}", clock_mhz=each) for i, each in enumerate(mhz)]


def energy(half, label=""):
    return [row("peak/float", flops=1, watts=300, work_per_joule=1e9, label=label),
            row("peak/half2", flops=1, watts=200, work_per_joule=half * 1e9)]


# Each rests on a comparison, so it must also go when the true data is noisy.
COMPARISONS = [
    ("peak-float", "Use width 2 for half: it reaches 2 GFLOP/s, 2.0 times the rate of width 1",
     peak(half=1, half2=2, half4=2.05), peak(half=1, half2=1.04)),
    ("peak-float", "Vectors also help float (width 4)",
     peak(half=1, half2=2, float=1, float4=1.5), peak(half=1, half2=2, float=1, float4=1)),
    ("peak-float", "Avoid width 2 or 8 for float: the rate falls to 50%",
     peak(float=2, float2=1, float4=2, float8=1.5), peak(float=1, float2=1.5, float8=2)),
    ("peak-float", "also slows half",
     peak(float=2, float8=1, half=2, half8=1.5), peak(float=2, float8=1, half=2, half8=2)),
    ("peak-float", "half gives 2.0 times the rate of float",
     peak(float=1, half=2), peak(float=1, half=1.1)),
    ("peak-float", "Prefer float to double, which runs at 50%",
     peak(float=2, double=1), peak(float=2, double=1.9)),
    ("accumulators", "Use 2 accumulators: with 1 the rate is 50%",
     accumulators(1, 2, 2), accumulators(1, 1.5, 2)),
    ("accumulators", "Use 4 accumulators or more", accumulators(1, 1.5, 2), accumulators(1, 2, 2)),
    ("accumulators", "Avoid 4 accumulators or more: the rate falls to 50%",
     accumulators(1, 2, 1), accumulators(1, 2, 1, 1.9)),
    ("accumulators", "Use several accumulators: 8 give 2.0 times the rate of 1; run",
     accumulators(1, 1, 1, 2)[::3], accumulators(1, 1, 2)[::2]),
    ("accumulators", "Use 8 accumulators", accumulators(1, 1, 1, 2), accumulators(1, 1, 1, 2)[::3]),
    ("tensor", "Use them for matrix products", tensor(mma_f16=2),
     tensor(mma_f16=1.2, wgmma_e4m3=3)),
    ("tensor", "wgmma_f16 gives 2.0 times the rate of mma_f16",
     tensor(mma_f16=1, wgmma_f16=2), tensor(mma_f16=2, wgmma_f16=2)),
    ("tensor", "Where 8-bit floats will do, wgmma_e4m3 gives 2.0 times",
     tensor(wgmma_f16=1, wgmma_e4m3=2), tensor(wgmma_f16=1, wgmma_e4m3=1)),
    ("tensor", "wgmma_f16 (tensor/wgmma_e4m3 ran throttled)",
     tensor(wgmma_f16=1) + throttled(tensor(wgmma_e4m3=2)[2:]), tensor(wgmma_f16=1, wgmma_e4m3=2)),
    ("tensor", "For 8-bit integers, wgmma_s8 gives 2.0 times the rate of mma_s8",
     cases("tensor/{}_s8", "iops", dict(mma=1, wgmma=2)),
     cases("tensor/{}_s8", "iops", dict(mma=2, wgmma=2))),
    ("tensor", "the rate of plain double", tensor(mma_f64=2), tensor(mma_f64=1)),
    ("transfer-h2d", "Use pinned memory: it moves 2 GB/s at 1 MiB, 2.0 times",
     transfer(h2d_write=1, h2d_pinned=2), transfer(h2d_write=2, h2d_pinned=1)),
    ("transfer-d2h", "A plain read will do at 1 MiB",
     transfer(d2h_read=1, d2h_map=1.1), transfer(d2h_read=1, d2h_map=1.2)),
    ("transfer-h2d", "a plain write; but at 4 KiB, the write mode is 2.0 times as fast",
     transfer(h2d_write=1, h2d_pinned=2) + transfer(4096, h2d_write=2, h2d_pinned=1),
     transfer(h2d_write=1, h2d_pinned=2) + transfer(4096, h2d_write=1.1, h2d_pinned=1)),
    ("transfer-d2h", "15% faster; but at 4 KiB, the map mode is 2.0 times as fast",
     transfer(d2h_read=1, d2h_map=1) + transfer(4096, d2h_read=1, d2h_map=2),
     transfer(d2h_read=1, d2h_map=1) + transfer(4096, d2h_read=2, d2h_map=1)),
    ("transfer-other", "but at 4 KiB, one direction alone is faster",
     both_ways(2) + both_ways(0.5, 4096), both_ways(2) + both_ways(1, 4096)),
    ("transfer-other", "gains little; but at 4 KiB, they give 2.0 times",
     both_ways(1) + both_ways(2, 4096), both_ways(1) + both_ways(1, 4096)),
    ("transfer-h2d", "Batch small transfers: 4 KiB moves at 50% of the rate of 1 MiB",
     transfer(4096, h2d_write=1) + transfer(h2d_write=2),
     transfer(4096, h2d_write=2) + transfer(h2d_write=2)),
    ("transfer-other", "Keep data on the device", transfer(d2d_copy=2.2, h2d_write=1),
     transfer(d2d_copy=3) + transfer(4096, h2d_write=1)),
    ("transfer-other", "Overlap uploads and downloads",
     transfer(bidirectional_pinned=2, h2d_pinned=1),
     transfer(bidirectional_pinned=2, h2d_pinned=1, d2h_pinned=1.9)),
    ("transfer-other", "a second queue gains little",
     transfer(bidirectional_pinned=1, h2d_pinned=1), transfer(bidirectional_pinned=1)),
    ("address-spaces", "Keep reused data in local memory: it gives 2.0 times",
     spaces(read=1, local=2, constant=2.01), spaces(read=1, local=1, constant=2)),
    ("address-spaces", "the nearest cache too, give at least 1.9 times",
     spaces(read=1, local=2) + cache(1.9), spaces(read=1, local=2) + cache(1.2)),
    ("address-spaces", "Rely on the cache, not on local memory: cached reads give 2.0 times",
     spaces(read=1, local=2) + cache(4), spaces(read=1, local=2) + cache(2.2)),
    ("address-spaces", "Keep reused data in local memory",
     spaces(read=1, local=2) + cache(1.2), spaces(read=1, local=2) + cache(2)),
    ("address-spaces", "local memory gains little",
     spaces(read=1, local=1.1), spaces(read=1, local=1.3)),
    ("address-spaces", "Constant memory gives 2.0 times",
     spaces(read=1, constant=2), spaces(read=1, constant=1)),
    ("address-spaces", "Read through an image", spaces(read=1, image=2), spaces(read=1, image=1)),
    ("address-spaces", "An image gives only 50%", spaces(read=2, image=1), spaces(read=1, image=1)),
    ("strided", "the rate with a stride of 3 is 50% of that with a stride of 1",
     strides(2, 1.5, 1), strides(2, 2, 1.95)),
    ("strided", "Keep accesses adjacent", strides(2, 1, 1), strides(2, 1, 2)),
    ("atomics", "Spread atomics over many addresses: that gives 2.0 times",
     atomics(1, 2), atomics(1, 1, 2)),
    ("atomics", "Combine updates in local memory", atomics(1, 1, 2), atomics(1, 2, 2)),
    ("cache", "steps down after 2 KiB and 16 KiB.",
     cache(4, 4, 3, 2, 2, 1, 1), cache(4, 4, 1, 2, 4, 4, 4)),
    ("cache", "steps down after 2 KiB.", cache(2, 2, 1, 1), cache(2, 2, 1, 1, step=4)),
    ("cache", "Block your data to 1 KiB", cache(2, 1.7, 1.45, 1.25), cache(1.2, 1.1, 1, 1)),
    ("cache", "Block your data", cache(2, 1, step=2), cache(2, 1, step=3)),
    ("cache", "2 GB/s at 1 KiB, and 1 GB/s at 8 KiB; run", cache(2, 1, step=3), cache(2, 1)),
    ("latency", "Keep linked", chase(1, 2, step=2), chase(1, 1, 2, 2, step=3)),
    ("latency", "1 s at 1 KiB, and 2 s at 256 KiB; run", chase(1, 2, step=8), chase(1, 2)),
    ("cache", "blocking gains little", cache(1, 0.4, 1, 1), cache(2, 2, 1, 1)),
    ("latency", "within 2 KiB: a load takes 1 s there, and 2 s at 8 KiB",
     chase(1, 1, 2, 2), chase(2, 2, 2, 2)),
    ("compile", "Build in parallel: source/async gives 2.0 times",
     builds("source/async", 2), builds("source/async", 1.1)),
    ("compile", "Parallel builds gain little",
     builds("source/threaded", 1.1), builds("source/threaded", 2)),
    ("compile", "Save binaries", builds("binary/serial", 2), builds("binary/serial", 1)),
    ("compile", "Saved binaries gain little",
     builds("binary/serial", 1), builds("binary/serial", 2)),
    ("compile", "Keep the driver's cache", builds("source/cached", 2), builds("source/cached", 1)),
    ("compile", "cache gains little", builds("source/cached", 1), builds("source/cached", 2)),
    ("global-write-counts", "give a work-item 2 writes", writes(1, 1.9, 2), writes(2, 1.9, 2)),
    ("global-write-stream", "Use a buffer", stream(0.5), stream(0.95)),
    ("global-write-stream", "Use a program-scope array", stream(2), stream(1.05)),
    ("global-write-stream", "whichever is convenient", stream(1.05), stream(1.2)),
    ("matmul", "2.0 times the rate of naive", matmul(tuned=2, naive=1), matmul(tuned=1, naive=2)),
    ("matmul", "That is 2.0 times the rate of CLBlast",
     matmul(tuned=2, clblast=1), matmul(tuned=1, clblast=2)),
    ("matmul", "Where half inputs will do, tensor_f16 reaches 2 GFLOP/s, 2.0 times the rate of tu",
     matmul(tuned=1, tensor_f16=2), matmul(tuned=2, tensor_f16=2)),
    ("matmul", "Use CLBlast", matmul(tuned=1, clblast=2), matmul(tuned=1, clblast=1.03)),
    *(("matmul", f"; but at n = 8, {other} is faster",
       matmul(16, **{best: 2, other: 1}) + matmul(**{best: 1, other: 2}),
       matmul(16, **{best: 2, other: 1}) + matmul(**{best: 1, other: 1}))
      for best, other in (("tuned", "naive"), ("tuned", "clblast"), ("clblast", "tuned"),
                          ("tensor_f16", "tiled"))),
    ("matmul", "The step to tiled pays most",
     matmul(naive=1, tiled=2, tuned=3), matmul(naive=1, tiled=2, tuned=3.95)),
    ("matmul-sweep", "peaks at n = 16", matmul(tuned=1) + matmul(16, tuned=2),
     matmul(tuned=1.95) + matmul(16, tuned=2)),
    ("matmul-sweep", "at n = 8 expect 50%", matmul(tuned=1) + matmul(16, tuned=2),
     matmul(tuned=1.9) + matmul(16, tuned=2)),
    ("matmul-sweep", "at n = 16 expect", matmul(tuned=2) + matmul(16, tuned=1),
     matmul(tuned=1) + matmul(16, tuned=2)),
    ("user", "the longest of 2", [row("user/a", 2), row("user/b", 1)],
     [row("user/a", 1.01), row("user/b", 1)]),
    ("peak-float", "(mixed) runs at 50%", peak(float=2, mixed=1), peak(float=2, mixed=2)),
    ("one-wave", "Use 2 accumulators", doubling("fma_sweep/one_wave/accum", "flops", 1, 2, 2),
     doubling("fma_sweep/one_wave/accum", "flops", 2, 2, 2) + accumulators(1, 2, 2)),
    ("math-float", "90 ulp will do, use native_powr: it gives 2.0 times the rate of pow, which "
     "errs by 2 ulp", calls(pow=1) + calls(ulp=90, native_powr=2), calls(pow=1, native_powr=1.1)),
    ("math-float", "That is for x from 0.25 to 3 and y from -2 to 2.",
     calls(pow=1) + [{**calls(native_powr=2)[0], "label": "x in [0.25, 3), y in [-2, 2)"}],
     calls(pow=1, native_powr=2)),
    ("math-float", "also a gain in native_log", calls(sin=1, native_sin=2, log=1, native_log=1.5),
     calls(sin=1, native_sin=2, log=1, native_log=1)),
    ("math-float", "little to gain from native_sin",
     calls(sin=1, native_sin=1.1), calls(sin=1, native_sin=1.3)),
    ("math-float", "pow costs 2.0 times as much as sin",
     calls(sin=2, pow=1, native_sin=9), calls(sin=1, pow=1, native_sin=2)),
    ("math-double", "sin runs at 50% of its rate in float",
     calls(sin=2) + calls("double", sin=1), calls(sin=1) + calls("double", sin=1)),
    ("math-half", "sin gives 2.0 times the rate of float",
     calls(sin=1) + calls("half", sin=2), calls(sin=1) + calls("half", sin=1)),
    ("operation-latency", "Keep divide_uint out of dependent chains",
     steps(fma_float=1, divide_uint=2.2), steps(fma_float=1, divide_uint=1.5)),
    ("operation-latency", "against 2 s for the quickest",
     steps(local=1) + chase(2, 9), steps(local=2) + chase(2, 9)),
    ("barrier", "1 s in a group of 32, and 2 s in a group of 64", barriers(1, 2), barriers(1, 1)),
    ("sub-group", "A reduce costs as much as 2 shuffles",
     cases("sync/sub_group/{}", ITEMS, {"shuffle": 2, "reduce": 1}),
     cases("sync/sub_group/{}", ITEMS, {"shuffle": 1, "reduce": 2})),
    ("other-atomics", "in local memory, add_float runs at 50%",
     atomics(9, 2, 2) + floats(contended=1, local=1),
     atomics(2, 1, 1) + floats(contended=1, local=1)),
    ("other-atomics", "Do not add floats into one total",
     floats(global_=2, contended=1), floats(global_=1, contended=1)),
    ("branch", "one path: the rate with 4 paths is 50% of that with 1 path",
     ways(2, 0.5, 1), ways(2, 2, 2)),
    ("branch", "Keep neighbouring", ways(2, 1, 1), ways(2, 1, 2)),
    ("branch", "dips to 50% with 2 paths, which may be a disturbance",
     ways(2, 1, 2), ways(2, 2, 2)),
    ("banks", "Pad a local tile's rows", banks(2, 1, 2), banks(2, 1, 1)),
    ("banks", "Pad", banks(2, 1, 2), banks(1, 1, 2)),
    ("banks", "a stride of 32 is 50%", banks(2, 1), banks(2, 2)),
    ("banks", "a stride of 32 is 90%", banks(2, 1.8, 2), banks(2, 2, 2)),
    ("intensity", "Up to 4 operations per byte are nearly free: memory is still read at 975 MB/s, "
     "against 1 GB/s with 1 operation per byte",
     intensity(1, 2, 3.9, 4), intensity(1, 2, 3, 4)),
    ("intensity", "arithmetic is the limit", intensity(1, 1.9, 2), intensity(1, 2, 4)),
    ("intensity", "From 8 operations", intensity(1, 2, 4, 8, 8),
     cases("intensity/float/ops:{}", "flops", {1: 1, 8: 8, 16: 8})),
    ("roofline", "furthest short at 4 operations per byte, with 50%",
     roof(1, 1) + intensity(2, 3, 4), roof(1, 1) + intensity(2, 4, 7.5)),
    ("roofline", "falls short at 1 operation per",
     roof(1, 1) + intensity(1), roof(1, 1) + intensity(2)),
    ("queues", "Do not wait after every launch: a launch costs 2 ns with the wait, and 1 ns",
     launches(1) + [row("latency/launch", 2e-9)], launches(1) + [row("latency/launch", 1e-9)]),
    ("queues", "queues:2 gives 2.0 times", launches(1, 2), launches(1, 1.1)),
    ("queues", "gain little", launches(1, 1.1), launches(1, 1, 2)),
    ("overlap", "Give an upload and a kernel a queue each: 90%", overlap(0.9), overlap(0.4)),
    ("overlap", "take turns", overlap(0), overlap(0.4)),
    ("transfer-parts", "Work directly in mapped memory: d2h/map_only gives 2.0 times",
     transfer(d2h_map=1, d2h_map_only=2), transfer(d2h_map=1, d2h_map_only=1.1)),
    ("transfer-parts", "memcpy at 1 MiB, but gains little at 4 KiB",
     mapping(2) + mapping(1, 4096), mapping(2) + mapping(2, 4096)),
    ("transfer-parts", "memcpy at 4 KiB, but gains little at 1 MiB",
     mapping(1) + mapping(2, 4096), mapping(1) + mapping(1, 4096)),
    ("energy-arithmetic", "peak/half2 gets 2 GFLOP/J, 2.0 times as much as peak/float",
     energy(2), energy(2, "watts when 40% busy")),
]
STATEMENTS = [
    ("math-float", "sin reaches 1 G calls/s, and errs by 2 ulp",
     calls(sin=1), calls(sin=1, pow=0.5)),
    ("operation-latency", "fma_float takes 1 s (4 cycles).", steps(fma_float=1),
     [row("latency/op/fma_float", 1)]),
    ("barrier", "not clearly longer", barriers(1, 1), barriers(1, 2)),
    ("barrier", "run --benchmark_filter=sync/barrier", barriers(1), barriers(1, 2)),
    ("branch", "with 2 paths is not clearly below", ways(2, 2), ways(2, 1)),
    ("branch", "run --benchmark_filter=branch/", ways(2), ways(2, 1)),
    ("intensity", "A kernel that does 2 operations per byte reaches 2 GFLOP/s",
     intensity(1, 2), intensity(1, 2, 4)),
    ("tensor", "mma_f16 reaches 1 GFLOP/s.", tensor(mma_f16=1, wgmma_e4m3=2), tensor(mma_f16=2)),
    ("overlap", "partial or unclear", overlap(0.4), overlap(0.9)),
    ("transfer-parts", "blocks the host for 90% of a copy of 1 MiB.",
     nonblocking(0.9e9), nonblocking(0.1e9)),
    ("transfer-parts", "90% of a copy of 1 MiB, but for 2% of a copy of 4 KiB",
     nonblocking(0.9e9) + nonblocking(0.02e9, 4096), nonblocking(0.9e9) + nonblocking(0.8e9, 4096)),
    ("transfer-parts", "of 1 MiB.",
     nonblocking(0.1e9) + nonblocking(0.2e9, 4096), nonblocking(0.1e9) + nonblocking(0.9e9, 4096)),
    ("transfer-parts", "d2h/map_only copies nothing at 4 KiB",
     [row("transfer/d2h/map_only/bytes:4096", label="zero-copy")], transfer(d2h_map_only=1)),
    ("clock", "in 1 case of 3, and fell to 50% of that in a/c",
     clocks(2000, 1000, 1990), clocks(2000, 1990, 1990)),
    ("clock", "within 2% of 2 GHz", clocks(2000, 1990), clocks(2000, 1900)),
    ("clock", "may have been lower in a/b, which ran throttled",
     throttled(clocks(2000)), clocks(2000)),
    ("power", "300 W, in peak/float", energy(1), energy(1)[1:]),
    ("peak-float", "no clear difference to float.", peak(float=1, float2=1, half=1, half2=2),
     peak(float=2, float2=1, half=1, half2=1)),
    ("peak-float", "run --benchmark_filter=peak/ to find", peak(float4=1), peak(float4=1, float=1)),
    ("accumulators", "run --benchmark_filter=fma_sweep", accumulators(1), accumulators(1, 1)),
    ("accumulators", "More than 1 accumulator brings no clear gain",
     accumulators(1, 1.04), accumulators(1, 1.06)),
    ("transfer-d2h", "Prefer map: nothing is copied",
     [row("transfer/d2h/map/bytes:4096", label="zero-copy; host clock")], transfer(d2h_map=1)),
    ("transfer-d2h", "The best measured is the map mode",
     transfer(d2h_map=2, d2h_pinned=1), transfer(d2h_map=1, d2h_pinned=2)),
    ("address-spaces", "The best measured is 2 GB/s (image)",
     spaces(local=1, image=2), spaces(local=2, image=1)),
    ("strided", "a stride of 2 is not clearly below", strides(1, 0.97), strides(1, 0.9)),
    ("strided", "run --benchmark_filter=strided", strides(1), strides(1, 1)),
    ("atomics", "Atomics reach 1 GOP/s", atomics(1, 1), atomics(1, 2)),
    ("cache", "run --benchmark_filter=bandwidth/cache", cache(1, 1), cache(1, 1, 1, 1)),
    ("compile-stages", "The build is 90%", stages(90), stages(25)),
    ("compile-stages", "75% of the time comes after the build", stages(25), stages(90)),
    ("launch", "give a kernel 90 µs", [row("latency/launch", 9e-6), row("latency/dispatch", 4e-6)],
     [row("latency/dispatch", 4e-6)]),
    ("matmul", "Keep the data on the device: the kernel is 25%",
     matmul(tuned=1, fields={"end_to_end_ns": 4e9}),
     matmul(tuned=1, fields={"end_to_end_ns": 1e9})),
    ("roofline", "Below 4 operations per byte", roof(1, 1), roof(1, 1) + spaces(write=4)),
    ("roofline", "start with k at 50% of the memory roof", roof(1, 1), roof(1.8, 1.8)),
    ("roofline", "little to gain; the lowest is k at 90% of the compute roof",
     roof(7.2, 1), roof(4, 0.1)),
    ("roofline", "above the roof", roof(3, 3), roof(2, 2)),
    ("roofline", "matmul tuned (n:16) at 76%",
     roof(1, 1) + matmul(8, {BYTES: 1e6}, tuned=6, naive=1) + matmul(16, {BYTES: 1e6}, tuned=6.1),
     roof(1, 1) + matmul(8, {BYTES: 1e6}, tuned=6, naive=1) + matmul(16, {BYTES: 1e6}, tuned=5)),
    ("roofline", "Nearest the roof: matmul tuned at 75%",
     roof(1, 1) + matmul(tuned=6, naive=1, fields={BYTES: 1e6}),
     roof(1, 1) + matmul(tuned=6, naive=7, fields={BYTES: 1e6})),
]


def by_phrase(table):
    return pytest.mark.parametrize("slug, phrase, true, false", table,
                                   ids=[phrase for _, phrase, _, _ in table])


@by_phrase(COMPARISONS + STATEMENTS)
def test_advice_follows_the_data(says, slug, phrase, true, false):
    assert says(slug, phrase, true)
    assert not says(slug, phrase, false)


@by_phrase(COMPARISONS)
def test_advice_is_silent_within_the_noise(says, slug, phrase, true, false):
    assert not says(slug, phrase, [{**each, "noise": 0.5} for each in true])


def test_the_noise_of_few_samples_counts_double(says):
    def rows(samples):
        return [{**each, "noise": 0.08, "samples": samples} for each in builds("source/async", 1.3)]

    assert says("compile", "Build in parallel", rows(10))
    assert not says("compile", "Build in parallel", rows(2))


@pytest.mark.parametrize("slug, phrase, rows, with_one_sample", [
    ("branch", "Keep neighbouring", ways(1, 0.93), False),
    ("branch", "Keep neighbouring", ways(1, 0.5), True),
    ("compile", "gain little", builds("source/async", 1), False),
    ("overlap", "take turns", overlap(0), False)])
def test_one_sample_has_unknown_noise(says, slug, phrase, rows, with_one_sample):
    def having(samples):
        return [{**each, "noise": 0, "samples": samples} for each in rows]

    assert says(slug, phrase, having(10))
    assert says(slug, phrase, having(1)) == with_one_sample


def test_a_missing_plot_names_the_cases_that_would_draw_it(save):
    whole = load_run(save(full_run()))

    def keeping(keep, filters):
        return Run(whole.path, whole.context, {
            name: case for name, case in whole.cases.items()
            if keep == any(re.match(each, name) for each in filters)}, True)

    assert all(need(slug, [keeping(True, ())]) for slug in plots_of(whole))
    for slug, filters in CASES.items():
        assert slug in plots_of(keeping(True, filters))
        assert filters[0] in need(slug, [keeping(False, filters[:1])])
        assert filters[0] not in need(slug, [whole])


def test_both_cache_plots_give_the_same_steps(plots):
    found = plots(document(*cache(32, 32, 28, 15, 9, 8.5, 8, 8, 3, 3),
                           *chase(1, 1, 4, 7, 7, 7, 7, 12, 17, 17)))
    for chart in (found["cache"].first, found["latency"].first):
        assert chart.advice.startswith("Speed steps down after 2 KiB and 64–128 KiB. ")
        assert " 2 KiB: " in chart.advice


def test_like_names_do_not_stray_into_each_other_s_plots(plots):
    found = plots(document(
        *doubling("fma_sweep/one_wave/accum", "flops", 1), *steps(fma_float=1, local=1), *banks(1),
        *transfer(h2d_unmap_only=1, d2h_read_nonblocking=1), *floats(local=1)))
    assert set(found) == {"one-wave", "operation-latency", "banks", "transfer-parts",
                          "other-atomics"}


def test_the_half_product_does_not_stand_for_the_float_one(plots):
    found = plots(document(*roof(1, 1), *(each for n in (8, 16) for each in matmul(
        n, {BYTES: 1e6}, tuned=6, tensor_f16=90))))
    assert [kernel.name for kernel in found["roofline"].first.kernels] == ["matmul tuned", "k"]
    for slug in ("matmul", "matmul-sweep"):
        assert found[slug].first.advice.startswith("The tuned kernel")


def test_a_math_bar_has_its_error_and_stands_by_its_other_forms(plots):
    chart = plots(document(*calls(sin=1, exp=1), *calls(ulp=0, native_sin=2)))["math-float"].first
    assert list(chart.values) == ["sin", "native_sin", "exp"]
    assert chart.notes == {"sin": "2 ulp", "native_sin": "0 ulp", "exp": "2 ulp"}


def test_work_for_each_joule_has_the_unit_of_the_row_s_rate(plots):
    rows = (("conv/tuned/size:8", 3, "flops", BYTES), ("peak/int2", 1, "iops"),
            ("peak/int4", 2, "iops"), ("bandwidth/read/float", 1, BYTES),
            ("math/sin/float", 1, ITEMS))
    found = plots(document(*(row(name, work_per_joule=joules, **dict.fromkeys(rates, 1))
                             for name, joules, *rates in rows)))
    assert [found[f"energy-{kind}"].first.units for kind in ("arithmetic", "bytes", "items")] == [
        {"conv/tuned/size:8": "FLOP/J", "peak/int4": "OP/J"}, {"bandwidth/read/float": "B/J"},
        {"math/sin/float": "items/J"}]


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
    for _ in range(80):
        runs = [Run(whole.path, whole.context, {name: whole.cases[name] for name in rng.sample(
            names, rng.choice((1, 5, 30, 150)))}, True) for _ in range(2)]
        charts = [chart for plot in plots_of(*runs).values() for chart in plot.charts.values()]
        assert charts and all(chart.advice.endswith(".") for chart in charts)
