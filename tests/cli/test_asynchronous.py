"""What the recorded suites cannot show of asynchronous copies: when they land, their faults, and constant maps."""

from pathlib import Path

from harness import ProgramTest

HEADER = """.version 8.6
.target sm_90a
.address_size 64
.global .align 16 .u32 tensor[8] = {{10, 11, 12, 13, 14, 15, 16, 17}};
.global .align 64 .b64 map[16];
.const .align 64 .u64 constant_map[16] = {{{constant}}};
.visible .entry test(.param .u64 x_param, .param .u64 out_param) {{
    .shared .align 128 .b32 tile[64];
    .shared .align 8 .b64 gate;
    .reg .b32 r<4>;
    .reg .b64 x, out, p;
    .reg .pred done;
    ld.param.u64 x, [x_param];
    ld.param.u64 out, [out_param];
    mbarrier.init.shared.b64 [gate], 1;
"""
# A row of eight u32 with a box of four, laid out as the driver does it.
CONSTANT = "tensor, 0x100, 0, 0, 7, 0, 0x0300000000000000"
LOAD = "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
TENSOR_LOAD = "cp.async.bulk.tensor.{}d.shared::cta.global.mbarrier::complete_tx::bytes [{}], [{}], [gate];"
EXPECT = "mbarrier.arrive.expect_tx.shared.b64 _, [gate], 16;"
WAIT = "WAIT: mbarrier.try_wait.parity.shared.b64 done, [gate], 0; @!done bra WAIT;"
MAKE_MAP = """mov.u64 p, map;
    tensormap.replace.tile.global_address.global.b1024.b64 [p], x;
    tensormap.replace.tile.elemtype.global.b1024.b32 [p], 2;
    tensormap.replace.tile.global_dim.global.b1024.b32 [p], 0, 16;
    tensormap.replace.tile.box_dim.global.b1024.b32 [p], 0, 4;"""


def show(slot: int, word: int = 0) -> str:
    return f"ld.shared.b32 r0, [tile+{4 * word}]; st.global.b32 [out+{4 * slot}], r0;"


def run(body: str) -> str:
    Path("test.ptx").write_text(f"{HEADER.format(constant=CONSTANT)}{body}\n}}\n")
    return "run test.ptx --block 1 --buffer x=u32:8:iota:1 --buffer out=u32:4 --args x,out --print out"


class Landing(ProgramTest):
    def gives(self, body: str, *values: int) -> None:
        self.prints(run(body), "out = " + " ".join(map(str, values)))

    def test_a_copy_lands_with_the_wait_for_its_group(self) -> None:
        copies = "".join(f"cp.async.ca.shared.global [tile+{k}], [x+{k}], 4; cp.async.commit_group;" for k in (0, 4))
        waits = f"{show(0)} cp.async.wait_group 1; {show(1)} {show(2, 1)} cp.async.wait_group 0; {show(3, 1)}"
        self.gives(copies + waits, 0, 1, 0, 2)

    def test_only_wait_all_covers_an_uncommitted_copy(self) -> None:
        body = (
            f"cp.async.ca.shared.global [tile], [x], 4; cp.async.wait_group 0; {show(0)} cp.async.wait_all; {show(1)}"
        )
        self.gives(body, 0, 1, 0, 0)

    def test_an_mbarrier_covers_only_earlier_copies(self) -> None:
        body = f"""cp.async.ca.shared.global [tile], [x], 4; cp.async.mbarrier.arrive.noinc.shared.b64 [gate];
            cp.async.ca.shared.global [tile+4], [x+4], 4; {show(0)} {WAIT} {show(1)} {show(2, 1)}"""
        self.gives(body, 0, 1, 0, 0)

    def test_a_bulk_load_lands_with_the_wait_for_its_mbarrier(self) -> None:
        self.gives(f"{EXPECT} {LOAD} [tile], [x], 16, [gate]; {show(0, 3)} {WAIT} {show(1, 3)}", 0, 4, 0, 0)

    def test_a_bulk_store_reads_its_source_at_its_wait_or_at_the_exit(self) -> None:
        start = """st.shared.b32 [tile], 5; cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 16;
            cp.async.bulk.commit_group;"""
        self.gives(f"{start} cp.async.bulk.wait_group.read 0; st.shared.b32 [tile], 6;", 5, 0, 0, 0)
        self.gives(f"{start} st.shared.b32 [tile], 6;", 6, 0, 0, 0)

    def test_every_warp_lands_its_stores_when_it_exits(self) -> None:
        body = """st.shared.b32 [tile], 1; bar.sync 0;
            cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [out], [tile], 16;"""
        self.prints(run(body).replace("--block 1", "--grid 3 --block 128"), "out = 384 0 0 0")

    def test_copies_that_nobody_waits_for_are_not_lost(self) -> None:
        body = """st.shared.b32 [tile], 1; mov.b32 r1, 0;
            AGAIN: cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [out], [tile], 16;
            cp.async.ca.shared.global [tile+16], [x], 4;
            st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [tile+32], r1, [gate];
            add.u32 r1, r1, 1; setp.eq.u32 done, r1, 20000; @!done bra AGAIN;
            mbarrier.arrive.expect_tx.shared.b64 _, [gate], 80000;"""
        ending = "cp.async.wait_all; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
        self.gives(f"{body} {WAIT} {ending} {show(1, 4)} {show(2, 8)}", 20000, 1, 19999, 0)

    def test_a_map_may_be_in_constant_memory(self) -> None:
        load = TENSOR_LOAD.format(1, "tile", "p, {4}")
        self.gives(f"cvta.const.u64 p, constant_map; {EXPECT} {load} {WAIT} {show(0)} {show(1, 3)}", 14, 17, 0, 0)

    def test_a_tensor_may_end_with_its_buffer_inside_a_chunk(self) -> None:
        body = f"""{MAKE_MAP} tensormap.replace.tile.global_address.global.b1024.b64 [p], out;
            tensormap.replace.tile.global_dim.global.b1024.b32 [p], 0, 3; st.shared.b32 [tile+8], 5;
            cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [p, {{0}}], [tile];"""
        self.prints(run(body).replace("out=u32:4", "out=u32:3"), "out = 0 0 5")

    def test_multimem_acts_on_the_one_copy(self) -> None:
        body = """multimem.st.global.b32 [out], 7; multimem.red.global.add.u32 [out], 2;
            multimem.ld_reduce.global.max.u32 r0, [out]; st.global.b32 [out+4], r0;"""
        self.gives(body, 9, 9, 0, 0)
        halves = """mov.b32 r0, 0x3c004000; multimem.st.global.v2.f16x2 [out], {r0, r0};
            multimem.red.global.add.v2.f16x2 [out], {r0, r0};
            multimem.ld_reduce.global.add.acc::f32.v2.f16x2 {r1, r2}, [out]; st.global.b32 [out+8], r2;"""
        self.gives(halves, 0x40004400, 0x40004400, 0x40004400, 0)


class Faults(ProgramTest):
    def faults(self, body: str, *parts: str) -> None:
        self.fails(run(body), *parts, status=1)

    def test_copies_are_checked_where_they_start(self) -> None:
        self.faults("cp.async.cg.shared.global [tile], [x+32], 16;", "out-of-bounds load of 16", "'x'", "cp.async.cg")
        self.faults("cp.async.cg.shared.global [tile+256], [x], 16;", "out-of-bounds store of 16", "shared memory")
        self.faults("cp.async.ca.shared.global [tile+4], [x], 8;", "misaligned store of 8")
        self.faults("mov.b32 r0, 9; cp.async.ca.shared.global [tile], [x], 8, r0;", "a copy of 8 bytes cannot read 9")
        self.faults(f"{LOAD} [tile], [x], 48, [gate];", "out-of-bounds load of 48")
        self.faults(f"mov.b32 r0, 24; {LOAD} [tile], [x], r0, [gate];", "a multiple of 16 bytes, not 24")
        self.faults("cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 32;", "out-of-bounds store", "'out'")
        multicast = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        self.faults(f"{multicast} [tile], [x], 16, [gate], 3;", "mask 0x3 names a block outside the cluster of 1")

    def test_a_copy_that_reads_nothing_needs_no_source(self) -> None:
        self.warpemu(run("mov.b64 p, 0; cp.async.cg.shared.global [tile], [p], 16, 0;"))

    def test_mbarriers_refuse_what_is_undefined(self) -> None:
        self.faults("mbarrier.arrive.shared.b64 _, [gate], 2;", "2 arrivals at an mbarrier that still needs 1 arrival")
        self.faults("mbarrier.arrive.shared.b64 _, [tile];", "not initialised")
        self.faults("mbarrier.inval.shared.b64 [gate]; mbarrier.arrive.shared.b64 _, [gate];", "not initialised")
        self.faults("mbarrier.arrive.noComplete.shared.b64 p, [gate], 1;", ".noComplete completed")
        self.faults("mbarrier.init.b64 [x], 1;", "must point to shared memory, not to global")

    def test_a_hang_says_what_the_mbarrier_lacks(self) -> None:
        body = f"mbarrier.arrive.expect_tx.shared.b64 _, [gate], 48; {LOAD} [tile], [x], 16, [gate]; {WAIT}"
        self.faults(body, "for the mbarrier at offset 256 of shared memory, which still needs 0 arrivals and 32 bytes")

    def test_tensor_copies_refuse_what_the_copy_engine_does(self) -> None:
        store = "async.bulk.tensor.1d.global.shared::cta"
        for statement, complaint in (
            (TENSOR_LOAD.format(2, "tile", "p, {0, 0}"), "the copy has rank 2, but its tensor map has rank 1"),
            (TENSOR_LOAD.format(1, "tile", "p, {1}"), "coordinate 0 must be at a multiple of 16 bytes"),
            (TENSOR_LOAD.format(1, "tile+16", "p, {0}"), "must be a multiple of 128"),
            (TENSOR_LOAD.format(1, "tile+256", "p, {0}"), "out-of-bounds store of 16"),
            (TENSOR_LOAD.format(1, "tile", "p, {8}"), "out-of-bounds load of 16"),
            ("cvta.shared.u64 p, tile;" + TENSOR_LOAD.format(1, "tile", "p, {0}"), "not in shared memory"),
            (f"cp.{store}.bulk_group [p, {{-4}}], [tile];", "coordinate 0 of a store is negative"),
            (
                "tensormap.replace.tile.elemtype.b1024.b32 [p], 7;"
                f"cp.reduce.{store}.min.bulk_group [p, {{0}}], [tile];",
                "does not apply to a tensor of f32",
            ),
        ):
            self.faults(MAKE_MAP + statement, complaint)
