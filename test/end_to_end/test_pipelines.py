"""Jobs of several steps."""
import numpy as np
import pytest

from conftest import ROOT

TUTORIAL = ROOT / "docs/tutorial"
JOB = (TUTORIAL / "two_passes.toml").read_text().replace("65536", "4096")
SOURCE = (TUTORIAL / "two_passes.cl").read_text()
UNTUNED = JOB.replace('tune = ["GROUP=64,256"]', 'cl_build_opt = "-DGROUP=64"')
# Keeps the positive values, in order. With generated offsets, `scatter` would have a race.
COMPACTION = """
kernel void mark(global const float* x, global int* keeps) {
  keeps[get_global_id(0)] = x[get_global_id(0)] > 0.5f;
}
kernel void scan(global const int* keeps, global int* offsets, int n) {
  for (int i = 0, sum = 0; i < n; sum += keeps[i++]) offsets[i] = sum + FIRST;
}
kernel void scatter(global const float* x, global const int* keeps, global const int* offsets,
                    global float* y) {
  int i = get_global_id(0);
  if (keeps[i]) y[offsets[i]] = x[i];
}
kernel void serial(global const float* x, global float* y, int n) {
  for (int i = 0, k = 0; i < n; ++i) if (x[i] > 0.5f) y[k++] = x[i];
}"""


def steps(*tables):
    return "".join(f'[[step]]\nkernel = "{kernel}"\n{rest}\n' for kernel, rest in tables)


@pytest.fixture
def job(bench_all, tmp_path):
    def run(text, source=SOURCE, *flags, **options):
        (tmp_path / "two_passes.cl").write_text(source)
        (tmp_path / "job.toml").write_text(text)
        return bench_all("^user/", "--config=job.toml", "--runs=2", *flags, **options)
    return run


def test_a_pipeline_is_checked_tuned_and_timed_by_step(job):
    run = job(JOB, SOURCE, "--tune-out=t.json", "--explain")
    [(name, row)] = run.measured.items()
    assert (name, row["verified"]) == ("user/two_passes.cl/pipeline/tuned", 1)
    assert 0 < row["step1_ns"] < row["device_ns"] > row["step2_ns"] > 0
    groups = 4096 // int(row["defines"]["GROUP"])
    assert row["work_per_sample"] == (4096 - groups) + groups
    assert sum(line["share"] for line in row["costly_lines"]) > 0.8
    assert "  2. serial" in run.stdout
    assert "resuming after 2" in job(JOB, SOURCE, "--tune-out=t.json").stderr
    assert "resuming" not in job(JOB.replace('gsize = "1"', 'gsize = "2"'), SOURCE,
                                 "--tune-out=t.json").stderr


def test_a_search_does_not_time_the_compiling_of_a_later_step(job, driver):
    source = """kernel void first(global int* x) { x[get_global_id(0)] = 7; }
                kernel void second(global int* y) { y[get_global_id(0)] = 7; }"""
    env = driver(simulated_time=True, step_ns=1000, compile_ns=10 ** 9, kernels="second").env
    run = job('srcs = "two_passes.cl"\ntune = "N=1024,4096"\n'
              + steps(("first", "gsize = 1024"), ("second", 'gsize = "N"')), source, env=env)
    [row] = run.measured.values()
    assert {each["defines"]["N"]: each["least_ns"] for each in row["ranking"]} == pytest.approx(
        {"1024": 2048e3, "4096": 5120e3}, rel=0.01)


@pytest.mark.parametrize("text, source, cause", [
    (UNTUNED.replace("n=n/GROUP", "n=n/GROUP-1"), SOURCE, "wrong output: total[0]"),
    (UNTUNED.replace("n=n/GROUP", "n=n/GROUP+1"), SOURCE, "step 2 (serial): line 17 reads"),
    (UNTUNED, SOURCE.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""), "step 1 (partial_sums): a race"),
    (UNTUNED, SOURCE + "}", "PROGRAM_COMPILATION_FAILURE")])
def test_a_fault_in_any_step_fails_the_pipeline(job, text, source, cause):
    run = job(text if "COMPILATION" not in cause else text.replace('reference = "serial"', ""),
              source)
    assert run.measured == {} and cause in str(run.failed), run.stderr


def test_a_race_that_needs_a_larger_launch_fails_a_pipeline_with_a_fixed_step(job):
    source = """
      kernel void clear(global int* h) { for (int b = 0; b < 256; ++b) h[b] = 0; }
      kernel void count(global const uchar* x, global int* h, int n) {
        if (get_global_id(0) < n) h[x[get_global_id(0)]]++; }
      kernel void serial(global const uchar* x, global int* h, int n) {
        clear(h); for (int i = 0; i < n; ++i) h[x[i]]++; }"""
    run = job('srcs = "two_passes.cl"\nreference = "serial"\narg = "h=len:256"\n'
              + steps(("clear", "gsize = 1"), ("count", "")), source)
    assert "step 2 (count): a race on h" in str(run.failed)


def test_a_step_that_the_driver_loses_is_noticed(job, driver):
    lossy = driver(launch="marker", spare="spin,sweep,probe,serial", when="once:3")
    assert "wrong output" in str(job(UNTUNED, SOURCE, env=lossy.env).failed)


def test_steps_have_no_times_where_events_cannot_be_believed(job, driver):
    [row] = job(UNTUNED, SOURCE, env=driver(timer="zero").env).rows
    assert row["verified"] and "step1_ns" not in row


@pytest.mark.parametrize("first, cause", [(0, None), (1, "wrong output"), (300, "step 3")])
def test_later_steps_are_simulated_on_what_earlier_ones_wrote(job, first, cause):
    run = job(f'srcs = "two_passes.cl"\nreference = "serial"\ncl_build_opt = "-DFIRST={first}"\n'
              'arg = ["n=256", "x=len:n", "y=len:n+1"]\ngsize = ["n", "serial:1"]\n'
              + steps(("mark", ""), ("scan", "gsize = 1"), ("scatter", "")), COMPACTION)
    assert cause in str(run.failed) if cause else run.rows[0]["verified"], run.stderr


def test_a_declared_buffer_takes_turns_with_another_across_sources(job, tmp_path):
    (tmp_path / "more.cl").write_text("""kernel void add(global float4* to, float amount) {
      to[get_global_id(0)] += amount; }""")
    source = """kernel void turn(global const float* in, global float* out) {
      out[get_global_id(0)] = 2 * in[(get_global_id(0) + 1) % get_global_size(0)]; }"""
    np.save(tmp_path / "want.npy", 4 * np.roll(np.arange(64, dtype="f4"), -2) + 1)
    text = ('srcs = ["two_passes.cl", "more.cl"]\nexpect = "a=want.npy"\ngsize = 64\n'
            'arg = ["a=len:64,fill:index", "b=len:64"]\n'
            + steps(("turn", 'arg = ["in=@a", "out=@b"]'), ("turn", 'arg = ["in=@b", "out=@a"]'),
                    ("add", 'gsize = 16\narg = ["to=@a", "amount=1"]')))
    [row] = job(text, source, "--dump=out").rows
    assert row["verified"] and (tmp_path / "out/0.pipeline.b.bin").stat().st_size == 256
    assert job(text.replace("amount=1", "amount=2"), source).status == 1
    run = job(text.replace("a=want", "out=want"), source)
    assert run.status == 2 and "--expect: there is no 'out'" in run.stderr


@pytest.mark.parametrize("old, new, cause", [
    ("@parts", "@prats", "step 2: no kernel has a buffer prats; declare it"),
    ('"x=@parts"', '"y=@parts"', "step 2's arg: there is no 'y'"),
    ('kernel = "serial"', 'kernel = "cereal"', "step 2's kernel: there is no 'cereal'"),
    ('kernel = "serial"', "", "job.toml:11: a step needs its kernel"),
    ('gsize = "1"', 'runs = 3', "go before the first [[step]]"),
    ('"x=@parts"', '"x=@parts", "total=fill:ones"', "the reference has total too"),
    ('gsize = "1"', 'gsize = "m"', "m has no numeric value")])
def test_mistakes_are_named(job, old, new, cause):
    run = job(UNTUNED.replace(old, new))
    assert run.status == 2 and cause in run.stderr, run.stderr


def test_steps_must_agree_on_a_buffers_type(job):
    run = job(UNTUNED, SOURCE.replace("global float* parts", "global int* parts"))
    assert run.status == 2 and "the steps share parts, but it is int*" in run.stderr
