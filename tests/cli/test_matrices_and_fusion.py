"""What the recorded suites cannot show of matrix instructions and fusion: faults, waiting, and options."""

from pathlib import Path

from harness import ProgramTest

HEADER = """.version 8.0
.target sm_90a
.address_size 64
.visible .entry test(.param .u64 out) {
    .shared .align 128 .b32 tile[128];
    .reg .b32 r<8>, t, slot;
    .reg .f32 f<8>;
    .reg .b64 p, descriptor;
    .reg .pred first;
    ld.param.u64 p, [out];
    mov.u32 t, %tid.x;
    mov.u32 slot, tile;
    cvt.u64.u32 descriptor, slot;
    shr.u64 descriptor, descriptor, 4;
"""
WGMMA = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {f0, f1, f2, f3}, descriptor, descriptor, 0, 1, 1, 0, 0;"


def run(body: str, options: str) -> str:
    Path("test.ptx").write_text(f"{HEADER}{body}\n}}\n")
    return f"run test.ptx --args out {options}"


class Matrices(ProgramTest):
    def test_every_access_is_checked(self) -> None:
        for body, complaint in (
            ("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [slot+8];", "misaligned load of 16 bytes"),
            ("stmatrix.sync.aligned.m8n8.x1.shared.b16 [slot+512], {t};", "out-of-bounds store of 16 bytes"),
            ("wmma.load.c.sync.aligned.row.m16n16k16.global.f16 {r0, r1, r2, r3}, [p], 32;", "out-of-bounds load"),
            ("wmma.store.d.sync.aligned.col.m16n16k16.f16 [p+32], {t, t, t, t};", "out-of-bounds store"),
            (f"add.u64 descriptor, descriptor, 25; {WGMMA}", "out-of-bounds load of 16 bytes"),
        ):
            with self.subTest(body):
                self.fails(run(body, "--block 128 --buffer out=f16:256"), complaint, status=1)

    def test_lanes_that_name_no_row_may_hold_any_address(self) -> None:
        body = """st.shared.b32 [slot], 5; setp.lt.u32 first, t, 8; selp.u32 slot, slot, 0x7fffffff, first;
            ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [slot]; mad.wide.u32 p, t, 4, p; st.global.b32 [p], r0;"""
        self.prints(run(body, "--block 32 --buffer out=u32:32 --print out[28]"), "out[28] = 5")

    def test_only_the_low_word_of_a_shared_address_counts(self) -> None:
        body = """st.shared.b32 [slot], 5; mov.b64 descriptor, {slot, slot};
            ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [descriptor];
            mad.wide.u32 p, t, 4, p; st.global.b32 [p], r0;"""
        self.prints(run(body, "--block 32 --buffer out=u32:32 --print out[0]"), "out[0] = 5")

    def test_a_negative_stride_works_only_in_shared_memory(self) -> None:
        load = "wmma.load.c.sync.aligned.row.m16n16k16.{}.f16 {{r0, r1, r2, r3}}, [{}+480], -16;"
        body = f"""st.shared.b32 [slot+224], 5; {load.format("shared", "slot")}
            mad.wide.u32 p, t, 4, p; st.global.b32 [p], r1;"""
        self.prints(run(body, "--block 32 --buffer out=u32:32 --print out[0]"), "out[0] = 5")
        self.fails(run(load.format("global", "p"), "--block 32 --buffer out=u32:256"), "out-of-bounds", status=1)

    def test_a_group_has_read_its_operands_once_any_of_its_warps_has_waited(self) -> None:
        body = f"""mad.lo.u32 slot, t, 4, slot; st.shared.b32 [slot], 0x3c003c00; fence.proxy.async; bar.sync 0;
            wgmma.fence.sync.aligned; {WGMMA} wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
            st.shared.b32 [tile], 0; mad.wide.u32 p, t, 4, p; st.global.f32 [p], f0;"""
        for seed in ("", "--schedule-seed 1", "--schedule-seed 2"):
            self.warpemu(run(body, f"--block 128 --buffer out=f32:128 --expect out=16 {seed}"))


class Fusion(ProgramTest):
    def test_fmad_turns_it_off(self) -> None:
        # (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, of which rounding drops the last term.
        body = "ld.global.f32 f0, [p]; mul.f32 f1, f0, f0; sub.f32 f2, f1, 0f3f801000; st.global.f32 [p], f2;"
        line = run(body, "--buffer out=b32:1:0x3f800800")
        self.warpemu(f"{line} --expect out=0x33800000")
        self.warpemu(f"{line} --expect out=0 --fmad=false")

    def test_a_constant_divisor_in_a_register_has_its_reciprocal_rounded_correctly(self) -> None:
        # The machine code from ptxas multiplies by 0x3cf83e10. The special-function unit gives 1/33 an ulp lower.
        body = "ld.global.f32 f0, [p]; mov.f32 f1, 33.0; div.full.f32 f2, f0, f1; st.global.f32 [p], f2;"
        self.warpemu(run(body, "--buffer out=b32:1:0x3f800000 --expect out=0x3cf83e10"))
