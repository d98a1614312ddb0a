"""Which edits of a user's kernel the gate judges."""
import pytest
from samples import document, failure, fielded, row


def kernel(milliseconds=1, source="ab", launch="cd", sizes="gsize:1024/lsize:128", label="",
           name="k", **context):
    """Without `launch`, as release 0.1 wrote it."""
    parts = filter(None, (label, f"fingerprint={source}", launch and f"launch={launch}"))
    return document(row(f"user/a.cl/{name}/{sizes}", milliseconds / 1e3, label="; ".join(parts)),
                    **{"seed": 1, **context})


def tuned(milliseconds=1, winner="T=8", **settings):
    return kernel(milliseconds, sizes="tuned", label=f"{winner}; best of 12 configurations",
                  **settings)


@pytest.mark.parametrize("base, new, status, said", [
    (kernel(), kernel(8), 1, "SLOWER\n\n"),
    (kernel(), kernel(8, "ff"), 1,
     "SLOWER\n    the kernel was edited, and its launch is the same\n"),
    (kernel(), kernel(1, "ff"), 0, "1 unchanged"),
    (kernel(8), kernel(1, "ff"), 0, "1 faster"),
    (kernel(), kernel(8, "ff", "ee"), 1,
     "LAUNCH CHANGED\n    its sizes, scalars, lengths or inputs differ"),
    (kernel(), kernel(8, "ff", "ee", "gsize:256/lsize:64"), 1,
     "LAUNCH CHANGED\n    gsize:1024/lsize:128 became gsize:256/lsize:64"),
    (kernel(), kernel(8, sizes="gsize:1024/lsize:best"), 1, "1 launch changed"),
    (kernel(), kernel(8, name="other"), 1, "1 vanished, 1 new"),
    # A fill's file has other bytes; then the seed alone differs; then the source too.
    (kernel(), kernel(8, launch="ee"), 1, "1 launch changed"),
    (kernel(), kernel(8, launch="ee", seed=2), 1, "1 slower"),
    (kernel(), kernel(8, "ff", "ee", seed=2), 1, "as does the seed"),
    # Files of release 0.1.
    (kernel(launch=None), kernel(8, launch=None), 1, "1 slower"),
    (kernel(launch=None), kernel(8), 1, "1 slower"),
    (kernel(launch=None), kernel(8, "ff"), 1, "record that file again"),
    (kernel(launch=None), kernel(8, "ff", None), 1, "1 kernel changed"),
    (kernel(launch=None), kernel(8, "ff", None, "gsize:512/lsize:128"), 1, "1 launch changed"),
    # Tuned cases are held to their problem, whichever configuration wins.
    (tuned(), tuned(1, "T=16"), 0, "1 unchanged"),
    (tuned(), tuned(2, "T=16", source="ff"), 1, "had 'T=8', now 'T=16'"),
    (tuned(1, "launch=1"), tuned(2, "launch=2", source="ff"), 1, "1 slower"),
    (tuned(), tuned(2, source="ff", launch="ee"), 1, "1 launch changed"),
    (tuned(), kernel(2, "ff"), 1, "tuned became gsize:1024/lsize:128"),
    (tuned(), document(failure("user/a.cl/k")), 1, "1 newly failed"),
])
def test_verdicts(gate, base, new, status, said):
    result = gate(base, new)
    assert result.returncode == status
    assert said in result.stdout


def test_each_point_of_a_sweep_is_paired_with_its_own(gate):
    def sweep(sizes, launch):
        return document(*(kernel(ms, launch=launch, sizes=sizes, name=f"k/n:{n}")["benchmarks"][0]
                          for n, ms in ((8, 1), (-0.5, 9))))
    result = gate(sweep("gsize:8/lsize:8", "cd"), sweep("gsize:4/lsize:4", "ee"), "--any-launch")
    assert result.stdout.endswith("PASS: 2 unchanged.\n")


@pytest.mark.parametrize("base, new", [
    (kernel(), kernel(8, "ff", "ee", "gsize:256/lsize:64")),
    (kernel(launch=None), kernel(8, "ff")),
])
def test_any_launch_judges_and_still_names_the_difference(gate, base, new):
    plain, forced = gate(base, new), gate(base, new, "--any-launch")
    assert (plain.returncode, forced.returncode) == (1, 1)
    assert "slower" not in plain.stdout.splitlines()[-1] and forced.stdout.endswith("1 slower.\n")
    assert plain.stdout.splitlines()[2] == forced.stdout.splitlines()[2] != ""


@pytest.mark.parametrize("flags", [[], ["--any-launch"]])
def test_a_stale_file_on_one_side_is_named_and_not_taken_for_its_fastest(gate, save, flags):
    stale = save(kernel(), "stale.json")
    result = gate("--base", kernel(), kernel(), "--new", kernel(8, "ff"), stale, *flags)
    assert result.returncode == 1
    assert "the new files hold more than one version" in result.stdout
    assert "stale.json" in result.stdout


def hashed(milliseconds, source, launch, problem):
    return document(fielded("user/a.cl/k/gsize:1024/lsize:128", milliseconds / 1e3,
                            fingerprint=source, launch_hash=launch, problem_hash=problem), seed=1)


@pytest.mark.parametrize("base, new, ending", [
    # The edit reads x[i + 1], so the planner made x longer.
    (hashed(1, "ab", "cd", "11"), hashed(4000, "ff", "ee", "11"), "FAIL: 1 slower."),
    (hashed(1, "ab", "cd", "11"), hashed(1, "ff", "ee", "11"), "PASS: 1 unchanged."),
    # One run was given the lengths that the planner chose for the other.
    (hashed(1, "ab", "cd", "11"), hashed(1, "ff", "cd", "22"), "PASS: 1 unchanged."),
    (hashed(1, "ab", "cd", "11"), hashed(1, "ff", "ee", "22"), "FAIL: 1 launch changed."),
    (kernel(), hashed(1, "ff", "cd", "22"), "PASS: 1 unchanged."),
    (kernel(), hashed(4000, "ff", "ee", "22"), "FAIL: 1 launch changed."),
])
def test_either_hash_shows_the_same_launch(gate, base, new, ending):
    assert gate(base, new).stdout.splitlines()[-1] == ending


@pytest.mark.parametrize("flags, status", [([], 1), (["--any-launch"], 0), (["--ignore=/k/"], 0)])
def test_a_changed_launch_fails_until_it_is_accepted(gate, flags, status):
    sides = kernel(), kernel(1, "ff", "ee")
    for side in sides:
        side["benchmarks"].append(row("other"))
    assert gate(*sides, *flags).returncode == status
