"""Texels and operands. Only exactly rounded arithmetic is used, so that every machine makes the same ones."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from case import Array, Image, Random

Pattern = Callable[[Random, Image, int], Array]
SPECIALS = np.array(
    [0, 1, 0x7FFFFF, 0x800000, 0x3F000000, 0x3F7FFFFF, 0x3F800000, 0x4B000000, 0x4F000000, 0x7F7FFFFF, 0x7F800000]
    + [0x7F800001, 0x7FC12345],
    "u4",
)
HALF_SPECIALS = np.array([0, 1, 0x3FF, 0x400, 0x3C00, 0x7BFF, 0x7C00, 0x7C01, 0x7E45], "u2")


def ramp(_: Random, image: Image, level: int) -> Array:
    """A texel holds its own x, y and z, each from 1, and 2 to the power of its level."""
    z, y, x = np.indices(image.shape(level)[:3]) + 1
    return np.stack([x, y, z, np.full_like(x, 1 << level)], -1)


def impulses(first: int) -> Pattern:
    """Channel c is 1 in the texel `first + c` of each 2x2x2 cell, or of the 2x2 cells of two levels: its weight."""

    def pattern(_: Random, image: Image, level: int) -> Array:
        z, y, x, channel = np.indices(image.shape(level))
        return np.array(x % 2 + y % 2 * 2 + (z + level) % 2 * 4 == first + channel)

    return pattern


def every_value(_: Random, image: Image, level: int) -> Array:
    _, _, x, channel = np.indices(image.shape(level))
    return np.array((x + 77 * channel).astype("u" + image.format[1]).view(image.format))


def noise(random: Random, image: Image, level: int) -> Array:
    size = int(np.prod(image.shape(level))) * int(image.format[1])
    return np.frombuffer(random.bytes(size), image.format).reshape(image.shape(level)).copy()


def floats(random: Random, shape: int | tuple[int, ...], low: int, high: int, signed: bool = True) -> Array:
    """Magnitudes from 2**low up to 2**high, with every exponent as likely."""
    sign = random.choice([-1, 1] if signed else [1], shape)
    return np.array(np.ldexp(sign * (1 + random.random_sample(shape)), random.randint(low, high, shape)), "f4")


def magnitudes(low: int, high: int, signed: bool = True) -> Pattern:
    return lambda random, image, level: floats(random, image.shape(level), low, high, signed)


def ordinary(random: Random, image: Image, level: int) -> Array:
    return (magnitudes(-3, 4) if image.format[0] == "f" else noise)(random, image, level)


def specials(random: Random, shape: int | tuple[int, ...], format: str = "f4") -> Array:
    table = SPECIALS if format == "f4" else HALF_SPECIALS
    bits = random.choice(table, shape) | random.randint(0, 2, shape).astype(table.dtype) << (table.itemsize * 8 - 1)
    return np.array(bits.astype(table.dtype).view(format))


def odd_floats(random: Random, image: Image, level: int) -> Array:
    return specials(random, image.shape(level), image.format)


def extremes(random: Random, image: Image, level: int) -> Array:
    limits = np.iinfo(image.format)
    return np.array(random.choice([limits.min, limits.min + 1, 0, 1, limits.max - 1, limits.max], image.shape(level)))


def nudged(random: Random, values: Array) -> Array:
    """Up to three steps away."""
    bits = values.astype("f4").view("i4")
    return np.array(np.where(values == 0, bits, bits + random.randint(-3, 4, len(bits))).astype("i4").view("f4"))


def hard_coordinates(random: Random, count: int, size: int, normalized: bool) -> Array:
    """Anywhere, next to where a weight or a texel changes, at the edges, and extreme."""
    unit = size if normalized else 1
    kinds = [
        (random.uniform(-2.5, 3.5, count) * size / unit).astype("f4"),
        nudged(random, random.randint(0, size * 512, count) / 512 / unit),
        nudged(random, random.randint(-size * 1024, size * 1536, count) / 512 / unit),
        nudged(random, random.randint(-size * 4, size * 6, count) / 2 / unit),
        nudged(random, (random.randint(-2, 4, count) * size + random.randint(-1024, 1024, count) / 512) / unit),
        floats(random, count, -40, 40),
        specials(random, count),
    ]
    return np.array(np.choose(random.choice(7, count, p=[0.15, 0.25, 0.2, 0.15, 0.13, 0.1, 0.02]), kinds))


def fractions(random: Random, count: int, size: int, margin: int = 0) -> Array:
    """Multiples of 1/256, an eighth of them at the centre of a texel."""
    steps = random.randint(-margin * 256, (size + margin) * 256, count)
    return np.array(np.where(random.randint(0, 8, count) == 0, steps & ~255 | 128, steps) / 256)
