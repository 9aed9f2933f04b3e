"""Writes expected.png: the same picture, computed on the host."""

import struct
import zlib
from pathlib import Path

WIDTH, HEIGHT = 320, 240


def colour(x: int, y: int) -> bytes:
    c, z = complex(-2.2 + x * 0.01, 1.2 - y * 0.01), 0j
    for count in range(64):
        if z.real * z.real + z.imag * z.imag > 4:
            return bytes([count * 4, min(count * 9, 255), min(count * 20, 255)])
        z = z * z + c
    return bytes(3)


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)  # 8-bit RGB
rows = b"".join(b"\0" + b"".join(colour(x, y) for x in range(WIDTH)) for y in range(HEIGHT))
chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
Path(__file__).with_name("expected.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
