"""`warpemu diff`: its sides, its tolerances and its report."""

import os
import shutil
from pathlib import Path

from harness import PROGRAM
from planting import FIRST_LINE, SAMPLES, PlantingTest, job

STORE = "st.global.u32 [%y], %r2;"
STORE_FLOAT = "st.global.f32 [%y], %f2;"


class Agreement(PlantingTest):
    def test_every_sample_runs_through_a_driver_as_it_does_directly(self):
        for launch_file in sorted(SAMPLES.glob("*/launch.toml")):
            with self.subTest(launch_file.parent.name):
                result = self.warpemu(f"diff {launch_file}")
                self.assertRegex(result.stderr, "emulator and GPU (agree|both end in)")
                self.assertEqual(result.stdout, "")
        self.assertEqual(os.listdir(), ["k.ptx"])

    def test_sides_that_need_no_gpu(self):
        del os.environ["WARPEMU_GPU_DRIVER"]
        for side, names in (
            ("jit", "interpreter and jit"),
            ("interpreter", "jit and interpreter"),
            ("a100", "h100 and a100"),
            ("seed=7", "emulator and seed=7"),
            ("cpu=baseline --against max-regs=16", "emulator and cpu=baseline, max-regs=16"),
        ):
            errors = self.warpemu(f"diff {SAMPLES}/saxpy --against {side}").stderr
            self.assertEqual(errors, f"{names} agree on 2 buffers (2000 elements)\n")

    def test_pointers_in_buffers_compare_equal(self):
        self.write("st.global.u64 [%y], %x;")
        self.warpemu("diff a.ptx --buffer x=u64:1 --buffer y=u64:1 --args x,y")

    def test_our_side_does_what_the_options_ask(self):
        self.write("add.u32 %r2, %r1, 5;", STORE)
        self.prints(f"{job()} --print y[0:3] --expect y=iota:5 --save y=y.txt", "y[0:3] = 5 6 7")
        self.assertEqual(Path("y.txt").read_text().split()[-1], "132")
        self.differs(f"{job()} --expect y=iota:6", "mismatch in y", "agree")
        self.assertEqual(self.warpemu(f"{job()} -q").stderr, "")


class Differences(PlantingTest):
    def test_the_first_and_the_worst_element_and_their_writers(self):
        self.write("max.u32 %r2, %r1, 70;", "min.u32 %r2, %r2, 100;", STORE)
        self.plant("min.u32 %r2, %r2, 100=mov.u32 %r2, %r2")
        self.assertEqual(
            self.differs(job()),
            f"""warpemu: error: y differs in 27 of 128 elements
  first: y[101]: off by 1
    GPU:      101 (0x00000065)
    emulator: 100 (0x00000064)
      written by block (1,0,0), thread (37,0,0) of kernel 'test'
      at a.ptx:{FIRST_LINE + 2}:1: st.global.u32 [%y], %r2
  worst: y[127]: off by 27
    GPU:      127 (0x0000007f)
    emulator: 100 (0x00000064)
      written by block (1,0,0), thread (63,0,0) of kernel 'test'
      at a.ptx:{FIRST_LINE + 2}:1: st.global.u32 [%y], %r2
--locate finds the first instruction that differs
""",
        )

    def test_two_files_each_have_their_writer(self):
        self.write("ret;")
        self.write("red.global.add.u32 [%y], 2;", name="b.ptx")
        self.differs(f"{job()} --against b.ptx", "128 of 128", "no thread wrote it", f"at b.ptx:{FIRST_LINE}:1: red.")

    def test_zeros_and_nans_differ_by_their_bits_unless_there_is_a_tolerance(self):
        self.write("mov.f32 %f2, %f1;", STORE_FLOAT)
        self.write("xor.b32 %f2, %f1, 0x80000000;", STORE_FLOAT, name="b.ptx")
        for value in ("0", "nan"):
            line = f"{job('f32', x=value)} --against b.ptx"
            self.differs(line, "y differs in 128")
            self.warpemu(f"{line} --ulps 0")

    def test_tolerances_by_buffer(self):
        self.write("mov.f32 %f2, %f1;", STORE_FLOAT)
        self.write("add.u32 %r2, %r1, 2;", STORE, name="b.ptx")
        line = f"{job('f32', x='1')} --against b.ptx"
        for tolerance in ("--ulps 2", "--ulps y=2", "--atol 2.4e-7", "--rtol y=2.4e-7"):
            self.warpemu(f"{line} {tolerance}")
        for tolerance in ("--ulps 1", "--ulps x=2", "--atol 2.3e-7", "--rtol y=2.3e-7"):
            self.differs(f"{line} {tolerance}", "(2 ulps)", "1.0000002 (0x3f800002)")
        self.fails(f"{line} --ulps z=2", "unknown buffer 'z'")

    def test_faults(self):
        self.write("st.global.u32 [%y], %r1;")
        self.plant("[%y]=[%y+2]")
        self.differs(job(), "end differently", "GPU: CUDA_ERROR_MISALIGNED_ADDRESS", "emulator: no fault")
        self.write("trap;")
        self.differs(job(), "both end in CUDA_ERROR_LAUNCH_FAILED", f"a.ptx:{FIRST_LINE}:1")

    def test_what_kernels_print(self):
        shutil.copytree(SAMPLES / "hello", "hello")
        self.plant("%tid.x=%ntid.x")
        self.differs("diff hello", "mismatch in the output")

    def test_a_recording(self):
        self.write("add.u32 %r2, %r1, 5;", STORE)
        self.plant("%r1, 5=%r1, 6")
        self.warpemu(job().replace("diff", "record -o a.wrec"))
        del os.environ["WARPEMU_GPU_DRIVER"]
        self.differs(f"{job()} --against a.wrec", "recording: 6 (0x00000006)", "emulator:  5 (0x00000005)")
        self.write("add.u32 %r2, %r1, 6;", STORE)
        self.warpemu(f"{job()} --against a.wrec")
        self.fails(f"{job(grid=1)} --against a.wrec", "another job", "512 bytes there, and 256 here")
        self.fails(f"{job()} --against a.wrec --locate", "a recording cannot")


class BadInput(PlantingTest):
    def test_unknown_sides(self):
        for side, *parts in (
            ("jti", "did you mean 'jit'?"),
            ("cuda", "expected gpu, jit"),
            ("seed=x", "expected a whole number"),
            ("fmda=false", "did you mean 'fmad'?"),
            ("missing.ptx", "missing.ptx", "No such file"),
            ("missing.wrec", "missing.wrec", "No such file"),
            ("gpu --against jit", "not a GPU"),
        ):
            with self.subTest(side):
                self.fails(f"diff {SAMPLES}/saxpy --against {side}", *parts)

    def test_our_own_library_is_no_gpu(self):
        if Path("/dev/nvidiactl").exists():
            self.skipTest("there is a GPU")
        del os.environ["WARPEMU_GPU_DRIVER"]
        for command in (f"diff {SAMPLES}/saxpy", "fuzz"):
            self.fails(f"exec {PROGRAM} {command}", "needs a GPU", "warpemu replay")
