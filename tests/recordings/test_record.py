"""`warpemu record`, with the emulator's library in the place of a GPU's driver."""

import os
import resource
import shlex
import signal
import struct
from pathlib import Path

from recording import CLIENT, HERE, KERNELS, OUR_DRIVER, Recording, RecordingTest, words

SAMPLES = HERE.parents[1] / "samples"
SAXPY = shlex.quote(str(SAMPLES / "saxpy"))


class Programs(RecordingTest):
    def test_memory_before_and_after(self):
        recording = self.record("scale")
        self.assertEqual(self.run_result.stdout, "4 7 32 41\n")
        self.assertIn("recorded 2 launches on NVIDIA H100 80GB HBM3 (emulated) to r.wrec", self.run_result.stderr)
        self.assertIn("warpemu", recording.provenance["driver"])
        for launch, moment, values, total in [
            (0, "before", (1, 2, 3, 4), 1000),
            (0, "after", (4, 7, 10, 13), 1004),
            (1, "before", (4, 7, 10, 13), 1004),
            (1, "after", (4, 7, 32, 41), 1006),
        ]:
            expected = {"allocation2": words(*values), "total": words(total), "factor": words(3)}
            self.assertEqual(recording.memory(launch, moment), expected)
        second = recording.launches[1]
        self.assertEqual(recording.contents[second["units"][0]["text"]], (HERE / "kernels.ptx").read_bytes())
        arguments = struct.pack("<QI", recording.region(1, "allocation2")["address"] + 8, 2)
        self.assertEqual((recording.contents[second["arguments"]], second["block"]), (arguments, [2, 1, 1]))
        self.replays("2 agreed")

    def test_pointers_are_followed(self):
        recording = self.record("walk first")
        self.assertEqual(self.run_result.stdout, "4321\n77 0\n")
        sums = [node[8:] for node in recording.memory(0, "after").values()]
        self.assertCountEqual(sums, [words(4001), words(4021), words(4321)])
        self.assertEqual(recording.memory(1, "after"), {"allocation4": words(77, 0)})
        self.replays("2 agreed")

    def test_output_comes_once_and_in_its_place(self):
        recording = self.record("greet", "--twice")
        self.assertEqual(self.run_result.stdout, "launched\nhello\ndone\n")
        self.assertEqual(recording.contents[recording.launches[0]["output"]], b"hello\n")

    def test_twice_marks_what_varies_and_disturbs_nothing(self):
        recording = self.record("scale stamp", "--twice")
        self.assertEqual(self.run_result.stdout, "4 7 32 41\n")
        self.assertEqual(recording.memory(1, "after")["total"], words(1006))
        varying = [[region["name"] for region in each["regions"] if region["varies"]] for each in recording.launches]
        self.assertEqual(varying, [[], [], ["allocation3"]])
        self.replays("3 agreed (1 apart from scheduling)")
        self.assertIn("launch 3 (stamp)", self.warpemu("replay r.wrec --exact", 1).stderr)

    def test_listed_kernels_and_a_cluster_set_on_a_function(self):
        recording = self.record("listed")
        self.assertEqual(recording.kernels(), ["only", "only"])
        self.assertEqual([launch.get("cluster") for launch in recording.launches], [None, [2, 1, 1]])
        self.replays("2 agreed")

    def test_a_filter(self):
        self.assertEqual(self.record("scale walk first", "--kernel first --kernel walk").kernels(), ["walk", "first"])
        self.assertEqual(self.run_result.stdout, "4 7 32 41\n4321\n77 0\n")

    def test_memory_is_stored_once(self):
        self.assertEqual(len(self.record("repeat").launches), 20)
        self.assertLess(Path("r.wrec").stat().st_size, 1.5 * 2**20)
        self.replays("20 agreed")

    def test_a_graph_is_taken_apart(self):
        recording = self.record("graph")
        self.assertEqual(self.run_result.stdout, "22\n")
        results = [recording.memory(launch, "after")["allocation1"] for launch in range(4)]
        self.assertEqual(results, [words(1), words(11), words(12), words(22)])

    def test_launches_that_wait_for_each_other_are_marked(self):
        recording = self.record("handshake scale", "--patience 0.2")
        self.assertEqual(self.run_result.stdout, "0 77\n4 7 32 41\n")
        self.assertIn("may be waiting for other work", recording.launches[0]["reason"])
        self.assertIn("1 of 'first' cannot be replayed: it overlaps", self.run_result.stderr)
        self.replays("2 agreed, 2 skipped")

    def test_a_launch_that_waits_for_the_program_is_recorded(self):
        recording = self.record("gated", "--patience 0.2")
        self.assertEqual(self.run_result.stdout, "7\n")
        self.assertEqual([recording.memory(0, at)["allocation1"] for at in ("before", "after")], [words(5), words(7)])

    def test_a_pointer_into_a_real_gpus_heap_is_marked(self):
        pointer, numbers = self.record("heap").launches
        self.assertIn("device heap", pointer["reason"])
        self.assertEqual(numbers["reason"], "")

    def test_a_fault_is_the_programs_and_can_be_extracted(self):
        recording = self.record("scale fault")
        self.assertEqual(self.run_result.stdout, "4 7 32 41\n700\n")
        self.assertEqual(recording.launches[2]["reason"], "it ended its context with CUDA_ERROR_ILLEGAL_ADDRESS")
        self.replays("2 agreed, 1 skipped")
        self.warpemu("replay r.wrec --extract 3")
        self.assertIn("in kernel 'first'", self.warpemu("run r-3", 1).stderr)

    def test_the_ending_is_the_programs_and_loses_no_launch(self):
        self.assertEqual(self.record("walk fail", status=7).kernels(), ["walk"])
        self.assertEqual(self.record("first die", status=-signal.SIGKILL).kernels(), ["first"])

    def test_children_are_recorded_in_order(self):
        self.warpemu(f"record -o r.wrec --emulator sh -c {shlex.quote(f'{CLIENT} walk; {CLIENT} first')}")
        self.assertEqual(Recording("r.wrec").kernels(), ["walk", "first"])
        self.replays("2 agreed")


class Jobs(RecordingTest):
    def test_a_launch_file_through_the_driver_of_a_gpu(self):
        self.warpemu(f"record {SAXPY} -o r.wrec", env={**os.environ, "WARPEMU_GPU_DRIVER": OUR_DRIVER})
        recording = Recording("r.wrec")
        expected = struct.pack("1000f", *(1 + 2.5 * i for i in range(1000)))
        self.assertEqual(recording.memory(0, "after")["y"], expected)
        self.assertEqual(recording.launches[0]["units"][0]["name"], "saxpy.ptx")
        self.assertIn(expected, [recording.contents[each["bytes"]] for each in recording.results[0]["buffers"]])
        self.replays("1 agreed")

    def test_options_describe_a_job(self):
        job = f"{KERNELS} --kernel scale --block 2 --buffer x=u32:2:iota --args x,7"
        self.prints(f"record --emulator -q -o r.wrec {job} --print x --device a100 --fmad=false", "x = 7 8")
        provenance = Recording("r.wrec").provenance
        self.assertEqual((provenance["device"], provenance["fmad"]), ("a100", False))
        self.assertIn("mismatch in x", self.warpemu(f"record --emulator -o r.wrec {job} --expect x=0", 1).stderr)
        self.assertEqual(Recording("r.wrec").provenance["device"], "h100")

    def test_a_filter(self):
        textures = shlex.quote(str(SAMPLES / "textures"))
        self.warpemu(f"record --emulator -o all.wrec {textures}")
        kernel = Recording("all.wrec").kernels()[-1]
        self.warpemu(f"record --emulator -o r.wrec {textures} --kernel {kernel}")
        self.assertEqual(set(Recording("r.wrec").kernels()), {kernel})
        self.fails(f"record --emulator -o r.wrec {SAXPY} --kernel saxby", "did you mean 'saxpy'")

    def test_a_timeout(self):
        self.warpemu(f"record --emulator -o r.wrec {KERNELS} --kernel endless --timeout 0.2 --patience 0.1", 1)
        self.assertRegex(Recording("r.wrec").launches[0]["reason"], "timeout|TIMEOUT")


class Mistakes(RecordingTest):
    def setUp(self):
        super().setUp()
        Path("r.wrec").write_text("older")
        Path("scratch").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.folder / "scratch")}

    def tearDown(self):
        self.assertEqual(Path("r.wrec").read_text(), "older")
        self.assertEqual(sorted(path.name for path in Path().rglob("*")), ["k.ptx", "r.wrec", "scratch"])

    def test_usage(self):
        self.fails("record", "name a program")
        self.fails("record true", "-o FILE")
        self.fails("record -o r.wrec ./absent", "no such program")
        self.fails("record -o absent/r.wrec true", "absent/r.wrec")
        self.fails(f"record -o k.ptx {SAXPY}", "expected a file to write")
        self.fails("record -o r.wrec ./r.wrec", "would overwrite")
        self.fails("record -o r.wrec --grid 4 true", "--grid is for a PTX file")
        self.fails("record -o r.wrec --patience soon true", "--patience", "'soon'")
        self.fails("record -o r.wrec --emulator k.ptx --kernel axpy", "takes 3 arguments")

    def test_our_own_library_is_no_gpu(self):
        if Path("/dev/nvidiactl").exists():
            self.skipTest("this machine has a GPU")
        self.environment["LD_LIBRARY_PATH"] = f"{Path(OUR_DRIVER).parent}:{Path(OUR_DRIVER).parent}/recorder"
        for subject in ("echo ran", SAXPY):
            result = self.warpemu(f"record -o r.wrec {subject}", 2, env=self.environment)
            self.assertRegex(result.stderr, "needs a GPU.*\n.*'warpemu replay'.*\n$")
            self.assertEqual(result.stdout, "")

    def test_no_launch(self):
        result = self.warpemu(f"record -o r.wrec --emulator --kernel other {CLIENT} walk", 1, env=self.environment)
        self.assertIn("no launch of the kernels named", result.stderr)

    def test_a_full_disk_stops_only_the_recorder(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        line = f"record -o r.wrec --emulator {CLIENT} repeat walk"
        result = self.warpemu(line, 2, env=self.environment, preexec_fn=limit)
        self.assertEqual(result.stdout, "4321\n")
        self.assertIn("is left as it was", result.stderr)
