"""Buffers from and to files, with NumPy and zlib as the judges."""

import io
import itertools
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from harness import IDLE, ProgramTest

RANDOM = np.random.default_rng(1)


def png_of(width: int, height: int, depth: int, colour: int, rows: bytes, interlace: int = 0, **extra: bytes) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlace)
    chunks = {"IHDR": header, **extra, "IDAT": zlib.compress(rows), "IEND": b""}
    bodies = [name.encode() + data for name, data in chunks.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)) for body in bodies
    )


def npy_of(header: str, values: bytes = bytes(16)) -> bytes:
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode() + values


class FileTest(ProgramTest):
    def loads(self, array: str, expected: Any) -> None:
        self.warpemu(f"{IDLE} --buffer x={array} --save x=out.npy")
        saved = np.load("out.npy")
        self.assertEqual((saved.dtype, saved.shape), (expected.dtype.newbyteorder("="), expected.shape), array)
        np.testing.assert_array_equal(saved, expected)


class Npy(FileTest):
    def test_every_type_in_both_byte_orders(self) -> None:
        for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
            for order in "<>":
                values = RANDOM.uniform(-100, 100, (2, 3)).astype("i8" if code[0] == "u" else "f8").astype(order + code)
                np.save("in.npy", values)
                self.loads("in.npy", values)

    def test_versions_orders_and_shapes(self) -> None:
        shapes = ((), (0,), (0, 3), (3, 0, 2), (5,), (2, 1, 3), (2, 1, 1, 3) * 2 + (1,) * 23 + (2,))
        for version, code, order, shape in itertools.product((1, 2, 3), ("<f8", ">i2", "|u1"), "CF", shapes):
            values = np.array(RANDOM.uniform(0, 200, shape), code, order=order)  # type: ignore[call-overload]
            with open("in.npy", "wb") as file:
                np.lib.format.write_array(file, values, (version, 0))
            self.loads("in.npy", values)

    def test_headers_of_other_writers(self) -> None:
        for header in (
            "{'descr': '<i2', 'fortran_order': True, 'shape': (2L, 4L), }",
            "{u'descr': u'<i2', u'fortran_order': False, u'shape': (8L,)}",
            '{"shape":(4,2),"fortran_order":False,"descr":"=i2"}',
            "{'descr' : 'i2',\n 'fortran_order' : True, 'shape' : ( 2 , 2 , 2 )}",
        ):
            Path("in.npy").write_bytes(npy_of(header, bytes(range(16))))
            self.loads("in.npy", np.load("in.npy"))

    def test_any_byte_but_zero_is_true(self) -> None:
        np.save("in.npy", np.array([0, 1, 2, 255], "u1").view("?"))
        self.loads("f32:in.npy", np.load("in.npy").astype("f4"))

    def test_it_is_known_under_any_name(self) -> None:
        for name in ("in", "in.bin", "in.csv", "in.npz"):
            with open(name, "wb") as file:
                np.save(file, np.arange(3, dtype="u1"))
            self.loads(f"u8:{name}", np.arange(3, dtype="u1"))
        self.loads("u8:raw:in.bin", np.fromfile("in.bin", "u1"))

    def test_fortran_order_of_any_size(self) -> None:
        for shape in ((3, 4), (2, 3, 4, 5), (1100, 1201), (3, 500001), (500001, 3), (101, 130, 111)):
            values = np.asfortranarray(np.arange(np.prod(shape), dtype=">u4").reshape(shape))
            np.save("in.npy", values)
            self.loads("in.npy", values)

    def test_complex_numbers_are_pairs(self) -> None:
        np.save("in.npy", np.asfortranarray([[1 + 2j, 3 + 4j], [5 + 6j, 7 + 8j]], ">c8"))
        self.loads("in.npy", np.arange(1, 9, dtype="f4").reshape(2, 2, 2))

    def test_conversions(self) -> None:
        values = RANDOM.standard_normal(2000) * 10.0 ** RANDOM.integers(-9, 4, 2000)
        np.save("in.npy", values)
        self.loads("f16:in.npy", values.astype("f2"))
        self.loads("f32:20x100:in.npy", values.astype("f4").reshape(20, 100))
        self.loads("b64:in.npy", values.view("u8"))
        self.fails(f"{IDLE} --buffer x=s32:in.npy", "element 0", "not an integer")
        np.save("in.npy", np.array([0x3F80, 0xC020], "<u2").view("V2"))
        self.loads("bf16:in.npy", np.array([1, -2.5], "f4"))

    def refuses(self, contents: bytes, *parts: str) -> None:
        Path("in.npy").write_bytes(contents)
        self.fails(f"{IDLE} --buffer x=in.npy", *parts)

    def test_what_no_buffer_can_hold_is_named(self) -> None:
        types: list[tuple[Any, str]] = [
            ("U4", "'<U4': strings"),
            ("S4", "strings"),
            ("O", "Python objects"),
            ("M8[s]", "dates"),
            (">m8[ns]", "durations"),
            ("longdouble", "astype('float64')"),
            ("clongdouble", "astype('complex128')"),
            ("V1", "e4m3:"),
            ("V2", "bf16:"),
            ("V3", "no integers"),
            ([("shape", "f4"), ("descr", "i1", (2,))], "records"),
        ]
        for dtype, cause in types:
            np.save(contents := io.BytesIO(), np.zeros(2, dtype))
            self.refuses(contents.getvalue(), "'in.npy'", cause)

    def test_an_archive_is_named_whatever_it_is_called(self) -> None:
        for save, name in itertools.product((np.savez, np.savez_compressed), ("in.npz", "in.npy", "in.bin", "in")):
            with open(name, "wb") as file:
                save(file, weights=np.zeros(4))
            self.fails(f"{IDLE} --buffer x=u8:{name}", "is a .npz archive", "'weights.npy'")

    def test_every_cut(self) -> None:
        np.save(whole := io.BytesIO(), np.zeros((2, 2), "f2", order="F"))
        for size in range(whole.tell()):
            self.refuses(whole.getvalue()[:size], "'in.npy'", "is cut short" if size else "it is empty")

    def test_damaged_headers(self) -> None:
        good = "{'descr': '<i2', 'fortran_order': False, 'shape': (8,)}"
        for old, new, cause in (
            ("(8,)", "(1000000000000,)", "cut short"),
            ("(8,)", "(4294967296, 4294967296)", "more than any memory"),
            ("(8,)", "(-8,)", "no tuple of extents"),
            ("(8,)", "(" + "1," * 65 + ")", "over 64 dimensions"),
            ("False", "1", "not True or False"),
            ("'<i2'", "2", "names no type"),
            ("i2", f"i{2**61 + 2}", "no integers"),
            ("shape", "size", "no 'shape'"),
            ("}", " " * (1 << 20) + "}", "over the limit of 1 MiB"),
        ):
            self.refuses(npy_of(good.replace(old, new)), cause)
        self.refuses(npy_of(good).replace(b"\2", b"\4", 1), "version 4")


class TextAndRaw(FileTest):
    def test_half_precision_prints_as_short_as_numpy_does(self) -> None:
        values = np.arange(0x6800, dtype="u2").view("f2")
        np.save("in.npy", values)
        printed = self.warpemu(f"{IDLE} --buffer x=in.npy --print x").stdout.split()[2:]
        self.assertEqual([(a, b) for a, b in zip(printed, values, strict=True) if float(a) != float(str(b))], [])

    def test_text_keeps_values_and_shape(self) -> None:
        values = RANDOM.standard_normal((5, 3)).astype("f4")
        np.save("in.npy", values)
        for name, separator in (("x.csv", ","), ("x.tsv", "\t"), ("x.txt", " ")):
            self.warpemu(f"{IDLE} --buffer x=in.npy --save x={name}")
            np.testing.assert_array_equal(np.loadtxt(name, "f4", delimiter=separator), values)
            np.savetxt(name, values, delimiter=separator, header="three columns")
            self.loads(f"f32:{name}", values)
        self.fails(f"{IDLE} --buffer x=x.csv", "f32:x.csv")
        self.fails(f"{IDLE} --buffer x=f32:16:x.csv", "15 values")

    def test_raw_bytes(self) -> None:
        self.warpemu(f"{IDLE} --buffer x=s16:1,-2,3 --save x=x.dat")
        self.assertEqual(Path("x.dat").read_bytes(), struct.pack("<3h", 1, -2, 3))
        self.loads("s16:x.dat", np.array([1, -2, 3], "i2"))
        self.fails(f"{IDLE} --buffer x=f32:x.dat", "6 bytes")
        Path("book.txt").write_text("12")
        self.loads("u8:raw:book.txt", np.array([49, 50], "u1"))

    def test_pipes(self) -> None:
        line = f"{IDLE} --buffer x=u8:/dev/stdin --print x --save x=csv:/dev/stdout"
        self.assertEqual(self.warpemu(line, input="1 2\n3 4\n").stdout, "x = 1 2 3 4\n1,2\n3,4\n")


class Png(FileTest):
    def test_reading(self) -> None:
        for image, expected in (
            (png_of(2, 1, 8, 2, bytes([0, 1, 2, 3, 4, 5, 6])), np.array([[[1, 2, 3], [4, 5, 6]]], "u1")),
            (png_of(1, 1, 16, 0, bytes([0, 1, 2])), np.array([[258]], "u2")),
            (png_of(1, 1, 8, 3, bytes([0, 1]), PLTE=bytes(range(6))), np.array([[[3, 4, 5]]], "u1")),
            (png_of(2, 2, 8, 0, bytes([0, 1, 0, 2, 0, 3, 4]), interlace=1), np.array([[1, 2], [3, 4]], "u1")),
        ):
            Path("in.png").write_bytes(image)
            self.loads("in.png", expected)
        for damaged in (image[:40], image[:20] + b"?" + image[21:], b"not an image"):
            Path("in.png").write_bytes(damaged)
            self.fails(f"{IDLE} --buffer x=in.png", "in.png")

    def test_saving(self) -> None:
        for array, expected in {
            "u8:2x3:iota": np.arange(6, dtype="u1").reshape(2, 3),
            "u8:2x3x4:iota": np.arange(24, dtype="u1").reshape(2, 3, 4),
            "u16:2x1x3:iota:0,300": np.arange(0, 1800, 300, "u2").reshape(2, 1, 3),
            "u32:1x1:0x04030201": np.array([[[1, 2, 3, 4]]], "u1"),
            "f32:1x5:-1,0.2,1,7,nan": np.array([[0, 51, 255, 255, 0]], "u1"),
        }.items():
            self.warpemu(f"{IDLE} --buffer x={array} --save x=x.png")
            self.loads("x.png", expected)
        self.fails(f"{IDLE} --buffer x=u8:2x2x5 --save x=x.png", "u8:2x2x5")
        self.fails(f"{IDLE} --buffer x=s32:2x2 --save x=x.png", "s32")
