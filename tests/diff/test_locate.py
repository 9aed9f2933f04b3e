"""`warpemu diff --locate` names the instruction at which a difference was planted."""

import struct
from pathlib import Path

from planting import FIRST_LINE, SAMPLES, PlantingTest, job

STORE = "st.global.u32 [%y], %r2;"
STORE_FLOAT = "st.global.f32 [%y], %f2;"
FOUND = "note: the first instruction that differs"


class Locating(PlantingTest):
    def locates(self, line, offset, *parts):
        """Returns what follows the instruction's place."""
        place = f"a.ptx:{FIRST_LINE + offset}:1: {FOUND}"
        errors = self.differs(f"{line} --locate", place, *parts)
        self.assertNotIn("with probes", errors)
        return errors.partition(place)[2]

    def test_the_instruction_its_thread_and_its_operands(self):
        self.write("sub.s32 %r3, 100, %r1;", "abs.s32 %r2, %r3;", "mul.lo.u32 %r2, %r2, 3;", STORE)
        self.plant("abs.s32=mov.s32")
        self.assertEqual(
            self.locates(f"{job()} --threads 1", 1),
            """
    abs.s32 %r2, %r3
  in kernel 'test', block (1,0,0), thread (37,0,0)
  both have
    %r3 = -1 (0xffffffff)
  GPU gives
    %r2 = -1 (0xffffffff)
  emulator gives
    %r2 = 1 (0x00000001)
""",
        )

    def test_a_cause_in_another_thread_comes_before_its_effect(self):
        # Only the last thread works, and for long. All others read its result after very few steps of their own.
        self.write(
            "setp.ne.u32 %p1, %t, 63; mov.u32 %r3, 0; @%p1 bra DONE;",
            "AGAIN: add.u32 %r3, %r3, 1; sub.s32 %r4, 700, %r3;",
            "abs.s32 %r4, %r4;",
            "setp.lt.u32 %p2, %r3, 900; @%p2 bra AGAIN; st.shared.u32 [tile], %r4;",
            "DONE: bar.sync 0; ld.shared.u32 %r2, [tile];",
            STORE,
        )
        self.plant("abs.s32=mov.s32")
        self.locates(job(), 2, "thread (63,0,0)", "%r4 = -1 (")

    def test_a_job_with_far_more_values_than_the_log_holds(self):
        self.write(
            "mov.u32 %r2, %r1; mov.u32 %r3, 300;",
            "AGAIN: sub.s32 %r3, %r3, 1; sub.s32 %r4, %r3, 250;",
            "abs.s32 %r4, %r4;",
            "mad.lo.u32 %r2, %r2, 3, %r4; setp.gt.s32 %p1, %r3, 0; @%p1 bra AGAIN;",
            STORE,
        )
        self.plant("abs.s32=mov.s32")
        self.locates(job(grid=48), 2, "both have\n    %r4 = -1 (")

    def test_in_a_function_and_under_a_guard(self):
        self.write(
            "call (%r2), bits, (%r1); call (%r2), bits, (%r2);",
            STORE,
            functions=".func (.reg .b32 n) bits(.reg .b32 v) { .reg .pred p; mov.b32 n, 77;"
            " setp.eq.u32 p, v, 77; @p popc.b32 n, v; ret; }",
        )
        self.plant("popc.b32=clz.b32")
        self.differs(f"{job()} --locate", "@p popc.b32 n, v", "in function 'bits'", "v = 77 (", "n = 25 (", "n = 4 (")

    def test_a_branch_is_found_at_its_condition(self):
        self.write("setp.lt.u32 %p1, %r1, 9;", "@%p1 ret;", "mov.u32 %r2, 1;", STORE)
        self.plant("setp.lt=setp.le")
        self.locates(job(), 0, "thread (9,0,0)", "GPU gives\n    %p1 = true", "emulator gives\n    %p1 = false")

    def test_the_launch_is_named(self):
        self.write("sub.s32 %r2, %r1, 4;", "abs.s32 %r2, %r2;", "st.global.u32 [%x], %r2;")
        Path("launch.toml").write_text(
            'version = 1\nptx = "a.ptx"\n[buffers]\nx = "u32:1:9"\n' + '[[launch]]\nargs = ["x", "x"]\n' * 5
        )
        self.plant("abs.s32=mov.s32")
        self.locates("diff launch.toml", 1, "thread (0,0,0), launch 3", "%r2 = -3 (")

    def test_two_files(self):
        self.write("add.u32 %r2, %r1, 1;", "shl.b32 %r2, %r2, 2;", "xor.b32 %r2, %r2, 8;", STORE)
        self.write("add.u32 %r2, %r1, 1;", "mul.lo.u32 %r2, %r2, 4;", "or.b32 %r2, %r2, 8;", STORE, name="b.ptx")
        self.locates(f"{job()} --against b.ptx", 2, f"b.ptx, at b.ptx:{FIRST_LINE + 2}:1: or.b32 %r2, %r2, 8")
        self.write(
            "add.u32 %r2, %r1, 1;",
            "shl.b32 %r2, %r2, 1;",
            "shl.b32 %r2, %r2, 1;",
            "xor.b32 %r2, %r2, 9;",
            STORE,
            name="b.ptx",
        )
        self.differs(f"{job()} --against b.ptx --locate", FOUND)

    def test_instructions_that_only_change_places(self):
        first, second = "add.u32 %r3, %r1, 1;", "add.u32 %r4, %r1, 2;"
        self.write(first, second, "xor.b32 %r2, %r3, %r4;", STORE)
        self.write(second, first, "or.b32 %r2, %r3, %r4;", STORE, name="b.ptx")
        Path("b.ptx").write_text(Path("b.ptx").read_text().replace(".entry test", ".entry renamed"))
        self.locates(f"{job()} --against b.ptx", 2, "or.b32 %r2, %r3, %r4")

    def test_behind_a_barrier_of_the_grid(self):
        self.write(
            "atom.global.add.u32 %r5, [arrived], 1;",
            "WAIT: ld.acquire.gpu.u32 %r4, [arrived]; max.u32 %r4, %r4, %r5; setp.lt.u32 %p1, %r4, 128; @%p1 bra WAIT;",
            "popc.b32 %r2, %r1;",
            STORE,
            functions=".global .u32 arrived;",
        )
        self.plant("popc.b32=clz.b32")
        self.locates(f"{job()} --schedule-seed 3", 2)

    def test_it_says_why_it_names_nothing(self):
        self.write("red.global.max.u32 [%y], %r1;")
        self.plant("max.u32=min.u32")
        self.differs(f"{job()} --locate", "the cause is the instruction that writes")
        self.plant("[%y]=[%y+4096]")
        self.differs(f"{job()} --locate", "--locate needs both sides to end without a fault")

    def test_what_may_rightly_differ_is_passed_over(self):
        self.write(
            "mov.u64 %d1, %globaltimer; setp.eq.u64 %p1, %d1, 5; @%p1 trap; mov.u32 %r3, tile; st.shared.u32 [%r3], 1;",
            "popc.b32 %r2, %r1;",
            STORE,
        )
        self.plant("popc.b32=clz.b32")
        self.locates(job(), 1)

    def test_probes_change_no_sample(self):
        for launch_file in sorted(SAMPLES.glob("*/launch.toml")):
            name = launch_file.parent.name
            if "[expect-fault]" in launch_file.read_text():
                continue
            with self.subTest(name):
                errors = self.warpemu(f"diff {launch_file} --locate").stderr
                self.assertNotIn("with probes", errors)
                self.assertRegex(
                    errors, r"all values agree, at the [1-9]|order in which threads run|a race|depends on timing"
                )


class Fusion(PlantingTest):
    """(1 + 2^-12)^2 - 1 is 2^-11 + 2^-24, unless the product is rounded first."""

    FUSED, ROUNDED = (
        f"{struct.unpack('I', struct.pack('f', value))[0]:#010x}" for value in (2**-11 + 2**-24, 2**-11)
    )
    JOB = f"{job('f32', x=str(1 + 2**-12))} --against fmad=false --locate"

    def test_probes_keep_a_product_fused(self):
        for between in (
            "mov.f32 %f4, %f3;",
            "neg.f32 %f5, %f3; neg.f32 %f4, %f5;",
            "mul.f32 %f4, %f3, 1.0;",
            "abs.f32 %f5, %f3; mov.f32 %f4, %f3;",
            "mov.f32 %f4, %f3; setp.lt.u32 %p1, %t, 99; @%p1 add.u32 %r1, %r1, 1; st.shared.u32 [tile], %r1;",
        ):
            with self.subTest(between):
                self.write("mul.f32 %f3, %f1, %f1;", between, "sub.f32 %f2, %f4, 1.0;", STORE_FLOAT)
                report = self.differs(self.JOB).partition(f"a.ptx:{FIRST_LINE + 2}:1: {FOUND}")[2]
                self.assertRegex(report, f"fmad=false gives\n.*{self.ROUNDED}.\n  emulator gives\n.*{self.FUSED}")
                self.assertIn(f"%f1 = 1.0002441 (0x3f800800), at line {FIRST_LINE}: mul.f32 %f3, %f1, %f1", report)
                self.assertIn("fuse that product", report)
                self.assertNotIn("with probes", report)

    def test_probes_keep_a_product_apart(self):
        self.write("mul.f32 %f3, %f1, %f1; st.global.f32 [%x], %f3; sub.f32 %f2, %f3, 1.0;", STORE_FLOAT)
        errors = self.warpemu(f"{self.JOB} --expect y={self.ROUNDED}").stderr
        self.assertIn("all values agree", errors)
        self.assertNotIn("with probes", errors)
