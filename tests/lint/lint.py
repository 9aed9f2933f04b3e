#!/usr/bin/env python3
"""Checks the format and style of the given files, or of all that git knows or would add. `./dev lint` runs it."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import includes
import tidy

ROOT = Path(__file__).resolve().parents[2]
PAGE_TOOLS = Path("tests/playground")
MAX_LINES = 600
# Tests, their helpers, and what writes test cases.
UNTYPED = ["test_*.py", "generator/*", *(f"tests/{name}/*" for name in ("cli", "diff", "profiler", "recordings"))]


def project_files(paths: list[str]) -> list[Path]:
    command = ["git", "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    names = subprocess.run(command + paths, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\0")
    return sorted({Path(name) for name in names if Path(name).is_file()})


def is_shell_script(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.readline(100).rstrip() in (b"#!/usr/bin/env bash", b"#!/bin/sh")


def run(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files]).returncode == 0


def none_of(problems: Iterable[str]) -> bool:
    text = "".join(f"{problem}\n" for problem in problems)
    print(text, end="", flush=True)
    return not text


def check_lengths(files: list[Path]) -> bool:
    too_long = (file for file in files if file.read_bytes().count(b"\n") > MAX_LINES)
    return none_of(f"{file}: error: over {MAX_LINES} lines; divide it by job" for file in too_long)


def check_types(files: list[Path]) -> bool:
    """Each folder is a program of its own, whose modules may share names with another's."""
    typed = [file for file in files if not any(file.match(pattern) for pattern in UNTYPED)]
    programs = [[file for file in typed if file.parent == folder] for folder in sorted({f.parent for f in typed})]
    return all([run(["mypy", "--no-error-summary"], program) for program in programs])


def check_page(tool: str, options: list[str], files: list[Path]) -> bool:
    return run([str(PAGE_TOOLS / "node_modules/.bin" / tool), *options], files)


def checks(files: list[Path], options: argparse.Namespace) -> dict[str, Callable[[], bool]]:
    cpp = [file for file in files if file.suffix in (".cpp", ".hpp")]
    python = [file for file in files if file.suffix == ".py"]
    scripts = [file for file in files if file.suffix == ".js"]
    web = [file for file in files if file.suffix in (".js", ".ts", ".css")]
    return {
        "layers": lambda: none_of(problem for file in cpp for problem in includes.violations(file)),
        "file lengths": lambda: check_lengths(cpp + python + web),
        "clang-format": lambda: run(["clang-format-19", "--dry-run", "--Werror"], cpp),
        "shellcheck": lambda: run(["shellcheck"], list(filter(is_shell_script, files))),
        "black": lambda: run(["black", "--quiet", "--check", "--diff", "--line-length=120"], python),
        "flake8": lambda: run(["flake8"], python),
        "mypy": lambda: check_types(python),
        "prettier": lambda: check_page("prettier", ["--check", "--log-level=warn", "--print-width=120"], web),
        "eslint": lambda: check_page("eslint", ["--config", str(PAGE_TOOLS / "eslint.config.js")], scripts),
        "tsc": lambda: not web or check_page("tsc", ["--project"], [PAGE_TOOLS]),
        "clang-tidy": lambda: tidy.check(cpp, options.build, options.jobs),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder with compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("paths", nargs="*", type=Path, metavar="FILE", help="a file or a folder")
    options = parser.parse_args()
    options.build = options.build.resolve()
    for path in options.paths:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            parser.error(f"no such file in the repository: {path}")
    paths = [str(path.resolve()) for path in options.paths]
    os.chdir(ROOT)
    files = project_files(paths)
    failed = [name for name, check in checks(files, options).items() if not check()]
    print(f"lint: {', '.join(failed)} failed" if failed else f"lint: {len(files)} files are clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
