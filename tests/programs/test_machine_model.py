"""What a CUDA program sees of the machine model, and what the model sees of the program."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import ProgramTest

# A mebibyte over the T4's link.
COPY_SECONDS = (1 << 20) / 16e9


class Pipeline(ProgramTest):
    program: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.program = cls.enterClassContext(tempfile.TemporaryDirectory()) + "/pipeline"
        source = Path(__file__).with_name("pipeline.cu")
        subprocess.run(["nvcc", "-cudart", "shared", "-arch=compute_75", source, "-o", cls.program], check=True)

    def timeline(self, mode: str, device: str = "t4") -> dict:
        self.warpemu(f"exec --device {device} --profile-json p.json {self.program} {mode}")
        return json.loads(Path("p.json").read_text())["estimated_timeline"]

    def test_copies_overlap_kernels_and_each_other(self) -> None:
        timeline = self.timeline("free")
        kernels = []
        for index, row in enumerate(timeline["rows"]):
            engines = [work["engine"] for work in row["work"]]
            self.assertEqual(engines, ["copy_to_device", "multiprocessors", "copy_to_host"])
            self.assertAlmostEqual(row["work"][0]["start_seconds"] / COPY_SECONDS, index)
            kernels.append(row["work"][1]["end_seconds"] - row["work"][1]["start_seconds"])
        self.assertAlmostEqual(kernels[2] / kernels[0], 3, delta=0.05)
        self.assertAlmostEqual((timeline["seconds"] - kernels[2]) / COPY_SECONDS, 4)
        self.assertAlmostEqual(self.timeline("graph")["seconds"] / timeline["seconds"], 1)

    def test_nothing_overlaps_behind_events_waits_or_one_queue_and_engine(self) -> None:
        Path("plain.toml").write_text('version = 1\nbase = "t4"\n[host]\nwork_queues = 1\ncopy_engines = 1')
        for timeline in self.timeline("events"), self.timeline("waits"), self.timeline("free", "plain.toml"):
            self.assertAlmostEqual(timeline["seconds"] / timeline["serial_seconds"], 1)

    def test_the_legacy_stream_holds_up_all_others(self) -> None:
        first, legacy, second, _ = self.timeline("legacy")["rows"]
        self.assertEqual(legacy["work"][0]["start_seconds"], first["work"][0]["end_seconds"])
        self.assertEqual(second["work"][0]["start_seconds"], legacy["work"][0]["end_seconds"])

    def test_two_flipped_bits_are_cudas_uncorrectable_error(self) -> None:
        run = f"exec --flips 5 {{}} {self.program} free"
        self.prints(run.format("--flip-bits 2"), "cudaSuccess, ECC 0")
        self.prints(run.format("--ecc"), "cudaSuccess, ECC 1")
        self.prints(run.format("--ecc --flip-bits 2 --schedule-seed 1"), "cudaErrorECCUncorrectable, ECC 1")
