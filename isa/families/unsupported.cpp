// What came after Hopper. warpemu runs none of it, and lists it so as to say that rather than "unknown".
#include "isa/families/families.hpp"

namespace warpemu::isa::families {
namespace {

// clang-format off
constexpr Page pages[] = {
    {.name = "tcgen05",
     .help = "Blackwell's tensor cores and their tensor memory.",
     .example = "tcgen05.fence::before_thread_sync;",
     .forms = {{"tcgen05 ...", "", "ptx 8.6 sm_100a", Unit::tensor}}},
    {.name = "clusterlaunchcontrol",
     .help = "Takes over the work of a cluster that has not started yet.",
     .example = "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p1, %rq1;",
     .forms = {{"clusterlaunchcontrol ...", "", "ptx 8.6 sm_100", Unit::control}}},
    {.name = "newer-arithmetic",
     .help = "Packed and mixed-precision `f32` arithmetic, three-way `min` and `max`, `redux` of floats, formats of 4 and "
             "6 bits, and stochastic rounding.",
     .example = "add.rn.f32x2 %rd3, %rd1, %rd2;",
     .where = ".half = .f16 .bf16",
     .needs = "ptx 8.6 sm_100",
     .forms = {
         {"add.f32x2 ...", "", "", Unit::f32},
         {"sub.f32x2 ...", "", "", Unit::f32},
         {"mul.f32x2 ...", "", "", Unit::f32},
         {"fma.f32x2 ...", "", "", Unit::f32},
         {"add.f32.half ...", "", "", Unit::f32},
         {"sub.f32.half ...", "", "", Unit::f32},
         {"fma.f32.half ...", "", "", Unit::f32},
         {"min{.ftz}{.NaN}{.abs}.f32 d, a, b, c", "", "ptx 8.8 sm_100", Unit::f32},
         {"max{.ftz}{.NaN}{.abs}.f32 d, a, b, c", "", "ptx 8.8 sm_100", Unit::f32},
         {"redux.sync(.min|.max).f32 ...", "", "sm_100a", Unit::warp},
         {"cvt.newer ...", ".newer = .rs .e2m1x2 .e2m3x2 .e3m2x2 .ue8m0x2 .e2m1x4 .e2m3x4 .e3m2x4 .e4m3x4 .e5m2x4", "sm_100a", Unit::conversion},
         {"cvt(.rn|.rz).satfinite.tf32 ...", "", "", Unit::conversion},
     }},
    {.name = "newer-matrices",
     .help = "Block-scaled and narrow-format matrix products, and the moves that feed them.",
     .example = "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r2, %r3}, [%r1];",
     .forms = {
         {"mma(.kind::f8f6f4|.kind::mxf8f6f4|.kind::mxf4|.kind::mxf4nvf4) ...", "", "ptx 8.7 sm_120a", Unit::tensor},
         {"ldmatrix(.m16n16|.m8n16) ...", "", "ptx 8.6 sm_100a", Unit::load_store},
         {"stmatrix.m16n8 ...", "", "ptx 8.6 sm_100a", Unit::load_store},
     }},
    {.name = "newer-memory",
     .help = "Bulk zeroing, asynchronous updates of global memory, new modes of bulk and tensor copies, and `multimem` on fp8.",
     .example = "st.bulk.weak.shared::cta [%r1], 64, 0;",
     .needs = "ptx 8.6 sm_100",
     .forms = {
         {"st.bulk ...", "", "", Unit::load_store},
         {"st.async.release ...", "", "ptx 8.7", Unit::load_store},
         {"red.async.release ...", "", "ptx 8.7", Unit::load_store},
         {"ld(.L2::evict_normal|.L2::evict_first|.L2::evict_last) ...", "", "ptx 8.8", Unit::load_store},
         {"st(.L2::evict_normal|.L2::evict_first|.L2::evict_last) ...", "", "ptx 8.8", Unit::load_store},
         {"cp.async.bulk.newer ...", ".newer = .cp_mask .cta_group::1 .cta_group::2 .tile::gather4 .tile::scatter4 .im2col::w .im2col::w::128", "", Unit::load_store},
         {"tensormap.replace.swizzle_atomicity ...", "", "sm_100a", Unit::load_store},
         {"multimem(.e4m3|.e4m3x2|.e4m3x4|.e5m2|.e5m2x2|.e5m2x4) ...", "", "sm_100a", Unit::load_store},
     }},
};
// clang-format on

}  // namespace

constinit const Family unsupported = {"After sm_90: named, but not supported", pages};

}  // namespace warpemu::isa::families
