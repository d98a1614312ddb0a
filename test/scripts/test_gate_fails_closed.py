"""The ways in which a regression could pass the gate, and must not."""
import json
import random
import statistics
from xml.etree import ElementTree

import pytest
from samples import document, failure, fielded, row, skip

GOOD = document(row("a"), row("b"))


def ending(result):
    return result.returncode, result.stdout.splitlines()[-1]


@pytest.mark.parametrize("arguments", [
    [GOOD, GOOD, "--ignore=."], [GOOD, GOOD, "--only=typo"],
    [GOOD, GOOD, "--only=a$", "--ignore=a"],
    [document(failure("a"))] * 2, [document(failure("a")), GOOD], [document(row("a", 0))] * 2,
    [document(skipped=[skip("a", "busy")]), GOOD],
])
def test_comparing_nothing_fails_in_every_format(gate, arguments):
    results = {form: gate(*arguments, "--format", form)
               for form in ("table", "markdown", "junit", "json")}
    for result in results.values():
        assert result.returncode == 1 and "No times were compared" in result.stdout
    assert "\nFAIL: " in results["table"].stdout and "gate: FAIL" in results["markdown"].stdout
    assert ElementTree.fromstring(results["junit"].stdout).get("failures") == "1"
    assert json.loads(results["json"].stdout)["passed"] is False


@pytest.mark.parametrize("flags, expected", [
    (["--only=^a$"], (0, "PASS: 1 unchanged.")),
    (["--only=^a$", "--only=^b$"], (1, "FAIL: 1 slower, 1 unchanged.")),
    (["--only=^[ac]$"], (1, "FAIL: 1 vanished, 1 unchanged.")),
    (["--only=^[ab]$", "--ignore=^b"], (0, "PASS: 1 unchanged, 1 ignored.")),
])
def test_only_leaves_the_other_cases_out(gate, flags, expected):
    base = document(row("a"), row("b"), row("c"))
    assert ending(gate(base, document(row("a"), row("b", 1)), *flags)) == expected


def test_only_narrows_the_notes_and_an_idle_pattern_is_named(gate):
    output = gate(document(row("a"), row("b", max_ulp=1)), document(row("a"), row("b", max_ulp=9)),
                  "--only=^a$", "--only=typo").stdout
    assert "Accuracy" not in output and "'typo' matches no case" in output


@pytest.mark.parametrize("spoiled, verdict", [
    (document(row("b"), failure("a")), "newly failed"),
    (document(row("b"), skipped=[skip("a")]), "newly unsupported"),
    (document(row("b"), skipped=[skip("a", "time")]), "skipped"),
    (document(row("b"), skipped=[skip("a", "busy")]), "skipped"),
    (document(row("b"), row("a"), skipped=[skip("a", "time")]), "skipped"),  # A later repetition.
    (document(row("b"), finished=False), "vanished"),
])
def test_every_new_file_must_measure_what_any_base_file_did(gate, save, spoiled, verdict):
    for base in ([GOOD, GOOD], [GOOD, spoiled]):
        result = gate("--base", *base, "--new", GOOD, save(spoiled, "spoiled.json"))
        assert ending(result) == (1, f"FAIL: 1 {verdict}, 1 unchanged.")
        assert "spoiled.json" in result.stdout.splitlines()[2]


def test_a_side_may_be_run_in_parts(gate):
    assert gate("--base", GOOD, "--new", document(row("a")), document(row("b"))).returncode == 0


def test_a_fault_that_comes_and_goes_names_its_files_however_long_its_message(gate, save):
    def side(name, failures):
        return [save(document(failure("a", "wrong " * 99) if number < failures else row("a")),
                     f"{name}{number}.json") for number in range(5)]
    base, new = side("base", 1), side("new", 4)
    result = gate("--base", *base, "--new", *new)
    assert ending(result) == (1, "FAIL: 1 newly failed.")
    assert [file for file in base + new if str(file) in result.stdout] == base[:1] + new[:4]
    assert "in 4 of 5 new files" in result.stdout and "in 1 of 5 base files" in result.stdout


def test_a_time_of_zero_is_not_judged_and_the_rest_are(gate):
    for before, after in ((0, 0), (1e-3, 0), (0, 1e-3)):
        base = document(row("zero", before), row("a"))
        assert ending(gate(base, document(row("zero", after), row("a", 2e-3)))) == (
            1, "FAIL: 1 slower, 1 untimed.")
        assert ending(gate(base, document(row("zero", after), row("a")))) == (
            0, "PASS: 1 untimed, 1 unchanged.")
    assert ending(gate(GOOD, document(row("a", 0), row("a", 2e-3), row("b")))) == (
        1, "FAIL: 1 slower, 1 unchanged.")


@pytest.mark.parametrize("time", [float("nan"), float("inf"), -1, None, "fast"])
def test_an_impossible_time_fails_its_own_case(gate, time):
    new = document(row("a", real_time=time), row("b"))
    result = gate(GOOD, new)
    assert ending(result) == (1, "FAIL: 1 newly failed, 1 unchanged.")
    assert "real_time" in result.stdout and gate(GOOD, new, "--ignore=^a").returncode == 0


@pytest.mark.parametrize("base, new, verdict", [
    ([1, 1.02], [10, 40], "slower"), ([1, 1.02], [2, 8], "slower"), ([1], [10, 40], "slower"),
    ([1, 1.02, 1.01], [1.2, 1.3, 9], "slower"), ([1, 2], [10, 10], "slower"),
    ([1, 1, 20], [10] * 3, "slower"), ([1, 1, 1, 1, 20], [10] * 5, "slower"),
    ([1, 1, 1], [1, 10, 10], "slower"), ([1, 1, 1], [1, 1, 10], "unchanged"),
    ([1, 1.3], [1.4, 1.5], "too noisy to tell"), ([1, 40], [10, 10], "too noisy to tell"),
])
@pytest.mark.parametrize("device", ["GPU", "CPU"])
def test_scattered_processes_hide_no_large_slowdown(gate, device, base, new, verdict):
    base, new = ([document(row("a", time / 1e6), device_type=device) for time in side]
                 for side in (base, new))
    assert gate("--base", *base, "--new", *new).stdout.endswith(f": 1 {verdict}.\n")


def sampled(samples, with_samples=True, **context):
    median = statistics.median(samples)
    noise = 1.4826 * statistics.median(abs(each - median) for each in samples) / median
    # An iteration is a fixed amount of work, and here a thousandth of a sample.
    counters = dict(noise=noise, samples=len(samples), device_ns=median * 1e6)
    entry = (fielded("a", median / 1e6, samples_ns=[each * 1e6 for each in samples], **counters)
             if with_samples else row("a", median / 1e6, **counters))
    return document(entry, **context)


@pytest.mark.parametrize("with_samples", [True, False])
@pytest.mark.parametrize("slowdown, status", [(1, 0), (2, 1)])
def test_many_noisy_samples_on_a_cpu_show_a_doubling(gate, with_samples, slowdown, status):
    rng = random.Random(1)

    def run(factor):
        return sampled([factor * rng.lognormvariate(0, 0.4) for _ in range(200)], with_samples,
                       device_type="CPU")
    assert [gate(run(1), run(slowdown)).returncode for _ in range(20)] == [status] * 20


@pytest.mark.parametrize("device", ["GPU", "CPU"])
@pytest.mark.parametrize("new, verdict", [
    ([1.5, 3, 9], "slower"), ([1.0, 3, 9], "too noisy to tell"),
    ([0.9, *[1.4] * 4, 1.9, 2.1, *[9] * 5], "slower")])
def test_a_slowdown_does_not_hide_in_the_scatter_that_it_causes(gate, device, new, verdict):
    base = sampled([1, 1.01, 1.02], device_type=device)
    assert gate(base, sampled(new, device_type=device)).stdout.endswith(f": 1 {verdict}.\n")


def test_one_stalled_repetition_hides_no_slowdown(gate):
    new = document(*(row("a", time, repetitions=3) for time in (2e-3, 2e-3, 0.1)))
    assert ending(gate(document(row("a")), new)) == (1, "FAIL: 1 slower.")


@pytest.mark.parametrize("key, one, other", [
    ("device", "A100", "H100"), ("device_uuid", "5e1f", "77aa"), ("platform", "PoCL", "rusticl"),
    ("device_pci_address", "0000:1b:00.0", "0000:43:00.0"), ("compute_units", 132, 114),
    ("device_board", "RX 7900 XT", "RX 7900 XTX")])
@pytest.mark.parametrize("side, other_side", [("base", "new"), ("new", "base")])
def test_a_sides_files_must_be_from_one_device(gate, save, side, other_side, key, one, other):
    files = [save(document(row("a"), **{key: value}), f"{number}.json")
             for number, value in enumerate((one, None, other, one))]
    result = gate(f"--{side}", *files, f"--{other_side}", GOOD)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"the {side} files are not from one device" in result.stderr
    assert f"{one} in {files[0]}, {files[3]}; {other} in {files[2]}" in result.stderr


def test_files_that_lack_an_identity_are_accepted_and_a_gpus_are_noted(gate):
    def notes(*contexts):
        result = gate("--base", GOOD, "--new", *({**GOOD, "context": {**GOOD["context"], **context}}
                                                 for context in contexts))
        assert result.returncode == 0
        return "do not all say which card" in result.stdout
    assert notes({}, {"device_uuid": "5e1f"}) and not notes(*[{"device_uuid": "5e1f"}] * 2)
    assert not notes(*({"device_type": "CPU", "host_name": host, "global_memory_bytes": len(host)}
                       for host in ("job", "another job")))


@pytest.mark.parametrize("change, note", [
    ({"device_uuid": "77aa"}, "The card changed: its UUID went from 5e1f to 77aa."),
    ({"device_pci_address": "43"}, "its PCI address went from 1b to 43."),
    ({"pcie_generation": 4}, "The link to the host changed from PCIe 5 x16 to PCIe 4 x16"),
    (dict.fromkeys(("device_uuid", "device_pci_address", "pcie_generation", "pcie_width")), "")])
def test_another_card_or_link_between_the_sides_is_noted(gate, change, note):
    card = dict(device_uuid="5e1f", device_pci_address="1b", pcie_generation=5, pcie_width=16)
    result = gate(document(row("a"), **card), document(row("a"), **{**card, **change}))
    assert result.returncode == 0 and note in result.stdout
    assert result.stdout.count("Note:") == bool(note)


def test_a_busy_device_is_named_where_it_may_hide_or_explain_a_slowdown(gate):
    idle, busy = document(fielded("a")), document(fielded("a", 2e-3, warnings=["busy"]))
    assert "The base ran on a busy device in 1 case, such as a" in gate(busy, busy).stdout
    assert "busy" not in gate("--base", idle, busy, "--new", idle).stdout
    assert "SLOWER\n    now 'busy'\n" in gate(idle, busy).stdout
