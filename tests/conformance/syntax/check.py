#!/usr/bin/env python3
"""Runs `COMMAND... FILE` on the syntax corpus, e.g. `check.py -- warpemu check`.

accept/*.ptx must exit 0. reject/*.ptx must exit 2, and the first error on stderr must start
`FILE:LINE:COL: error: `, where LINE is marked `// ERROR` or, if also fair, `// OR HERE`.
A mark on the last line covers the end of the file. Needs Linux.
"""
import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

MAX_SECONDS, MAX_RSS_KIB, MAX_GROWTH, FLOOR_SECONDS = 20, 2 << 20, 15, 0.05
HEAD = ".version 8.0\n.target sm_90\n.address_size 64\n"
Results = Iterator[tuple[str, str]]  # case name, and its problem ("" if it passed)


def kernel(body: str, name: str = "k") -> str:
    return (
        f".visible .entry {name}(.param .u64 out)\n{{\n.reg .b32 x;\n.reg .b64 a;\nld.param.u64 a, [out];\n"
        f"ld.global.u32 x, [a];\n{body}\nst.global.u32 [a], x;\nret;\n}}\n"
    )


SCALED: dict[str, tuple[int, Callable[[int], str]]] = {
    "many-kernels": (2_000, lambda n: "".join(kernel(f"add.u32 x, x, {i};", f"k{i}") for i in range(n))),
    "straight-line": (50_000, lambda n: kernel("".join(f"mad.lo.u32 x, x, x, {i};\n" for i in range(n)))),
    "branches": (
        5_000,
        lambda n: kernel(
            f".reg .pred %p<{n}>;\n.reg .b32 %r<{n}>;\n"
            + "".join(
                f"add.u32 %r{i}, x, {i};\nsetp.lt.u32 %p{i}, %r{i}, 99;\n@%p{i} bra L{min(i + i % 3, n - 1)};\n"
                f"mul.lo.u32 x, x, %r{i};\nL{i}:\n"
                for i in range(n)
            )
        ),
    ),
    "initialiser": (
        300_000,
        lambda n: f".global .b8 g[{n}] = {{{', '.join(str(i % 251) for i in range(n))}}};\n"
        + kernel("ld.global.u8 x, [g+1];"),
    ),
}


def rss_kib(pid: int) -> int:
    """Resident memory of a process and its descendants, so that a wrapper script is capped too."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024
        return own + sum(
            rss_kib(int(child))
            for children in Path(f"/proc/{pid}/task").glob("*/children")
            for child in children.read_text().split()
        )
    except OSError:  # it has just ended
        return 0


def run(command: list[str], file: Path, codes: tuple[int, ...]) -> tuple[str, str, float]:
    """Returns the problem ("" if none), stderr and CPU seconds of one capped run."""
    with tempfile.TemporaryFile() as err:
        child = subprocess.Popen(
            [*command, str(file)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=err,
            start_new_session=True,
        )
        deadline, peak = time.monotonic() + MAX_SECONDS, 0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            if (peak := max(peak, rss_kib(child.pid))) > MAX_RSS_KIB or time.monotonic() > deadline:
                os.killpg(child.pid, signal.SIGKILL)
            time.sleep(0.005)
        code = child.returncode = os.waitstatus_to_exitcode(ended[1])
        err.seek(0)
        stderr, usage = err.read(1 << 16).decode(errors="replace"), ended[2]
    problem = (
        "over the memory cap"
        if max(peak, usage.ru_maxrss) > MAX_RSS_KIB
        else ""
        if code in codes
        else "timed out"
        if time.monotonic() > deadline
        else f"killed by signal {-code}"
        if code < 0
        else f"exit {code}, expected {' or '.join(map(str, codes))}; stderr {stderr[:160]!r}"
    )
    return problem, stderr, usage.ru_utime + usage.ru_stime


def corpus(command: list[str], root: Path) -> Results:
    for file in sorted(root.glob("accept/*.ptx")):
        yield f"accept/{file.name}", run(command, file, (0,))[0]
    for file in sorted(root.glob("reject/*.ptx")):
        lines = file.read_bytes().splitlines()
        marked = [n for n, line in enumerate(lines, 1) if line.endswith((b"// ERROR", b"// OR HERE"))]
        marked += [len(lines) + 1] if len(lines) in marked else []
        problem, stderr, _ = run(command, file, (2,))
        first = next((line for line in stderr.splitlines() if "error:" in line), stderr)
        found = re.match(re.escape(str(file)) + r":(\d+):[1-9]\d*: error: \S", first)
        if not problem and not (found and int(found[1]) in marked):
            problem = f"expected FILE:LINE:COL: error: with LINE in {marked}, got {first[:240]!r}"
        yield f"reject/{file.name}", problem


def stress(command: list[str], root: Path) -> Results:
    good = max(
        (f.read_bytes() for f in sorted(root.glob("accept/*.ptx")) if not f.name.startswith("saved-")),
        key=len,
        default=b"",
    )
    if not good:
        return
    odd = {"empty": b"", "junk": random.Random(1).randbytes(1 << 16), "elf": Path(sys.executable).read_bytes()}
    odd |= {
        name: (HEAD + text).encode()
        for name, text in {
            "nested-braces": kernel("{" * 100_000 + "}" * 100_000),
            "nested-parentheses": kernel(f"mov.u32 x, {'(' * 100_000}1{')' * 100_000};"),
            "register-count": kernel(".reg .b32 %r<2000000000>;\nmov.u32 %r1999999999, x;"),
            "huge-array": f".global .b8 g[{1 << 60}];\n" + kernel("ld.global.u8 x, [g];"),
            "long-identifier": kernel("", "k" * 10_000_000),
        }.items()
    }
    odd |= {f"prefix-{n}": good[:n] for n in range(50, len(good), 50)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stress.ptx")
        for name, data in odd.items():
            file.write_bytes(data)
            yield name, run(command, file, (0, 2))[0]
        for name, (n, make) in SCALED.items():
            cpu: list[float] = []
            for size in (n, 10 * n):
                file.write_text(HEAD + make(size))
                problem, _, first = run(command, file, (0,))
                problem, _, second = (problem, "", 0.0) if problem else run(command, file, (0,))
                if problem:
                    yield name, f"size {size}: {problem}"
                    break
                cpu.append(min(first, second))  # the better of two, against noise
            else:
                slow = cpu[1] >= MAX_GROWTH * max(cpu[0], FLOOR_SECONDS)
                yield name, f"CPU time grew from {cpu[0]:.2f} s to {cpu[1]:.2f} s for 10x the input" if slow else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=Path(__file__).parent, help="folder with accept/ and reject/")
    parser.add_argument("--stress", action="store_true", help="run generated odd and huge inputs instead")
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    args = parser.parse_args()
    passed = failed = 0
    try:
        for name, problem in (stress if args.stress else corpus)(args.command, args.root):
            if problem:
                print(f"FAIL {name}: {problem}", flush=True)
            passed, failed = passed + (not problem), failed + bool(problem)
    except OSError as error:
        sys.exit(f"cannot run: {error}")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
