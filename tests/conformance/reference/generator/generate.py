#!/usr/bin/env python3
"""Writes the per-instruction suite, without outputs. Needs ptxas 13.0 or later, which decides the legal forms.

    generate.py SEED blank.tar.xz
    replay.py record blank.tar.xz instructions.tar.xz --jobs 12     (on an H100)
    model.py instructions.tar.xz

The seed changes the random operands and the order of all operands, never the list of cases.
"""

from __future__ import annotations

import argparse
import collections
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import control
import fusion
import matrix
import memory
import scalar
import shared_memory
import tensor_copies
import tensor_maps
import warp
from builder import Builder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("target")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose name matches")
    options = parser.parse_args()
    builder = Builder(options.seed)
    for module in (scalar, warp, memory, control, matrix, fusion, tensor_maps, tensor_copies, shared_memory):
        for part in module.PARTS:
            part(builder)
    suite, complaints = builder.finish(options.only)
    groups = collections.Counter(case["name"].split("/")[0] for case in suite.cases)
    suite.cases.sort(
        key=lambda case: (case["name"].startswith("quirks/"), list(groups).index(case["name"].split("/")[0]))
    )
    folders = collections.Counter(re.sub(r"[^\w./-]+", "_", case["name"]) for case in suite.cases)
    complaints += [f"{folder}: more than one case unpacks here" for folder, count in folders.items() if count > 1]
    suite.save(options.target)
    print(*(f"{group:12} {count}" for group, count in groups.items()), f"{groups.total()} cases", *complaints, sep="\n")
    return bool(complaints)


if __name__ == "__main__":
    sys.exit(main())
