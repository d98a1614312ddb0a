"""Kernels that use one maker's instructions, run over test/instructions on a posing driver."""
import re
import sys

import pytest

import faulty
from conftest import ROOT
from test_telemetry import IDENTITY, NVIDIA, UUID

sys.path.insert(0, str(ROOT / "scripts"))
from isa import cards  # noqa: E402

TYPES = ("f16", "bf16", "s8")
COMPILER = f"{sys.executable} -BS {ROOT}/test/instructions/rewrite.py"


@pytest.fixture
def on_card(bench_all, driver):
    """on_card("gfx1100", cases, flags...): `rewriting` has the arguments of rewrite.py."""
    def run(card, cases, *flags, rewriting="", **faults):
        info = cards.card(card) if isinstance(card, str) else card
        env = driver(info=info, compiler=f"{COMPILER} {rewriting}", guard_buffers=1, **faults).env
        return bench_all(cases, "--benchmark_dry_run", "--budget=100", *flags, env=env)
    return run


@pytest.fixture
def options_built(run_program, driver, tmp_path):
    """options_built(info, cases, flags...) returns the build options of all the cases' programs."""
    def run(info, cases, *flags):
        log = tmp_path / "options"
        env = driver(info=info, compiles_only=1, compiler=f'echo "$OPTIONS" >>{log}; :').env
        run_program("bench_all", "--only-build", f"--benchmark_filter={cases}", *flags, env=env)
        return log.read_text()
    return run


def hopper(compute_units):
    return cards.card("sm_90") | {cards.COMPUTE_UNITS: cards.uint(compute_units)}


def verified(run):
    assert not run.failed
    return {name.split("/")[1] for name, row in run.measured.items() if row["verified"]}


# The operations of one f16 instruction, and the lanes that share it.
@pytest.mark.parametrize("card, kind, operations, lanes", [
    ("gfx1100", "wmma", 2 * 16 * 16 * 16, 32), ("gfx1201", "wmma", 2 * 16 * 16 * 16, 32),
    ("gfx908", "mfma", 2 * 16 * 16 * 16, 64), ("gfx942:xnack-", "mfma", 2 * 16 * 16 * 16, 64),
    ("gfx950", "mfma", 2 * 16 * 16 * 32, 64),
    ("dg2", "dpas", 2 * 8 * 8 * 16, 8), ("pvc", "dpas", 2 * 8 * 16 * 16, 16)])
def test_a_card_runs_its_own_matrix_units_and_skips_the_others(on_card, card, kind, operations,
                                                               lanes):
    run = on_card(card, "^tensor/")
    assert verified(run) == {f"{kind}_{each}" for each in TYPES}
    assert run.stdout.count("skipped: ") == 1
    # The least launch has 12 groups of 128, and 16 trips of 4 instructions.
    instructions = 12 * 128 // lanes * 16 * 4
    assert run.measured[f"tensor/{kind}_f16"]["work_per_sample"] == instructions * operations


@pytest.mark.parametrize("card, case, lacked", [
    ("gfx1100", "tensor/wmma_f16", "_wmma_"), ("pvc", "tensor/dpas_s8", "matrix_mad"),
    ("sm_90", "tensor/wgmma_s8", "m64n256k32"), ("sm_80", "tensor/mma_tf32", "mma.sync")])
def test_a_compiler_that_lacks_the_instruction_gives_a_skip(on_card, card, case, lacked):
    run = on_card(card, case, rewriting=f"--without={lacked}")
    assert (run.status, run.skipped[case]["kind"]) == (0, "unsupported")


def test_an_intel_driver_that_does_not_list_its_sub_groups_fails_no_case(on_card):
    run = on_card(cards.card("dg2") | {cards.INTEL_SUB_GROUP_SIZES: None},
                  "^(peak/float16|tensor/dpas_f16)")
    assert verified(run) == {"float16"}


@pytest.mark.parametrize("card, right, wrong", [
    ("gfx942", "i < UNROLL * BLOCKS", "i < UNROLL * BLOCKS - 1"),
    ("sm_80", "trip < trips; ++trip) {\n    UNROLLED for (int block",
     "trip < trips - 1; ++trip) {\n    UNROLLED for (int block")])
def test_the_burn_in_loads_and_checks_the_matrix_units(run_program, driver, card, right, wrong):
    def first_interval(**faults):
        env = driver(info=cards.card(card), compiler=COMPILER, **faults).env
        return run_program("bench_all", "--duration=1", "--max-memory=512M", "--budget=100",
                           "--benchmark_format=json", env=env).rows[0]

    assert first_interval()["matrix_flops"] > 0
    assert "wrong output" in first_interval(replace=right, with_=wrong)["error_message"]


@pytest.mark.parametrize("mhz, is_throttled", [(950, False), (600, True)])
def test_the_power_cap_marks_a_matrix_burn_in_only_if_the_clock_falls(bench_all, driver, build,
                                                                      mhz, is_throttled):
    info = cards.card("sm_80") | NVIDIA | IDENTITY | {
        faulty.CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: faulty.uint(8),
        faulty.CL_DEVICE_MAX_CLOCK_FREQUENCY: faulty.uint(1000)}
    env = driver(info=info, compiler=COMPILER).env | {
        "LD_LIBRARY_PATH": str(build / "test/nvml"), "NVML_CARDS": f"{UUID}:{mhz}:250",
        "NVML_THROTTLE": "4"}
    row = bench_all("burn_in", "--duration=1", "--max-memory=512M", "--budget=100", env=env).rows[0]
    assert (row["clock_mhz"], "throttled" in row["warnings"]) == (mhz, is_throttled)


def test_a_lost_instruction_fails(on_card):
    run = on_card("gfx942", "tensor/mfma_f16", replace="i < UNROLL * BLOCKS",
                  with_="i < UNROLL * BLOCKS - 1")
    assert run.failed["tensor/mfma_f16"].startswith("wrong output")


@pytest.mark.parametrize("card, cases", [
    ("sm_75", {"mma_f16", "mma_s8"}),
    ("sm_90", {"mma_f16", "mma_bf16", "mma_tf32", "mma_s8", "mma_f64", "wgmma_f16", "wgmma_e4m3",
               "wgmma_s8"})])
def test_nvidias_matrix_units(on_card, card, cases):
    assert verified(on_card(card, "^tensor/")) == cases


# The TMA stores only whole chunks of 32 columns, and only if the size is a multiple of 4.
# With 10 compute units, a round covers a whole band of tiles, so A is loaded by LOAD_BOX_TO_EVICT.
@pytest.mark.parametrize("tile, size, units", [("128x256_wgmma", 260, 1), ("128x144_wgmma", 324, 1),
                                               ("64x72_wgmma", 325, 10), ("128x128_mma", 261, 1)])
def test_the_product_of_halves(on_card, tile, size, units):
    run = on_card(hopper(units), "matmul/tensor_f16", f"--size={size}", f"--variant=tile={tile}")
    assert verified(run) == {"tensor_f16", "tensor_f16_normal"}


# At each size, the tile of 128 rows and these columns was the fastest one timed on an H100.
@pytest.mark.parametrize("size, columns", [(1280, 104), (3072, 192), (4000, 256), (6144, 256)])
def test_an_h100_tries_its_fastest_tile_and_few_others(options_built, size, columns):
    options = options_built(hopper(132), "matmul/tensor_f16/", f"--size={size}", "--budget=1000")
    tiles = set(re.findall(r"TILE_M=(\d+) -DTILE_N=(\d+)", options))
    assert ("128", str(columns)) in tiles and len(tiles) <= 3


@pytest.mark.parametrize("right, wrong", [
    ("wait_group.read 1", "wait_group.read 2"), ("phase ^= 1", "phase ^= 0"),
    ("k < DEPTH; k += 16", "k < DEPTH - 16 * (tile == 7 && slab == 2); k += 16")])
def test_both_products_of_halves_notice_a_mistake(on_card, right, wrong):
    run = on_card("sm_90", "matmul/tensor_f16", "--size=260", "--variant=tile=64x128_wgmma",
                  replace=right, with_=wrong)
    assert [reason[:12] for reason in run.failed.values()] == ["wrong output"] * 2


@pytest.mark.parametrize("seed", [1, 2])
def test_both_products_of_halves_notice_two_swapped_columns(on_card, seed):
    pair = "(float2)(sums[i], sums[i + 1])"
    run = on_card("sm_90", "matmul/tensor_f16", "--size=130", "--variant=tile=64x72_wgmma",
                  f"--seed={seed}", replace=f"{pair};",
                  with_=f"corner.x + x == 0 ? ({pair}).yx : {pair};")
    assert [reason[:12] for reason in run.failed.values()] == ["wrong output"] * 2


def test_a_store_past_the_end_of_the_product_is_noticed(on_card):
    run = on_card("sm_90", "matmul/tensor_f16/", "--size=130", "--variant=tile=64x72_wgmma",
                  replace="corner.y + y >= N", with_="corner.y + y > N")
    assert ["signal 11" in reason for reason in run.failed.values()] == [True]


def test_a_resident_work_group_is_not_timed_as_if_it_did_plain_arithmetic(bench_all, driver):
    # At this pace, plain arithmetic would take 0.4 s for the one group's 35 million operations.
    env = driver(info=cards.card("sm_90"), compiler=COMPILER, simulated_time=True, step_ns=45).env
    run = bench_all("matmul/tensor_f16/", "--size=260", "--variant=tile=64x128_wgmma",
                    "--benchmark_dry_run", env=env)
    assert verified(run) == {"tensor_f16"}


def test_a_driver_without_tensor_maps_multiplies_halves_by_mma(on_card):
    run = on_card("sm_90", "matmul/tensor_f16/", "--size=64", rewriting="--without=tensormap")
    assert "tile=128x128_mma" in run.measured["matmul/tensor_f16/n:64"]["label"]


# Size 150 has tiles that overhang both edges, and rows that are no multiple of four floats.
@pytest.mark.parametrize("size, case", [(128, "9/channels:1"), (150, "7/channels:3")])
def test_the_convolution_through_local_memory(on_card, size, case):
    run = on_card("sm_90", f"conv/tuned/.*:{case}", f"--size={size}", "--variant=block=4x4_tma")
    assert verified(run) == {"tuned"}


def test_a_convolution_that_waits_for_too_few_bytes_fails(on_card):
    run = on_card("sm_90", "conv/tuned/.*:9/channels:1", "--size=128", "--variant=block=4x4_tma",
                  replace='"n"(16 * PATCH_PIECES)', with_='"n"(8 * PATCH_PIECES)')
    assert [reason[:12] for reason in run.failed.values()] == ["wrong output"]


@pytest.mark.parametrize("card, rewriting", [("sm_89", ""), ("sm_90", "--without=tensormap")])
def test_the_tma_block_needs_hopper_and_tensor_maps(on_card, card, rewriting):
    run = on_card(card, "conv/tuned/.*:9/channels:1", "--size=8", "--variant=block=4x4_tma",
                  rewriting=rewriting)
    assert ["driver 545" in row["reason"] for row in run.skipped.values()] == [True]


@pytest.mark.parametrize("tile, size", [
    ("128x256_8x16_async", 260), ("128x128_8x16_async", 131), ("64x128_8x16_k4_async", 132),
    ("64x128_8x8_async", 67), ("64x128_8x8_k2_async", 132), ("64x64_8x8_k4_async", 67),
    ("32x64_8x8_k8_async", 132), ("16x32_4x4_k4_async", 131)])
def test_the_asynchronous_tiles(on_card, tile, size):
    run = on_card("sm_90", "matmul/tuned", f"--size={size}", f"--variant=tile={tile}")
    assert verified(run) == {"tuned"}


def test_a_copy_that_is_not_awaited_fails(on_card):
    run = on_card("sm_90", "matmul/tuned", "--size=131", "--variant=tile=16x32_4x4_k4_async",
                  replace="cp.async.wait_group 1", with_="cp.async.wait_group 2")
    assert run.failed["matmul/tuned/n:131"].startswith("wrong output")


@pytest.mark.parametrize("card, rewriting, spelling", [
    ("gfx1100", "", "sudot4"), ("gfx90a", "--without=sudot4", "sdot4"), ("sm_75", "", "dp4a"),
    (cards.gpu("Mali", "cl_arm_integer_dot_product_accumulate_int8"), "", "arm_dot_acc"),
    (cards.gpu("Mali", "cl_arm_integer_dot_product_int8"), "", "arm_dot"),
    (cards.gpu("Adreno", "cl_qcom_dot_product8"), "", "qcom_dot8_acc"),
    (cards.gpu("Adreno", "cl_qcom_dot_product8"), "--qcom-swapped", "qcom_dot8_acc_swapped")])
def test_each_makers_dot_product(on_card, card, rewriting, spelling):
    run = on_card(card, "peak/dot_char4", "--variant=chains=2", "--work-items=1024",
                  "--iters=40000", rewriting=rewriting)
    assert verified(run) == {"dot_char4"}
    assert spelling in run.rows[0]["label"].split("; ")


def test_without_inline_ptx_the_portable_kernels_run(bench_all, driver):
    env = driver(info=cards.nvidia(90)).env
    run = bench_all("^(reduce/(atomic|tuned)|conv/tuned/.*:3/channels:1|matmul/tuned|"
                    "tensor/(wg)?mma_f16|sync/atomic/add_float/global)", "--size=64",
                    "--benchmark_dry_run", "--variant=block=4x2,unroll=2", env=env)
    assert not run.failed and len(run.measured) == 5
    assert "does not accept the inline PTX" in run.skipped["tensor/mma_f16"]["reason"]
    assert "async" not in run.measured["matmul/tuned/n:64"]["label"]


@pytest.mark.parametrize("card, tries_all", [("sm_90", False), ("sm_89", True)])
def test_only_hopper_is_spared_the_trials(options_built, card, tries_all):
    options = options_built(cards.card(card), "matmul/tuned|conv/tuned/.*:3/channels:1",
                            "--size=256", "--budget=100")
    assert "-DASYNC=1" in options
    assert ("-DASYNC=0" in options, "-DRUNG_naive" in options) == (tries_all, tries_all)


@pytest.mark.parametrize("answers", [{}, {cards.AMD_MAX_GROUP: None}])
def test_rocm_launches_the_group_that_a_kernel_requires(bench_all, driver, tmp_path, answers):
    (tmp_path / "k.cl").write_text("""kernel __attribute__((reqd_work_group_size(32, 32, 1)))
        void k(global int* y) {
          y[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 99; }""")
    info = faulty.AS_GPU | cards.amd("gfx1100") | answers
    run = bench_all("^user/", "--srcs=k.cl", "--runs=1", env=driver(info=info, obeys="kernel").env)
    assert [name.rpartition("/")[2] for name in run.measured] == ["lsize:32x32"]
