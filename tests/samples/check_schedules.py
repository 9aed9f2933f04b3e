"""Runs a sample on several numbers of threads and under many seeds: check_schedules.py WARPEMU FOLDER."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

SEEDS = 100
REPEATED_SEEDS = 3


def run(folder: str, *options: str) -> bytes:
    """The trace of a run that has the expected results."""
    trace = Path(folder, "trace.json")
    command = [sys.argv[1], "run", sys.argv[2], "--quiet", "--save-dir", folder, "--trace", str(trace), *options]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=300)
    return trace.read_bytes()


def has_choices(trace: bytes) -> bool:
    """Whether there is enough work outside one stream for each seed to find an order of its own."""
    streams = [event["args"]["stream"] for event in json.loads(trace)["traceEvents"] if event["ph"] == "X"]
    return len(streams) >= 40 and len(set(streams)) > 2


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for threads in "1", "2", "16":
            run(folder, "--threads", threads)
        traces = [run(folder, "--schedule-seed", str(seed)) for seed in range(SEEDS)]
        for seed in range(REPEATED_SEEDS):
            if run(folder, "--schedule-seed", str(seed), "--threads", "16") != traces[seed]:
                sys.exit(f"seed {seed} gave two different traces")
    if has_choices(traces[0]) and len(set(traces)) != SEEDS:
        sys.exit(f"{SEEDS} seeds gave only {len(set(traces))} different traces")


if __name__ == "__main__":
    main()
