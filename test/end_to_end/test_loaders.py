"""Registrations of drivers, the advice about them, and devices' names. Holds for either loader."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from drive import SAXPY, rows
from faulty import CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME, FIRST, QUICK, text

CL_DEVICE_BOARD_NAME_AMD = 0x4038
ONE_CASE = (f"--benchmark_filter={FIRST}$", *QUICK, "--benchmark_format=json")
LIST = ("--list-devices", "--benchmark_format=json")


@pytest.fixture
def pocl(monkeypatch):
    """The name by which the system's PoCL is registered, and its library's path."""
    registered = Path("/etc/OpenCL/vendors/pocl.icd")
    if not registered.exists():
        pytest.skip("needs the system's PoCL")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    name = registered.read_text().strip()
    return name, next(Path("/usr/lib").glob(f"*/{Path(name).name}"))


@pytest.fixture
def register(tmp_path):
    def run(*libraries):
        vendors = tmp_path / "vendors"
        vendors.mkdir()
        for letter, library in zip("abcdef", libraries):
            (vendors / f"{letter}.icd").write_text(f"{library}\n")
        return {"OCL_ICD_VENDORS": str(vendors)}
    return run


@pytest.fixture
def second_release(pocl, tmp_path):
    """A copy of PoCL's library, among links to the files that it looks for around itself."""
    library = pocl[1]
    folder = tmp_path / "usr/lib" / library.parent.name
    folder.mkdir(parents=True)
    (tmp_path / "usr/share").symlink_to("/usr/share")
    (folder / "pocl").symlink_to(library.parent / "pocl")
    return shutil.copy(library, folder)


@pytest.mark.parametrize("other", ["stale", "same name", "full path", "copy"])
def test_the_gpu_is_the_default_and_is_listed_once(run_program, driver, register, pocl,
                                                   second_release, other):
    name, path = pocl
    extra = {"stale": "/missing/libpocl.so.9", "same name": name, "full path": path,
             "copy": second_release}[other]
    env = register(extra, name) | driver(gpu="basic").env | {"POCL_DEVICES": "basic pthread"}
    devices = run_program("bench_all", *LIST, env=env).json["devices"]
    assert [device["type"] for device in devices] == ["GPU", "CPU"]
    run = run_program("bench_all", *ONE_CASE, env=env)
    assert (run.json["context"]["device_type"], list(run.measured)) == ("GPU", [FIRST])
    assert "Skipping device" not in run.stderr
    names = run_program("bench_drive", "--clinfo", env=env).stdout.splitlines()
    assert [name[:3] for name in names] == ["GPU", "CPU"]


def test_two_releases_of_one_driver_each_run_in_their_own_process(
        run_program, driver, register, pocl, second_release, tmp_path):
    releases = [pocl[0], second_release]
    env = register(releases[0], "/missing/libpocl.so.9", releases[1]) | driver(releases=1).env
    run = run_program("bench_all", *ONE_CASE[:-1], "--device=all", env=env)
    assert run.status == 0
    assert re.search(r"Skipping platform 1 \(.*b\.icd\)", run.stderr)
    assert re.search(FIRST + r"( +[\d.]+ .?FLOP/s\*?){2} ", run.stdout)
    second = run_program("bench_all", *ONE_CASE, "--device=1", env=env)
    assert (second.json["context"]["driver"], list(second.measured)) == (releases[1], [FIRST])
    assert "CL_DEVICE_NAME" in run_program("bench_all", "--device-info", "--device=1",
                                           env=env).stdout
    (tmp_path / "k.cl").write_text(SAXPY)
    driven = rows(run_program("bench_drive", "--srcs=k.cl", "--num_runs=3", env=env))
    assert [(row["device"].split("|")[3], row["outcome"]) for row in driven[::3]] == [
        (release, "PASS") for release in releases]


@pytest.mark.parametrize("form", ["{}", "{}/", "{}/a.icd", "{library}"])
def test_every_form_of_the_variable_finds_the_driver(run_program, register, pocl, form):
    value = form.format(register(pocl[0])["OCL_ICD_VENDORS"], library=pocl[0])
    assert len(run_program("bench_all", *LIST, env={"OCL_ICD_VENDORS": value}).json["devices"]) == 1


def test_the_line_for_nvidias_library_registers_it(run_program, build, register, second_release,
                                                   tmp_path):
    library = Path(second_release)
    library.rename(library.with_name("libnvidia-opencl.so.1"))
    env = register() | {"TMPDIR": str(tmp_path), "LD_LIBRARY_PATH": ":".join(
        filter(None, [str(library.parent), os.environ.get("LD_LIBRARY_PATH")]))}
    line = re.search("export .*", run_program("bench_all", *LIST, env=env).stderr)[0]
    after = subprocess.run(["bash", "-c", f'{line}; echo "$OCL_ICD_VENDORS"; "$0" --list-devices',
                            build / "bench_all"], env=os.environ | env, capture_output=True,
                           text=True)
    folder, *listing = after.stdout.splitlines()
    assert folder.endswith("/")  # For other programs, under Khronos's loader.
    assert listing and "not registered" not in after.stderr


@pytest.mark.parametrize("program, flag", [("bench_all", "--list-devices"),
                                           ("bench_drive", "--clinfo")])
def test_idle_rusticl_gets_advice_that_names_its_variable(run_program, driver, monkeypatch, program,
                                                          flag):
    def advice(env={}, **settings):
        idle = driver(platform="empty", platform_name="rusticl", **settings)
        return run_program(program, flag, env=idle.env | env).stderr

    monkeypatch.delenv("RUSTICL_ENABLE", raising=False)
    assert "it is not set" in advice() and "export RUSTICL_ENABLE=" in advice()
    assert "'zink' gives none" in advice({"RUSTICL_ENABLE": "zink"})
    assert "RUSTICL_ENABLE" not in advice(gpu="-")  # PoCL's devices have one in their names.


def test_amds_board_is_shown_and_matched(run_program, driver):
    env = driver(info={CL_DEVICE_NAME: text("gfx1100"),
                       CL_DEVICE_BOARD_NAME_AMD: text("Radeon RX 7900 XTX"),
                       CL_DEVICE_EXTENSIONS: text("cl_amd_device_attribute_query")}).env
    assert "gfx1100 [Radeon RX 7900 XTX]" in run_program("bench_all", LIST[0], env=env).stdout
    for wanted in ("gfx11", "7900"):
        context = run_program("bench_all", *ONE_CASE, f"--device={wanted}", env=env).json["context"]
        assert (context["device"], context["device_board"]) == ("gfx1100", "Radeon RX 7900 XTX")
