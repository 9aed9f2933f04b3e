#!/usr/bin/env python3
"""Aims libFuzzer at one target, starting from the project's own files. `./dev fuzz` runs it."""

import argparse
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
LARGEST_INPUT = 20_000
SMALL_KERNEL = "__device__ int n; __global__ void k(int* p) { p[threadIdx.x] = n; }\n"


def files(*patterns: str) -> Iterator[bytes]:
    return (file.read_bytes() for pattern in patterns for file in sorted(ROOT.glob(pattern)))


def recorded_cases(suite: str, step: int) -> Iterator[bytes]:
    with tarfile.open(ROOT / f"tests/conformance/reference/{suite}.tar.xz") as archive:
        members = {member.name: file.read() for member in archive if (file := archive.extractfile(member))}
    return (members[f"blobs/{json.loads(line)['ptx']}"] for line in members["cases.jsonl"].splitlines()[::step])


def kernels() -> Iterator[bytes]:
    texts = files("samples/*/*.ptx", "tests/bench/*/*.ptx", "tests/sanitizer/cases/*.ptx")
    yield from (re.sub(rb"[ \t]*//.*", b"", text) for text in texts)
    yield from files("tests/conformance/syntax/accept/*")
    for suite, step in (("kernels", 1), ("instructions", 40), ("copies", 40), ("corners", 40)):
        yield from recorded_cases(suite, step)


def built_by_nvcc(*options: str) -> Iterator[bytes]:
    Path("small.cu").write_text(SMALL_KERNEL)
    for option in options:
        subprocess.run(["nvcc", "-arch=sm_90", *option.split(), "small.cu", "-o", "small.out"], check=True)
        yield Path("small.out").read_bytes()


def arrays() -> Iterator[bytes]:
    for dtype in ("<f4", ">f8", ">i2", "u1", "?", "<c8", "<f2", "V2", "i4,f4"):
        for version, shape in (((1, 0), (2, 3)), ((2, 0), (2, 1, 3)), ((3, 0), ())):
            file = BytesIO()
            numpy.lib.format.write_array(file, numpy.zeros(shape, dtype).T, version)
            yield file.getvalue()


def tables() -> Iterator[bytes]:
    for text in ('x,y\r\n1,"2"\r\n-3e2,nan\r\n', "sep=;\n1,5;2\n3;4\n", "# note\n1 2\n0x10\t4\n"):
        yield from (text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16"))


def launch_files() -> Iterator[bytes]:
    """What they name is put into the current folder."""
    for file in [*ROOT.glob("samples/*/*"), *ROOT.glob("tests/cli/launch_files/*")]:
        if file.suffix != ".cu":
            shutil.copy(file, ".")
    return files("samples/*/launch.toml", "tests/cli/launch_files/*.toml")


def recordings() -> Iterator[bytes]:
    """Each as it is, and in the unpacked form that recording.cpp takes."""
    for data in files("tests/recordings/h100/*.wrec"):
        unpacked, offset = b"", 16
        while offset < len(data) <= LARGEST_INPUT:
            tag, size = struct.unpack_from("<cI", data, offset)
            start, offset = offset + 5, offset + 5 + size
            if tag != b"E":
                unpacked += b"\n-record-" + tag + subprocess.check_output(["zstd", "-dcq"], input=data[start:offset])
        yield from (data, unpacked)


SEEDS: dict[str, Callable[[], Iterable[bytes]]] = {
    "ptx": lambda: files("tests/conformance/syntax/*/*", "samples/*/*.ptx"),
    "fat-binary": lambda: built_by_nvcc(*(f"-fatbin --compress-mode={mode}" for mode in ("none", "speed", "size"))),
    "cubin": lambda: built_by_nvcc("-cubin", "-cubin -lineinfo", "-c", "-dc", "-lib"),
    "npy": arrays,
    "table": tables,
    "launch-file": launch_files,
    "device-file": lambda: files("isa/devices/*.toml", "tests/cli/devices/*.toml"),
    "expression": lambda: [
        b"%r1 + 2 * (x[3] >> 1) == -4.5",
        b"shared.u32[&tile + 0x10]@4",
        b"y[1:9]",
        b"!%p && %tid.x",
    ],
    "recording": recordings,
    "kernel": kernels,
    "engines": kernels,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="the folder in which inputs are kept from run to run")
    parser.add_argument("fuzzer", type=Path, help="the program; findings appear in its folder")
    parser.add_argument("target", choices=SEEDS)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="libFuzzer's, or inputs to run once")
    args = parser.parse_args()
    fuzzer = args.fuzzer.resolve()
    inputs = [Path(word).resolve() for word in args.options if not word.startswith("-")]
    command = [fuzzer, f"--target={args.target}", f"-artifact_prefix={fuzzer.parent}/{args.target}-"]
    command += [f"-max_len={LARGEST_INPUT}", "-timeout=30", "-close_fd_mask=3", "-error_exitcode=1"]
    command += [word for word in args.options if word.startswith("-")]
    kept = args.keep.resolve() / args.target if args.keep else Path("kept")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for made in (kept, Path("seeds")):
            made.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(SEEDS[args.target]()):
            if len(seed) <= LARGEST_INPUT:
                Path("seeds", str(number)).write_bytes(seed)
        environment = {**os.environ, "XDG_CACHE_HOME": folder}
        return subprocess.run([*command, *(inputs or [kept, Path("seeds")])], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
