#!/usr/bin/env python3
"""Builds a faulty program with the flags on its first line. The sanitizer must name a `// BUG:` line, once."""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpemu")
    parser.add_argument("source", type=Path)
    options = parser.parse_args()
    lines = options.source.read_text().splitlines()
    flags = ["-arch=sm_90", "-cudart", "shared", "-std=c++17", *shlex.split(lines[0].removeprefix("// nvcc:"))]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, options.source.stem)
        subprocess.run(["nvcc", options.source, *flags, "-o", program], check=True)
        command = [options.warpemu, "exec", "--sanitize", program]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    marked = {number for number, line in enumerate(lines, 1) if "// BUG:" in line}
    named = {int(number) for number in re.findall(rf"\b{re.escape(options.source.name)}:(\d+)", result.stderr)}
    print(f"{result.stderr}status {result.returncode}; the bug is on {sorted(marked)}")
    summary = result.stderr.partition("the sanitizer has")[2].splitlines()
    sites = [line.rpartition(",")[0] for line in summary if line.startswith("  ") and "race" not in line]
    return 0 if result.returncode == 1 and marked & named and len(sites) == len(set(sites)) else 1


if __name__ == "__main__":
    sys.exit(main())
