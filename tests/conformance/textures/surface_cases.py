"""Cases for suld, sust, sured and suq."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import patterns as p
from case import FORMATS, Array, Case, Image, Random
from texture_cases import COORDINATES, SHAPES, SIZES, integers, vector

ELEMENTS = {1: ("u1", 1), 2: ("u2", 1), 4: ("u1", 4), 8: ("u4", 2), 16: ("f4", 4)}
TYPES = {1: "b8", 2: "b16", 4: "b32", 8: "v2.b32", 16: "v4.b32"}
GEOMETRIES = {"1d": "1d", "2d": "2d", "3d": "3d", "a1d": "a1d", "a2d": "a2d", "cube": "a2d", "acube": "a2d"}


def row_bytes(image: Image) -> int:
    return image.size[0] * image.channels * int(image.format[1])


def places(image: Image, step: int, margin: int, random: Random) -> list[Array]:
    """Every place once, and then a value. The words of all values are alike, so stores may land in any order."""
    ranges = [range(-margin * step, (row_bytes(image) // step + margin) * step, step)]
    ranges += [range(-margin, size + margin) for size in image.size[1:]]
    ranges = [range(-margin, image.slices + margin)] * bool(image.slices) + ranges
    columns = list(np.array(list(product(*ranges))).T)
    if not margin:
        return columns + integers(len(columns[0]), 0, 2**32, 4)(random)
    chosen = random.randint(0, 8, len(columns[0])) == 0
    chosen[[0, -1]] = True
    return [c[chosen] for c in columns] + [np.full(chosen.sum(), word) for word in random.randint(0, 2**32, 4)]


def access(verb: str, geometry: str, size: int, outside: str) -> str:
    used = COORDINATES[geometry]
    words = max(size // 4, 1)
    opcode, address = f"{verb}.b.{geometry}.{TYPES[size]}.{outside}", f"[%h, {vector(0, used)}]"
    if verb == "suld":
        return f"{opcode} {vector(0, words).replace('%a', '%r')}, {address}"
    return f"{opcode} {address}, {vector(used, words)}"


def accesses() -> Iterator[Case]:
    for verb, outside in product(("suld", "sust"), ("trap", "clamp", "zero")):
        margin = 0 if outside == "trap" else 2
        for shape, geometry in GEOMETRIES.items():
            image = replace(SHAPES[shape], format="u1")
            code, columns = access(verb, geometry, 4, outside), partial(places, image, 4, margin)
            yield Case(f"surface/{verb}/{outside}/{shape}", image, None, code, p.noise, columns)
        for (element, (format, channels)), size in product(ELEMENTS.items(), TYPES):
            image = Image(format, (37, 9), channels)
            code, columns = access(verb, "2d", size, outside), partial(places, image, size, margin)
            yield Case(f"surface/{verb}/{outside}/{size}-of-{element}", image, None, code, p.noise, columns)
    image = Image("u4", (8, 4), 1)
    for verb, outside, (x, y) in product(
        ("suld", "sust"), ("trap", "clamp", "zero"), ((6, 1), (32, 1), (4, -1), (34, 9))
    ):
        columns = partial(lambda values, _: [np.array([value]) for value in values], (x, y, 0x12345678))
        yield Case(
            f"surface/edge/{verb}/{outside}/{x},{y}", image, None, access(verb, "2d", 4, outside), p.noise, columns
        )
    for made, used in (("1d", "2d"), ("2d", "1d"), ("3d", "2d"), ("2d", "3d"), ("a2d", "2d"), ("2d", "a2d")):
        image, code = replace(SHAPES[made], format="u1"), access("suld", used, 1, "zero")
        yield Case(f"surface/mismatch/{made}/as-{used}", image, None, code, p.noise, integers(64, 0, 3, 3))


def formatted() -> Iterator[Case]:
    def values(random: Random) -> list[Array]:
        kinds = [p.floats(random, 1024, -27, 18).view("u4"), p.specials(random, 1024).view("u4")]
        kinds += [random.randint(-300, 300, 1024).astype("u4"), random.randint(-70000, 70000, 1024).astype("u4")]
        return [np.arange(256), *np.choose(random.randint(0, 4, 1024), kinds).reshape(4, 256)]

    for format, channels, count in product(FORMATS, (1, 4), (1, 2, 4)):
        code = f"sust.p.1d{'' if count == 1 else f'.v{count}'}.b32.trap [%h, {{%a0}}], {vector(1, count)}"
        yield Case(
            f"surface/formatted/{format}x{channels}/{count}",
            Image(format, (256,), channels),
            None,
            code,
            p.noise,
            values,
        )

    def fractions(random: Random) -> list[Array]:
        kinds = [random.uniform(-1.2, 1.2, 8192).astype("f4"), p.floats(random, 8192, -18, 0), p.specials(random, 8192)]
        return [np.arange(2048), *np.choose(random.choice(3, 8192, p=[0.7, 0.25, 0.05]), kinds).reshape(4, 2048)]

    for format in ("u1", "i1", "u2", "i2"):
        image, code = Image(format, (2048,), normalized=True), f"sust.p.1d.v4.b32.trap [%h, {{%a0}}], {vector(1, 4)}"
        yield Case(f"surface/formatted/normalized/{format}", image, None, code, p.noise, fractions)


def reductions() -> Iterator[Case]:
    def updates(step: int, random: Random) -> list[Array]:
        return [random.randint(-2, 18, 256) * step, random.randint(-1, 9, 256), *integers(256, 0, 2**32, 2)(random)]

    forms = [f"b.{op}.2d.{type}" for op, type in product(("add", "min", "max"), ("u32", "s32", "u64"))]
    forms += ["b.min.2d.s64", "b.max.2d.s64", "b.and.2d.b32", "b.or.2d.b32", "p.min.2d.b64"]
    forms += [f"p.{op}.2d.b32" for op in ("add", "min", "max", "and", "or")]
    for form, outside, format in product(forms, ("clamp", "zero"), ("u4", "i4")):
        words = 2 if form.endswith("64") else 1
        code = f"mov.b64 %d0, {{%a2, %a3}}; sured.{form}.{outside} [%h, {{%a0, %a1}}], {'%d0' if words == 2 else '%a2'}"
        columns = partial(updates, 4 * words if form[0] == "b" else 1)
        yield Case(
            f"surface/sured/{form}/{outside}/{format}", Image(format, (16, 8), words), None, code, p.noise, columns
        )


def reductions_across_texels() -> Iterator[Case]:
    def updates(random: Random) -> list[Array]:
        return [random.randint(-2, 70, 512), random.randint(-1, 5, 512), *integers(512, 0, 2**32, 2)(random)]

    for bits, outside, format, channels in product((32, 64), ("clamp", "zero"), FORMATS, (1, 4)):
        value = "%d0" if bits == 64 else "%a2"
        code = f"mov.b64 %d0, {{%a2, %a3}}; sured.p.min.2d.b{bits}.{outside} [%h, {{%a0, %a1}}], {value}"
        name, image = f"surface/sured/sizes/b{bits}/{outside}/{format}x{channels}", Image(format, (17, 4), channels)
        yield Case(name, image, None, code, p.noise, updates)


def far_layers() -> Iterator[Case]:
    def far(image: Image, margin: int, random: Random) -> list[Array]:
        layers, *rest = places(image, 4, margin, random)
        return [layers + random.choice([0, 1, 2, 0x7FFF, 0x8000, 0xFFFF], len(layers)) * 65536, *rest]

    for verb, outside, shape in product(("suld", "sust"), ("trap", "clamp", "zero"), ("a1d", "a2d", "acube")):
        image, code = replace(SHAPES[shape], format="u1"), access(verb, GEOMETRIES[shape], 4, outside)
        columns = partial(far, image, 0 if outside == "trap" else 2)
        yield Case(f"surface/far-layer/{verb}/{outside}/{shape}", image, None, code, p.noise, columns)


def queries() -> Iterator[Case]:
    for name, image in SHAPES.items():
        code = "; ".join(f"suq.{word}.b32 %r{n}, [%h]" for n, word in enumerate(SIZES))
        yield Case(f"surface/query/size/{name}", image, None, code, p.noise, integers(1, 0, 1))


def cases() -> Iterator[Case]:
    for group in (accesses, formatted, reductions, queries, reductions_across_texels, far_layers):
        yield from group()
