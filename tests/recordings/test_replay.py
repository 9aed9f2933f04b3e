"""`warpemu replay`, on recordings with planted differences and damage."""

import json
import os
import random
import shlex
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from harness import command_of, small_disk
from recording import HEADER, Recording, RecordingTest, record, words


def cases_in(report):
    return {case.get("name"): [child.tag for child in case] for case in ElementTree.parse(report).iter("testcase")}


class PlantedDifferences(RecordingTest):
    def differs(self, recording, *parts):
        recording.save("planted.wrec")
        errors = self.warpemu("replay planted.wrec", 1).stderr
        for part in parts:
            self.assertIn(part, errors)

    def test_one_bit_of_memory(self):
        recording = self.record("scale")
        recording.plant(1, "allocation2", 3, 40)
        self.differs(
            recording,
            "launch 2 (scale): it differs from the recording in allocation2\n",
            "1 of 4 32-bit words differs",
            "word 3 is 0x00000029 (41), recorded 0x00000028 (40)",
            "--extract 2",
        )
        self.warpemu("replay planted.wrec --extract 2 --to case")
        self.assertIn("allocation2[3] is 0x00000029, expected 0x00000028", self.warpemu("run case", 1).stderr)

    def test_a_variable(self):
        recording = self.record("scale")
        recording.plant(0, "total", 0, 1003)
        self.differs(recording, "launch 1 (scale): it differs from the recording in total\n")

    def test_an_instruction(self):
        recording = self.record("walk")
        unit = recording.launches[0]["units"][0]
        unit["text"] = recording.add(recording.contents[unit["text"]].replace(b"add.u32 %sum", b"sub.u32 %sum"))
        self.differs(recording, "(3999), recorded 0x00000fa1 (4001)")

    def test_output(self):
        recording = self.record("greet")
        recording.launches[0]["output"] = recording.add(b"hullo\n")
        self.differs(recording, "in its output", "'hullo'")

    def test_a_fault(self):
        recording = self.record("walk")
        del recording.launches[0]["regions"][0]
        self.differs(recording, "it faults on the emulator", "in kernel 'walk'")

    def test_another_order_of_atomics_passes_but_hides_nothing_else(self):
        recording = self.record("queue")
        recording.plant(0, "allocation1", 2, *reversed(range(64)))
        recording.save("r.wrec")
        self.replays("1 agreed (1 apart from scheduling)")
        self.warpemu("replay r.wrec --exact", 1)
        recording.plant(0, "allocation1", 1, 6)
        self.differs(recording, "word 1 is 0x00000005 (5), recorded 0x00000006 (6)")

    def test_races_hide_nothing_between_them(self):
        recording = self.record("sandwich")
        recording.plant(0, "allocation1", 0, 1000, 1001, 1000)
        self.differs(recording, "word 1 is 0x00000005 (5), recorded 0x000003e9 (1001)")

    def test_memory_that_is_written_from_its_end(self):
        recording = self.record("backwards")
        self.warpemu("replay r.wrec --extract 1")
        self.assertIn("as expected", self.warpemu("run r-1").stderr)
        recording.plant(0, "allocation1", 1023, 8)
        self.differs(recording, "word 1023 is 0x00000009 (9), recorded 0x00000008 (8)")


class Reports(RecordingTest):
    def test_junit(self):
        recording = self.record("scale walk")
        recording.plant(1, "total", 0, 0)
        recording.launches[2]["reason"] = 'a <b> & "c" \x01 \uffff é'
        recording.save("<a&b>\udcff.wrec")
        Path("broken.wrec").write_bytes(HEADER)
        line = "replay broken.wrec '<a&b>\udcff.wrec' --junit report.xml"
        self.assertEqual(subprocess.run(command_of(line), capture_output=True).returncode, 2)
        root = ElementTree.parse("report.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "errors", "skipped")], ["4", "1", "1", "1"])
        self.assertEqual([suite.get("name") for suite in root], ["broken.wrec", "<a&b>ÿ.wrec"])
        self.assertEqual(list(cases_in("report.xml").values()), [["error"], [], ["failure"], ["skipped"]])
        self.assertEqual(next(root.iter("skipped")).get("message"), 'a <b> & "c" \\x01 ? é')
        self.assertIn("word 0 is 0x000003ee", next(root.iter("failure")).text)

    def test_shards_take_each_launch_once(self):
        self.record("graph walk").save("second.wrec")
        shards = []
        for shard in (1, 2, 3):
            self.warpemu(f"replay r.wrec second.wrec --shard {shard}/3 --junit report.xml")
            cases = ElementTree.parse("report.xml").iter("testcase")
            shards.append([f"{case.get('classname')[0]}{case.get('name').split()[1]}" for case in cases])
        self.assertEqual(shards, [["r1", "r4", "s2", "s5"], ["r2", "r5", "s3"], ["r3", "s1", "s4"]])
        self.replays("0 agreed", "r.wrec --shard 9/9")

    def test_listing_and_choosing(self):
        self.record("scale walk")
        self.assertIn("3  walk: grid 1,1,1, block 1,1,1, 36 bytes", self.warpemu("replay r.wrec --list").stdout)
        self.replays("2 agreed", "r.wrec --kernel scale")
        self.assertIn("did you mean 'walk'", self.warpemu("replay r.wrec --kernel wolk", 2).stderr)

    def test_usage(self):
        self.record("walk")
        self.fails("replay", "name a recording")
        for shard in ("0/2", "3/2", "1/0", "2", "a/b", "-1/2"):
            self.fails(f"replay r.wrec --shard={shard}", "I from 1 to N")
        self.fails("replay r.wrec --junit r.wrec", "would overwrite")
        self.fails("replay r.wrec --junit absent/r.xml", "absent/r.xml")
        self.fails("replay r.wrec --extract 2", "from 1 to 1")
        self.fails("replay r.wrec --extract 1 --to .", "exists already")
        self.fails("replay r.wrec --to case", "--extract")
        self.replays("1 agreed")


class Extraction(RecordingTest):
    def check_all(self, file):
        for number, launch in enumerate(Recording(file).launches, 1):
            if launch["reason"] or any(region["varies"] for region in launch["regions"]):
                continue
            with self.subTest(file=file, launch=number):
                self.warpemu(f"replay {shlex.quote(str(file))} --extract {number}")
                self.assertIn("as expected", self.warpemu(f"run {Path(file).stem}-{number}").stderr)

    def test_each_kind_of_launch_runs_as_recorded(self):
        self.record("scale walk first greet")
        self.check_all("r.wrec")
        self.assertIn('args = ["allocation2+2", 2]', Path("r-2/launch.toml").read_text())
        self.assertEqual(Path("r-3/launch.toml").read_text().count("address = "), 2)

    def test_a_buffer_that_may_lie_anywhere_leaves_room_for_one_that_may_not(self):
        self.record("walk")
        self.warpemu("replay r.wrec --extract 1")
        text = Path("r-1/launch.toml").read_text()
        spares = "".join(f'spare{number} = "u32:1"\n' for number in range(8))
        Path("r-1/launch.toml").write_text(text.replace("[buffers]\n", f"[buffers]\n{spares}"))
        self.assertIn("as expected", self.warpemu("run r-1").stderr)

    def test_a_full_disk_leaves_no_part_of_a_folder_or_a_report(self):
        self.record("walk")
        Path("empty").mkdir()
        for option in ("--extract 1 --to new/case", "--extract 1 --to empty/", "--junit report.xml"):
            self.assertIn("cannot write", self.warpemu(f"replay r.wrec {option}", 2, **small_disk(100)).stderr)
            self.assertEqual(sorted(map(str, Path().rglob("*"))), ["empty", "k.ptx", "r.wrec"])

    def test_names_stay_in_the_folder(self):
        recording = self.record("walk")
        for region, name in zip(recording.launches[0]["regions"], ("../outside", 'x"\n[save]', "nan")):
            region["name"] = name
        recording.launches[0]["units"][0]["name"] = "../outside.ptx"
        recording.save("r.wrec")
        self.check_all("r.wrec")
        self.assertEqual(sorted(path.name for path in Path().iterdir()), ["k.ptx", "r-1", "r.wrec"])


class Damage(RecordingTest):
    def replay_all(self, files):
        """Gives the outcome of each."""
        for number, data in enumerate(files):
            Path(f"{number}.wrec").write_bytes(data)
        self.warpemu(f"replay {' '.join(f'{number}.wrec' for number in range(len(files)))} --junit report.xml", 2)
        return list(ElementTree.parse("report.xml").getroot())

    def test_what_is_no_recording(self):
        self.record("walk")
        good = Path("r.wrec").read_bytes()
        for data, cause in [
            (b"", "it is empty"),
            (good + b"\0", "something follows its end"),
            (good.replace(b"\r\n", b"\n"), "copied as text"),
            (HEADER[:-4] + struct.pack("<I", 2) + good.removeprefix(HEADER), "version 2"),
        ]:
            Path("bad.wrec").write_bytes(data)
            self.fails("replay bad.wrec", "'bad.wrec'", cause)
        self.fails("replay k.ptx", "is no recording")
        self.fails("replay absent.wrec", "No such file")
        self.fails("replay .", "Is a directory")

    def test_every_cut(self):
        self.record("walk")
        good = Path("r.wrec").read_bytes()
        for suite in self.replay_all([good[:size] for size in range(1, len(good))]):
            self.assertIn("is damaged: it is cut short", next(suite.iter("error")).get("message"))

    def test_a_changed_bit_is_refused_or_changes_nothing(self):
        self.record("walk")
        good, generator = Path("r.wrec").read_bytes(), random.Random(1)
        files = [bytearray(good) for _ in good]
        for offset, data in enumerate(files):
            data[offset] ^= 1 << generator.randrange(8)
        suites = self.replay_all(files)
        self.assertEqual(
            {(suite.get("tests"), suite.get("failures"), suite.get("skipped")) for suite in suites}, {("1", "0", "0")}
        )
        # zstd has a few bits that mean nothing.
        self.assertGreater(sum(suite.get("errors") == "1" for suite in suites), 0.97 * len(good))

    def test_small_files_that_unpack_to_too_much(self):
        start = HEADER + record(b"P", b'{"card":"","driver":"","device":"h100","fmad":true}')
        for records, cause in [
            (record(b"L", b"[" * (8 << 20)), "over 1000 times the size of the file"),
            (record(b"L", b"[" * (1 << 20)) + bytes(2000), "parse_error"),
            (record(b"B", bytes((64 << 20) + 4)), "over the limit of 64 MiB"),
            (record(b"C", bytes((1 << 20) + 1)), "over the limit of 1 MiB"),
            (record(b"C", bytes(1 << 20)) + record(b"B", words(0) * ((256 << 10) + 1)), "more memory than any device"),
        ]:
            Path("bad.wrec").write_bytes(start + records)
            self.fails("replay bad.wrec", "'bad.wrec'", cause)

    def test_more_memory_than_the_host_has(self):
        recording = self.record("walk")
        launch = recording.launches.pop()
        number = recording.add(bytes(1 << 20))
        recording.save("r.wrec")
        host_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") >> 20
        launch["regions"] = [{**launch["regions"][0], "before": number + 1, "after": number + 1}] * (
            host_mib // 1024 + 1
        )
        start = Path("r.wrec").read_bytes()[: -len(record(b"E", struct.pack("<4Q", number + 1, number + 1, 0, 0)))]
        more = record(b"B", words(number) * 1024) + record(b"L", json.dumps(launch).encode())
        Path("r.wrec").write_bytes(start + more + record(b"E", struct.pack("<4Q", number + 1, number + 2, 1, 0)))
        self.assertIn(f"of memory at once, and this host has {host_mib}", self.warpemu("replay r.wrec", 1).stderr)

    def test_nonsense_in_sound_records(self):
        self.record("scale")
        for where, key, value, cause in [
            ("launch", "arguments", 999, "bytes that it does not have"),
            ("launch", "arguments", None, "arguments do not fit"),
            ("launch", "grid", "wide", "is damaged"),
            ("launch", "grid", [1e60, 1, 1], "1e+60 is no integer"),
            ("launch", "shared_bytes", 0.5, "0.5 is no integer"),
            ("launch", "block", [0, 0, 0], "cannot run it"),
            ("launch", "units", [], "no PTX"),
            ("launch", "kernel", "absent", "does not define 'absent'"),
            ("total", "address", 2**63, "cannot lie at"),
            ("total", "name", "greeting", "no variable 'greeting' of the recorded size"),
            ("total", "after", 0, "is missing"),
            ("total", "kind", "cloud", "is damaged"),
            ("provenance", "device", "k.toml", "which this warpemu lacks"),
        ]:
            with self.subTest(key=key, value=value):
                recording = Recording("r.wrec")
                parts = {"launch": recording.launches[0], "provenance": recording.provenance}
                (parts.get(where) or recording.region(0, where))[key] = value
                recording.save("bad.wrec")
                result = subprocess.run(command_of("replay bad.wrec"), capture_output=True, text=True)
                self.assertIn(result.returncode, (1, 2))
                self.assertIn(cause, result.stderr)
