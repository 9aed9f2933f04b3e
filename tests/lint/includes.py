"""Which of the project's files include which, and whether that follows the layers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PUBLIC = Path("runtime/include")

# What the files under each folder may include. The first folder that holds a file decides; tests may include anything.
LAYERS = {
    "isa": ["isa"],
    "frontend": ["isa", "frontend"],
    "emulator": ["isa", "emulator"],
    "runtime/include": ["runtime/include"],
    "runtime/api": ["isa", "frontend", "emulator", "runtime/include", "runtime/api"],
    "runtime/cudart": ["isa", "runtime/cuda/api", "runtime/cudart"],
    "runtime/cuda": ["isa", "frontend", "emulator", "runtime/include", "runtime/api", "runtime/cuda"],
    "runtime": ["isa", "frontend", "emulator", "runtime"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<internal>[^"]+)"|<(?P<public>warpemu/[^>]+)>)')


def direct(file: Path) -> Iterator[tuple[int, Path]]:
    """The line and path of each project header that a file names."""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if found := INCLUDE.match(line):
            yield number, Path(found["internal"]) if found["internal"] else PUBLIC / found["public"]


@cache
def closure(file: Path) -> frozenset[Path]:
    """A file and every project header that it reaches."""
    seen, pending = {file}, [file]
    while pending:
        new = {header for _, header in direct(pending.pop()) if header.is_file()} - seen
        seen |= new
        pending += new
    return frozenset(seen)


def violations(file: Path) -> Iterator[str]:
    layer = next((folder for folder in LAYERS if file.is_relative_to(folder)), None)
    for number, header in direct(file):
        if ".." in header.parts or not header.is_file():
            yield f"{file}:{number}: error: write the path of {header} from the repository's root"
        elif layer and not any(header.is_relative_to(folder) for folder in LAYERS[layer]):
            yield f"{file}:{number}: error: {layer}/ may not include {header}"
