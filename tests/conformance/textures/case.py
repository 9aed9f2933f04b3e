"""What a case is: an image, how it is sampled, an instruction, and that instruction's operands."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.RandomState  # numpy promises never to change its streams

FORMATS = {"u1": 1, "u2": 2, "u4": 3, "i1": 8, "i2": 9, "i4": 10, "f2": 16, "f4": 32}
MODES = ("wrap", "clamp", "mirror", "border")


@dataclass(frozen=True)
class Image:
    format: str
    size: tuple[int, ...]  # of one layer, from x on
    channels: int = 4
    layers: int = 0
    cube: bool = False
    levels: int = 0  # 0 for an array without mipmaps
    memory: str = "array"  # or linear, or pitched
    normalized: bool = False  # a format that says so itself
    surface_flag: bool = True  # whether a surface's array is made with it
    skew: tuple[int, int] = (0, 0)  # bytes added to the address and to the pitch

    @property
    def format_code(self) -> int:
        if self.normalized:
            return 0xC0 + 3 * ("u1", "u2", "i1", "i2").index(self.format) + self.channels // 2
        return FORMATS[self.format]

    @property
    def slices(self) -> int:
        return max(self.layers, 1) * 6 if self.cube else self.layers

    def shape(self, level: int = 0) -> tuple[int, int, int, int]:
        width, height, depth = (max(extent >> level, 1) for extent in (*self.size, 1, 1)[:3])
        return self.slices or depth, height, width, self.channels


@dataclass(frozen=True)
class Sampler:
    linear: bool = True
    modes: tuple[str, ...] = ("clamp",) * 3
    normalized: bool = False
    integers: bool = False
    srgb: bool = False
    seamless: bool = False
    border: tuple[float, ...] = (0, 0, 0, 0)
    blend_levels: bool = False
    exact_blend: bool = True
    bias: float = 0
    level_range: tuple[float, float] = (0, 20)
    anisotropy: int = 0
    view: tuple[int, ...] = ()  # format, width, height, depth, first and last level, first and last layer


@dataclass(frozen=True)
class Case:
    """`code` reads the handle `%h` and the operands `%a0`, `%a1`, ..., and writes `%r0` to `%r3`."""

    name: str
    image: Image
    sampler: Sampler | None  # none for a surface
    code: str
    pattern: Callable[[Random, Image, int], Array]  # the texels of a level
    columns: Callable[[Random], list[Array]]  # an operand for every thread

    def texels(self) -> list[Array]:
        random = Random(zlib.crc32(self.name.encode()))
        levels = range(max(self.image.levels, 1))
        with np.errstate(over="ignore"):
            return [np.ascontiguousarray(self.pattern(random, self.image, n), self.image.format) for n in levels]

    def operands(self) -> Array:
        columns = self.columns(Random(zlib.adler32(self.name.encode())))
        return np.stack([c.astype("f4" if c.dtype.kind == "f" else "u4").view("u4") for c in columns])
