"""The estimated timeline of streams in a profile."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from harness import ProgramTest

SAMPLES = Path(__file__).absolute().parents[2] / "samples"
START = 'version = 1\nptx = "hyper_q.ptx"\nbuffers.a = "u32:1024"\n'


class Timeline(ProgramTest):
    def profile(self, line: str) -> Any:
        self.warpemu(f"run {line} --profile-json p.json")
        return json.loads(Path("p.json").read_text())

    def starts(self, line: str) -> list[list[float]]:
        """For each stream, in units of the first launch's time."""
        rows = self.profile(line)["estimated_timeline"]["rows"]
        unit = rows[0]["work"][0]["end_seconds"]
        return [[round(work["start_seconds"] / unit, 6) for work in row["work"]] for row in rows]

    def write_launches(self, *launches: str) -> None:
        shutil.copy(SAMPLES / "hyper_q/hyper_q.ptx", ".")
        Path("launch.toml").write_text(START + "".join(f'[[launch]]\nargs = ["a"]\n{text}\n' for text in launches))

    def test_fermi_has_false_dependencies_and_hyper_q_has_none(self) -> None:
        self.assertEqual(self.starts(f"{SAMPLES}/hyper_q --device m2090"), [[0, 1, 2], [2, 3, 4], [4, 5, 6]])
        self.assertEqual(self.starts(f"{SAMPLES}/hyper_q --device k20"), [[0, 1, 2]] * 3)
        # Older grids get the one multiprocessor first.
        self.assertEqual(self.starts(f"{SAMPLES}/hyper_q --device k20 --sms 1"), [[0, 1, 2], [3, 4, 5], [6, 7, 8]])

    def test_the_terminal_draws_it_as_an_estimate(self) -> None:
        fermi = self.warpemu(f"run {SAMPLES}/hyper_q --device m2090 --profile").stderr
        self.assertIn("Streams (estimate)", fermi)
        self.assertIn(f"  stream 2   {' ' * 24}{'|stir#######' * 3}\n", fermi)
        self.assertIn("False dependencies", fermi)
        self.assertNotIn("False dependencies", self.warpemu(f"run {SAMPLES}/hyper_q --device k20 --profile").stderr)
        self.assertNotIn("Streams", self.warpemu(f"run {SAMPLES}/saxpy --profile").stderr)

    def test_one_launch_takes_its_least_time_at_the_chosen_clock(self) -> None:
        self.write_launches("grid = 5\nblock = 64")
        base, boosted = (self.profile(f". --device k40 --clock {clock}") for clock in (745, 875))
        seconds = base["estimated_timeline"]["seconds"]
        self.assertAlmostEqual(seconds / base["kernels"][0]["estimates"]["least_seconds"], 1)
        self.assertAlmostEqual(seconds / boosted["estimated_timeline"]["seconds"], 875 / 745)

    def test_launches_of_one_kernel_differ_by_their_work(self) -> None:
        self.write_launches("block = 32", "block = 96", "block = 32\ngrid = 15", "block = 32\ngrid = 30", "block = 32")
        self.assertEqual(self.starts(". --device k40"), [[0, 1, 4, 5, 7]])

    def test_an_event_orders_streams(self) -> None:
        self.write_launches('stream = "a"', 'stream = "a"\nrecord = "e"', 'stream = "a"', 'stream = "b"\nwait = "e"')
        self.assertEqual(self.starts("."), [[0, 1, 2], [2]])

    def test_a_grid_includes_its_children_under_any_schedule(self) -> None:
        first, *others = (
            self.profile(f"{SAMPLES}/loop_nest {option}")
            for option in ("--threads 1", "--threads 8", "--schedule-seed 3")
        )
        least = sum(kernel["estimates"]["least_seconds"] for kernel in first["kernels"])
        self.assertAlmostEqual(first["estimated_timeline"]["seconds"] / least, 1, delta=0.25)
        for other in others:
            self.assertEqual(other["estimated_timeline"], first["estimated_timeline"])

    def test_a_long_run_has_a_small_picture(self) -> None:
        self.write_launches(*(f'stream = "s{index % 2 if index < 2000 else index}"' for index in range(2100)))
        table = self.warpemu("run . --profile --profile-html p.html").stderr
        self.assertEqual(len(re.findall(r"^  stream \d+ ", table, re.MULTILINE)), 12)
        self.assertIn("--profile-json has 90 rows more", table)
        self.assertLess(Path("p.html").read_text().count("<rect"), 1400)

    def test_work_beyond_the_limit_is_left_out_and_said_to_be(self) -> None:
        Path("idle.ptx").write_text(".entry idle() { ret; }")
        Path("launch.toml").write_text(f'version = 1\nptx = "idle.ptx"\nlaunch = [{"{}," * 100001}]')
        timeline = self.profile(".")["estimated_timeline"]
        self.assertTrue(timeline["is_cut_short"])
        self.assertEqual(len(timeline["rows"][0]["work"]), 100000)
