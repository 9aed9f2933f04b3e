"""The samples as an H100 ran them. These files also stand for version 1 of the format, so they are never replaced."""

from recording import HERE, Recording, RecordingTest

FILES = sorted((HERE / "h100").glob("*.wrec"))
SAMPLES = HERE.parents[1] / "samples"


class Samples(RecordingTest):
    def test_every_launch_replays_exactly(self):
        self.assertEqual(len(FILES), 30)
        for file in FILES:
            recording = Recording(file)
            self.assertEqual(recording.provenance["card"], "NVIDIA H100 80GB HBM3")
            for engine in ("interpreter", "jit"):
                with self.subTest(file.stem, engine=engine):
                    self.replays(f"{len(recording.launches)} agreed", f"{file} --exact --engine {engine}")

    def test_every_job_ends_as_recorded(self):
        jobs = [file for file in FILES if (SAMPLES / file.stem / "launch.toml").exists()]
        self.assertEqual(len(jobs), 29)
        for file in jobs:
            with self.subTest(file.stem):
                errors = self.warpemu(f"diff {SAMPLES / file.stem} --against {file} --bounds granule").stderr
                self.assertIn("emulator and recording agree", errors)
