#!/usr/bin/env python3
"""Measures how long `warpemu debug` takes to show a step, early in a run and a million instructions into it."""

from __future__ import annotations

import argparse
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
# Nested launches; loops with barriers; long loops in full blocks; and warps so short that the steps are the grid's.
JOBS = {
    "adaptive_mandelbrot": ("warp", "adaptive_mandelbrot"),
    "matrix_product": (
        "warp",
        "matrix_product/matrix_product.ptx --grid 16,16 --block 16,16 --buffer a=f32:256x256:random "
        "--buffer b=f32:256x256:random --buffer c=f32:256x256 --args a,b,c,256,256,256",
    ),
    "mandelbrot": (
        "warp",
        "mandelbrot/mandelbrot.ptx --grid 8,8 --block 32,32 --buffer image=u8:256x256x3 --args image,-0.2,0.1,0.0001",
    ),
    "saxpy": (
        "grid",
        "saxpy/saxpy.ptx --grid 8192 --block 256 --buffer x=f32:2097152:iota --buffer y=f32:2097152 "
        "--args 2097152,2.5,x,y",
    ),
}
EARLY, LATE = 2_000, 1_000_000
STEPS = 1000
MAX_MILLISECONDS = 50


class Debugger:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def milliseconds(self, commands: str) -> float:
        """From sending the commands to having read their answers."""
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        self.process.stdin.write(f"{commands}\necho done\n")
        self.process.stdin.flush()
        while (line := self.process.stdout.readline()) != "done\n":
            if not line or line.startswith("The run has"):
                raise SystemExit(f"the run is over after {commands!r}")
        return 1000 * (time.perf_counter() - start)

    def steps(self, command: str) -> list[float]:
        return [self.milliseconds(f"{command}\ninfo registers") for _ in range(STEPS)]


def measure(warpemu: str, scope: str, job: str) -> tuple[float, dict[tuple[str, int], list[float]]]:
    """The time to get to the late moment, and that of each step. Those forwards go where the job has not been."""
    times = {}
    command = [warpemu, "debug", *shlex.split(job)]
    with subprocess.Popen(command, cwd=SAMPLES, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        debugger = Debugger(process)
        for moment in (EARLY, LATE):
            travel = debugger.milliseconds(f"goto {moment}")
            for verb in ("step", "reverse-step"):
                times[verb, moment] = debugger.steps(f"{verb} {scope}")
    return travel, times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpemu", required=True, type=lambda path: str(Path(path).resolve()))
    options = parser.parse_args()
    print(f"{'job':20} {'command':13} {'early ms':>9} {'late ms':>9} {'ratio':>6} {'worst ms':>9} {'goto ms':>8}")
    worst = 0.0
    for name, (scope, job) in JOBS.items():
        travel, times = measure(options.warpemu, scope, job)
        for command in ("step", "reverse-step"):
            early, late = (statistics.median(times[command, moment]) for moment in (EARLY, LATE))
            slowest = max(times[command, EARLY] + times[command, LATE])
            worst = max(worst, slowest)
            print(f"{name:20} {command:13} {early:9.3f} {late:9.3f} {late / early:6.2f} {slowest:9.2f} {travel:8.0f}")
    print(f"the slowest step took {worst:.1f} ms; the limit is {MAX_MILLISECONDS}")
    return 0 if worst <= MAX_MILLISECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
