#!/usr/bin/env python3
"""Build the CUDA programs under a folder, run them, and compare with what a real H100 printed.

    check.py -- warpemu exec            stdout must equal NAME.expected and the exit status be 0
    check.py --record                   on a real GPU: write NAME.expected when two runs agree

A program's first line, `// nvcc: FLAGS`, gives its extra build flags.
"""

import argparse
import contextlib
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

BASE_FLAGS = ["-arch=sm_90", "-cudart", "shared", "-std=c++17"]
CACHE = Path.home() / ".cache/warpemu/programs"


class Failure(Exception):
    """Why one program did not pass."""


def build(source: Path, nvcc: Path, cache: Path) -> Path:
    """Compiles only when the source, a header, the flags or nvcc changed. Several checks may share `cache`."""
    header = re.match(r"// nvcc:(.*)", source.read_text())
    if not header:
        raise Failure("the first line must be '// nvcc: FLAGS'")
    command = [str(nvcc), source.name, *BASE_FLAGS, *shlex.split(header[1])]
    inputs = [source, *(source.parent / word for word in command[2:] if word.endswith(".cu"))]
    inputs += sorted([*source.parent.glob("*.cuh"), *source.parents[1].glob("*.cuh")])
    facts = (command, nvcc.stat().st_mtime, [path.read_bytes() for path in inputs])
    folder = cache / hashlib.sha256(repr(facts).encode()).hexdigest()[:20]
    folder.mkdir(parents=True, exist_ok=True)
    program, draft = folder / source.stem, folder / "draft"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            done = subprocess.run([*command, "-o", str(draft)], cwd=source.parent, capture_output=True, text=True)
            if done.returncode:
                raise Failure(f"build failed:\n{done.stderr}")
            draft.replace(program)
    return program


def run(program: Path, launcher: list[str], nvcc: Path, timeout: float) -> tuple[int, str, str]:
    # The toolkit's libraries (NVRTC) go last, so that a launcher's own libraries win.
    toolkit = [str(nvcc.parents[1] / folder) for folder in ("lib64", "targets/x86_64-linux/lib")]
    libraries = [os.environ.get("LD_LIBRARY_PATH", ""), *toolkit]
    env = {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries))}
    with subprocess.Popen(
        [*launcher, f"./{program.name}"],
        cwd=program.parent,
        env=env,
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    ) as process:
        try:
            out, err = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"timed out after {timeout:g} s") from None
    return process.returncode, out, err


def check(source: Path, args: argparse.Namespace) -> None:
    program = build(source, args.nvcc, args.cache.resolve())
    status, out, err = run(program, args.launcher, args.nvcc, args.timeout)
    if status != 0:
        raise Failure(f"exit status {status}:\n{(err or out)[-2000:]}")
    expected = source.with_suffix(".expected")
    if args.record:
        if run(program, args.launcher, args.nvcc, args.timeout)[:2] != (0, out):
            raise Failure("two runs differ: not recorded")
        expected.write_text(out)
    pairs = zip_longest(expected.read_text().splitlines(True), out.splitlines(True))
    for number, (want, got) in enumerate(pairs, 1):
        if want != got:
            raise Failure(f"line {number}: expected {want!r}, got {got!r}\n{err[-2000:]}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, default=Path(__file__).parent, help="folder of GROUP/NAME.cu")
    parser.add_argument("--only", default="", help="regex searched in GROUP/NAME")
    parser.add_argument("--nvcc", default="nvcc", help="the compiler")
    parser.add_argument("--record", action="store_true", help="write the .expected files")
    parser.add_argument("--jobs", type=int, default=1, help="programs built and run at once")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one run")
    parser.add_argument("--cache", type=Path, default=CACHE, help="for built programs")
    parser.add_argument("launcher", nargs="*", help="after --: the command put before ./program")
    args = parser.parse_args()
    nvcc = shutil.which(args.nvcc)
    if not nvcc:
        parser.error(f"{args.nvcc} is not in PATH")
    args.nvcc = Path(nvcc).resolve()
    if args.launcher:  # Programs run in their own folder, so a relative launcher is resolved here.
        found = shutil.which(args.launcher[0])
        if not found:
            parser.error(f"launcher not found: {args.launcher[0]}")
        args.launcher[0] = os.path.abspath(found)
    return args


def main() -> int:
    args = parse_arguments()
    cases = {f"{path.parent.name}/{path.stem}": path for path in sorted(args.root.glob("*/*.cu"))}
    names = [name for name in cases if re.search(args.only, name)]

    def passes(name: str) -> bool:
        try:
            check(cases[name], args)
        except (Failure, OSError) as reason:
            print(f"FAIL {name}: {reason}\n", end="", flush=True)
            return False
        return True

    with ThreadPoolExecutor(max(1, args.jobs)) as pool:
        passed = sum(pool.map(passes, names))
    print(f"{passed} passed, {len(names) - passed} failed")
    return 0 if names and passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
