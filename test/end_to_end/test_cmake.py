"""What other CMake projects get. scripts/check_package also builds them, which takes longer."""
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KERNEL = 'kernel void k() { printf(")clgauge\\" ${x}; ??/ \\\\ [é"); }\r\n'


def cmake(*arguments):
    done = subprocess.run(["cmake", *arguments], capture_output=True, text=True)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def configure_parent(folder, *options):
    status, log = cmake("-S", ROOT / "test/parent_project", "-B", folder,
                        f"-DFETCHCONTENT_SOURCE_DIR_CLGAUGE={ROOT}", "-DCLGAUGE_URL=unused",
                        "-DCLGAUGE_COMMIT=unused", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    assert status == 0, log


def test_a_subproject_leaves_its_parent_alone(tmp_path):
    configure_parent(tmp_path)
    assert [*tmp_path.rglob("CPack*"), *tmp_path.rglob("CTestTestfile.cmake")] == []
    assert "CLBLAST" not in (tmp_path / "CMakeCache.txt").read_text()
    assert cmake("--install", tmp_path, "--prefix", tmp_path / "prefix")[0] == 0
    assert not (tmp_path / "prefix").exists()


def test_a_subproject_follows_its_parents_google_benchmark(tmp_path):
    configure_parent(tmp_path, "-DOWN_BENCHMARK=ON")
    assert "-DPARENTS_OWN_BENCHMARK" in (tmp_path / "compile_commands.json").read_text()


@pytest.fixture
def project(tmp_path):
    """project(commands, {file: bytes}) configures and builds, and gives the status and the log."""
    def build(commands, files, languages="NONE"):
        source = tmp_path / "my project"
        lists = (f"cmake_minimum_required(VERSION 3.22)\nproject(p {languages})\n"
                 f'include("{ROOT}/cmake/kernels.cmake")\ninclude_directories("{ROOT}")\n')
        for name, data in {**files, "CMakeLists.txt": (lists + commands).encode()}.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(data)
        status, log = cmake("-S", source, "-B", tmp_path / "build", "-DCMAKE_CXX_STANDARD=20")
        return (status, log) if status else cmake("--build", tmp_path / "build")
    return build


def test_any_name_and_content_is_embedded(project, tmp_path):
    saved = {"my-kernel.v2.cl": ("my_kernel_v2", "utf-8-sig"), "3d blur.CL": ("_3d_blur", "utf-16"),
             "float.cl": ("float_", "utf-32"), "same.cl": ("same", "latin-1")}
    main = "#include <iostream>\n"
    main += "".join(f'#include "kernels/{name}.h"\n' for name in saved)
    main += "const clgauge::KernelFile& Other();\nint main() { std::cout"
    main += "".join(f" << clgauge::kernels::{constant}.text" for constant, _ in saved.values())
    files = {f"cl/{name}": KERNEL.encode(encoding) for name, (_, encoding) in saved.items()}
    files |= {
        "cl/._same.cl": b"\0\5\26\7",  # As macOS leaves in archives.
        "main.cpp": f"{main} << Other().text; }}".encode(),
        "other/same.cl": b"other",
        "other/other.cpp": b'#include "kernels/same.cl.h"\n'
                           b"const clgauge::KernelFile& Other() { return clgauge::kernels::same; }",
        "other/CMakeLists.txt": b"clgauge_embed_kernels(second same.cl)\n"
                                b"add_library(other other.cpp)\n"
                                b"target_link_libraries(other PRIVATE second)\n"}
    status, log = project("clgauge_embed_kernels(first cl/ cl/float.cl)\nadd_subdirectory(other)\n"
                          "add_executable(show main.cpp)\n"
                          "target_link_libraries(show PRIVATE first other)", files, "CXX")
    assert status == 0, log
    show = tmp_path / "build/show"
    assert subprocess.check_output(show) == \
        3 * KERNEL.encode() + KERNEL.encode("latin-1") + b"other"

    edited = tmp_path / "my project/other/same.cl"
    edited.write_text("edited")
    os.utime(edited, (show.stat().st_mtime, show.stat().st_mtime))
    assert cmake("--build", tmp_path / "build")[0] == 0
    assert subprocess.check_output(show).endswith(b"\nedited")


@pytest.mark.parametrize("arguments, files, cause", [
    ("k", {}, "then files or folders"),
    ("k gone.cl", {}, "gone.cl does not exist"),
    ("k .", {}, "holds no .cl file"),
    ("taken a.cl", {"a.cl": b"x"}, "the target taken exists already"),
    ("k .", {"a-b.cl": b"x", "a_b.cl": b"y"}, "would both be clgauge::kernels::a_b"),
    ("k a.cl", {"a.cl": b""}, "a.cl is empty"),
    ("k a.cl", {"a.cl": b"\x7fELF\2\1\1\0"}, "a.cl is a binary file"),
])
def test_what_cannot_be_embedded_is_named(project, arguments, files, cause):
    status, log = project(f"add_custom_target(taken)\nclgauge_embed_kernels({arguments})", files)
    assert status != 0 and cause in log


def test_the_core_is_configured_without_the_workbenchs_libraries(tmp_path):
    status, log = cmake("-S", ROOT, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_ICU=ON")
    assert status == 0 and "--srcs and bench_drive are left out" in log
    compiled = (tmp_path / "compile_commands.json").read_text()
    assert "clgauge_families" in compiled
    assert [name for name in ("job", "simulator", "planner", "workbench", "cldrive")
            if f"/support/{name}/" in compiled] == []


def test_each_layer_includes_only_those_before_it():
    layers = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "support/CMakeLists.txt").read_text())
    assert sorted(layers) == sorted(path.name for path in (ROOT / "support").iterdir()
                                    if path.is_dir())
    assert [(path.name, used) for rank, layer in enumerate(layers)
            for path in (ROOT / "support" / layer).rglob("*") if path.suffix in (".h", ".cpp")
            for used in re.findall(r'#include "support/(\w+)/', path.read_text())
            if used not in layers[:rank + 1]] == []
