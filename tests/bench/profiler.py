#!/usr/bin/env python3
"""Measures the profiler's time over the interpreter's, and fails past the limit."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
from pathlib import Path

import workloads
from backends import Cuda
from processor_time import in_new_process, least_seconds

FOLDERS = [Path(__file__).resolve().parent / name for name in ("kernels", "varied")]
ROUNDS = 3
MAX_RATIO = 3


def measure(folder: Path, name: str, options: argparse.Namespace, counts: bool) -> float:
    """The least processor seconds of a sample."""
    os.environ.update(WARPEMU_PROFILE=str(int(counts)), WARPEMU_THREADS=str(options.threads))
    os.environ.update(WARPEMU_ENGINE="interpreter")
    workload = workloads.build(folder, name, workloads.read_tables(folder)[name], options.scale)
    return least_seconds(Cuda(workload, options.driver), workload)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", metavar="PATH", required=True, help="warpemu's libcuda.so.1")
    parser.add_argument("--only", metavar="NAMES", help="kernels, with commas between")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    folders = {name: folder for folder in FOLDERS for name in workloads.read_tables(folder)}
    ratios = []
    print(f"{'kernel':12}{'plain ms':>10}{'counted ms':>12}{'ratio':>8}")
    for name in options.only.split(",") if options.only else folders:
        times = [in_new_process(measure, folders[name], name, options, counts) for counts in (False, True) * ROUNDS]
        plain, counted = min(times[0::2]), min(times[1::2])
        ratios.append(counted / plain)
        print(f"{name:12}{1e3 * plain:10.1f}{1e3 * counted:12.1f}{ratios[-1]:7.2f}x", flush=True)
    mean, worst = statistics.geometric_mean(ratios), max(ratios)
    print(f"profiler's time over the interpreter's: geometric mean {mean:.2f} (under {MAX_RATIO}), worst {worst:.2f}")
    return 0 if mean < MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
