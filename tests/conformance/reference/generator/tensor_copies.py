"""Copies through tensor maps that the host makes: tiles and im2col columns, loaded, stored and reduced."""

from __future__ import annotations

import itertools
import math
import random
import struct
from dataclasses import dataclass, field

from builder import Builder, vector
from tensor_maps import FIRST_FLOAT, SIZES, TYPES, Map
from values import Column

AREA = 8192  # bytes of shared memory, all of which are recorded
TENSOR = 32768
MARGIN = 256  # before the tensor in its buffer
THREADS = 64
NUMBERED = Column("b16", tuple(range(1, TENSOR // 2 + 1)))
NUMBERED_AREA = Column("b16", tuple(range(0x8001, 0x8001 + AREA // 2)))
BLANK, BLANK_AREA = (Column("b8", (0xA5,) * size) for size in (TENSOR, AREA))


@dataclass
class Copy:
    fields: Map
    at: list[int]
    offsets: list[int] = field(default_factory=list)
    place: int = 0  # in the area

    def rows(self) -> int:
        if "pixels" in self.fields:
            return self.fields["pixels"]
        counts = [-(-size // step) for size, step in zip(self.fields["box"], self.fields["steps"])]
        if self.fields["interleave"]:
            counts[-2] = 1  # a single slice of the channels
        return math.prod(counts[1:])

    def row_bytes(self) -> int:
        fields = self.fields
        if fields["interleave"]:
            return (-(-fields["box"][0] // fields["steps"][0]) if "box" in fields else 1) * (8 << fields["interleave"])
        return (fields["box"][0] if "box" in fields else fields["channels"]) * SIZES[fields["type"]]

    def fits(self) -> bool:
        fields = self.fields
        reach = fields["sizes"][0] * 32 + sum(a * (b - 1) for a, b in zip(fields["strides"], fields["sizes"][1:]))
        pitch = max(self.row_bytes(), 16 << fields["swizzle"])
        return MARGIN + reach <= TENSOR and self.place + self.rows() * pitch <= AREA - 1024


def any_copy(rng: random.Random, rank: int, swizzle: int, im2col: bool, stores: bool, interleave: int = 0) -> Copy:
    """A small tensor and a box that often hangs over its edges."""
    kind = rng.randrange(TYPES.index("tf32"))
    chunk = 1 if interleave else 16 // SIZES[kind]
    inner = chunk * rng.choice((1 << swizzle, rng.randint(1, 1 << swizzle) if swizzle else rng.randint(1, 6)))
    sizes = [rng.randint(inner // 2 + 1, 2 * inner + 3)] + [
        rng.randint(2, 3 + 24 // rank**2) for _ in range(rank - 1)
    ]
    strides = [-(-sizes[0] * (8 << interleave if interleave else SIZES[kind]) // 32) * 32 + rng.choice((0, 32))]
    for size in sizes[1:]:
        strides.append(strides[-1] * size + rng.choice((0, 32)))
    strided = rng.random() < 0.4
    fields = {
        "type": kind,
        "address": {"buffer": 0, "offset": MARGIN},
        "sizes": sizes,
        "strides": strides[: rank - 1],
        "steps": [rng.randint(1, 3) if strided else 1 for _ in range(rank)],
        "interleave": interleave,
        "swizzle": swizzle,
        "promotion": rng.randrange(4),
        "fill": rng.randrange(2) if kind >= FIRST_FLOAT else 0,
    }
    least = 0 if stores else -1
    copy = Copy(fields, [chunk * rng.randint(least, sizes[0] // chunk // 2)], place=128 * rng.choice((0, 0, 1, 2, 5)))
    if interleave and not im2col:
        inner = rng.choice((1, 2)) * 16 // SIZES[kind]
    if im2col:
        spatial = sizes[:-2] if interleave else sizes[1:-1]
        lower = [rng.randint(2 * least, 1 if size > 2 else 0) for size in spatial]
        upper = [rng.randint(-1 if size > 1 else 0, -2 * least) for size in spatial]
        fields |= {"lower": lower, "upper": upper, "channels": inner, "pixels": rng.randint(1, 48)}
        start = [rng.randrange(low, size + high) for low, high, size in zip(lower, upper, spatial)]
        copy.at = (start + [0] if interleave else copy.at + start) + [rng.randrange(sizes[-1])]
        copy.offsets = [] if stores else [rng.randint(0, 2) for _ in spatial]
        if interleave:
            fields["channels"] = rng.choice((16, 32, 64)) // SIZES[kind]
    else:
        fields["box"] = [inner] + [rng.randint(1, size + 2) for size in sizes[1:]]
        copy.at += [rng.randint(least, size // 2) for size in sizes[1:]]
    return copy if copy.fits() else any_copy(rng, rank, swizzle, im2col, stores, interleave)


def add(b: Builder, opcode: str, note: str, copy: Copy, tensor: Column, area: Column) -> None:
    """Runs one copy between `tensor` and shared memory that starts as `area`. A load gives up waiting in the end, and
    records whether the bytes that it expected came."""
    rank, multicasts = len(copy.at), "multicast" in opcode
    numbers = [copy.place, copy.rows() * copy.row_bytes(), *copy.at, *copy.offsets]
    params = {
        ".param .align 64 .b8 map[128]": {"tensor_maps": [copy.fields]},
        f".param .align 4 .b32 numbers[{len(numbers)}]": {"bytes": struct.pack(f"<{len(numbers)}i", *numbers).hex()},
    }
    sync = "barrier.cluster.arrive; barrier.cluster.wait;" if multicasts else "bar.sync 0;"
    pieces = range(0, AREA, 16 * THREADS)
    four = "{%r4, %r5, %r6, %r7}"
    body = f""".shared .align 1024 .b8 area[{AREA}]; .shared .align 8 .b64 gate; .reg .b32 at<5>; .reg .b16 by<3>;
        mov.u32 %r1, area; mad.lo.u32 %r2, t, 16, %r1; mad.wide.u32 %rd1, t, 16, image; setp.eq.u32 %p1, t, 0;
        mov.u32 %r3, %ctaid.x; mad.wide.u32 %rd1, %r3, {AREA}, %rd1; setp.eq.and.u32 %p2, %r3, 0, %p1;
        mov.u64 %rd2, map; cvta.param.u64 %rd2, %rd2; ld.param.b32 %r3, [numbers]; add.u32 %r1, %r1, %r3;"""
    body += "".join(f" ld.param.b32 at{k}, [numbers+{8 + 4 * k}];" for k in range(rank))
    body += "".join(f" ld.param.b16 by{k}, [numbers+{8 + 4 * (rank + k)}];" for k in range(len(copy.offsets)))
    body += "".join(f" ld.global.v4.b32 {four}, [%rd1+{k}]; st.shared.v4.b32 [%r2+{k}], {four};" for k in pieces)
    box = f"[%rd2, {vector('at', rank)}]"
    if "bulk_group" in opcode:
        body += f" fence.proxy.async; {sync} @%p1 {opcode} {box}, [%r1]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
        b.add(
            f"tma/{opcode} [{note}]",
            body,
            {},
            {},
            memory={"tensor": tensor, "image": area},
            params=params,
            block=THREADS,
        )
        return
    more = f", {vector('by', len(copy.offsets))}" * bool(copy.offsets) + ", %h1" * multicasts
    body += f""" ld.param.b32 %r3, [numbers+4]; mov.b16 %h1, 3; @%p1 mbarrier.init.shared.b64 [gate], 1;
        @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [gate], %r3; fence.proxy.async; {sync}
        @%p2 {opcode} [%r1], {box}, [gate]{more}; mov.u32 %r3, 0;
        WAIT: nanosleep.u32 1000; add.u32 %r3, %r3, 1; mbarrier.test_wait.parity.shared.b64 %p3, [gate], 0;
        setp.lt.and.u32 %p4, %r3, 500, !%p3; @%p4 bra WAIT; {sync}
        selp.b32 %r3, 1, 0, %p3; @%p2 st.global.b32 [complete], %r3;"""
    body += "".join(f" ld.shared.v4.b32 {four}, [%r2+{k}]; st.global.v4.b32 [%rd1+{k}], {four};" for k in pieces)
    blocks = 2 if multicasts else 1
    memory = {"tensor": tensor, "image": Column(area.kind, area.values * blocks), "complete": Column("b32", (0,))}
    shape = {"directives": ".reqnctapercluster 2, 1, 1" * multicasts, "block": THREADS, "grid": blocks}
    b.add(f"tma/{opcode} [{note}]", body, {}, {}, memory=memory, params=params, target="sm_90a", **shape)


def load(rank: int, mode: str = "tile", more: str = "") -> str:
    return f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.{mode}.mbarrier::complete_tx::bytes{more}"


def store(rank: int, mode: str = "tile") -> str:
    return f"cp.async.bulk.tensor.{rank}d.global.shared::cta.{mode}.bulk_group"


def shapes(b: Builder) -> None:
    layouts = [(0, swizzle, 8) for swizzle in range(4)] + [(1, 0, 3), (1, 1, 1), (1, 3, 1), (2, 1, 3)]
    for rank, im2col, (interleave, swizzle, count) in itertools.product(range(1, 6), (False, True), layouts):
        for number in range(count if rank >= 3 or not (im2col or interleave) else 0):
            note = f"interleave {interleave}, swizzle {swizzle}, draw {number}"
            rng = b.inputs.rng("copy", rank, im2col, note)
            copy = any_copy(rng, rank, swizzle, im2col, False, interleave)
            opcode = load(rank, "im2col" if im2col else "tile", ".multicast::cluster" * (number == 7))
            add(b, opcode, note, copy, NUMBERED, BLANK_AREA)
            if number % 2 == 0:
                copy = any_copy(rng, rank, swizzle, im2col, True, interleave)
                add(b, store(rank, "im2col_no_offs" if im2col else "tile"), note, copy, BLANK, NUMBERED_AREA)


def whole_rows(kind: int, fill: int = 0, rows: int = 32) -> Copy:
    """32 rows of 128 bytes, of which the tensor has `rows`."""
    inner = 128 // SIZES[kind]
    fields = {"type": kind, "address": {"buffer": 0}, "sizes": [inner, rows], "strides": [128], "box": [inner, 32]}
    return Copy(fields | {"steps": [1, 1], "interleave": 0, "swizzle": 0, "promotion": 0, "fill": fill}, [0, 0])


def elements(b: Builder) -> None:
    """What becomes of the values of each type."""
    for kind, name in enumerate(TYPES):
        plain = name.removesuffix(".ftz").replace("tf32", "f32")
        is_float, bits = kind >= FIRST_FLOAT, 8 * SIZES[kind]
        table = b.inputs.arithmetic(plain, 2) if is_float else b.inputs.table(*[f"b{max(bits, 16)}"] * 2, count=512)
        tensor, area = (Column(c.kind, (c.values * 8)[: AREA // max(SIZES[kind], 2)]) for c in table.values())
        noise = b.inputs.noise("b32", AREA // 4, tag="elements").values
        if "tf32" in name:  # ties, subnormals and NaNs
            ends = [(x & ~0x1FFF | 0x1000, x & 0x807FFFFF, x | 0x7F800000, x & 0x80003FFF | 0x7F800000) for x in noise]
            noise = tuple(value for four in ends for value in four)[: AREA // 4]
        for label, source in (("edges", tensor), ("noise", Column("b32", noise))):
            add(b, load(2), f"{name}, {label}", whole_rows(kind, int(is_float), 30), source, BLANK_AREA)
            add(b, store(2), f"{name}, {label}", whole_rows(kind), BLANK_AREA, source)
        operations = "add min max" if plain in ("f16", "bf16") else "add" if is_float else ""
        operations += {"u32": "add min max inc dec and or xor", "s32": "add min max and or xor", "u64": "add min max and or xor", "s64": "min max"}.get(name, "")  # fmt: skip
        for operation in operations.split():
            opcode = f"cp.reduce.async.bulk.tensor.2d.global.shared::cta.{operation}.tile.bulk_group"
            add(b, opcode, name, whole_rows(kind), tensor, area)
            ragged = whole_rows(kind, rows=30)
            ragged.fields["sizes"][0] -= 3
            add(b, opcode, f"{name}, ragged", ragged, tensor, area)


PARTS = (shapes, elements)
