#!/usr/bin/env python3
"""Records what Nsight Compute counts on a GPU, for access patterns or for the benchmark's kernels."""

import argparse
import csv
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import patterns
from patterns import Case

LIBRARY = "libcuda.so.1"
REQUESTS, SECTORS = "l1tex__t_requests_pipe_lsu_mem_", "l1tex__t_sectors_pipe_lsu_mem_"
PASSES, CONFLICTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared"

# A table's columns, and their metrics.
GLOBAL = {f"global_{op}_sectors": f"{SECTORS}global_op_{op}.sum" for op in ("ld", "st", "atom", "red")}
PATTERN_METRICS = {
    **GLOBAL,
    **{f"local_{op}_sectors": f"{SECTORS}local_op_{op}.sum" for op in ("ld", "st")},
    **{f"shared_{op}_passes": f"{PASSES}_op_{op}.sum" for op in ("ld", "st", "atom", "misc")},
    **{f"shared_{op}_conflicts": f"{CONFLICTS}_op_{op}.sum" for op in ("ld", "st", "atom")},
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


def missing_cases(table: Path) -> list[Case]:
    """A launch under ncu takes half a second, so most patterns go in groups, whose counts are summed."""
    singles = ["stride 32", "pairs", "lanes 2 apart share", "first half", "one lane", "even lanes, packed"]
    singles += ["halves share", "pairs, stride 32", "pairs, then lanes 2 apart", "first quarter, stride 8"]
    wanted = [Case(kernel, name) for name in ("random 1", "all named") for kernel in patterns.BODIES]
    wanted += [Case(kernel, name) for name in singles for kernel in ("plain8", "plain16")]
    wanted += [Case("plain4", name) for name in ("stride 3", "stride 4", "stride 32", "stride 33", "reversed", "pairs")]
    wanted += [Case("plain4", name) for name in ("pairs, stride 32", "two addresses in a bank", "even lanes")]
    wanted += [Case(kernel, f"random {number}") for number in (2, 3) for kernel in ("plain4", "plain8", "plain16")]
    known = {Case(*line.split("\t")[:2]) for line in table.read_text().splitlines()}
    return [case for case in wanted if case not in known]


def launch(options: argparse.Namespace) -> None:
    if options.what == "workloads":
        for name in patterns.WORKLOADS:
            patterns.launch_workload(LIBRARY, name)
        return
    end = time.monotonic() + options.seconds
    in_time = itertools.takewhile(lambda _: time.monotonic() < end, missing_cases(options.table))
    patterns.launch_all(LIBRARY, ((case.kernel, case) for case in in_time), {name: name for name in patterns.BODIES})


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
    parser.add_argument("table", type=Path, help="the file to write; a table of patterns gets the rows that it lacks")
    parser.add_argument("--seconds", type=float, default=600, help="after which no further launch of patterns starts")
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        return launch(options)
    if options.what == "workloads":
        rows = [["kernel", *WORKLOAD_METRICS]]
        rows += [[name, *row] for name, row in zip(patterns.WORKLOADS, measure(WORKLOAD_METRICS, True), strict=True)]
    else:
        if not options.table.exists():
            options.table.write_text("\t".join(["kernel", "pattern", *PATTERN_METRICS]) + "\n")
        rows = [line.split("\t") for line in options.table.read_text().splitlines()]
        for case, row in zip(missing_cases(options.table), measure(PATTERN_METRICS, False)):
            rows.append([case.kernel, case.name, *row])
    options.table.write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
