#!/usr/bin/env python3
"""Runs matmul/tensor_f16 and cuBLAS's half product in turn, on an NVIDIA GPU. It needs PyTorch.

cuBLAS is timed as bench_all times a kernel: one launch between two events, behind a filler, with
its output just overwritten. Its usual output is halves, and clgauge's is floats, so it runs with
both. B is stored by rows or by columns, whichever cuBLAS is faster with.

Further arguments go to bench_all.
"""
import argparse
import json
import statistics
import subprocess
from pathlib import Path

import torch  # type: ignore[import]

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = 25
FILLER_CYCLES = 400_000


def operand(size: int, is_normal: bool) -> torch.Tensor:
    values = torch.randn(size, size, device="cuda")
    if not is_normal:
        values = values.sign() * torch.randint_like(values, 1, 16)
    return values.half()


def cublas_rate(size: int, is_normal: bool, output: torch.dtype, by_columns: bool) -> float:
    a, b = operand(size, is_normal), operand(size, is_normal)
    b = b.T if by_columns else b
    product = torch.empty(size, size, dtype=output, device="cuda")
    options = {} if output == torch.half else {"out_dtype": output}
    milliseconds = []
    for _ in range(SAMPLES):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        product.fill_(float("nan"))
        torch.cuda._sleep(FILLER_CYCLES)
        start.record()
        torch.mm(a, b, out=product, **options)
        end.record()
        end.synchronize()
        milliseconds.append(start.elapsed_time(end))
    return 2e3 * size**3 / float(statistics.median(milliseconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bench_all")
    parser.add_argument("--sizes", default="1024,2048,3000,4096,8192")
    arguments, flags = parser.parse_known_args()
    print("TFLOP/s                         clgauge  cuBLAS  Ratio  cuBLAS to floats  Ratio")
    for size in map(int, arguments.sizes.split(",")):
        output = subprocess.check_output(
            [arguments.program, "--gpu", "--benchmark_filter=^matmul/tensor_f16", f"--size={size}",
             "--benchmark_format=json", *flags])
        for row in json.loads(output)["benchmarks"]:
            name, ours = row["name"].removesuffix("/manual_time"), row["flops"]
            halves, floats = (max(cublas_rate(size, "normal" in name, each, by_columns)
                                  for by_columns in (False, True))
                              for each in (torch.half, torch.float))
            print(f"{name:32}{ours / 1e12:7.0f}{halves / 1e12:8.0f}{ours / halves:7.3f}"
                  f"{floats / 1e12:18.0f}{ours / floats:7.3f}  {row['label'].split(';')[0]}")


if __name__ == "__main__":
    main()
