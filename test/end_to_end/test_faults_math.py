"""math behind a compiler that gets a function wrong, or loses one call of it."""
import math
import re

import pytest

import faulty

QUICK = ("--variant=vector=1", "--benchmark_dry_run")
FIRST_LINE = "// A bit pattern is stored"
EMBEDDED = {faulty.CL_DEVICE_PROFILE: faulty.text("EMBEDDED_PROFILE")}


def compiling(driver, *, info=None, **functions):
    """compiling(driver, sin="fabs(x)") is a driver that compiles sin(x) so."""
    macros = "".join(f"#undef {name}\n#define {name}(x) ({body})\n"
                     for name, body in functions.items())
    return driver(replace=FIRST_LINE, with_=macros + FIRST_LINE, info=info).env


def off_by(ulp):
    """The correctly rounded square root, lowered by that many places."""
    return f"as_float(as_int((float)powr((double)(x), 0.5)) - {ulp})"


def wrong_floats(driver, **options):
    return compiling(driver, sin="fabs(x)", sqrt=off_by(3), log="x < 500 ? M_LN2_F * log2(x) : NAN",
                     **options)


def test_sin_that_is_fabs_fails_with_the_input_both_values_and_the_bound(bench_all, driver):
    run = bench_all("math/(sin|exp)/float", *QUICK, env=wrong_floats(driver))
    assert (run.status, list(run.measured)) == (1, ["math/exp/float"])
    x, found, wanted = map(float, re.search(
        r"at x = (\S+), sin\(x\) is (\S+), not (\S+): off by \S+ ulp, where OpenCL allows 4$",
        run.failed["math/sin/float"]).groups())
    assert (found, wanted) == (x, pytest.approx(math.sin(x), rel=1e-6))


def test_a_few_results_are_not_numbers(bench_all, driver):
    run = bench_all("math/log/float", *QUICK, env=wrong_floats(driver))
    assert re.search(r"at x = 5\d\d\S*, log\(x\) is nan", run.failed["math/log/float"])


def test_the_bound_is_that_of_the_profile(bench_all, driver):
    case = "math/sqrt/float"
    full = bench_all(case, *QUICK, env=wrong_floats(driver))
    assert "off by 3.5 ulp, where OpenCL allows 3" in full.failed[case]
    embedded = bench_all(case, *QUICK, env=wrong_floats(driver, info=EMBEDDED))
    assert embedded.measured[case]["max_ulp"] == pytest.approx(3.5, abs=0.01)


def test_a_native_form_fails_only_for_nonsense(bench_all, driver):
    env = compiling(driver, native_sin="fabs(x)", native_sqrt=off_by(100_000))
    run = bench_all("math/native_(sin|sqrt)/", *QUICK, env=env)
    assert "where the sanity limit is 262144" in run.failed["math/native_sin/float"]
    assert run.measured["math/native_sqrt/float"]["max_ulp"] == pytest.approx(100_000, abs=1)


def test_double_is_judged_to_its_last_place(bench_all, driver):
    env = compiling(driver, sqrt="as_double(as_long(powr(x, 0.5)) + 1)")
    run = bench_all("math/sqrt/double", *QUICK, env=env)
    [message] = run.failed.values()
    assert re.search(r"off by [12]\S* ulp, where OpenCL allows 0.5$", message)


def test_a_type_that_is_not_advertised_may_lack_functions(bench_all, driver):
    env = compiling(driver, info={faulty.CL_DEVICE_EXTENSIONS: faulty.text("")},
                    sin="fabs(x)", exp="no_such_function(x)")
    run = bench_all("math/(divide|sin|exp)/double", *QUICK, env=env)
    assert run.failed == {}
    assert "unadvertised fp64" in run.measured["math/divide/double"]["label"]
    assert "double is not advertised, and at x" in run.skipped["math/sin/double"]["reason"]
    assert "no_such_function" in run.skipped["math/exp/double"]["reason"]


def test_what_a_sum_notices(bench_all, driver):
    """Each of these kernels is right in its first trip, which is all that is judged in ulp."""
    changes = {
        "native_sin": "done == 96 && i == 1 && GLOBAL_ID == 3 ? 0 : WordOf(call)",  # Lost once.
        "native_exp": "done > 0 ? latest[i] : WordOf(call)",  # Moved out of the loop.
        "native_sqrt": "WordOf(call) + (done > 0 ? 64 : 0)",  # Less accurate.
        "native_log": "WordOf(call) + (done > 0)",  # Rounded otherwise, as it may be.
    }
    choice = "".join(f'__builtin_strcmp(#name, "calls_of_{name}") == 0 ? ({change}) : '
                     for name, change in changes.items())
    env = driver(replace="WordOf(call);", with_=f"{choice} WordOf(call);", info=faulty.AS_GPU,
                 kernel_limit=8).env
    run = bench_all(f"math/({'|'.join(changes)})/", *QUICK, env=env)
    assert (list(run.measured), len(run.failed)) == (["math/native_log/float"], 3)
    assert all("a sum of 4096 results" in message for message in run.failed.values())


@pytest.mark.parametrize("native_width, vector", [(8, 16), (1, 1)])
def test_a_known_winner_needs_no_trial(bench_all, driver, native_width, vector):
    cpu = driver(info={faulty.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: faulty.uint(native_width)})
    run = bench_all("math/sqrt/float", "--benchmark_dry_run", "--v=1", env=cpu.env)
    assert run.rows[0]["label"].split(";")[0] == f"vector={vector}"
    assert "tried" not in run.stderr
