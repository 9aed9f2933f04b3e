"""Cases that combine the features of textures, stand at their limits, or must be refused."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import patterns as p
from case import FORMATS, MODES, Array, Case, Image, Random, Sampler
from texture_cases import COORDINATES, FILTERABLE, MIPMAPPED, POINT, SHAPES
from texture_cases import fetch, hard_along, integers, magnitudes, spread, uniform

WRAPPING = Sampler(True, ("wrap",) * 3, True)


def large_images() -> Iterator[Case]:
    sizes = [
        (8191,),
        (8192,),
        (8193,),
        (16385,),
        (32769,),
        (65536,),
        (65537,),
        (9001, 5),
        (5, 9001),
        (70001, 3),
        (3, 3, 9001),
    ]
    for size in sizes:
        image = Image("f4", size)
        for axis in range(len(size)):
            name, columns = f"large/{'x'.join(map(str, size))}/{axis}", partial(hard_along, image, axis, True)
            yield Case(name, image, WRAPPING, fetch(f"{len(size)}d"), p.ramp, columns)
    images = [Image("f4", size, levels=n) for size, n in product([(9001,), (16385,), (32767,), (20, 20011)], (1, 4))]
    images += [Image("f4", (20011,), layers=2), Image("f4", (20011, 2), layers=2), Image("f4", (3, 3, 16383), levels=3)]
    images += [Image("f4", (width, 2), memory="pitched") for width in (9001, 20011, 70001)]
    for n, image in enumerate(images):
        code = fetch(f"{'a' * bool(image.layers)}{len(image.size)}d", ".level", more=(0,))
        yield Case(
            f"large/kind/{n}", image, MIPMAPPED, code, p.ramp, spread(image, 2048, True, uniform(2048, 0, 3), margin=0)
        )


def levels() -> Iterator[Case]:
    image, code = Image("f4", (64, 64), levels=6), fetch("2d", ".level", more=(0,))
    for bias in (15.9, 17.3, 33.5, 100, -15.9, -17.3, -100):
        columns = spread(image, 1024, True, uniform(1024, -40, 40))
        yield Case(f"bias/{bias}", image, replace(MIPMAPPED, bias=bias), code, p.ramp, columns)
    for limits in ((-3, 2.5), (-3, -1), (7, 9), (1.999, 1000), (2.7, 0)):
        columns = spread(image, 256, True, uniform(256, -2, 7))
        yield Case(
            f"bias/limits/{limits[0]},{limits[1]}", image, replace(MIPMAPPED, level_range=limits), code, p.ramp, columns
        )
    for (geometry, shape), format in product(SHAPES.items(), ("f4", "f2")):
        columns, code = spread(shape, 2048, True, uniform(2048, 0, 2)), fetch(geometry, ".level", more=(0,))
        image = replace(shape, format=format, levels=3)
        yield Case(f"sums/{geometry}/{format}/wide", image, MIPMAPPED, code, p.magnitudes(-15, 15), columns)
        yield Case(f"sums/{geometry}/{format}/odd", image, MIPMAPPED, code, p.odd_floats, columns)
    for geometry in ("1d", "3d", "a1d", "a2d"):
        code, columns = fetch(geometry, ".level", "f32.s32", (0,)), integers(512, -1, 7, COORDINATES[geometry] + 1)
        yield Case(f"level-index/{geometry}", replace(SHAPES[geometry], levels=3), MIPMAPPED, code, p.ramp, columns)
    code = fetch("1d", ".level", "f32.s32", (0,))
    yield Case("level-index/linear", Image("f4", (3,), memory="linear"), POINT, code, p.ramp, integers(64, -1, 5, 2))
    sampler, image = replace(MIPMAPPED, level_range=(1.3, 9)), replace(SHAPES["2d"], levels=3)
    yield Case("level-index/least", image, sampler, fetch("2d", types="f32.s32"), p.ramp, integers(64, 0, 9, 2))
    yield Case("level-index/gather", image, sampler, fetch("2d", name="tld4.r"), p.ramp, spread(image, 64, True))


def gradients() -> Iterator[Case]:
    images = [Image("f4", (width,)) for width in (47, 1000, 1531, 4099, 30011)] + [Image("f4", (45, 22, 37))]
    images += [
        Image("f4", (777,), layers=2),
        Image("f4", (91, 203), layers=2),
        Image("f4", (50, 50), layers=2, cube=True),
    ]
    for image, geometry in zip(images, ["1d"] * 5 + ["3d", "a1d", "a2d", "acube"]):
        axes, finest = COORDINATES[geometry] - bool(image.layers), -max(image.size).bit_length()
        columns = spread(image, 4096, True, magnitudes(4096, finest, finest + 6, "11" * axes))
        name, code = f"slopes/{geometry}/{image.size[0]}", fetch(geometry, ".grad", more=(axes, axes))
        yield Case(name, replace(image, levels=6), MIPMAPPED, code, p.ramp, columns)
    image = Image("f4", (16, 16), cube=True, levels=5)
    columns = spread(image, 4096, True, magnitudes(4096, -2, 3, "111111"))
    yield Case("slopes/steep", image, replace(MIPMAPPED, bias=-2), fetch("cube", ".grad", more=(3, 3)), p.ramp, columns)


def encodings() -> Iterator[Case]:
    def dark(random: Random, image: Image, level: int) -> Array:
        return np.array(p.noise(random, image, level) >> random.randint(0, 4, image.shape(level)))

    def few_bits(random: Random, image: Image, level: int) -> Array:
        return np.array((p.floats(random, image.shape(level), -26, 17).view("u4") & 0xFFFFF000).view("f4"))

    kinds = [(format, "integers", Sampler(integers=True)) for format in FORMATS]
    kinds += [(format, "plain", Sampler()) for format in FILTERABLE] + [("u1", "srgb", Sampler(srgb=True))]
    for format, kind, base in kinds:
        sampler, name = replace(base, normalized=True, blend_levels=True, seamless=True), f"encoding/{format}/{kind}"
        for geometry, linear in product(("3d", "acube"), (False, True)):
            image = replace(SHAPES[geometry], format=format, levels=3)
            code, columns = fetch(geometry, ".level", more=(0,)), spread(image, 1024, True, uniform(1024, -1, 3))
            chosen = replace(sampler, linear=linear, seamless=image.cube)
            yield Case(f"{name}/{geometry}/{linear}", image, chosen, code, p.noise, columns)
        image = Image(format, (3, 3), cube=True)
        yield Case(f"{name}/gather", image, sampler, fetch("cube", name="tld4.g"), p.noise, spread(image, 512, True))
        yield Case(
            f"{name}/index", Image(format, (9, 9)), base, fetch("2d", types="f32.s32"), p.noise, integers(64, 0, 9, 2)
        )
    image = Image("u1", (12, 12, 12))
    yield Case("encoding/dark", image, Sampler(srgb=True), fetch("3d"), dark, spread(image, 16384, False, margin=0))
    for format, as_integers in product(FILTERABLE[2:], (False, True)):
        image, sampler = Image(format, (9, 9), 2, normalized=True), Sampler(integers=as_integers)
        yield Case(
            f"encoding/normalized/{format}/{as_integers}",
            image,
            sampler,
            fetch("2d"),
            p.noise,
            spread(image, 64, False),
        )
    image, code = Image("f4", (500,)), "tex.1d.v2.f16x2.f32 {%r0, %r1}, [%h, {%a0}]"
    for (kind, pattern), linear in product({"ties": few_bits, "odd": p.odd_floats}.items(), (False, True)):
        yield Case(
            f"encoding/to-half/{kind}/{linear}",
            image,
            Sampler(linear),
            code,
            pattern,
            spread(image, 512, False, margin=0),
        )
    image = Image("f2", (500,))
    yield Case("encoding/to-half/f2", image, POINT, code, p.odd_floats, spread(image, 512, False, margin=0))


def special_values() -> Iterator[Case]:
    def zeros(random: Random, image: Image, level: int) -> Array:
        sign = random.choice([-1, -1, -1, 1], image.shape(level))
        return np.array(sign * random.choice([0, 0, 2.0**-140, 2.0**-126], image.shape(level)))

    def few_nans(random: Random, image: Image, level: int) -> Array:
        return np.where(random.randint(0, 6, image.shape(level)) == 0, np.nan, 1)

    def on_lines(random: Random) -> list[Array]:
        return [random.randint(-8, 9, 4096) / 8 for _ in range(3)] + uniform(4096, -1, 2)(random)

    image = Image("f4", (4, 4), cube=True, levels=3)
    for (kind, pattern), mode in product({"zeros": zeros, "nans": few_nans}.items(), ("clamp", "border")):
        sampler = replace(MIPMAPPED, modes=(mode,) * 3, seamless=True)
        yield Case(f"special/{kind}/{mode}/cube", image, sampler, fetch("cube", ".level", more=(0,)), pattern, on_lines)
        yield Case(f"special/{kind}/{mode}/gather", image, sampler, fetch("cube", name="tld4.r"), pattern, on_lines)
        for geometry in ("1d", "2d", "3d"):
            shape, code = replace(SHAPES[geometry], levels=3), fetch(geometry, ".level", more=(0,))
            columns = spread(shape, 4096, True, uniform(4096, -1, 2), margin=0.1)
            yield Case(
                f"special/{kind}/{mode}/{geometry}", shape, replace(sampler, seamless=False), code, pattern, columns
            )


def colours() -> Iterator[Case]:
    for (format, srgb), seed in product([(format, False) for format in FILTERABLE[2:]] + [("u1", True)], range(24)):
        # Just above a tie, where it matters how many bits are kept.
        random, most = Random(seed), np.iinfo(format).max
        colour = (random.randint(-most * (format[0] == "i"), most, 4) + 0.5 + random.uniform(-0.1, 0.1, 4)) / most
        sampler = Sampler(False, ("border",) * 3, srgb=srgb, border=tuple(colour))
        yield Case(
            f"colour/{format}/{srgb}/{seed}", Image(format, (2,)), sampler, fetch("1d"), p.noise, uniform(1, -9, -8)
        )


def views() -> Iterator[Case]:
    image, code = Image("f4", (16, 8), layers=4, levels=4), fetch("a2d", ".level", more=(0,))
    for view in (
        (24, 16, 8, 4, 0, 3, 0, 3),
        (24, 16, 8, 4, 1, 2, 0, 3),
        (24, 16, 8, 4, 0, 3, 1, 2),
        (0, 16, 8, 4, 0, 3, 0, 3),
        (15, 16, 8, 4, 0, 0, 0, 0),
        (24, 16, 8, 0, 0, 3, 0, 3),
        (22, 16, 8, 4, 0, 3, 0, 3),
        (24, 8, 8, 4, 0, 3, 0, 3),
        (24, 16, 8, 4, 2, 1, 0, 3),
        (24, 16, 8, 4, 0, 4, 0, 3),
    ):
        columns = spread(image, 64, True, uniform(64, 0, 4))
        yield Case(f"view/{','.join(map(str, view))}", image, replace(MIPMAPPED, view=view), code, p.ramp, columns)
    image = Image("u4", (16, 8), 1)
    yield Case(
        "view/bytes", image, Sampler(view=(3, 16, 8, 0, 0, 0, 0, 0)), fetch("2d"), p.noise, spread(image, 64, False)
    )


def cube_views() -> Iterator[Case]:
    image, code = Image("f4", (8, 8), layers=4, cube=True, levels=2), fetch("acube", ".level", more=(0,))
    columns = spread(image, 512, True, uniform(512, 0, 2))
    for first, last in (0, 0), (0, 1), (0, 3), (1, 1), (1, 2), (2, 3), (3, 3), (4, 4), (2, 1):
        sampler = replace(MIPMAPPED, view=(24, 8, 8, 24, 0, 1, first, last))
        yield Case(f"view/acube/{first},{last}", image, sampler, code, p.ramp, columns)
    sampler = replace(MIPMAPPED, view=(24, 8, 8, 24, 0, 1, 1, 2), seamless=True)
    yield Case("view/acube/seamless", image, sampler, code, p.ramp, columns)


def cube_edges() -> Iterator[Case]:
    def on_edges(random: Random) -> list[Array]:
        return [random.choice([-1, -1, -0.5, 0.25, 1, 1], 512) for _ in range(3)] + uniform(512, 0, 3)(random)

    image, code = Image("f4", (8, 8), cube=True, levels=3), fetch("cube", ".level", more=(0,))
    for mode, seamless, blend in product(MODES, (False, True), (False, True)):
        sampler = Sampler(False, (mode,) * 3, True, seamless=seamless, blend_levels=blend)
        yield Case(f"cube-edge/{mode}/seamless={seamless:d}/blend={blend:d}", image, sampler, code, p.ramp, on_edges)


def odd_operands() -> Iterator[Case]:
    """What the manual does not describe, but ptxas accepts."""
    line = Image("f4", (16,), memory="linear")
    for mip, more in ("", (1,)), (".level", (0, 1)):
        code, columns = fetch("1d", mip, "f32.s32", more), integers(256, -8, 20, 1 + len(more))
        yield Case(f"odd/linear-offset{mip}", line, POINT, code, p.ramp, columns)
    for geometry in ("1d", "2d", "3d", "a1d", "a2d"):
        image = replace(SHAPES[geometry], levels=3)
        axes = len(image.size)
        columns = spread(image, 256, True, magnitudes(256, -5, -1, "11" * axes), integers(256, -8, 8, axes))
        for kind, more in ("plain", (axes, axes)), ("offset", (axes, axes, axes)):
            code = fetch(geometry, ".grad", "f32.s32", more)
            yield Case(f"odd/gradient-index/{geometry}/{kind}", image, MIPMAPPED, code, p.ramp, columns)
    image = replace(SHAPES["1d"], levels=3)
    columns = spread(image, 64, True, magnitudes(64, -5, -1, "11"), integers(64, 0, 4, 2))
    for kind, more in ("plain", (1, 1, 0)), ("offset", (1, 1, 1, 0)):
        code = fetch("1d", ".grad", more=more)
        yield Case(f"odd/gradient-depth/{kind}", image, MIPMAPPED, code, p.ramp, columns)
    for geometry in ("2d", "a2d"):
        image, code = SHAPES[geometry], fetch(geometry, more=(4,), name="tld4.r")
        columns = spread(image, 256, False, integers(256, -8, 8, 4))
        yield Case(f"odd/four-offsets/{geometry}", image, POINT, code, p.noise, columns)
    for geometry, name in ("1d", "tex"), ("2d", "tex"), ("cube", "tex"), ("2d", "tld4.r"):
        image, code = SHAPES[geometry], fetch(geometry, name=name) + ", 1"
        yield Case(f"odd/integer-depth/{name}/{geometry}", image, POINT, code, p.ramp, spread(image, 64, False))


def limits() -> Iterator[Case]:
    small = Image("u1", (8, 4), 1)
    images = {
        "three-channels": replace(small, channels=3),
        "oblong-cube": replace(small, cube=True),
        "many-levels": replace(small, levels=5),
        "many-layers": replace(small, layers=2049),
        "wide-layers": replace(small, size=(32769, 1), layers=1),
        "wide-levels": replace(small, size=(32769, 1), levels=2),
        "no-flag": replace(small, surface_flag=False),
        "levels": replace(small, levels=2),
    }
    for size in (32769,), (131073,), (131073, 1), (1, 65537), (16385, 1, 1), (1, 1, 16385), (1, 1, 32769):
        images["x".join(map(str, size))] = replace(small, size=size)
    for skew in (0, 0), (4, 0), (32, 0), (256, 0), (512, 0), (0, 4), (0, 32), (0, -32):
        images[f"pitched{skew[0]:+}{skew[1]:+}"] = Image("f4", (32, 4), 1, memory="pitched", skew=skew)
        images[f"linear{skew[0]:+}"] = Image("f4", (256,), 1, memory="linear", skew=(skew[0], 0))
    yield Case("limit/seamless", small, replace(POINT, seamless=True), "mov.b32 %r0, 1", p.noise, integers(1, 0, 1))
    for (name, image), sampler in product(images.items(), (POINT, None)):
        if sampler or image.memory == "array" or image.skew == (0, 0):
            yield Case(
                f"limit/{name}/{'texture' if sampler else 'surface'}",
                image,
                sampler,
                "mov.b32 %r0, 1",
                p.noise,
                integers(1, 0, 1),
            )


def cases() -> Iterator[Case]:
    for group in (large_images, levels, gradients, encodings, special_values, colours, views, limits):
        yield from group()
    for group in (cube_views, cube_edges, odd_operands):
        yield from group()
