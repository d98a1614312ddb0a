import codecs
import gzip
import json
from pathlib import Path

import pytest
from clgauge.json_file import InputError
from clgauge.results import Outcome, load_run
from samples import document, failure, row, skip

PLAIN = Path(__file__).parent / "data" / "plain_google_benchmark.json"
TEXT = json.dumps(document(row("peak/float", 2e-3, flops=5e12), device="Gerät®"), indent=1,
                  ensure_ascii=False)


@pytest.mark.parametrize("data", [
    TEXT.encode("utf-8-sig"), TEXT.replace("\n", "\r\n").encode("utf-16"), TEXT.encode("utf-16-le"),
    codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), TEXT.encode("utf-32"),
    TEXT.replace("\n", "\r\n").encode(), f"\n\n{TEXT}\n\x1a".encode(),
    TEXT.replace("ä", "a\u0308").encode(),
], ids=["bom", "powershell", "utf16-no-bom", "utf16-be", "utf32", "crlf", "padded",
        "decomposed"])
def test_every_encoding_reads_alike(save, data):
    run = load_run(save(data))
    assert run.about("device") == "Gerät®"
    assert run.cases == load_run(save(TEXT.encode())).cases
    assert run.cases["peak/float/manual_time"].seconds == pytest.approx(2e-3)


def test_windows_1252_loses_only_its_letters_beyond_ascii(save):
    run = load_run(save(TEXT.encode("cp1252")))
    assert run.about("device") == "Ger\ufffdt\ufffd"
    assert run.cases == load_run(save(TEXT.encode())).cases


def test_plain_google_benchmark_with_nan_fits_and_an_error():
    cases = load_run(PLAIN).cases
    assert list(cases) == ["BM_Sum/64", "BM_Sum/4096", "BM_Fail"]
    assert cases["BM_Sum/64"].seconds == pytest.approx(44.066453e-9)
    assert cases["BM_Sum/64"].noise == pytest.approx(0.009188033)
    assert (cases["BM_Fail"].outcome, cases["BM_Fail"].reason) == (Outcome.FAILED, "no input file")


def test_aggregates_alone_give_what_the_repetitions_give(save):
    plain = json.loads(PLAIN.read_text())
    plain["benchmarks"] = [row for row in plain["benchmarks"] if row["run_type"] == "aggregate"]
    whole, reduced = (load_run(path).cases["BM_Sum/4096"] for path in (PLAIN, save(plain)))
    assert (reduced.seconds, reduced.noise, reduced.counters["bytes_per_second"]) == pytest.approx(
        (whole.seconds, whole.noise, whole.counters["bytes_per_second"]))


def test_one_failed_repetition_fails_the_case_and_skips_are_kept(save):
    run = load_run(save(document(row("a"), failure("a"), row("c", 0, skipped=True),
                                 skipped=[skip("b", "memory")])))
    assert {case.name: (case.outcome, case.skip_kind) for case in run.cases.values()} == {
        "a": (Outcome.FAILED, ""), "b": (Outcome.SKIPPED, "memory"),
        "c": (Outcome.SKIPPED, "unsupported")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_cut_at_any_byte_is_called_truncation(save, encoding):
    data = TEXT.encode(encoding)
    for length in range(4, len(data)):
        with pytest.raises(InputError, match="is truncated"):
            load_run(save(data[:length], f"cut{length}.json"))


@pytest.mark.parametrize("cause, content", [
    ("is empty", b""),
    ("binary file", b"\x7fELF\x02\x01\x01\x00\x00\x00\x03"),
    ("compressed", gzip.compress(b"{}")),
    ("is CSV", b"name,iterations,real_time\nBM,1,2\n"),
    ("console output", b"-----\nBenchmark  Time\n"),
    ("output before the JSON", b"Running ./bench\n" + TEXT.encode()),
    ("second run", (TEXT + "\n" + TEXT).encode()),
    ("line 1, column 9", b'{"a": 1 "b": 2}'),
    ("nested too deeply", b"[" * 100000),
    ("not a Google Benchmark result", {"name": "left-pad"}),
    ("not a list", {"benchmarks": 3}),
    ("entry 1 .* has no name", {"benchmarks": [3]}),
    ("a has no real_time", {"benchmarks": [{"name": "a", "stats": {}}]}),
    ("holds no cases", document()),
    ("clgauge_format 2", document(row("a"), clgauge_format=2)),
    ("time_unit 'min'", document(row("a", time_unit="min"))),
    ("neither a median", document(row("a", run_type="aggregate", aggregate_name="max"))),
], ids=lambda value: value if isinstance(value, str) else "")
def test_unusable_files_name_the_cause(save, cause, content):
    with pytest.raises(InputError, match=rf"bad\.json: .*{cause}"):
        load_run(save(content, "bad.json"))
