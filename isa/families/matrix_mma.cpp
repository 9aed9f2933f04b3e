// The warp-wide matrix products whose fragments have a documented layout, and the moves that feed them.
#include "isa/families/families.hpp"
#include "isa/matrix/products.hpp"
#include "isa/module.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::isa::families {
namespace {

using enum Cooperation;

/// The metadata of two rows fills one, two or all four lanes of a quad, and `f` picks among the groups that remain.
std::string_view bad_selector(const Instruction& instruction) {
  const unsigned row_bits = shape_of(instruction.modifiers).k * bits_of(instruction.modifiers.types[1]);
  const unsigned lanes = row_bits / 256 * (bits_of(instruction.modifiers.types[1]) < 16 ? 2 : 1);
  if (instruction.operands.back().value < 4 / lanes) return {};
  return lanes == 2 ? "the sparsity selector must be 0 or 1" : "the sparsity selector must be 0";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "mma",
     .help = "The warp computes D = A × B + C, where A is m × k and B is k × n. Each lane holds a fixed share of each matrix.",
     .example = "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r1, %r2}, {%r3, %r4}, {%r5}, {%r1, %r2};",
     .where = ".layout = .row .col; .i8 = .u8 .s8; .i4 = .u4 .s4; .f8 = .e4m3 .e5m2; d, a, b, c: fragment",
     .forms = {
         {"mma.sync.aligned.m8n8k4.layout.layout(.f16|.f32).f16.f16.f16 d, a, b, c", "", "ptx 6.4 sm_70", Unit::tensor, matrix::multiply_in_quad_pairs, active_lanes},
         {"mma.sync.aligned.m8n8k4.layout.layout.f32.f16.f16.f32 d, a, b, c", "", "ptx 6.4 sm_70", Unit::tensor, matrix::multiply_in_quad_pairs, active_lanes},
         {"mma.sync.aligned(.m16n8k8|.m16n8k16).row.col.f16.f16.f16.f16 d, a, b, c", "", "ptx 6.5 sm_75; .m16n8k16: ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k8|.m16n8k16).row.col.f32.f16.f16.f32 d, a, b, c", "", "ptx 6.5 sm_75; .m16n8k16: ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k8|.m16n8k16).row.col.f32.bf16.bf16.f32 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k4|.m16n8k8).row.col.f32.tf32.tf32.f32 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k16|.m16n8k32).row.col.f16.f8.f8.f16 d, a, b, c", "", "ptx 8.7 sm_89", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k16|.m16n8k32).row.col.f32.f8.f8.f32 d, a, b, c", "", "ptx 8.4 sm_89; .m16n8k16: ptx 8.7", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned.m8n8k4.row.col{.rnd}.f64.f64.f64.f64 d, a, b, c", "", "ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m16n8k4|.m16n8k8|.m16n8k16).row.col{.rnd}.f64.f64.f64.f64 d, a, b, c", "", "ptx 7.8 sm_90", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m8n8k16|.m16n8k16|.m16n8k32).row.col{.satfinite}.s32.i8.i8.s32 d, a, b, c", "", "ptx 6.5 sm_75; .m16n8k16|.m16n8k32: ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m8n8k32|.m16n8k32|.m16n8k64).row.col{.satfinite}.s32.i4.i4.s32 d, a, b, c", "", "ptx 6.5 sm_75; .m16n8k32|.m16n8k64: ptx 7.0 sm_80", Unit::tensor, matrix::multiply, active_lanes},
         {"mma.sync.aligned(.m8n8k128|.m16n8k128|.m16n8k256).row.col.s32.b1.b1.s32(.xor|.and).popc d, a, b, c", "",
          "ptx 7.0 sm_75; .m16n8k128|.m16n8k256: sm_80; .and: ptx 7.1 sm_80", Unit::tensor, matrix::multiply, active_lanes},
     }},
    {.name = "mma.sp",
     .help = "`mma` with half of A's elements zero and left out. `e` says where the others belong, and `f` which lanes' `e` counts.",
     .example = "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r1, %r2}, {%r3, %r4}, {%r5, %r6}, {%r1, %r2}, %r7, 0;",
     .where = ".sp = .sp .sp::ordered_metadata; .i8 = .u8 .s8; .i4 = .u4 .s4; .f8 = .e4m3 .e5m2; d, a, b, c: fragment; "
              "e: b32 register; f: u32 constant 0..3",
     .needs = "ptx 7.1 sm_80; .sp::ordered_metadata: ptx 8.5",
     .forms = {
         Form{"mma.sp.sync.aligned(.m16n8k16|.m16n8k32).row.col.f16.f16.f16.f16 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned(.m16n8k16|.m16n8k32).row.col.f32.f16.f16.f32 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned(.m16n8k16|.m16n8k32).row.col.f32.bf16.bf16.f32 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned(.m16n8k8|.m16n8k16).row.col.f32.tf32.tf32.f32 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned.m16n8k64.row.col.f32.f8.f8.f32 d, a, b, c, e, f", "", "ptx 8.4 sm_89", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned(.m16n8k32|.m16n8k64).row.col{.satfinite}.s32.i8.i8.s32 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
         Form{"mma.sp.sync.aligned(.m16n8k64|.m16n8k128).row.col{.satfinite}.s32.i4.i4.s32 d, a, b, c, e, f", "", "", Unit::tensor, matrix::multiply, active_lanes}.unless(bad_selector),
     }},
    {.name = "ldmatrix",
     .help = "The warp loads one, two or four 8 × 8 matrices from shared memory as `mma` fragments. Each group of eight "
             "lanes gives the addresses of one matrix's rows.",
     .example = "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r2, %r3}, [%r1];",
     .forms = {
         {"ldmatrix.sync.aligned.m8n8.num{.trans}{.shared}.b16 d, [a]", ".num = .x1 .x2 .x4; d: b32 x.num", "ptx 6.5 sm_75", Unit::load_store},
     }},
    {.name = "stmatrix",
     .help = "The reverse of `ldmatrix`: the warp stores fragments to shared memory.",
     .example = "stmatrix.sync.aligned.m8n8.x2.shared.b16 [%r1], {%r2, %r3};",
     .forms = {
         {"stmatrix.sync.aligned.m8n8.num{.trans}{.shared}.b16 [a], b", ".num = .x1 .x2 .x4; b: b32 x.num", "ptx 7.8 sm_90", Unit::load_store},
     }},
    {.name = "movmatrix",
     .help = "Transposes an 8 × 8 matrix that the warp holds as a fragment.",
     .example = "movmatrix.sync.aligned.m8n8.trans.b16 %r2, %r1;",
     .forms = {
         {"movmatrix.sync.aligned.m8n8.trans.b16 d, a", "d, a: b32 register", "ptx 7.8 sm_75", Unit::warp, matrix::transpose, active_lanes},
     }},
};
// clang-format on

}  // namespace

constinit const Family matrix_mma = {"Matrix products: mma", pages};

}  // namespace warpemu::isa::families
