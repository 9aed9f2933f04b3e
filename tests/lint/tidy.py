"""Runs clang-tidy, skipping each source that has passed before with the same text, headers, flags and checks."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import includes

PROGRAM = "clang-tidy-22"  # the first to skip system headers, which halves its time
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "warpemu", "tidy")
REFUSED_FLAG = " -fno-tree-loop-distribute-patterns"  # g++'s own


def compile_commands(build: Path) -> dict[Path, str]:
    """By source, without the repository's own place, so that clones share their results."""
    root = Path.cwd()
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        Path(os.path.relpath(Path(entry["file"]).resolve(), root)): entry["command"].replace(str(root), "")
        for entry in entries
    }


def database_for_clang(build: Path) -> Path:
    """The folder of a copy of the build's commands that clang accepts."""
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    text = (build / "compile_commands.json").read_text()
    (folder / "compile_commands.json").write_text(text.replace(REFUSED_FLAG, ""))
    return folder


def sources_covering(files: list[Path], compiled: list[Path]) -> list[Path]:
    """The sources among the files, and for each header that they do not reach, a small source that does."""
    chosen = [file for file in files if file in compiled]
    for header in (file for file in files if file.suffix == ".hpp"):
        users = [source for source in compiled if header in includes.closure(source)]
        if users and not set(users) & set(chosen):
            chosen.append(min(users, key=lambda source: len(includes.closure(source))))
    return chosen


def fingerprint(source: Path, setting: str) -> str:
    digest = hashlib.sha256(setting.encode())
    configurations = [file for folder in source.parents if (file := folder / ".clang-tidy").is_file()]
    for file in sorted(includes.closure(source)) + configurations:
        digest.update(f"\0{file}\0".encode() + file.read_bytes())
    return digest.hexdigest()


def check(files: list[Path], build: Path, jobs: int) -> bool:
    commands, database = compile_commands(build), database_for_clang(build)
    version = subprocess.run([PROGRAM, "--version"], capture_output=True, text=True, check=True).stdout
    CACHE.mkdir(parents=True, exist_ok=True)

    def passes(source: Path) -> bool:
        mark = CACHE / fingerprint(source, version + commands[source])
        if mark.exists():
            return True
        result = subprocess.run([PROGRAM, "--quiet", "-p", database, source], capture_output=True, text=True)
        if result.returncode:
            print(result.stdout or result.stderr, end="", flush=True)
            return False
        mark.touch()
        return True

    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(passes, sources_covering(files, list(commands)))))
