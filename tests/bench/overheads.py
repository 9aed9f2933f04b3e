#!/usr/bin/env python3
"""Measures warpemu's start-up time, its use of a second thread and its own memory, and fails past their limits."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAXPY = HERE.parents[1] / "samples" / "saxpy"
COMPUTE_BOUND = ["sgemm", "mandelbrot", "nbody", "hash"]
HUGE_GRID = 4_000_000  # blocks of 256 threads, over the sample's 8 kB of buffers

MAX_START_MS, MIN_SPEED_UP, MAX_MEMORY_MB = 20, 1.8, 50


def run(*command: str | Path) -> tuple[float, float]:
    """The milliseconds that a command takes, and its peak resident megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return 1e3 * elapsed, usage.ru_maxrss * 1024 / 1e6


def kernel_times(driver: str, engine: str, threads: int) -> dict[str, float]:
    options = ["--driver", driver, "--no-pocl", "--json", "--only", ",".join(COMPUTE_BOUND), "--threads", str(threads)]
    variables = {**os.environ, "WARPEMU_ENGINE": engine}
    output = subprocess.check_output([sys.executable, HERE / "compare.py", *options], env=variables)
    return {result["name"]: result["timings"]["driver"]["best_ms"] for result in json.loads(output)["workloads"]}


def verdict(text: str, passed: bool) -> bool:
    print(text if passed else f"{text}  FAILED", flush=True)
    return passed


def check_start(warpemu: str) -> bool:
    median = statistics.median(run(warpemu, "run", "-q", SAXPY)[0] for _ in range(21))
    return verdict(f"start to exit of samples/saxpy: {median:.1f} ms (under {MAX_START_MS})", median < MAX_START_MS)


def check_speed_up(driver: str, engine: str) -> bool:
    """Under `auto`, the two runs might not use the same engine."""
    if len(os.sched_getaffinity(0)) < 2:
        return verdict("two threads over one: not measured, as there is only one processor", True)
    one, two = kernel_times(driver, engine, 1), kernel_times(driver, engine, 2)
    ratios = {name: one[name] / two[name] for name in COMPUTE_BOUND}
    listed = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    text = f"two threads over one, {engine}: {listed} (at least {MIN_SPEED_UP})"
    return verdict(text, min(ratios.values()) >= MIN_SPEED_UP)


def check_memory(warpemu: str) -> bool:
    peak = run(warpemu, "run", "-q", SAXPY, "--grid", str(HUGE_GRID))[1]
    return verdict(
        f"peak memory with {HUGE_GRID:,} blocks: {peak:.1f} MB (under {MAX_MEMORY_MB})", peak < MAX_MEMORY_MB
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpemu", metavar="PATH", required=True, help="the warpemu command")
    parser.add_argument("--driver", metavar="PATH", required=True, help="warpemu's libcuda.so.1")
    options = parser.parse_args()
    try:
        passed = [check_start(options.warpemu), check_memory(options.warpemu)]
        passed += [check_speed_up(options.driver, engine) for engine in ("interpreter", "jit")]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot measure: {error}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
