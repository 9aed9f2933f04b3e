// The approximate instructions, which run on the special-function unit.
#include "isa/lane/approximate.hpp"

#include "isa/cpu_level.hpp"
#include "isa/families/families.hpp"
#include "isa/families/float_mode.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/quotients.hpp"

namespace warpemu::isa::families {
namespace {

/// Before PTX 1.4 these instructions had no modifiers, and meant `.approx.ftz`.
bool flushes(const Modifiers& modifiers) {
  return modifiers.ftz || !(modifiers.has("approx") || modifiers.has("full"));
}

template <auto Keeping, auto Flushing>
Computation select(const Instruction& instruction) {
  return flushes(instruction.modifiers) ? per_lane<Flushing>() : per_lane<Keeping>();
}

template <auto Function>
void at_cpu_level(const WarpValues& values) {
  call_at<detail::run<Function, false>>(values.cpu, values);
}

/// For the forms that nearly every `expf`, quotient or norm passes through.
template <auto Keeping, auto Flushing>
Computation select_hot(const Instruction& instruction) {
  return {flushes(instruction.modifiers) ? at_cpu_level<Flushing> : at_cpu_level<Keeping>};
}

template <float Reciprocal(float)>
Computation select_div_with(const Instruction& instruction) {
  if (instruction.modifiers.has("full")) {
    return select<lane::div_by_factors<true, false, Reciprocal>, lane::div_by_factors<true, true, Reciprocal>>(
        instruction);
  }
  return select<lane::div_by_factors<false, false, Reciprocal>, lane::div_by_factors<false, true, Reciprocal>>(
      instruction);
}

template <float Reciprocal(float)>
Computation select_div_factors(const Instruction& instruction) {
  if (instruction.modifiers.has("full")) {
    return select<lane::div_factors<true, false, Reciprocal>, lane::div_factors<true, true, Reciprocal>>(instruction);
  }
  return select<lane::div_factors<false, false, Reciprocal>, lane::div_factors<false, true, Reciprocal>>(instruction);
}

Computation select_div(const Instruction& instruction) {
  const bool by_constant = instruction.operands[2].kind == Operand::Kind::immediate;
  return by_constant ? select_div_with<lane::rcp_of_constant>(instruction)
                     : select_div_with<lane::rcp_approx_ftz>(instruction);
}

template <float Function(float)>
Computation select_16(const Instruction& instruction) {
  return for_half<lane::approx_16<Function, numerics::f16>, lane::approx_16<Function, numerics::bf16>>(
      instruction.modifiers.type());
}

constexpr Form::Selector select_rcp = select_hot<lane::rcp_approx, lane::rcp_approx_ftz>;
constexpr Form::Selector select_sqrt = select<lane::sqrt_approx, lane::sqrt_approx_ftz>;
constexpr Form::Selector select_rsqrt = select_hot<lane::rsqrt_approx, lane::rsqrt_approx_ftz>;
constexpr Form::Selector select_lg2 = select_hot<lane::lg2_approx, lane::lg2_approx_ftz>;
constexpr Form::Selector select_ex2 = select_hot<lane::ex2_approx, lane::ex2_approx_ftz>;

constexpr Unit unit = Unit::special_function;

// clang-format off
constexpr Page pages[] = {
    {.name = "div",
     .help = "`a` times an approximate `1 / b`, within 2 ulp. With `.approx`, a divisor above 2^126 counts as "
             "infinite; `.full` covers the whole range.",
     .example = "div.full.f32 %f3, %f1, %f2;",
     .forms = {
         {"div(.approx|.full){.ftz}.f32 d, a, b", "", "ptx 1.4", unit, select_div},
         {"div.f32 d, a, b", "", "until ptx 1.4", unit, select_div},
     }},
    {.name = "rcp",
     .help = "`1 / a`, within 1 ulp. The f64 form reads and gives only 20 bits of fraction.",
     .example = "rcp.approx.ftz.f32 %f2, %f1;",
     .forms = {
         {"rcp.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, select_rcp},
         {"rcp.approx.ftz.f64 d, a", "", "ptx 2.1 sm_20", unit, simply<lane::rcp_approx_ftz_f64>},
         {"rcp.f32 d, a", "", "until ptx 1.4", unit, select_rcp},
     }},
    {.name = "sqrt",
     .help = "An approximate square root, off by about 1 ulp at most.",
     .example = "sqrt.approx.f32 %f2, %f1;",
     .forms = {
         {"sqrt.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, select_sqrt},
         {"sqrt.f32 d, a", "", "until ptx 1.4", unit, select_sqrt},
     }},
    {.name = "rsqrt",
     .help = "An approximate `1 / sqrt(a)`. With `.ftz`, the f64 form reads and gives only 20 bits of fraction.",
     .example = "rsqrt.approx.f32 %f2, %f1;",
     .forms = {
         {"rsqrt.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, select_rsqrt},
         {"rsqrt.approx.f64 d, a", "", "ptx 1.4", unit, simply<lane::rsqrt_approx_f64>},
         {"rsqrt.approx.ftz.f64 d, a", "", "ptx 4.0 sm_20", unit, simply<lane::rsqrt_approx_ftz_f64>},
         {"rsqrt.f32 d, a", "", "until ptx 1.4", unit, select_rsqrt},
         {"rsqrt.f64 d, a", "", "until ptx 1.4", unit, simply<lane::rsqrt_approx_f64>},
     }},
    {.name = "sin",
     .help = "An approximate sine of `a` radians. Its error is absolute, and grows with `a`: tiny angles give zero.",
     .example = "sin.approx.f32 %f2, %f1;",
     .forms = {
         {"sin.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, simply<lane::sin_approx>},
         {"sin.f32 d, a", "", "until ptx 1.4", unit, simply<lane::sin_approx>},
     }},
    {.name = "cos",
     .help = "An approximate cosine of `a` radians. Its error is absolute, and grows with `a`.",
     .example = "cos.approx.f32 %f2, %f1;",
     .forms = {
         {"cos.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, simply<lane::cos_approx>},
         {"cos.f32 d, a", "", "until ptx 1.4", unit, simply<lane::cos_approx>},
     }},
    {.name = "lg2",
     .help = "An approximate logarithm to base 2. Near 1 its error is absolute, not relative.",
     .example = "lg2.approx.f32 %f2, %f1;",
     .forms = {
         {"lg2.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, select_lg2},
         {"lg2.f32 d, a", "", "until ptx 1.4", unit, select_lg2},
     }},
    {.name = "ex2",
     .help = "An approximate `2^a`. Compilers build `expf` on it.",
     .example = "ex2.approx.ftz.f32 %f2, %f1;",
     .forms = {
         {"ex2.approx{.ftz}.f32 d, a", "", "ptx 1.4", unit, select_ex2},
         {"ex2.approx(.f16|.f16x2) d, a", "", "ptx 7.0 sm_75", unit, select_16<lane::ex2_approx_ftz>},
         {"ex2.approx.ftz(.bf16|.bf16x2) d, a", "", "ptx 7.8 sm_90", unit, select_16<lane::ex2_approx_ftz>},
         {"ex2.f32 d, a", "", "until ptx 1.4", unit, select_ex2},
     }},
    {.name = "tanh",
     .help = "An approximate hyperbolic tangent. Subnormals pass through unchanged.",
     .example = "tanh.approx.f32 %f2, %f1;",
     .forms = {
         {"tanh.approx.f32 d, a", "", "ptx 7.0 sm_75", unit, simply<lane::tanh_approx>},
         {"tanh.approx(.f16|.f16x2) d, a", "", "ptx 7.0 sm_75", unit, select_16<lane::tanh_approx>},
         {"tanh.approx(.bf16|.bf16x2) d, a", "", "ptx 7.8 sm_90", unit, select_16<lane::tanh_approx>},
     }},
};
// clang-format on

}  // namespace

constinit const Family approximate = {"Approximate functions", pages};

}  // namespace warpemu::isa::families

namespace warpemu::isa {

bool ends_in_product(const Instruction& instruction) {
  const Form::Selector select = instruction.form->select;
  return select == families::select_div ||
         (select == families::select_rcp && !families::flushes(instruction.modifiers));
}

WarpFunction quotient_factors(const Instruction& instruction, bool by_constant) {
  if (instruction.form->mnemonic == "rcp") return families::per_lane<lane::rcp_factors>().function;
  return by_constant ? families::select_div_factors<lane::rcp_of_constant>(instruction).function
                     : families::select_div_factors<lane::rcp_approx_ftz>(instruction).function;
}

bool keeps_subnormals(const Instruction& instruction) { return !families::flushes(instruction.modifiers); }

WarpFunction division_by_constant(const Instruction& instruction) {
  return families::select_div_with<lane::rcp_of_constant>(instruction).function;
}

}  // namespace warpemu::isa
