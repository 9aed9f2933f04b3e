"""Reads and writes recordings as docs/recordings.md describes them, so that tests can look inside and plant faults."""

import ctypes as c
import json
import shlex
import struct
import sys
from pathlib import Path
from typing import Any

from harness import PROGRAM, ProgramTest

HERE = Path(__file__).resolve().parent
CLIENT = shlex.join([sys.executable, str(HERE / "client.py")])
KERNELS = shlex.quote(str(HERE / "kernels.ptx"))
OUR_DRIVER = str(Path(PROGRAM).resolve().parents[1] / "lib/warpemu/libcuda.so.1")
HEADER = b"\x89WARPREC\r\n\x1a\n" + struct.pack("<I", 1)

zstd = c.CDLL("libzstd.so.1")
zstd.ZSTD_compress.restype = zstd.ZSTD_decompress.restype = c.c_size_t
zstd.ZSTD_getFrameContentSize.restype = c.c_uint64


def unpack(frame: bytes) -> bytes:
    data = c.create_string_buffer(zstd.ZSTD_getFrameContentSize(frame, c.c_size_t(len(frame))))
    assert zstd.ZSTD_decompress(data, c.c_size_t(len(data)), frame, c.c_size_t(len(frame))) == len(data)
    return data.raw


def record(tag: bytes, data: bytes) -> bytes:
    frame = c.create_string_buffer(2 * len(data) + 100)
    size = zstd.ZSTD_compress(frame, c.c_size_t(len(frame)), data, c.c_size_t(len(data)), 1)
    return tag + struct.pack("<I", size) + frame.raw[:size]


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


class Recording:
    def __init__(self, path: str | Path) -> None:
        data = Path(path).read_bytes()
        assert data.startswith(HEADER)
        records: dict[bytes, list[bytes]] = {tag: [] for tag in (b"P", b"C", b"B", b"L", b"R", b"E")}
        offset = len(HEADER)
        while offset < len(data):
            tag, size = struct.unpack_from("<cI", data, offset)
            start, offset = offset + 5, offset + 5 + size
            records[tag].append(unpack(data[start:offset]))
        self.provenance = json.loads(records[b"P"][0])
        self.contents = [b"".join(records[b"C"][n] for (n,) in struct.iter_unpack("<I", b)) for b in records[b"B"]]
        self.launches = [json.loads(text) for text in records[b"L"]]
        self.results = [json.loads(text) for text in records[b"R"]]

    def kernels(self) -> list[str]:
        return [launch["kernel"] for launch in self.launches]

    def region(self, launch: int, name: str) -> dict[str, Any]:
        return next(region for region in self.launches[launch]["regions"] if region["name"] == name)

    def memory(self, launch: int, moment: str) -> dict[str, bytes]:
        return {region["name"]: self.contents[region[moment]] for region in self.launches[launch]["regions"]}

    def add(self, content: bytes) -> int:
        self.contents.append(content)
        return len(self.contents) - 1

    def plant(self, launch: int, name: str, word: int, *values: int) -> None:
        """Changes what the launch is said to have left."""
        region = self.region(launch, name)
        old, new, start = self.contents[region["after"]], words(*values), 4 * word
        end = start + len(new)
        region["after"] = self.add(old[:start] + new + old[end:])

    def save(self, path: str) -> None:
        parts = [HEADER, record(b"P", json.dumps(self.provenance).encode())]
        for number, content in enumerate(self.contents):
            parts += [record(b"C", content), record(b"B", words(number))]
        parts += [record(b"L", json.dumps(launch).encode()) for launch in self.launches]
        parts.append(record(b"E", struct.pack("<4Q", len(self.contents), len(self.contents), len(self.launches), 0)))
        Path(path).write_bytes(b"".join(parts))


class RecordingTest(ProgramTest):
    def record(self, scenes: str, options: str = "", status: int = 0) -> Recording:
        """Leaves r.wrec, and the client's output in `self.run_result`."""
        self.run_result = self.warpemu(f"record -o r.wrec --emulator {options} -- {CLIENT} {scenes}", status)
        return Recording("r.wrec")

    def replays(self, totals: str, line: str = "r.wrec") -> None:
        self.assertIn(f": {totals}; recorded on", self.warpemu(f"replay {line}").stdout)
