"""Processor time of a workload on warpemu, for the benchmarks that compare one of its settings with another."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from backends import Cuda
from workloads import Workload

SAMPLES = 3
Result = TypeVar("Result")


def least_seconds(backend: Cuda, workload: Workload) -> float:
    """The least processor seconds of a sample."""
    backend.load()
    seconds = []
    for _ in range(SAMPLES):
        for index, buffer in workload.outputs.items():
            backend.write(index, buffer.initial)
        start = time.process_time()
        backend.launch(workload.launches)
        seconds.append(time.process_time() - start)
    return min(seconds)


def in_new_process(measure: Callable[..., Result], *arguments: object) -> Result:
    """The driver reads its settings once in a process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure, *arguments).result()
