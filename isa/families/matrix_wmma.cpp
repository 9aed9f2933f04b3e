// The warp-wide matrix products whose fragments are opaque.
#include "isa/families/families.hpp"
#include "isa/matrix/products.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

using enum Cooperation;

std::string_view mixed_signs(const Instruction& instruction) {
  return instruction.modifiers.types[1] != instruction.modifiers.types[2] ? "A and B must have one type" : "";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "wmma.load",
     .help = "The warp loads the matrix A, B or C as a fragment. `stride` counts the elements from one row or column to the next.",
     .example = "wmma.load.c.sync.aligned.row.m16n16k16.global.f16 {%r1, %r2, %r3, %r4}, [%rd1], 16;",
     .where = ".layout = .row .col; .ss = .global .shared; .k16 = .m16n16k16 .m8n32k16 .m32n8k16; d: fragment; stride: u32",
     .needs = "ptx 6.0 sm_70; .m8n32k16|.m32n8k16: ptx 6.1; .aligned: ptx 6.3; .u8|.s8|.s32: ptx 6.3 sm_72; "
              ".m8n8k32|.m8n8k128: ptx 6.3 sm_75; .bf16|.m16n16k8|.f64: ptx 7.0 sm_80",
     .forms = {
         {"wmma.load(.a|.b).sync.aligned.layout.k16{.ss}(.f16|.bf16|.u8|.s8) d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.c.sync.aligned.layout.k16{.ss}(.f16|.f32|.s32) d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load(.a|.b).sync.aligned.layout.m16n16k8{.ss}.tf32 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.c.sync.aligned.layout.m16n16k8{.ss}.f32 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load(.a|.b|.c).sync.aligned.layout.m8n8k4{.ss}.f64 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.a.sync.aligned.row.m8n8k32{.ss}(.u4|.s4) d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.b.sync.aligned.col.m8n8k32{.ss}(.u4|.s4) d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.a.sync.aligned.row.m8n8k128{.ss}.b1 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.b.sync.aligned.col.m8n8k128{.ss}.b1 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load.c.sync.aligned.layout(.m8n8k32|.m8n8k128){.ss}.s32 d, [p]{, stride}", "", "", Unit::load_store},
         {"wmma.load(.a|.b).sync.layout.k16{.ss}.f16 d, [p]{, stride}", "", "until ptx 6.3", Unit::load_store},
         {"wmma.load.c.sync.layout.k16{.ss}(.f16|.f32) d, [p]{, stride}", "", "until ptx 6.3", Unit::load_store},
     }},
    {.name = "wmma.store",
     .help = "The warp stores the fragment of a result.",
     .example = "wmma.store.d.sync.aligned.row.m16n16k16.global.f16 [%rd1], {%r1, %r2, %r3, %r4}, 16;",
     .where = ".layout = .row .col; .ss = .global .shared; .k16 = .m16n16k16 .m8n32k16 .m32n8k16; c: fragment; stride: u32",
     .forms = {
         {"wmma.store.d.sync.aligned.layout.k16{.ss}(.f16|.f32|.s32) [p], c{, stride}", "",
          "ptx 6.0 sm_70; .m8n32k16|.m32n8k16: ptx 6.1; .aligned: ptx 6.3; .s32: ptx 6.3 sm_72", Unit::load_store},
         {"wmma.store.d.sync.aligned.layout(.m8n8k32|.m8n8k128){.ss}.s32 [p], c{, stride}", "", "ptx 6.3 sm_75", Unit::load_store},
         {"wmma.store.d.sync.aligned.layout.m16n16k8{.ss}.f32 [p], c{, stride}", "", "ptx 7.0 sm_80", Unit::load_store},
         {"wmma.store.d.sync.aligned.layout.m8n8k4{.ss}.f64 [p], c{, stride}", "", "ptx 7.0 sm_80", Unit::load_store},
         {"wmma.store.d.sync.layout.k16{.ss}(.f16|.f32) [p], c{, stride}", "", "ptx 6.0 sm_70; .m8n32k16|.m32n8k16: ptx 6.1; until ptx 6.3", Unit::load_store},
     }},
    {.name = "wmma.mma",
     .help = "The warp computes D = A × B + C on fragments. With two types, they are D's and C's, and A and B are `.f16`.",
     .example = "wmma.mma.sync.aligned.row.col.m8n8k4.f64.f64.f64.f64 {%fd1, %fd2}, {%fd3}, {%fd4}, {%fd1, %fd2};",
     .where = ".layout = .row .col; .k16 = .m16n16k16 .m8n32k16 .m32n8k16; .i8 = .u8 .s8; .i4 = .u4 .s4; d, a, b, c: fragment",
     .forms = {
         {"wmma.mma.sync.aligned.layout.layout.k16(.f16|.f32)(.f16|.f32){.satfinite} d, a, b, c", "",
          "ptx 6.0 sm_70; .m8n32k16|.m32n8k16: ptx 6.1; .aligned: ptx 6.3; .satfinite: until ptx 6.5", Unit::tensor, matrix::multiply, active_lanes},
         {"wmma.mma.sync.aligned.layout.layout.k16.f32.bf16.bf16.f32 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"wmma.mma.sync.aligned.layout.layout.m16n16k8.f32.tf32.tf32.f32 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"wmma.mma.sync.aligned.layout.layout.m8n8k4{.rnd}.f64.f64.f64.f64 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         Form{"wmma.mma.sync.aligned.layout.layout.k16.s32.i8.i8.s32{.satfinite} d, a, b, c", "", "ptx 6.3 sm_72", Unit::tensor, matrix::multiply, active_lanes}.unless(mixed_signs),
         Form{"wmma.mma.sync.aligned.row.col.m8n8k32.s32.i4.i4.s32{.satfinite} d, a, b, c", "", "ptx 6.3 sm_75", Unit::tensor, matrix::multiply, active_lanes}.unless(mixed_signs),
         {"wmma.mma(.xor|.and).popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 d, a, b, c", "", "ptx 6.3 sm_75; .and: ptx 7.1 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"wmma.mma.sync.layout.layout.k16(.f16|.f32)(.f16|.f32){.satfinite} d, a, b, c", "",
          "ptx 6.0 sm_70; .m8n32k16|.m32n8k16: ptx 6.1; until ptx 6.3", Unit::tensor, matrix::multiply, active_lanes},
     }},
};
// clang-format on

}  // namespace

constinit const Family matrix_wmma = {"Matrix products: wmma", pages};

}  // namespace warpemu::isa::families
