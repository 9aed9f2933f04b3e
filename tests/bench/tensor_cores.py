#!/usr/bin/env python3
"""Measures tensor-core instructions on one core, and fails if an f16 m16n8k16 is past its limit."""

from __future__ import annotations

import argparse
import ctypes as c
import struct
import sys
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance" / "reference"))
from driver import Driver, DriverError  # noqa: E402

SAMPLES = 200

# Every element of A and B is 1, so each trip adds 16 to every sum.
KERNEL = """
.version 8.0
.target sm_90a
.address_size 64
.visible .entry repeat(.param .u64 out) {{
    .shared .align 128 .b32 tile[128];
    .reg .b32 a, i, slot, d<64>;
    .reg .b64 p, b;
    .reg .pred again;
    mov.b32 a, 0x3c003c00;
    mov.u32 slot, tile;
    cvt.u64.u32 b, slot;
    shr.u64 b, b, 4;
    mov.u32 i, %tid.x;
    mad.lo.u32 slot, i, 4, slot;
    st.shared.b32 [slot], a;
    fence.proxy.async;
    bar.sync 0;
    {zeros}
    mov.u32 i, 0;
AGAIN:
    {body}
    add.u32 i, i, 1;
    setp.lt.u32 again, i, {trips};
    @again bra AGAIN;
    ld.param.u64 p, [out];
    st.global.b32 [p], d0;
}}
"""


def sums(count: int) -> str:
    return "{" + ", ".join(f"d{k}" for k in range(count)) + "}"


@dataclass
class Case:
    opcode: str
    body: str
    threads: int
    trips: int
    expected: bytes
    multiply_adds: int
    limit_ns: float | None = None


def mma(kind: str, registers: int, expected: bytes, limit_ns: float | None) -> Case:
    opcode = f"mma.sync.aligned.m16n8k16.row.col.{kind}.f16.f16.{kind}"
    body = f"{opcode} {sums(registers)}, {{a, a, a, a}}, {{a, a}}, {sums(registers)};"
    return Case(opcode, body, 32, 4000, expected, 16 * 8 * 16, limit_ns)


def wgmma() -> Case:
    opcode = "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
    body = f"""wgmma.fence.sync.aligned; {opcode} {sums(64)}, b, b, 1, 1, 1, 0, 0;
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"""
    return Case(opcode, body, 128, 100, struct.pack("<f", 1600), 64 * 128 * 16)


# At 32768, adding 16 to an f16 is a tie that leaves it there.
CASES = [mma("f32", 4, struct.pack("<f", 64000), 500), mma("f16", 2, struct.pack("<ee", 32768, 32768), 500), wgmma()]


def nanoseconds(driver: Driver, case: Case) -> float:
    """The best time of one instruction, with its share of the loop and of the launch."""
    zeros = " ".join(f"mov.b32 d{k}, 0;" for k in range(64))
    module = driver.load(KERNEL.format(zeros=zeros, body=case.body, trips=case.trips).encode())
    function, out = c.c_void_p(), c.c_uint64(driver.upload(bytes(4)))
    driver.call("cuModuleGetFunction", c.byref(function), module, b"repeat")
    arguments, times = (c.c_void_p * 1)(c.addressof(out)), []
    for _ in range(SAMPLES):
        start = time.perf_counter_ns()
        driver.call("cuLaunchKernel", function, 1, 1, 1, case.threads, 1, 1, 0, None, arguments, None)
        driver.call("cuCtxSynchronize")
        times.append(time.perf_counter_ns() - start)
    if (got := driver.take(out.value, 4)) != case.expected:
        sys.exit(f"{case.opcode} gave {got.hex()}, not {case.expected.hex()}")
    return min(times) / case.trips


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", metavar="PATH", required=True, help="warpemu's libcuda.so.1")
    options = parser.parse_args()
    failed = False
    try:
        driver = Driver(options.driver)
        for case in CASES:
            taken = nanoseconds(driver, case)
            too_slow = case.limit_ns is not None and taken >= case.limit_ns
            limit = f" (under {case.limit_ns})" if case.limit_ns else ""
            rate = 2 * case.multiply_adds / taken
            print(f"{case.opcode}: {taken:.0f} ns{limit}, {rate:.1f} GFLOP/s{'  FAILED' * too_slow}", flush=True)
            failed |= too_slow
    except (OSError, DriverError) as error:
        sys.exit(f"cannot measure: {error}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
