"""Compiled programs under the recorder: they print what they did on a GPU, and what can stand alone replays."""

import subprocess
import sys

from harness import PROGRAM
from recording import HERE, Recording, RecordingTest

CHECK = HERE.parent / "conformance/programs/check.py"
# For each launch that is marked, a part of its reason.
MARKS = {
    "api/conditional_nodes": ["cannot take this graph apart"] * 2,
    "api/graph_updates": [],
    "api/with_driver": [],
    "basics/device_assert": ["CUDA_ERROR_ASSERT"],
    "basics/device_malloc": ["device heap"] * 2,
    "basics/device_printf": [],
    "basics/symbols": [],
    "basics/virtual_calls": ["addresses of code"] * 2,
    "libraries/clusters": [],
    "nested/device_events": [],
    "runtime/driver_nvrtc": [],
    "runtime/graph_nodes": [],
    "runtime/malloc_async": [],
    "runtime/managed_mapped": [],
    "runtime/sticky_error": ["CUDA_ERROR_ILLEGAL_ADDRESS"],
    "runtime/stream_handshake": ["may be waiting"] * 2,
    "runtime/surfaces": [],
    "runtime/textures": [],
}


class Programs(RecordingTest):
    def test_each(self):
        for name, marks in MARKS.items():
            with self.subTest(name):
                file = self.folder / f"{name.replace('/', '-')}.wrec"
                record = [PROGRAM, "record", "--emulator", "--twice", "-o", file]
                record += ["--patience", "2"] if "handshake" in name else []
                subprocess.run([sys.executable, "-B", CHECK, "--only", f"^{name}$", "--", *record], check=True)
                reasons = [launch["reason"] for launch in Recording(file).launches if launch["reason"]]
                self.assertEqual(len(reasons), len(marks), reasons)
                for reason, part in zip(reasons, marks):
                    self.assertIn(part, reason)
                self.warpemu(f"replay {file.name}")
