// The asynchronous matrix products of a warp group: four warps together.
#include "isa/families/families.hpp"

namespace warpemu::isa::families {
namespace {

// clang-format off
constexpr Page pages[] = {
    {.name = "wgmma.mma_async",
     .help = "Four warps start to compute D = A × B, plus the old D if `keep` is true. Descriptors say where in shared "
             "memory B is, and A unless it is a fragment. The signs scale A and B, and the last flags transpose them.",
     .example = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f1, %f2, %f3, %f4}, %rd1, %rd2, %p1, 1, 1, 0, 0;",
     .where = ".k8 = .m64n<8..256/8>k8; .k16 = .m64n<8..256/8>k16; .k32 = .m64n<8..256/8>k32; "
              ".k32i = .m64n<8..24/8>k32 .m64n<32..256/16>k32; .k256 = .m64n<8..24/8>k256 .m64n<32..256/16>k256; "
              ".f8 = .e4m3 .e5m2; .i8 = .u8 .s8; d, a: fragment; adesc, bdesc: u64; keep: pred 0..1; "
              "asign, bsign: s32 constant -1 1; atrans, btrans: u32 constant 0..1",
     .needs = "ptx 8.0 sm_90a",
     .forms = {
         {"wgmma.mma_async.sync{.aligned}.k16(.f16|.f32).f16.f16 d, adesc, bdesc, keep, asign, bsign, atrans, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k16(.f16|.f32).f16.f16 d, a, bdesc, keep, asign, bsign, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k16.f32.bf16.bf16 d, adesc, bdesc, keep, asign, bsign, atrans, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k16.f32.bf16.bf16 d, a, bdesc, keep, asign, bsign, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k8.f32.tf32.tf32 d, adesc, bdesc, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k8.f32.tf32.tf32 d, a, bdesc, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k32(.f16|.f32).f8.f8 d, adesc, bdesc, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k32(.f16|.f32).f8.f8 d, a, bdesc, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k32i{.satfinite}.s32.i8.i8 d, adesc, bdesc, keep", "", ".u8 .s8: ptx 8.4", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k32i{.satfinite}.s32.i8.i8 d, a, bdesc, keep", "", ".u8 .s8: ptx 8.4", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k256.s32.b1.b1.and.popc d, adesc, bdesc, keep", "", "", Unit::tensor},
         {"wgmma.mma_async.sync{.aligned}.k256.s32.b1.b1.and.popc d, a, bdesc, keep", "", "", Unit::tensor},
     }},
    {.name = "wgmma.mma_async.sp",
     .help = "`wgmma.mma_async` with half of A's elements zero and left out. `meta` says where the others belong, and "
             "`selector` which lanes' `meta` counts.",
     .example = "wgmma.mma_async.sp.sync.aligned.m64n8k64.s32.s8.s8 {%r1, %r2, %r3, %r4}, %rd1, %rd2, %r5, 0, %p1;",
     .where = ".k16 = .m64n<8..256/8>k16; .k32 = .m64n<8..256/8>k32; .k64 = .m64n<8..256/8>k64; "
              ".k64i = .m64n<8..24/8>k64 .m64n<32..256/16>k64; .f8 = .e4m3 .e5m2; .i8 = .u8 .s8; d, a: fragment; "
              "adesc, bdesc: u64; meta: b32 register; selector: u32 constant 0..1; keep: pred 0..1; "
              "asign, bsign: s32 constant -1 1; atrans, btrans: u32 constant 0..1",
     .needs = "ptx 8.2 sm_90a",
     .forms = {
         {"wgmma.mma_async.sp.sync{.aligned}.k32(.f16|.f32).f16.f16 d, adesc, bdesc, meta, selector, keep, asign, bsign, atrans, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k32(.f16|.f32).f16.f16 d, a, bdesc, meta, selector, keep, asign, bsign, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k32.f32.bf16.bf16 d, adesc, bdesc, meta, selector, keep, asign, bsign, atrans, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k32.f32.bf16.bf16 d, a, bdesc, meta, selector, keep, asign, bsign, btrans", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k16.f32.tf32.tf32 d, adesc, bdesc, meta, selector, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k16.f32.tf32.tf32 d, a, bdesc, meta, selector, keep, asign, bsign", "", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k64(.f16|.f32).f8.f8 d, adesc, bdesc, meta, selector, keep, asign, bsign", "selector: u32 constant 0", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k64(.f16|.f32).f8.f8 d, a, bdesc, meta, selector, keep, asign, bsign", "selector: u32 constant 0", "", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k64i{.satfinite}.s32.i8.i8 d, adesc, bdesc, meta, selector, keep", "selector: u32 constant 0", ".u8 .s8: ptx 8.4", Unit::tensor},
         {"wgmma.mma_async.sp.sync{.aligned}.k64i{.satfinite}.s32.i8.i8 d, a, bdesc, meta, selector, keep", "selector: u32 constant 0", ".u8 .s8: ptx 8.4", Unit::tensor},
     }},
    {.name = "wgmma.fence",
     .help = "Orders earlier accesses to registers before the `wgmma.mma_async` that follow.",
     .example = "wgmma.fence.sync.aligned;",
     .forms = {{"wgmma.fence.sync{.aligned}", "", "ptx 8.0 sm_90a", Unit::tensor}}},
    {.name = "wgmma.commit_group",
     .help = "Gathers the products started since the last commit into a group.",
     .example = "wgmma.commit_group.sync.aligned;",
     .forms = {{"wgmma.commit_group.sync{.aligned}", "", "ptx 8.0 sm_90a", Unit::tensor}}},
    {.name = "wgmma.wait_group",
     .help = "Waits until at most the `n` newest groups of products are pending.",
     .example = "wgmma.wait_group.sync.aligned 0;",
     .forms = {{"wgmma.wait_group.sync{.aligned} n", "n: u32 constant", "ptx 8.0 sm_90a", Unit::tensor}}},
};
// clang-format on

}  // namespace

constinit const Family matrix_wgmma = {"Matrix products: wgmma", pages};

}  // namespace warpemu::isa::families
