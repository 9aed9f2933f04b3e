"""Writes expected.png: the same picture, computed on the host."""

import struct
import zlib
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 576, 256


def escape_time(x: int, y: int) -> int:
    c, z = complex(-1.75 + x / 256, 1 - y / 256), 0j
    for count in range(48):
        if z.real * z.real + z.imag * z.imag > 4:
            return count
        z = z * z + c
    return 0


def subdivide(left: int, top: int, size: int) -> None:
    square = np.s_[top : top + size, left : left + size]
    if len({*counts[square][[0, -1], :].flat, *counts[square][:, [0, -1]].flat}) == 1:
        counts[square] = counts[top, left]
        outlines[square][0, :] = outlines[square][:, 0] = 110
    elif size > 8:
        for row, column in np.ndindex(2, 2):
            subdivide(left + column * size // 2, top + row * size // 2, size // 2)


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


counts = np.array([[escape_time(x, y) for x in range(WIDTH)] for y in range(HEIGHT)])
outlines = np.zeros_like(counts)
for y, x in np.ndindex(HEIGHT // 64, WIDTH // 64):
    subdivide(64 * x, 64 * y, 64)
image = np.dstack([3 * counts + outlines, 9 * counts, 20 * counts]).clip(0, 255).astype(np.uint8)

header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)  # 8-bit RGB
rows = b"".join(b"\0" + row.tobytes() for row in image)
chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
Path(__file__).with_name("expected.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
