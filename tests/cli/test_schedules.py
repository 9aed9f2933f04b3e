"""--schedules and --poison."""

import re
from pathlib import Path

from harness import AXPY, PYTHON, ProgramTest

KERNELS = """
.version 8.0
.target sm_90
.address_size 64
.entry last_wins(.param .u64 out) {
    .reg .u32 block; .reg .u64 a;
    ld.param.u64 a, [out];
    mov.u32 block, %ctaid.x;
    st.global.u32 [a], block;
}
.entry fresh_shared(.param .u64 out) {
    .shared .u32 word;
    .reg .u32 v; .reg .u64 a;
    ld.param.u64 a, [out];
    ld.shared.u32 v, [word];
    st.global.u32 [a], v;
}
"""
FRESH_GLOBAL = """
import ctypes as c
cuda = c.CDLL("libcuda.so.1")
context, memory, word = c.c_void_p(), c.c_uint64(), c.c_uint32()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuMemAlloc_v2(c.byref(memory), c.c_size_t(4))
assert cuda.cuMemcpyDtoH_v2(c.byref(word), memory, c.c_size_t(4)) == 0
print(hex(word.value))
"""
RUN = "run s.ptx --buffer out=u32:1 --args out"


class Schedules(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        Path("s.ptx").write_text(KERNELS)

    def test_a_sound_job_prints_and_saves_once(self) -> None:
        Path("y.txt").write_text("1 1 1 1")
        job = AXPY.replace("y=f32:4:1", "y=f32:y.txt") + " --args 2,x,y --print y"
        usual = self.warpemu(job).stdout
        result = self.warpemu(job + " --save y=y.txt --schedules 3")
        self.assertEqual(result.stdout, usual)
        self.assertIn("the same under 3 seeds", result.stderr)
        self.assertEqual(Path("y.txt").read_text().split(), usual.split()[2:])

    def test_the_seed_that_is_named_shows_the_difference(self) -> None:
        job = f"{RUN} --kernel last_wins --grid 64 --block 1 --threads 1"
        named = re.search(
            r"'out' ends with other values\nnote: .* use (.*)", self.warpemu(f"{job} --schedules 8", 1).stderr
        )
        assert named
        self.assertNotEqual(
            self.warpemu(f"{job} --print out {named[1]}").stdout, self.warpemu(f"{job} --print out").stdout
        )

    def test_shared_memory_is_poisoned(self) -> None:
        self.prints(f"{RUN} --kernel fresh_shared --print out --poison", "out = 4294967295")
        result = self.warpemu(f"{RUN} --kernel fresh_shared --print out --schedules 1", 1)
        self.assertEqual(result.stdout, "out = 0\n")
        self.assertIn("under seed 1, line 1 of the output is", result.stderr)

    def test_a_programs_allocations_are_poisoned(self) -> None:
        Path("p.py").write_text(FRESH_GLOBAL)
        result = self.warpemu(f"exec --schedules 2 {PYTHON} p.py", 1)
        self.assertEqual(result.stdout, "0x0\n")
        self.assertIn("is '0x7f7f7f7f', not '0x0'", result.stderr)

    def test_each_run_reads_the_same_file_and_the_status_is_kept(self) -> None:
        Path("input").write_text("text\n")
        with open("input") as file:
            result = self.warpemu("exec --schedules 2 sh -c 'cat; exit 7'", 7, stdin=file)
        self.assertEqual(result.stdout, "text\n")
        self.assertIn("the same under 2 seeds", result.stderr)

    def test_a_bad_count_is_refused(self) -> None:
        for count in ("0", "x", "1000001"):
            self.fails(f"{RUN} --kernel last_wins --schedules {count}", "--schedules: expected a number of runs")
