#!/usr/bin/env python3
"""Records textures and surfaces on a GPU, or checks a CUDA Driver API library against the recording."""

from __future__ import annotations

import argparse
import hashlib
import multiprocessing
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import corner_cases
import surface_cases
import texture_cases
from device import Device, Refused

CASES = [*texture_cases.cases(), *corner_cases.cases(), *surface_cases.cases()]
RECORDING = Path(__file__).with_name("digests.txt")
Outcome = bytes | str  # the results, or the call that failed with its status


def run_until_fault(library: str, indices: list[int]) -> list[Outcome]:
    device = Device(library)
    outcomes: list[Outcome] = []
    for index in indices:
        try:
            outcomes.append(device.run(CASES[index]))
        except Refused as refusal:
            outcomes.append(str(refusal))
            if device.library.cuCtxSynchronize() != 0:
                break
    return outcomes


def run(library: str, indices: list[int]) -> Iterator[Outcome]:
    """A fault spoils its process, so another takes over. A pool's threads would trip qemu-user 7.2 at a fork."""
    context = multiprocessing.get_context("fork")
    while indices:
        reader, writer = context.Pipe(duplex=False)
        child = context.Process(target=lambda: writer.send(run_until_fault(library, indices)))
        child.start()
        writer.close()
        outcomes = reader.recv()
        child.join()
        yield from outcomes
        indices = indices[len(outcomes) :]


def digest(outcome: Outcome) -> str:
    return outcome if isinstance(outcome, str) else hashlib.sha256(outcome).hexdigest()[:10]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=("check", "record"))
    parser.add_argument("--driver", default="libcuda.so.1")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose name matches")
    parser.add_argument("--raw", metavar="ZIP", help="keep the results themselves, to study a difference")
    options = parser.parse_args()
    indices = [index for index, case in enumerate(CASES) if re.search(options.only, case.name)]
    outcomes = {CASES[index].name: outcome for index, outcome in zip(indices, run(options.driver, indices))}
    if options.raw:
        with zipfile.ZipFile(options.raw, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name, outcome in outcomes.items():
                archive.writestr(name, outcome)
    if options.verb == "record":
        print("\n".join(f"{name} {digest(outcome)}" for name, outcome in outcomes.items()))
        return 0
    recorded = dict(line.split() for line in RECORDING.read_text().splitlines())
    failed = [name for name, outcome in outcomes.items() if digest(outcome) != recorded[name]]
    for name in failed:
        print(f"FAIL {name}: got {digest(outcomes[name])}, but the GPU gave {recorded[name]}")
    print(f"{len(outcomes) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
