"""Users' verifiers, in test/cli/own_cases.cpp: no poison passes, and Near allows for rounding."""
import pytest


@pytest.fixture
def own_cases(run_program):
    return lambda cases, *flags, env=None: run_program(
        "own_cases", f"--benchmark_filter={cases}", "--benchmark_format=json", *flags, env=env)


@pytest.mark.parametrize("sampling", ["--runs=3", "--runs=1", "--benchmark_dry_run"])
def test_poison_fails_whatever_the_verifier_and_the_same_bits_pass_if_written(own_cases, sampling):
    run = own_cases("^fill/", sampling)
    right = [name for name in (*run.measured, *run.failed) if name.endswith("unwritten:0")]
    assert (list(run.measured), len(right), len(run.failed)) == (right, 8, 15)
    assert all(row["verified"] == 1 for row in run.measured.values())
    assert all(message.startswith("wrong output") for message in run.failed.values())
    assert "poison" in run.failed["fill/Half/unwritten:1"]


def test_under_near_samples_may_differ_but_none_may_lose_work(own_cases):
    run = own_cases("^varying/near", "--runs=5")
    [row] = run.measured.values()
    assert "lossy_launch:0" in row["name"] and row["verified"] == 1 and row["end_to_end_ns"] > 0
    assert len(run.failed) == 5
    assert all("element 1023 is" in message for message in run.failed.values())


def test_under_near_the_end_to_end_run_is_checked(own_cases, driver):
    short = driver(copy="half", copies="write", larger_than=4095)
    run = own_cases("^varying/near/lossy_launch:0", "--runs=1", env=short.env)
    assert "element 512 is nan" in run.failed["varying/near/lossy_launch:0"]


def test_under_any_other_verifier_samples_must_agree(own_cases):
    assert "its result varies" in own_cases("^varying/own", "--runs=3").failed["varying/own/0"]


def test_an_output_without_a_verifier_is_refused(own_cases):
    assert "needs an output with a verifier" in own_cases("^unverified").failed["unverified/0"]
