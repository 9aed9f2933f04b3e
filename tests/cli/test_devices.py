"""Devices: the list, files of one's own, and the options that change one."""

import re
import shutil
from pathlib import Path

from harness import AXPY, ProgramTest

FILES = Path(__file__).with_name("devices").absolute()
IDLE = f"run {FILES}/machine.ptx --kernel idle"
COUNT = f"run {FILES}/machine.ptx --kernel count_multiprocessors --buffer n=u32:1 --args n --print n"


class Listing(ProgramTest):
    def test_all(self) -> None:
        listing = self.warpemu("devices").stdout
        self.assertRegex(listing, r"\nh100 \(default\) .* sm_90 +132 ")
        for name in "m2090 k10 k20 k20x k40 m40 p100 v100 t4 a100".split():
            self.assertIn(f"\n{name} ", listing)
        self.fails("devices h10", "did you mean 'h100'?")

    def test_side_by_side_has_the_published_figures(self) -> None:
        lines = self.warpemu("devices m2090 k10 k20 k20x k40").stdout.splitlines()
        rows = {label: cells for label, *cells in (re.split(r"  +", line.strip()) for line in lines)}
        for label, cells in {
            "Target": "sm_20|sm_30|sm_35|sm_35|sm_35",
            "Multiprocessors (SMs)": "16|8|13|14|15",
            "Lanes, f32": "32|192|192|192|192",
            "Clock levels, MHz": "1300|745|706|732|745, 810, 875",
            "Registers a thread": "63|63|255|255|255",
            "Width of a bank": "32 bits|64 bits|64 bits|64 bits|64 bits",
            "Read-only cache": "none|none|48 KiB|48 KiB|48 KiB",
            "L2": "768 KiB|768 KiB|1280 KiB|1536 KiB|1536 KiB",
            "L2, bytes a cycle": "384|512|1024|1024|1024",
            "Cycles an atomic, one address": "9|1|1|1|1",
            "Atomics a cycle, distinct": "24|64|64|64|64",
            "Memory": "6 GiB|4 GiB|5 GiB|6 GiB|12 GiB",
            "Bandwidth": "177 GB/s|160 GB/s|208 GB/s|250 GB/s|288 GB/s",
            "Work queues": "1|1|32|32|32",
            "Concurrent grids": "16|16|32|32|32",
            "Shuffles": "no|yes|yes|yes|yes",
            "Nested launches": "no|no|yes|yes|yes",
        }.items():
            self.assertEqual(rows[label], cells.split("|"), label)


class Features(ProgramTest):
    def test_kepler_has_the_shuffle_that_fermi_lacks(self) -> None:
        scan = f"run {FILES}/scan_steps.ptx --block 8 --buffer x=u32:3,8,2,6,3,9,1,4 --buffer s=u32:24 --args x,s"
        steps = ["3 11 10 8 9 12 10 5", "3 11 13 19 19 20 19 17", "3 11 13 19 22 31 32 36"]
        self.prints(f"{scan} --print s --device k10", "s = " + " ".join(steps))
        self.fails(f"{scan} --device m2090", "newer than the device")


class Options(ProgramTest):
    def test_fewer_multiprocessors(self) -> None:
        self.prints(f"{COUNT} --device k40", "n = 15")
        self.prints(f"{COUNT} --device k40 --sms 2", "n = 2")
        self.warpemu(f"{IDLE} --device k40 --sms 2 --cooperative --grid 32")
        self.fails(f"{IDLE} --device k40 --sms 2 --cooperative --grid 33", "holds 32")
        self.warpemu(f"{IDLE} --sms 1 --grid 16 --cluster 8")
        self.fails(f"{IDLE} --device k40 --sms 16", "the k40 has 15 multiprocessors")
        self.fails(f"{IDLE} --sms -1", "--sms")

    def test_clock_levels(self) -> None:
        self.warpemu(f"{IDLE} --clock 875 --device k40")
        self.fails(f"{IDLE} --clock 900 --device k40", "745, 810, 875")
        self.fails("exec --clock 900 true", "no clock level of 900 MHz")


class Files(ProgramTest):
    def test_a_printed_device_reads_back_the_same(self) -> None:
        for name in re.findall(r"^([a-z]\w+) ", self.warpemu("devices").stdout, re.MULTILINE):
            Path("mine.toml").write_text(self.warpemu(f"devices --print {name}").stdout)
            self.assertEqual(self.warpemu("devices mine.toml").stdout, self.warpemu(f"devices {name}").stdout)

    def test_version_1_still_loads(self) -> None:
        self.prints(f"{COUNT} --device {FILES}/version_1.toml", "n = 12")

    def test_a_base_gives_the_rest_and_the_file_the_name(self) -> None:
        Path("small").write_text('version = 1\nbase = "k20"\nmultiprocessors = 3\n[host]\nwork_queues = 2\n')
        table = self.warpemu("devices k20 ./small").stdout
        for row in ("Device +k20 +small", "Work queues +32 +2", "L2 +1280 KiB +1280 KiB"):
            self.assertRegex(table, row + "\n")
        self.prints(f"{COUNT} --device ./small", "n = 3")

    def test_however_it_was_saved(self) -> None:
        text = 'version = 1\r\nbase = "k20"\r\nproduct = "Über \\"GPU\\""\r\nmultiprocessors = 5'
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1"):
            Path("MINE.TOML").write_bytes(text.encode(encoding))
            self.prints(f"{COUNT} --device MINE.TOML", "n = 5")
            self.assertIn('product = "Über \\"GPU\\""', self.warpemu("devices --print MINE.TOML").stdout)

    def test_it_is_found_beside_a_launch_file_and_from_any_folder_of_a_program(self) -> None:
        Path("job").mkdir()
        shutil.copy(FILES / "version_1.toml", "job/gpu.toml")
        Path("job/launch.toml").write_text(
            f'version = 1\nptx = "{FILES}/machine.ptx"\nprint = ["n"]\noptions.device = "gpu.toml"\n'
            'buffers.n = "u32:1"\nlaunch = [{ kernel = "count_multiprocessors", args = ["n"] }]\n'
        )
        self.prints("run job", "n = 12")
        self.assertIn(
            f"WARPEMU_DEVICE={Path.cwd()}/job/gpu.toml\n", self.warpemu("env --plain --device job/gpu.toml").stdout
        )

    def test_mistakes_are_named(self) -> None:
        start = 'version = 1\nbase = "k40"\n'
        for text, *parts in [
            ("", "starts with version = 1"),
            ("version = 2", "bad.toml:1:", "version 1 only"),
            ("version = 1", "'name' is missing", "base ="),
            ('version = 1\nbase = "k41"', "bad.toml:2:", "unknown device 'k41'"),
            (start + "multiprocesors = 3", "bad.toml:3:", "did you mean 'multiprocessors'?"),
            (start + "multiprocessors = 0", "bad.toml:3:", "from 1 to 1024"),
            (start + "multiprocessors = 2.5", "whole number"),
            (start + "multiprocessors = 4294967297", "from 1 to 1024"),
            (start + "multiprocessors = true", "whole number"),
            (start + "multiprocessors = ", "bad.toml:3:"),
            (start + "f32_lanes = 8", "belongs in [units]"),
            (start + "[units]\nmultiprocessors = 8", "bad.toml:4:", "before the first section"),
            (start + "units = 8", "as a section"),
            (start + "max_block = [1, 2]", "a list of 3 numbers"),
            (start + "memory.ecc_percent = nan", "from 0 to 50"),
            (start + 'name = "a\\u001b[2J"', "one line"),
            (start + "architecture = 36", "one of 20, 21"),
            (start + "max_shared_bytes_per_block = 65536", "does not fit"),
            (start + "a." * 200000 + "a = 1", "bad.toml:3:", "too many parts"),
            (start + "#" * (1 << 20), "over the limit of 1 MiB"),
        ]:
            with self.subTest(text[:80]):
                Path("bad.toml").write_text(text)
                self.fails(f"{IDLE} --device bad.toml", *parts)
        self.fails("devices none.toml", "cannot read 'none.toml'")
        self.fails("devices --print", "needs one device")

    def test_dots_in_strings_and_comments_are_no_parts_of_keys(self) -> None:
        dots = "." * 40
        for product in (f'"\\"{dots}"', f"'{dots}\\'", f'"""{dots}""""', f"'''{dots}'''"):
            Path("dots.toml").write_text(
                f"version = 1 # {dots}'\nproduct = {product} # {dots}\nbase = 'k40'\nname = '{dots}'"
            )
            self.warpemu("devices dots.toml")

    def test_each_number_at_each_end_of_its_range_runs_or_is_refused(self) -> None:
        section, ran = "", 0
        for line in self.warpemu("devices --print h100").stdout.splitlines()[1:]:
            if line.startswith("["):
                section = line
            if not (key := re.match(r"(\w+) = \d", line)):
                continue
            start = f'version = 1\nbase = "h100"\n{section}\n{key[1]} = '
            Path("edge.toml").write_text(start + "-1")
            for value in re.findall(r"from (\d+) to (\d+)", self.warpemu("devices edge.toml", 2).stderr)[0]:
                Path("edge.toml").write_text(start + value)
                try:
                    self.warpemu(f"{AXPY} --args 2,x,y --expect y=1,3,5,7 --device edge.toml")
                    self.warpemu("occupancy k.ptx --kernel axpy --grid 7 --device edge.toml")
                    ran += 1
                except AssertionError as failure:
                    self.assertRegex(str(failure), r"^2 != 0 [\s\S]*error: ")
        self.assertGreater(ran, 70)
