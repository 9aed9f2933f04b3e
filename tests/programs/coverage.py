#!/usr/bin/env python3
"""Writes docs/cuda-coverage.md from the built libraries, where a call that is not supported is a weak symbol."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import textwrap
from pathlib import Path

HEAD = """\
# CUDA coverage

Every call of both APIs exists. One that is not supported returns error 801 and says so once. A name stands for its
newest variant and those for a per-thread default stream.
See also [how warpemu differs from a GPU](cuda-programs.md#differences-from-a-gpu).

This page comes from `tests/programs/coverage.py build/lib/warpemu > docs/cuda-coverage.md`."""

APIS = {"Runtime API": ["libcudart.so.12", "libcudart.so.13"], "Driver API": ["libcuda.so.1"]}

# The first topic that matches a name has it.
TOPICS = {
    "Graphics, video and other processes": "GL|VDPAU|Graphics|External|Ipc|Shareable|Export|Import|Sci|RDMA",
    "Graphs": "Graph|Capture|Capturing|UserObject",
    "Copies and fills": "Memcpy|Memset",
    "Arrays, textures and tensor maps": "Array|Tex|Surf|Channel|TensorMap",
    "Memory": "Mem(?!Config|Op|PerBlock)|Malloc|Free|Host(?!Func|Atomic)|Pointer|Symbol|Multicast",
    "Modules, kernels and launches": "Module|Library|Link|Func|Kernel|Launch|Occupancy|Param",
    "Streams and events": "Stream|Event",
    "Devices, contexts and the rest": "",
}

# It has a definition of its own only to explain why it refuses.
REFUSING = "GetExportTable"
# No call of CUDA's: it lets warpemu tell its own driver from a real one.
MARKER = "cuIsWarpemu"


def support(libraries: list[Path]) -> dict[str, bool]:
    """For each name without its suffix, whether the newest variant works."""
    works = {}
    for library in libraries:
        symbols = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
        calls = re.findall(r" ([TW]) (cu[A-Za-z0-9]+)(?:_v(\d))?(?:@.*)?$", symbols.stdout, re.MULTILINE)
        for kind, name, _ in sorted(calls, key=lambda call: call[2]):
            works[name] = kind == "T" and not name.endswith(REFUSING)
    works.pop(MARKER, None)
    return works


def paragraph(title: str, names: list[str]) -> list[str]:
    return [textwrap.fill(f"**{title}:** " + ", ".join(f"`{name}`" for name in names), 120)] if names else []


def page(folder: Path) -> str:
    parts = [HEAD]
    for api, libraries in APIS.items():
        works = support([folder / library for library in libraries])
        parts += [f"## {api}", f"{sum(works.values())} of {len(works)} calls work."]
        rest = sorted(works)
        for topic, pattern in TOPICS.items():
            names = [name for name in rest if re.search(pattern, name)]
            rest = [name for name in rest if name not in names]
            parts.append(f"### {topic}")
            parts += paragraph("Supported", [name for name in names if works[name]])
            parts += paragraph("Not supported", [name for name in names if not works[name]])
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the libraries are")
    parser.add_argument("--check", type=Path, metavar="PAGE", help="only say whether this page is current")
    arguments = parser.parse_args()
    text = page(arguments.folder)
    if arguments.check is None:
        sys.stdout.write(text)
    elif arguments.check.read_text() != text:
        sys.exit(f"{arguments.check} is out of date; its first lines say how to write it again")


if __name__ == "__main__":
    main()
