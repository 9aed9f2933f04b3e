#!/usr/bin/env python3
"""Asks warpemu's libcuda what record.py asked NVIDIA's, and compares the answers with h100.txt."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def rows_of(text: str) -> list[dict[str, int]]:
    heading, *rows = (line.split() for line in text.splitlines() if not line.startswith("#"))
    return [dict(zip(heading, map(int, row), strict=True)) for row in rows]


def promised(recorded: dict[str, int]) -> dict[str, int]:
    """Where one thread fits and a larger block does not, that is for its registers, and warpemu lets one block in."""
    least = min(recorded["1"], 1)
    return {column: max(value, least) if column.isdigit() else value for column, value in recorded.items()}


def main() -> int:
    command = [sys.argv[1], "exec", sys.executable, "-B", str(HERE / "record.py")]
    answers = rows_of(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)
    recordings = rows_of((HERE / "h100.txt").read_text())
    differences = 0
    for answer, recorded in zip(answers, recordings, strict=True):
        for column, expected in promised(recorded).items():
            if answer[column] != expected:
                differences += 1
                print(f"column {column} is {answer[column]}, not {expected}, in", *recorded.values())
    print(f"{len(recordings)} rows, {differences} differences")
    return 1 if differences or not recordings else 0


if __name__ == "__main__":
    sys.exit(main())
