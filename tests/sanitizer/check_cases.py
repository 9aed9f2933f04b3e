#!/usr/bin/env python3
"""Runs a file of faulty kernels under the sanitizer, and then its corrected twin, under several schedules.

In a PTX or CUDA C++ file:

    // run: ARGS      starts a case: the arguments of `warpemu run FILE.ptx`, or of the program
    // FINDS: KIND    ends a line that a finding of this kind must name; the case may have no other kinds
    //-               ends a line that the twin does not have
    //+ CODE          is a line that only the twin has; the twin must have no finding
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

SCHEDULES: list[list[str]] = [[], ["--threads", "1"], *(["--schedule-seed", str(seed)] for seed in range(3))]
NVCC = ["nvcc", "-arch=sm_90", "-cudart", "shared", "-std=c++17", "-lineinfo", "-g"]


@dataclass
class Case:
    arguments: list[str]
    marks: set[tuple[str, int]] = field(default_factory=set)


def read_cases(text: str) -> list[Case]:
    cases = []
    for number, line in enumerate(text.splitlines(), 1):
        if run := re.match(r"\s*// run:(.*)", line):
            cases.append(Case(shlex.split(run[1])))
        for kind in re.findall(r"// FINDS: ([\w-]+)", line):
            cases[-1].marks.add((kind, number))
    return cases


def twin_of(text: str) -> str:
    return "\n".join("" if line.endswith("//-") else line.replace("//+", "") for line in text.splitlines())


def named_lines(findings: list[dict], file: Path) -> set[tuple[str, int]]:
    places = ((finding["kind"], event["place"]) for finding in findings for event in finding["events"])
    return {(kind, place["line"]) for kind, place in places if place and Path(place["file"]).name == file.name}


def check(warpemu: str, file: Path, cases: list[Case]) -> int:
    """Gives the number of failures. A case without marks must be silent."""
    if file.suffix == ".cu":
        subprocess.run([*NVCC, file, "-o", file.with_suffix("")], check=True)
    report, failures = file.with_suffix(".json"), 0
    verb, target = ("exec", file.with_suffix("")) if file.suffix == ".cu" else ("run", file)
    for case in cases:
        for schedule in SCHEDULES:
            report.unlink(missing_ok=True)
            options = ["--sanitize", "--sanitize-json", str(report), *schedule]
            command = [warpemu, verb, *options, str(target), *case.arguments]
            result = subprocess.run(command, capture_output=True, text=True, timeout=120)
            findings = json.loads(report.read_text())["findings"] if report.exists() else []
            kinds = {finding["kind"] for finding in findings}
            if (
                result.returncode != (1 if case.marks else 0)
                or kinds != {kind for kind, _ in case.marks}
                or not case.marks <= named_lines(findings, file)
            ):
                print(f"FAIL {shlex.join(command)}\nexpected {sorted(case.marks)}\n{result.stderr}")
                failures += 1
                break
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("warpemu")
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    text = options.file.read_text()
    cases = read_cases(text)
    twins = [Case(case.arguments) for case in cases]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for prefix, source, expected in (("faulty_", text, cases), ("twin_", twin_of(text), twins)):
            file = Path(folder, prefix + options.file.name)
            file.write_text(source)
            failures += check(options.warpemu, file, expected)
    print(f"{len(cases)} cases and their twins: {failures} failed")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
