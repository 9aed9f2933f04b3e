// Arithmetic on f16 and bf16, single and in pairs. It is done in `float`, which has more than twice their precision,
// so that rounding a sum or product twice does no harm.
#include "isa/families/families.hpp"
#include "isa/families/float_mode.hpp"

namespace warpemu::isa::families {
namespace {

template <class H>
constexpr H finish(FloatMode mode, float result) {
  return {static_cast<U16>(mode.encode(H::format, result))};
}

template <class H>
constexpr H add(FloatMode mode, H a, H b) {
  return finish<H>(mode, mode.read(a) + mode.read(b));
}

template <class H>
constexpr H sub(FloatMode mode, H a, H b) {
  return finish<H>(mode, mode.read(a) - mode.read(b));
}

template <class H>
constexpr H mul(FloatMode mode, H a, H b) {
  return finish<H>(mode, mode.read(a) * mode.read(b));
}

template <class H>
constexpr H fma(FloatMode mode, H a, H b, H c) {
  return finish<H>(mode,
                   numerics::to_odd_single(numerics::odd_fma(mode.read(a), mode.read(b), mode.read(c), mode.rounding)));
}

/// The NaN that a tensor copy can put in place of what is out of bounds. It is the same pattern in both formats, and
/// an H100 ignores its sign.
constexpr bool is_out_of_bounds(U16 bits) { return (bits & 0x7fff) == 0x7ff7; }

template <class H>
constexpr H fma_oob(FloatMode mode, H a, H b, H c) {
  return is_out_of_bounds(a.bits) || is_out_of_bounds(b.bits) ? H{0} : fma(mode, a, b, c);
}

template <class H>
constexpr H neg(FloatMode mode, H a) {
  return finish<H>(mode, -mode.read(a));
}

template <class H>
constexpr H abs(FloatMode mode, H a) {
  return finish<H>(mode, lane::magnitude(mode.read(a)));
}

template <class H>
constexpr H extremum(Extremum how, H a, H b) {
  return finish<H>({}, how(a, b));
}

template <auto OnHalf, auto OnBFloat>
Computation select(const Instruction& instruction) {
  return for_half<OnHalf, OnBFloat>(instruction.modifiers.type(), FloatMode::of(instruction.modifiers));
}

constexpr Form::Selector select_add = select<add<Half>, add<BFloat>>;
constexpr Form::Selector select_sub = select<sub<Half>, sub<BFloat>>;
constexpr Form::Selector select_mul = select<mul<Half>, mul<BFloat>>;
constexpr Form::Selector select_fma = select<fma<Half>, fma<BFloat>>;
constexpr Form::Selector select_fma_oob = select<fma_oob<Half>, fma_oob<BFloat>>;
constexpr Form::Selector select_neg = select<neg<Half>, neg<BFloat>>;
constexpr Form::Selector select_abs = select<abs<Half>, abs<BFloat>>;

Computation select_extremum(const Instruction& instruction) {
  return for_half<extremum<Half>, extremum<BFloat>>(instruction.modifiers.type(), Extremum::of(instruction));
}

constexpr std::string_view extremum_needs = "ptx 7.0 sm_80; .xorsign: ptx 7.2 sm_86";
constexpr Unit unit = Unit::f16;

// clang-format off
constexpr Page pages[] = {
    {.name = "add",
     .help = "`a + b`, rounded to nearest; the `x2` types add two pairs at once. `.ftz` flushes subnormals to zero, "
             "and `.sat` clamps to [0, 1].",
     .example = "add.f16x2 %r3, %r1, %r2;",
     .forms = {
         {"add{.rn}{.ftz}{.sat}(.f16|.f16x2) d, a, b", "", "ptx 4.2 sm_53", unit, select_add},
         {"add{.rn}(.bf16|.bf16x2) d, a, b", "", "ptx 7.8 sm_90", unit, select_add},
     }},
    {.name = "sub",
     .help = "`a - b`, with the modifiers of `add`.",
     .example = "sub.f16 %rs3, %rs1, %rs2;",
     .forms = {
         {"sub{.rn}{.ftz}{.sat}(.f16|.f16x2) d, a, b", "", "ptx 4.2 sm_53", unit, select_sub},
         {"sub{.rn}(.bf16|.bf16x2) d, a, b", "", "ptx 7.8 sm_90", unit, select_sub},
     }},
    {.name = "mul",
     .help = "`a * b`, with the modifiers of `add`.",
     .example = "mul.bf16x2 %r3, %r1, %r2;",
     .forms = {
         {"mul{.rn}{.ftz}{.sat}(.f16|.f16x2) d, a, b", "", "ptx 4.2 sm_53", unit, select_mul},
         {"mul{.rn}(.bf16|.bf16x2) d, a, b", "", "ptx 7.8 sm_90", unit, select_mul},
     }},
    {.name = "fma",
     .help = "`a * b + c`, rounded once. `.relu` turns a negative result into zero. `.oob` gives zero when `a` or `b` "
             "is the NaN that marks an element out of bounds.",
     .example = "fma.rn.f16x2 %r4, %r1, %r2, %r3;",
     .forms = {
         {"fma.rn{.ftz}{.sat|.relu}(.f16|.f16x2) d, a, b, c", "", "ptx 4.2 sm_53; .relu: ptx 7.0 sm_80", unit, select_fma},
         {"fma.rnd{.relu}(.bf16|.bf16x2) d, a, b, c", "", "ptx 7.0 sm_80", unit, select_fma},
         {"fma.rn.oob{.sat|.relu}(.f16|.f16x2) d, a, b, c", "", "ptx 8.1 sm_90", unit, select_fma_oob},
         {"fma.rnd.oob{.relu}(.bf16|.bf16x2) d, a, b, c", "", "ptx 8.1 sm_90", unit, select_fma_oob},
     }},
    {.name = "neg",
     .help = "`-a`. A NaN becomes the canonical one.",
     .example = "neg.f16 %rs2, %rs1;",
     .forms = {
         {"neg{.ftz}(.f16|.f16x2) d, a", "", "ptx 6.0 sm_53", unit, select_neg},
         {"neg(.bf16|.bf16x2) d, a", "", "ptx 7.0 sm_80", unit, select_neg},
     }},
    {.name = "abs",
     .help = "`|a|`. A NaN becomes the canonical one.",
     .example = "abs.f16x2 %r2, %r1;",
     .forms = {
         {"abs{.ftz}(.f16|.f16x2) d, a", "", "ptx 6.5 sm_53", unit, select_abs},
         {"abs(.bf16|.bf16x2) d, a", "", "ptx 7.0 sm_80", unit, select_abs},
     }},
    {.name = "min",
     .help = "The lesser of `a` and `b`, with the modifiers of `min.f32`.",
     .example = "min.f16x2 %r3, %r1, %r2;",
     .needs = extremum_needs,
     .forms = {
         {"min{.ftz}{.NaN}{.xorsign.abs}(.f16|.f16x2) d, a, b", "", "", unit, select_extremum},
         {"min{.NaN}{.xorsign.abs}(.bf16|.bf16x2) d, a, b", "", "", unit, select_extremum},
     }},
    {.name = "max",
     .help = "The greater of `a` and `b`, with the modifiers of `min.f32`.",
     .example = "max.NaN.bf16 %rs3, %rs1, %rs2;",
     .needs = extremum_needs,
     .forms = {
         {"max{.ftz}{.NaN}{.xorsign.abs}(.f16|.f16x2) d, a, b", "", "", unit, select_extremum},
         {"max{.NaN}{.xorsign.abs}(.bf16|.bf16x2) d, a, b", "", "", unit, select_extremum},
     }},
};
// clang-format on

}  // namespace

constinit const Family half = {"Arithmetic on f16 and bf16", pages};

}  // namespace warpemu::isa::families
