#!/usr/bin/env python3
"""Records what Nsight Compute counts on a GPU, for access patterns or for the benchmark's kernels."""

import argparse
import csv
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import patterns
from patterns import Pattern

LIBRARY = "libcuda.so.1"
REQUESTS, SECTORS = "l1tex__t_requests_pipe_lsu_mem_", "l1tex__t_sectors_pipe_lsu_mem_"
PASSES, CONFLICTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared"

# A table's columns, and their metrics.
GLOBAL = {f"global_{op}_sectors": f"{SECTORS}global_op_{op}.sum" for op in ("ld", "st", "atom", "red")}
PATTERN_METRICS = {
    **GLOBAL,
    **{f"local_{op}_sectors": f"{SECTORS}local_op_{op}.sum" for op in ("ld", "st")},
    **{f"shared_{op}_passes": f"{PASSES}_op_{op}.sum" for op in ("ld", "st", "atom", "misc")},
    **{f"shared_{op}_conflicts": f"{CONFLICTS}_op_{op}.sum" for op in ("ld", "st", "atom", "ldgsts")},
    "shared_passes": f"{PASSES}.sum",
    "shared_conflicts": f"{CONFLICTS}.sum",
}
WORKLOAD_METRICS = {
    **GLOBAL,
    **{f"global_{op}_requests": f"{REQUESTS}global_op_{op}.sum" for op in ("ld", "st", "atom", "red")},
    # The hardware's counters also see warps get in each other's way. These come from instrumented code.
    "shared_passes": "memory_l1_wavefronts_shared",
    "fewest_shared_passes": "memory_l1_wavefronts_shared_ideal",
    "shared_conflicts": f"{CONFLICTS}.sum",
    "l1_hits": f"{SECTORS}global_op_ld_lookup_hit.sum",
    "l2_reads": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_hits": "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum",
    "memory_bytes_read": "dram__bytes_read.sum",
    "nanoseconds": "gpu__time_duration.sum",
}


def all_patterns(options: argparse.Namespace) -> Iterator[Pattern]:
    named = patterns.named_patterns() if options.seed == 1 else iter(())
    return itertools.chain(named, patterns.random_patterns(options.seed, options.random))


def launch(options: argparse.Namespace) -> None:
    if options.what == "workloads":
        for name in patterns.WORKLOADS:
            patterns.launch_workload(LIBRARY, name)
        return
    end = time.monotonic() + options.seconds
    in_time = itertools.takewhile(lambda _: time.monotonic() < end, all_patterns(options))
    ptx = patterns.module_of({kernel: kernel for kernel in patterns.BODIES})
    patterns.launch_all(LIBRARY, ptx, ((pattern.kernel, pattern) for pattern in in_time))


def measure(metrics: dict[str, str], flushes_caches: bool) -> list[list[str]]:
    """Runs this script again under ncu, and gives a row for each launch."""
    with tempfile.NamedTemporaryFile("r") as log:
        ncu = ["ncu", "--clock-control=none", f"--cache-control={'all' if flushes_caches else 'none'}", "--csv"]
        ncu += ["--page=raw", "--print-units=base", f"--log-file={log.name}", f"--metrics={','.join(metrics.values())}"]
        status = subprocess.run([*ncu, sys.executable, *sys.argv, "--launch"]).returncode
        lines = log.readlines()
    rows = [row for row in csv.DictReader(line for line in lines if line.startswith('"')) if row["ID"]]
    if status != 0 or not rows:
        sys.exit("".join(lines[-20:]) + "error: ncu has failed")
    return [[row[metric].replace(",", "") for metric in metrics.values()] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("patterns", "workloads"))
    parser.add_argument("table", type=Path, help="the file to write")
    parser.add_argument("--seed", type=int, default=1, help="of the random patterns; 1 also gives the named ones")
    parser.add_argument("--random", type=int, default=1000, metavar="N", help="how many random patterns")
    parser.add_argument("--seconds", type=float, default=600, help="after which no further pattern starts")
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        return launch(options)
    if options.what == "workloads":
        rows = [["kernel", *WORKLOAD_METRICS]]
        rows += [[name, *row] for name, row in zip(patterns.WORKLOADS, measure(WORKLOAD_METRICS, True), strict=True)]
    else:
        rows = [["kernel", "pattern", *PATTERN_METRICS, "offsets"]]
        for pattern, row in zip(all_patterns(options), measure(PATTERN_METRICS, False)):
            rows.append([pattern.kernel, pattern.name, *row, " ".join(map(str, pattern.offsets))])
    options.table.write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
