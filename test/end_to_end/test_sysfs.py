"""The clock, throttling and power of AMD's and Intel's GPUs, from a folder that stands for /sys."""
import struct
import threading
import time

import pytest

import faulty
from faulty import DISCRETE, FIRST, QUICK, text, uint

ADDRESS = "0001:c1:1f.0"
BY_KHR = DISCRETE | {faulty.CL_DEVICE_EXTENSIONS: text("cl_khr_pci_bus_info"),
                     0x410F: uint(1) + uint(0xC1) + uint(0x1F) + uint(0)}
BY_TOPOLOGY = DISCRETE | {faulty.CL_DEVICE_EXTENSIONS: text("cl_amd_device_attribute_query"),
                          0x4037: uint(1) + bytes(17) + bytes([0xC1, 0x1F, 0])}
AMDGPU = {"hwmon/hwmon3/name": "amdgpu", "hwmon/hwmon3/freq1_input": 2_450_000_000,
          "hwmon/hwmon3/power1_average": 212_000_000}
I915 = {"drm/card1/gt_act_freq_mhz": 2400, "drm/card1/gt/gt0/throttle_reason_pl1": 0,
        "hwmon/hwmon2/name": "i915_gt0", "hwmon/hwmon2/energy1_input": 7,
        "hwmon/hwmon4/name": "i915"}
XE = {"tile0/gt0/freq0/act_freq": 2850, "tile0/gt1/freq0/act_freq": 1200, "hwmon/hwmon4/name": "xe"}


def metrics(version, throttle_bits):
    offset = 112 if version[0] == 1 else 120
    return struct.pack(f"<HBB{offset - 4}xQ", offset + 8, *version, throttle_bits)


@pytest.fixture
def cards(tmp_path):
    return tmp_path / "sys/bus/pci/devices"


@pytest.fixture
def row_on(bench_all, driver, cards, tmp_path):
    """The row of one case on a card with these files, beside a card at another address."""
    def run(files, *flags, info=BY_KHR, other="0001:c2:1f.0"):
        for address, contents in ((other, AMDGPU | {"hwmon/hwmon3/freq1_input": 9}),
                                  (ADDRESS, files)):
            for name, value in contents.items():
                (cards / address / name).parent.mkdir(parents=True, exist_ok=True)
                (cards / address / name).write_bytes(
                    value if isinstance(value, bytes) else f"{value}\n".encode())
        time_settings = {} if "real time" in flags else {"simulated_time": True, "step_ns": 2000}
        env = driver(info=info, **time_settings).env | {"CLGAUGE_SYSFS": str(tmp_path / "sys")}
        [row] = bench_all(f"{FIRST}$", *QUICK, *set(flags) - {"real time"}, env=env).rows
        assert row["verified"]
        return row
    return run


@pytest.mark.parametrize("files, info, mhz", [
    (AMDGPU, BY_TOPOLOGY, 2450), (AMDGPU, BY_KHR, 2450), (I915, BY_KHR, 2400), (XE, BY_KHR, 2850),
    (I915 | {"drm/card1/gt_act_freq_mhz": 0}, BY_KHR, None),
    (AMDGPU | {"hwmon/hwmon3/freq1_input": 31_000_000}, BY_KHR, None),
    (AMDGPU | {"hwmon/hwmon3/freq1_input": 65_535_000_000}, BY_KHR, None),
    (AMDGPU | {"hwmon/hwmon3/freq1_input": -1}, BY_KHR, None),
    (XE | {"tile1/gt2/freq0/act_freq": 900}, BY_KHR, None), ({"vendor": "0x1002"}, BY_KHR, None)])
def test_the_clock_is_that_of_the_card_at_the_address(row_on, files, info, mhz):
    row = row_on(files, info=info)
    assert (row.get("clock_mhz"), row["warnings"]) == (mhz, [])


def test_an_address_without_a_domain_must_fit_one_card_only(row_on):
    assert "clock_mhz" not in row_on(AMDGPU, info=BY_TOPOLOGY, other="0002:c1:1f.0")


@pytest.mark.parametrize("files, causes", [
    (AMDGPU | {"gpu_metrics": metrics((1, 3), 1 | 1 << 36)}, "power cap"),
    (AMDGPU | {"gpu_metrics": metrics((2, 2), 1 << 35 | 1 << 16)}, "current limit, thermal"),
    (AMDGPU | {"gpu_metrics": metrics((1, 3), 2 ** 64 - 1)}, None),
    (AMDGPU | {"gpu_metrics": metrics((1, 5), 1)}, None),
    (I915 | {"drm/card1/gt/gt0/throttle_reason_prochot": 1}, "thermal"),
    (XE | {"tile0/gt0/freq0/throttle/reason_pl2": 1}, "power cap")])
def test_throttling_is_labelled_with_its_cause(row_on, files, causes):
    assert row_on(files).get("warning_details", {}).get("throttled") == causes


@pytest.mark.parametrize("files, info, watts", [
    (AMDGPU, BY_KHR, 212),
    (AMDGPU | {"hwmon/hwmon3/power1_average": "", "hwmon/hwmon3/power1_input": 5 * 10 ** 8,
               "current_compute_partition": "SPX"}, BY_KHR, 500),
    (AMDGPU | {"current_compute_partition": "CPX"}, BY_KHR, None),
    (AMDGPU | {"device": "0x740c"}, BY_KHR, None),
    (AMDGPU | {"gpu_metrics": metrics((2, 1), 0)}, BY_KHR, None),
    (AMDGPU | {"hwmon/hwmon3/power1_average": 65_535_000_000}, BY_KHR, None),
    (AMDGPU, BY_KHR | {faulty.CL_DEVICE_HOST_UNIFIED_MEMORY: uint(1)}, None),
    (I915, BY_KHR, None)])
def test_watts_are_given_only_where_they_are_the_devices_own(row_on, files, info, watts):
    assert row_on(files, "--power", info=info).get("watts") == watts


@pytest.mark.parametrize("files, counter, seconds_between_updates", [
    (I915, "energy1_input", 0.002), (XE, "energy2_input", 0.4)])
def test_intels_watts_come_from_its_energy(row_on, cards, files, counter, seconds_between_updates):
    sensors, done = cards / ADDRESS / "hwmon/hwmon4", threading.Event()
    sensors.mkdir(parents=True)

    def draw_150_watts():
        while not done.is_set():
            (sensors / "next").write_text(f"{150e6 * time.monotonic():.0f}\n")
            (sensors / "next").replace(sensors / counter)
            done.wait(seconds_between_updates)

    thread = threading.Thread(target=draw_150_watts)
    thread.start()
    try:
        row = row_on(files, "--power", "real time")
    finally:
        done.set()
        thread.join()
    assert row["watts"] == pytest.approx(150, rel=0.3)
