"""Cases for tex, tld4, txq and istypep."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import patterns as p
from case import FORMATS, MODES, Array, Case, Image, Random, Sampler

Columns = Callable[[Random], list[Array]]
RESULT = "{%r0, %r1, %r2, %r3}"
COORDINATES = {"1d": 1, "2d": 2, "3d": 3, "a1d": 2, "a2d": 3, "cube": 3, "acube": 4}
FILTERABLE = ("f4", "f2", "u1", "i1", "u2", "i2")
SIZES = ("width", "height", "depth")
POINT = Sampler(linear=False)
MIPMAPPED = Sampler(normalized=True, blend_levels=True)
SHAPES = {
    "1d": Image("f4", (37,)),
    "2d": Image("f4", (21, 13)),
    "3d": Image("f4", (11, 6, 9)),
    "a1d": Image("f4", (19,), layers=3),
    "a2d": Image("f4", (10, 7), layers=3),
    "cube": Image("f4", (12, 12), cube=True),
    "acube": Image("f4", (9, 9), layers=3, cube=True),
}


def vector(first: int, count: int) -> str:
    names = [f"%a{first + n}" for n in range(count)]
    return "{" + ", ".join(names + names[-1:] * (count == 3)) + "}"


def fetch(geometry: str, mip: str = "", types: str = "f32.f32", more: tuple[int, ...] = (), name: str = "tex") -> str:
    """`more` has the lengths of the further operands; 0 is a scalar."""
    used = COORDINATES[geometry]
    code = f"{name}{mip}.{geometry}.v4.{types} {RESULT}, [%h, {vector(0, used)}]"
    for length in more:
        code += ", " + (vector(used, length) if length else f"%a{used}")
        used += length or 1
    return code


def spread(image: Image, count: int, normalized: bool, *more: Columns, margin: float = 0.6) -> Columns:
    """Arbitrary coordinates in and around the image, and then further operands."""

    def columns(random: Random) -> list[Array]:
        layer = [random.choice([*range(image.layers + 2), 65536, 65537, -1], count)] if image.layers else []
        if image.cube:
            place = [random.uniform(-3, 3, count) for _ in range(3)]
        else:
            place = [random.uniform(-margin, 1 + margin, count) * (1 if normalized else n) for n in image.size]
        return layer + place + [column for make in more for column in make(random)]

    return columns


def uniform(count: int, low: float, high: float, columns: int = 1) -> Columns:
    return lambda random: [random.uniform(low, high, count) for _ in range(columns)]


def integers(count: int, low: int, high: int, columns: int = 1) -> Columns:
    return lambda random: [random.randint(low, high, count) for _ in range(columns)]


def magnitudes(count: int, low: int, high: int, used: str) -> Columns:
    """A column for each digit of `used`, which is zero where that is."""
    return lambda random: [p.floats(random, count, low, high) * int(digit) for digit in used]


def hard_along(image: Image, axis: int, normalized: bool, random: Random) -> list[Array]:
    columns = [np.full(2048, 0.5) for _ in image.size]
    columns[axis] = p.hard_coordinates(random, 2048, image.size[axis], normalized)
    return columns


def on_grid(image: Image, count: int, margin: int, random: Random) -> list[Array]:
    return [p.fractions(random, count, size, margin) for size in image.size]


def coordinates() -> Iterator[Case]:
    sizes = [(1,), (5,), (16,), (1000,), (30011,), (131072,), (37, 1), (100003, 1), (1, 777), (1, 65535)]
    for size, normalized, mode, linear in product([*sizes, (1, 1, 13), (1, 1, 9001)], (0, 1), MODES, (0, 1)):
        axis = int(np.argmax(size))
        image = Image("f4", size)
        modes = tuple(mode if n == axis else "clamp" for n in range(3))
        name = f"coordinates/{'x'.join(map(str, size))}/{mode}/normalized={normalized}/linear={linear}"
        columns = partial(hard_along, image, axis, bool(normalized))
        yield Case(name, image, Sampler(bool(linear), modes, bool(normalized)), fetch(f"{len(size)}d"), p.ramp, columns)


def weights() -> Iterator[Case]:
    def every_pair(_: Random) -> list[Array]:
        return list(np.indices((256, 256)).reshape(2, -1) / 256 + 0.5)

    yield Case("weights/2d", Image("f4", (2, 2)), Sampler(), fetch("2d"), p.impulses(0), every_pair)
    for first in (0, 4):
        # Both halves get the same operands.
        def place(count: int, columns: int, _: Random) -> list[Array]:
            return list(Random(1).randint(0, 256, (columns, count)) / 256)

        inside = lambda random: [column + 0.5 for column in place(16384, 3, random)]  # noqa: E731
        yield Case(f"weights/3d/{first}", Image("f4", (2, 2, 2)), Sampler(), fetch("3d"), p.impulses(first), inside)
        image, code = Image("f4", (4, 4), levels=2), fetch("2d", ".level", more=(0,))
        yield Case(f"weights/levels/{first}", image, MIPMAPPED, code, p.impulses(first), partial(place, 16384, 3))


def blends() -> Iterator[Case]:
    kinds: list[tuple[str, str, p.Pattern]] = []
    for format, least, most in (("f4", -127, 127), ("f2", -15, 15)):
        kinds += [(format, "close", p.magnitudes(0, 1, False)), (format, "signed", p.magnitudes(-3, 4))]
        kinds += [(format, "wide", p.magnitudes(-15, 15)), (format, "tiny", p.magnitudes(least - 6, least + 6))]
        kinds += [
            (format, "huge", p.magnitudes(most - 2, most)),
            (format, "noise", p.noise),
            (format, "odd", p.odd_floats),
        ]
    for format in FILTERABLE[2:]:
        kinds += [(format, "noise", p.noise), (format, "extremes", p.extremes)]
    for (format, kind, pattern), size in product(kinds, [(500,), (30, 30), (10, 10, 10)]):
        image = Image(format, size)
        columns = partial(on_grid, image, 2048, 0)
        yield Case(f"blend/{format}/{kind}/{len(size)}d", image, Sampler(), fetch(f"{len(size)}d"), pattern, columns)
    for size, channels in product([(500,), (30, 30), (10, 10, 10)], (1, 2, 4)):
        image, code = Image("u1", size, channels), fetch(f"{len(size)}d")
        columns = partial(on_grid, image, 2048, 0)
        yield Case(f"blend/srgb/{channels}/{len(size)}d", image, Sampler(srgb=True), code, p.noise, columns)


def formats() -> Iterator[Case]:
    def centres(count: int) -> Columns:
        return lambda _: [np.arange(count) + 0.5]

    for format, linear in product(FILTERABLE[1:], (False, True)):
        count = 256 ** int(format[1])
        image = Image(format, (count,), 1)
        yield Case(
            f"formats/every/{format}/{linear}", image, Sampler(linear), fetch("1d"), p.every_value, centres(count)
        )
    for format, channels, as_integers, srgb, linear in product(FORMATS, (1, 2, 4), *[(False, True)] * 3):
        name = f"formats/{format}x{channels}/integers={as_integers:d}/srgb={srgb:d}/linear={linear:d}"
        sampler = Sampler(linear, integers=as_integers, srgb=srgb)
        yield Case(name, Image(format, (256,), channels), sampler, fetch("1d"), p.every_value, centres(256))
    yield Case("formats/odd", Image("f4", (64,)), POINT, fetch("1d"), p.odd_floats, centres(64))
    halves = {
        "f16x2": "tex.1d.v2.f16x2.f32 {%r0, %r1}, [%h, {%a0}]",
        "f16": "tex.1d.v4.f16.f32 {%s0, %s1, %s2, %s3}, [%h, {%a0}]; mov.b32 %r0, {%s0, %s1}; mov.b32 %r1, {%s2, %s3}",
        "u32": fetch("1d", types="u32.f32"),
        "s32": fetch("1d", types="s32.f32"),
    }
    for (type, code), format, linear in product(halves.items(), FILTERABLE, (False, True)):
        image, pattern = Image(format, (500,)), p.magnitudes(-27, 18) if format == "f4" else p.noise
        columns = partial(on_grid, image, 1024, 0)
        yield Case(f"formats/as-{type}/{format}/{linear}", image, Sampler(linear), code, pattern, columns)


def borders() -> Iterator[Case]:
    colours: list[tuple[float, ...]] = [
        (0.3, 0.70001, -0.4, 0.123456),
        (2.5, -3, 1e-6, 70000),
        (0.5, 0.0019, 0.9999, float("nan")),
    ]
    colours += [tuple(Random(seed).uniform(-0.2, 1, 4)) for seed in range(5)]
    samplers = {
        "point": POINT,
        "linear": Sampler(),
        "integers": replace(POINT, integers=True),
        "srgb": Sampler(srgb=True),
    }
    for format, (kind, sampler), (n, colour) in product(FORMATS, samplers.items(), enumerate(colours)):
        if format == "u1" if kind == "srgb" else format[0] != "f" if kind == "integers" else format in FILTERABLE:
            image = Image(format, (3, 2), 2 if n == 7 else 4)
            sampler = replace(sampler, modes=("border",) * 3, border=colour)
            columns = partial(on_grid, image, 256, 1)
            yield Case(f"border/{format}/{kind}/{n}", image, sampler, fetch("2d"), p.ordinary, columns)


def geometries() -> Iterator[Case]:
    for (geometry, image), mode, linear, normalized in product(SHAPES.items(), MODES, (False, True), (False, True)):
        sampler = Sampler(linear, (mode,) * 3, normalized, border=(1, 2, 3, 4))
        name = f"{geometry}/{mode}/linear={linear:d}/normalized={normalized:d}"
        yield Case(f"geometry/{name}", image, sampler, fetch(geometry), p.ramp, spread(image, 512, normalized))
        if image.cube:
            continue
        axes = len(image.size)
        columns = spread(image, 512, normalized, integers(512, -8, 8, axes))
        yield Case(f"offset/{name}", image, sampler, fetch(geometry, more=(axes,)), p.ramp, columns)
        columns = integers(256, -3, 14 if axes > 1 else 41, COORDINATES[geometry])
        yield Case(f"index/{name}", image, sampler, fetch(geometry, types="f32.s32"), p.ramp, columns)
    image = SHAPES["2d"]
    columns = spread(image, 512, False, integers(512, -80, 80, 2))
    yield Case("offset/far", image, POINT, fetch("2d", more=(2,)), p.ramp, columns)
    yield Case("offset/far-gather", image, POINT, fetch("2d", more=(2,), name="tld4.r"), p.noise, columns)
    yield Case("offset/index", image, POINT, fetch("2d", "", "f32.s32", (2,)), p.ramp, integers(512, -8, 8, 4))
    yield Case("geometry/depth", image, Sampler(), fetch("2d", more=(0,)), p.ramp, uniform(256, 0, 13, 3))
    code = fetch("2d").replace(RESULT, RESULT + "|%p") + "; selp.b32 %r3, 1, 0, %p"
    yield Case("geometry/resident", image, Sampler(), code, p.ramp, spread(image, 64, False))
    for (made, image), used in product(SHAPES.items(), SHAPES):
        columns = spread(replace(SHAPES[used], size=tuple(4 for _ in SHAPES[used].size)), 128, False)
        yield Case(f"mismatch/{made}/as-{used}", image, Sampler(), fetch(used), p.ramp, columns)


def plain_memory() -> Iterator[Case]:
    for format, channels, mode, linear in product(FORMATS, (1, 4), MODES, (False, True)):
        sampler = Sampler(linear, (mode,) * 3, mode in ("wrap", "mirror"), format[1] == "4", border=(1, 2, 3, 4))
        name = f"{format}x{channels}/{mode}/linear={linear:d}"
        image = Image(format, (50,), channels, memory="linear")
        yield Case(f"linear/{name}", image, sampler, fetch("1d", types="f32.s32"), p.noise, integers(128, -9, 70))
        image = Image(format, (21, 13), channels, memory="pitched")
        yield Case(f"pitched/{name}", image, sampler, fetch("2d"), p.ordinary, spread(image, 128, sampler.normalized))
    image = Image("f4", (50,), memory="linear")
    yield Case("linear/floats", image, POINT, fetch("1d"), p.ramp, spread(image, 128, False))


def gathers() -> Iterator[Case]:
    for geometry, mode, (format, component) in product(
        ("2d", "a2d", "cube", "acube"), MODES, (("f4", "r"), ("u1", "g"), ("f2", "b"), ("i2", "a"))
    ):
        image = replace(SHAPES[geometry], format=format)
        sampler = Sampler(format == "u1", (mode,) * 3, mode != "clamp", format == "i2", border=(0.1, 0.2, 0.3, 0.4))
        more = () if image.cube else (2,)
        code = fetch(geometry, more=more, name=f"tld4.{component}")
        columns = spread(image, 1024, sampler.normalized, integers(1024, -8, 8, sum(more)))
        yield Case(f"gather/{geometry}/{mode}/{format}", image, sampler, code, p.noise, columns)
    for format, component in product(("f4", "u1", "u4"), "ga"):
        image, code = Image(format, (5, 4), 1), fetch("2d", name=f"tld4.{component}")
        sampler = replace(POINT, integers=format == "u4")
        yield Case(f"gather/missing/{format}/{component}", image, sampler, code, p.noise, spread(image, 32, False))


def cubes() -> Iterator[Case]:
    def ties(random: Random) -> list[Array]:
        return [p.nudged(random, random.choice([-1, -0.5, 0, 0.25, 1], 4096)) for _ in range(3)]

    def odd(random: Random) -> list[Array]:
        return [p.specials(random, 2048) for _ in range(3)]

    directions: dict[str, Columns] = {"any": magnitudes(8192, -2, 2, "111"), "ties": ties, "odd": odd}
    for size, (kind, columns), linear in product((4, 250), directions.items(), (False, True)):
        image = Image("f4", (size, size), cube=True)
        yield Case(
            f"cube/{size}/{kind}/{linear}", image, Sampler(linear, normalized=True), fetch("cube"), p.ramp, columns
        )
    for size, format, mode in product((1, 4), ("f4", "u1", "f2"), ("clamp", "wrap")):
        image, sampler = Image(format, (size, size), cube=True), Sampler(True, (mode,) * 3, True, seamless=True)
        name, columns = f"seamless/{size}/{format}/{mode}", spread(image, 2048, True)
        yield Case(name, image, sampler, fetch("cube"), p.ramp if mode == "clamp" else p.ordinary, columns)
        yield Case(f"{name}/gather", image, sampler, fetch("cube", name="tld4.r"), p.ordinary, columns)


def mipmaps() -> Iterator[Case]:
    def levels(random: Random) -> list[Array]:
        return [np.concatenate([p.hard_coordinates(random, 2048, 4, False), np.arange(-64, 1984, dtype="f4") / 512])]

    image, code = Image("f4", (64, 64), levels=6), fetch("2d", ".level", more=(0,))
    settings = [(0, (0, 20)), (0.3, (0, 20)), (-1.7012, (0.4, 3.3)), (0, (1.5, 1.5)), (0, (0, 0)), (40, (3, 1))]
    for blend, exact, linear, (n, (bias, limits)) in product(*[(False, True)] * 3, enumerate(settings)):
        sampler = Sampler(linear, normalized=True, blend_levels=blend, exact_blend=exact, bias=bias, level_range=limits)
        name = f"{n}/blend={blend:d}/exact={exact:d}/linear={linear:d}"
        yield Case(f"level/{name}", image, sampler, code, p.ramp, spread(image, 4096, True, levels, margin=0))
        yield Case(f"level/base/{name}", image, sampler, fetch("2d"), p.ramp, spread(image, 64, True))
        columns = spread(image, 1024, True, magnitudes(1024, -8, 1, "1000"), margin=0)
        yield Case(f"gradient/settings/{name}", image, sampler, fetch("2d", ".grad", more=(2, 2)), p.ramp, columns)
    for (geometry, shape), format, linear in product(SHAPES.items(), FILTERABLE, (False, True)):
        mipmapped = replace(shape, format=format, levels=4)
        sampler = replace(MIPMAPPED, linear=linear, modes=("wrap", "mirror", "clamp"))
        columns = spread(shape, 1024, True, uniform(1024, -0.5, 4))
        name = f"mipmap/{geometry}/{format}/{linear}"
        yield Case(name, mipmapped, sampler, fetch(geometry, ".level", more=(0,)), p.ordinary, columns)
    columns = spread(image, 256, False, uniform(256, 0, 4))
    yield Case("level/unnormalized", image, replace(MIPMAPPED, normalized=False), code, p.ramp, columns)
    yield Case(
        "level/plain-array", replace(image, levels=0), replace(MIPMAPPED, normalized=False), code, p.ramp, columns
    )
    yield Case("level/index", image, MIPMAPPED, fetch("2d", ".level", "f32.s32", (0,)), p.ramp, integers(256, -1, 9, 3))
    columns = spread(image, 512, True, uniform(512, 0, 5), integers(512, -8, 8, 2))
    yield Case("level/offset", image, MIPMAPPED, fetch("2d", ".level", more=(0, 2)), p.ramp, columns)


def gradients() -> Iterator[Case]:
    for geometry, size, uses in (
        ("1d", (256,), ("10", "11")),
        ("2d", (128, 128), ("1000", "0001", "1100", "1010", "1001", "1111")),
        ("2d", (200, 75), ("1000", "0100", "1111")),
        ("3d", (32, 32, 32), ("100000", "001000", "111000", "111111")),
        ("cube", (32, 32), ("100000", "111111")),
    ):
        image = Image("f4", size, cube=geometry == "cube", levels=6)
        for used in uses:
            columns = spread(image, 8192, True, magnitudes(8192, -6, -2, used), margin=0)
            code = fetch(geometry, ".grad", more=(len(used) // 2,) * 2)
            yield Case(f"gradient/{geometry}/{size[0]}/{used}", image, MIPMAPPED, code, p.ramp, columns)
    image, code = Image("f4", (128, 128), levels=6), fetch("2d", ".grad", more=(2, 2))
    columns = spread(image, 1024, True, lambda random: [p.specials(random, 1024) for _ in range(4)])
    yield Case("gradient/odd", image, MIPMAPPED, code, p.ramp, columns)
    columns = spread(image, 1024, True, magnitudes(1024, -7, -2, "1111"))
    yield Case("anisotropy/1/gradient", image, replace(MIPMAPPED, anisotropy=1), code, p.ramp, columns)
    columns, code = spread(image, 1024, True, uniform(1024, 0, 5)), fetch("2d", ".level", more=(0,))
    yield Case("anisotropy/4/level", image, replace(MIPMAPPED, anisotropy=4), code, p.ramp, columns)


def queries() -> Iterator[Case]:
    images = {
        **SHAPES,
        "mipmapped": Image("u1", (20, 9, 5), 2, levels=3),
        "linear": Image("i2", (50,), 1, memory="linear"),
    }
    images["pitched"] = Image("f2", (21, 13), memory="pitched")
    sampler = Sampler(True, ("wrap", "mirror", "border"), True)
    for name, image in images.items():
        code = "; ".join(f"txq.{word}.b32 %r{n}, [%h]" for n, word in enumerate(SIZES))
        yield Case(f"query/size/{name}", image, sampler, code, p.noise, integers(1, 0, 1))
        code = "; ".join(f"txq.level.{word}.b32 %r{n}, [%h], %a0" for n, word in enumerate(SIZES))
        yield Case(f"query/level/{name}", image, sampler, code, p.noise, lambda _: [np.arange(-1, 5)])
    kinds = ("texref", "samplerref", "surfref")
    code = "; ".join(f"istypep.{kind} %p, %h; selp.b32 %r{n}, 1, 0, %p" for n, kind in enumerate(kinds))
    yield Case("query/type/texture", SHAPES["2d"], sampler, code, p.noise, integers(1, 0, 1))
    yield Case("query/type/surface", SHAPES["2d"], None, code, p.noise, integers(1, 0, 1))


def cases() -> Iterator[Case]:
    for group in (coordinates, weights, blends, formats, borders, geometries, plain_memory, gathers):
        yield from group()
    for group in (cubes, mipmaps, gradients, queries):
        yield from group()
