"""--size: its units, and a case for each of several sizes."""
import pytest


@pytest.fixture
def listed(run_program):
    def run(*flags):
        done = run_program("bench_all", "--benchmark_list_tests", *flags)
        assert done.status == 0 and "Warning" not in done.stderr, done.stderr
        return [name.removesuffix("/manual_time") for name in done.stdout.split()]
    return run


def test_sizes_take_units_and_add_up_without_duplicates(listed):
    assert listed("--benchmark_filter=reduce/atomic", "--size=192K,1000", "--size=196608,7") == [
        f"reduce/atomic/n:{size}" for size in (196608, 1000, 7)]


@pytest.mark.parametrize("chosen", [["--benchmark_filter=all"], []], ids=["all", "overview"])
def test_every_family_has_the_cases_of_each_size_under_distinct_names(listed, chosen):
    both = listed(*chosen, "--size=8K,12K")
    assert len(set(both)) == len(both)
    expected = set()
    for size in 8192, 12288:
        for name in listed(*chosen, f"--size={size}"):
            is_array = name.startswith(("intensity/", *(f"bandwidth/{kind}/" for kind in (
                "read", "write", "copy", "triad", "strided", "image"))))
            expected.add(f"{name}/size:{size}" if is_array else name)
    assert set(both) == expected


def test_sizes_that_round_to_one_working_set_give_one_case(listed):
    assert listed("--benchmark_filter=latency/memory", "--size=1000,2000,5000") == [
        "latency/memory/bytes:4096", "latency/memory/bytes:8192"]


def test_one_size_given_twice_keeps_the_usual_names(listed):
    assert listed("--benchmark_filter=read/float4|strided/.*:2$", "--size=1M", "--size=1024K") == [
        "bandwidth/read/float4", "bandwidth/strided/stride:2"]


def test_each_array_has_the_size_in_its_name(bench_all):
    run = bench_all("read/float4/|strided/stride:2/", "--size=512K,1M", "--runs=1",
                    "--variant=unroll=4")
    assert {name: row["work_per_sample"] for name, row in run.measured.items()} == {
        "bandwidth/read/float4/size:524288": 524288, "bandwidth/read/float4/size:1048576": 1048576,
        "bandwidth/strided/stride:2/size:524288": 262144,
        "bandwidth/strided/stride:2/size:1048576": 524288}


@pytest.mark.parametrize("case", ["bandwidth/read", "bandwidth/cache", "intensity", "reduce"])
def test_any_size_beyond_a_familys_limit_is_refused(run_program, case):
    run = run_program("bench_all", f"--benchmark_filter={case}", "--size=1M,9G,2M")
    assert run.status == 2 and "--size is at most" in run.stderr


def test_a_users_case_reads_its_own_size(run_program):
    def sizes_read(flag):
        run = run_program("own_cases", "--benchmark_filter=^(sized/|fill/Half/.*:0)", flag,
                          "--runs=1", "--benchmark_format=json")
        return run.stderr, {name.removeprefix("sized/"): row["work_per_sample"]
                            for name, row in run.measured.items() if name.startswith("sized/")}

    messages, sizes = sizes_read("--size=1K")
    assert sizes == {"Unnamed": 1024, "Usual/1024": 1024, "Fixed/7": 1024}
    assert "--size" not in messages
    messages, sizes = sizes_read("--size=10,20")
    assert sizes == {"Unnamed/size:10": 10, "Unnamed/size:20": 20, "Usual/10": 10, "Usual/20": 20,
                     "Fixed/7": 1}
    assert "sized/Fixed/7 can follow only one --size" in messages
