"""The bits of tensor maps, as the driver encodes them and as kernels change them."""

from __future__ import annotations

import itertools
import random
import struct
from collections.abc import Iterator
from typing import Any

from builder import Builder
from values import Column

Map = dict[str, Any]  # as driver.py encodes it

TYPES = "u8 u16 u32 s32 u64 s64 f16 f32 f64 bf16 f32.ftz tf32 tf32.ftz".split()
SIZES = (1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4)
FIRST_FLOAT = TYPES.index("f16")
MAPS_PER_CASE = 24


def literal(address: int) -> dict[str, str]:
    return {"bytes": struct.pack("<Q", address).hex()}


def corner_limit(rank: int) -> int:
    return 1 << {3: 15, 4: 7}.get(rank, 4)


def any_map(rng: random.Random, im2col: bool) -> Map:
    """A map that the manual allows, or nearly so, with fields of every magnitude."""
    kind, rank = rng.randrange(len(TYPES)), rng.randint(3 if im2col else 1, 5)
    interleave = rng.choice((0, 0, 0, 1, 2)) if rank >= 3 else 0
    swizzle = 1 if interleave == 2 else rng.randrange(4)
    bits = rng.choice((3, 6, 10, 32))
    fields = {
        "type": kind,
        "address": literal(rng.getrandbits(42) * 32),
        "sizes": [rng.randint(1, 1 << rng.randint(1, bits)) for _ in range(rank)],
        "strides": [rng.getrandbits(rng.randint(1, bits + 3)) * 32 for _ in range(rank - 1)],
        "steps": [rng.choice((1, rng.randint(1, 8))) for _ in range(rank)],
        "interleave": interleave,
        "swizzle": swizzle,
        "promotion": rng.randrange(4),
        "fill": rng.randrange(2) if kind >= FIRST_FLOAT else 0,
    }
    inner = 16 * rng.randint(1, 1 << swizzle if swizzle else 16) // SIZES[kind]
    if not im2col:
        return fields | {
            "box": [inner] + [rng.randint(1, 1 << rng.randint(0, 12 // rank + 2)) for _ in range(rank - 1)]
        }
    limit = rng.choice((2, corner_limit(rank)))
    lower, upper = ([rng.randrange(-limit, limit) for _ in range(rank - 2)] for _ in range(2))
    return fields | {
        "lower": lower,
        "upper": upper,
        "channels": inner,
        "pixels": rng.randint(1, 1 << rng.randint(1, 10)),
    }


def limits(base: Map) -> Iterator[Map]:
    """The map with one field at a time on either side of each limit."""
    rank = len(base["sizes"])
    addresses = [literal(a) for a in (0, 8, 16, 48, 1 << 47, 1 << 49, 1 << 56, (1 << 57) - 32, 1 << 57, (1 << 64) - 32)]
    corners = [sign * corner_limit(rank) + by for sign in (1, -1) for by in (-1, 0)] + list(range(-6, 7))
    choices: dict[str, list] = {
        "type": list(range(17)),
        "address": addresses,
        "new_address": addresses,
        "sizes": [0, 1, 1 << 32, (1 << 32) + 1],
        "strides": [0, 8, 16, 48, (1 << 40) - 32, 1 << 40],
        "steps": [0, 2, 8, 9],
        "interleave": list(range(4)),
        "swizzle": list(range(8)),
        "promotion": [3, 4],
        "fill": [1, 2],
        "box": [0, 1, 4, 12, 16, 40, 64, 72, 256, 257],
        "lower": corners,
        "upper": corners,
        "channels": [0, 1, 4, 12, 16, 40, 64, 72, 256, 264],
        "pixels": [0, 1, 1024, 1025],
    }
    for name, values in choices.items():
        old = base.get(name.removeprefix("new_"))
        for value in values if old is not None else ():
            if not isinstance(old, list):
                yield base | {name: value}
                continue
            for k in range(len(old)):
                yield base | {name: old[:k] + [value] + old[k + 1 :]}
    for other in range(7):
        lengths = {"sizes": other, "box": other, "steps": other, "strides": other - 1, "lower": 3, "upper": 3}
        yield base | {name: (base[name] * 6)[: max(length, 0)] for name, length in lengths.items() if name in base}


def plain_maps() -> Iterator[Map]:
    for rank, interleave, swizzle in ((3, 0, 0), (4, 0, 3), (5, 0, 1), (3, 1, 0), (4, 2, 1)):
        fields = {"type": TYPES.index("f16"), "address": literal(1 << 40), "promotion": 0, "fill": 0}
        fields |= {"sizes": [16, 5, 4, 3, 2][:rank], "strides": [32, 160, 640, 1920][: rank - 1], "steps": [1] * rank}
        fields |= {"interleave": interleave, "swizzle": swizzle}
        yield fields | {"box": [16] + [2] * (rank - 1)}
        yield fields | {"lower": [0] * (rank - 2), "upper": [0] * (rank - 2), "channels": 16, "pixels": 8}


def thresholds() -> Iterator[Map]:
    """Boxes around the size of shared memory, tensors around 128 KiB, and every type with the NaN fill."""
    tiled, im2col = itertools.islice(plain_maps(), 2)
    for rows, step in itertools.product((*range(224, 231), 256), (1, 2)):
        yield tiled | {"box": [256, 2, rows], "steps": [1, step, 1]}
        yield tiled | {"box": [256, 4, rows], "steps": [step, 2, 1]}
        yield im2col | {"channels": 256, "pixels": 2 * rows, "steps": [1, step, 1]}
    for rows, kind, stride in itertools.product((63, 64, 127, 128, 129, 256), (0, 1, 2), (0, 512, 2048, 1 << 20)):
        for base in (tiled, im2col):
            yield base | {"type": kind, "sizes": [512, 1, rows], "strides": [stride, stride]}
    for kind in range(len(TYPES)):
        yield from (base | {"type": kind, "fill": 1} for base in (tiled, im2col))


def encodings(b: Builder) -> None:
    rng = b.inputs.rng("tensor maps")
    families = {
        "cuTensorMapEncodeTiled": [any_map(rng, False) for _ in range(480)],
        "cuTensorMapEncodeIm2col": [any_map(rng, True) for _ in range(480)],
        "limits": [changed for base in plain_maps() for changed in limits(base)],
        "thresholds": list(thresholds()),
    }
    body = "mov.u64 %rd1, maps; mad.wide.u32 %rd1, t, 4, %rd1; ld.param.b32 d, [%rd1];"
    for name, maps in families.items():
        for first in range(0, len(maps), MAPS_PER_CASE):
            some = maps[first : first + MAPS_PER_CASE]
            params = {f".param .align 64 .b8 maps[{128 * len(some)}]": {"tensor_maps": some}}
            b.add(f"tma/{name} [from map {first}]", body, {}, {"d": "b32"}, block=32 * len(some), params=params)


def replacements(b: Builder) -> None:
    """Each thread changes a map of its own, which starts as zeros, ones or noise."""
    noise = b.inputs.noise("b64", 32, 16, "maps").values
    maps = Column("b64", (0,) * 16 * 11 + (-1,) * 16 * 11 + noise[: 16 * 10])
    rng = b.inputs.rng("replacements")
    values = tuple(rng.getrandbits(rng.choice((2, 3, 8, 9, 32, 40, 64))) for _ in range(28)) + (0, 1, 256, 1 << 32)
    fields = [("global_address", "b64", "a"), ("rank", "b32", "%r1")]
    for k in range(5):
        fields += [(name, "b32", f"{k}, %r1") for name in ("box_dim", "global_dim", "element_stride")]
        fields += [("global_stride", "b64", f"{k}, a")]
    for name, count in (("elemtype", 13), ("interleave_layout", 3), ("swizzle_mode", 4), ("fill_mode", 2), ("rank", 5)):
        fields += [(name, "b32", str(value)) for value in range(count)]
    start = "cvt.u32.u64 %r1, a; mad.wide.u32 %rd1, t, 128, maps;"
    staged = ".shared .align 128 .b8 area[4096]; mov.u32 %r2, area; mad.lo.u32 %r2, t, 128, %r2;"
    words = range(0, 128, 8)
    staged += "".join(f" ld.global.b64 %rd2, [%rd1+{k}]; st.shared.b64 [%r2+{k}], %rd2;" for k in words)
    back = "".join(f" ld.shared.b64 %rd2, [%r2+{k}]; st.global.b64 [%rd1+{k}], %rd2;" for k in words)
    for (name, kind, operands), space in itertools.product(fields, (".global", ".shared::cta", "")):
        opcode = f"tensormap.replace.tile.{name}{space}.b1024.{kind}"
        body = f"{staged} {opcode} [%r2], {operands}; {back}" if "shared" in space else f"{opcode} [%rd1], {operands};"
        ins, memory = {"a": Column("b64", values)}, {"maps": maps}
        b.add(f"tma/{opcode} {operands}", f"{start} {body}", ins, {}, memory=memory, target="sm_90a", optional=True)


PARTS = (encodings, replacements)
