#!/usr/bin/env python3
"""Measures what the sanitizer costs in time and memory on the ten kernels, and fails past its limits."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
from pathlib import Path

import workloads
from backends import Cuda
from processor_time import in_new_process, least_seconds

KERNELS = Path(__file__).resolve().parent / "kernels"
MAX_TIME_RATIO, MAX_MEMORY_RATIO = 15, 8
# What does not grow with the buffers, such as tables and the shadows of shared memory.
FIXED_BYTES = 4 << 20


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def measure(name: str, options: argparse.Namespace, checks: str) -> tuple[float, int, int]:
    """The least processor seconds of a sample, how much the process has grown, and the bytes of the buffers."""
    os.environ.update(WARPEMU_SANITIZE=checks, WARPEMU_THREADS=str(options.threads), WARPEMU_ENGINE="interpreter")
    workload = workloads.build(KERNELS, name, workloads.read_tables(KERNELS)[name], options.scale)
    before = resident_bytes()
    backend = Cuda(workload, options.driver)
    seconds = least_seconds(backend, workload)
    touched = sum(len(arg.initial) for arg in workload.args if isinstance(arg, workloads.Buffer))
    return seconds, resident_bytes() - before, touched


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", metavar="PATH", required=True, help="warpemu's libcuda.so.1")
    parser.add_argument("--checks", default="all", help="as for --sanitize")
    parser.add_argument("--only", metavar="NAMES", help="kernels, with commas between")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    time_ratios, memory_ratios = [], []
    print(f"{'kernel':12}{'plain ms':>10}{'checked ms':>12}{'time':>8}{'buffers MB':>12}{'extra MB':>10}")
    for name in options.only.split(",") if options.only else workloads.read_tables(KERNELS):
        plain, plain_bytes, touched = in_new_process(measure, name, options, "")
        checked, checked_bytes, _ = in_new_process(measure, name, options, options.checks)
        extra = checked_bytes - plain_bytes
        time_ratios.append(checked / plain)
        memory_ratios.append(max(extra - FIXED_BYTES, 0) / touched)
        times = f"{1e3 * plain:10.1f}{1e3 * checked:12.1f}{checked / plain:7.1f}x"
        print(f"{name:12}{times}{touched / 1e6:12.1f}{extra / 1e6:10.1f}", flush=True)
    mean, most = statistics.geometric_mean(time_ratios), max(memory_ratios)
    print(f"sanitizer's time over the interpreter's: geometric mean {mean:.1f} (under {MAX_TIME_RATIO})")
    print(f"its memory beyond {FIXED_BYTES >> 20} MiB over the buffers: at most {most:.1f} (under {MAX_MEMORY_RATIO})")
    return 0 if mean < MAX_TIME_RATIO and most < MAX_MEMORY_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
