// Correctly rounded arithmetic on f32 and f64.
#include "isa/lane/floating.hpp"

#include <cmath>

#include "isa/families/families.hpp"
#include "isa/families/float_mode.hpp"
#include "isa/numerics/directed_double.hpp"

namespace warpemu::isa::families {
namespace {

template <float (*Function)(float)>
constexpr float flushing(float a) {
  return Function(lane::flush(a));
}

constexpr float frcp_ftz(float a) { return lane::fdiv_ftz(1, a); }

// An operation has four faces. `nearest` is the plain instruction, and `nearest_ftz` the one that compilers emit under
// fast math. `odd` gives an f32 result with enough bits to round it in any way, and `directed` is f64 in any direction.

struct Add {
  template <class F>
  static constexpr auto nearest = lane::fadd<F>;
  static constexpr auto nearest_ftz = lane::fadd_ftz;
  static constexpr double odd(Rounding rounding, float a, float b) { return numerics::odd_sum(a, b, rounding); }
  static double directed(Rounding rounding, double a, double b) { return numerics::add(a, b, rounding); }
};

struct Subtract {
  template <class F>
  static constexpr auto nearest = lane::fsub<F>;
  static constexpr auto nearest_ftz = lane::fsub_ftz;
  static constexpr double odd(Rounding rounding, float a, float b) { return numerics::odd_sum(a, -b, rounding); }
  static double directed(Rounding rounding, double a, double b) { return numerics::add(a, lane::fneg(b), rounding); }
};

struct Multiply {
  template <class F>
  static constexpr auto nearest = lane::fmul<F>;
  static constexpr auto nearest_ftz = lane::fmul_ftz;
  static constexpr double odd(Rounding /*rounding*/, float a, float b) { return double{a} * b; }
  static double directed(Rounding rounding, double a, double b) { return numerics::multiply(a, b, rounding); }
};

struct MultiplyAdd {
  template <class F>
  static constexpr auto nearest = lane::ffma<F>;
  static constexpr auto nearest_ftz = lane::ffma_ftz;
  static constexpr double odd(Rounding rounding, float a, float b, float c) {
    return numerics::odd_fma(a, b, c, rounding);
  }
  static double directed(Rounding rounding, double a, double b, double c) {
    return numerics::fused_multiply_add(a, b, c, rounding);
  }
};

// An inexact quotient or root of floats is never so close to a float, or to a tie, that a double would round onto it.
struct Divide {
  template <class F>
  static constexpr auto nearest = lane::fdiv<F>;
  static constexpr auto nearest_ftz = lane::fdiv_ftz;
  static constexpr double odd(Rounding /*rounding*/, float a, float b) { return double{a} / b; }
  static double directed(Rounding rounding, double a, double b) { return numerics::divide(a, b, rounding); }
};

struct Reciprocal {
  template <class F>
  static constexpr auto nearest = lane::frcp<F>;
  static constexpr auto nearest_ftz = frcp_ftz;
  static constexpr double odd(Rounding /*rounding*/, float a) { return 1.0 / a; }
  static double directed(Rounding rounding, double a) { return numerics::divide(1, a, rounding); }
};

struct SquareRoot {
  template <class F>
  static constexpr auto nearest = lane::fsqrt<F>;
  static constexpr auto nearest_ftz = flushing<lane::fsqrt<float>>;
  static double odd(Rounding /*rounding*/, float a) { return std::sqrt(double{a}); }
  static double directed(Rounding rounding, double a) { return numerics::square_root(a, rounding); }
};

template <class Operation, class... Sources>
float single(FloatMode mode, Sources... sources) {
  return lane::settle_nan(mode.narrow(Operation::odd(mode.rounding, mode.read(sources)...)));
}

template <class Operation, class... Sources>
Computation per_lane_single(FloatMode mode, double (* /*signature*/)(Rounding, Sources...)) {
  return per_lane<single<Operation, Sources...>>(mode);
}

template <class Operation>
Computation select(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const bool nearest = numerics::is_to_nearest(modifiers.rounding);
  if (modifiers.type() == Type::f64) {
    return nearest ? per_lane<Operation::template nearest<double>>()
                   : per_lane<Operation::directed>(modifiers.rounding);
  }
  if (nearest && !modifiers.sat) {
    return modifiers.ftz ? per_lane<Operation::nearest_ftz>() : per_lane<Operation::template nearest<float>>();
  }
  return per_lane_single<Operation>(FloatMode::of(modifiers), Operation::odd);
}

template <float (*Function)(float)>
Computation select_sign(const Instruction& instruction) {
  return instruction.modifiers.ftz ? per_lane<flushing<Function>>() : per_lane<Function>();
}

constexpr float extremum(Extremum how, float a, float b) { return how(a, b); }

Computation select_extremum(const Instruction& instruction) { return per_lane<extremum>(Extremum::of(instruction)); }

constexpr std::string_view sum_needs = ".ftz: ptx 1.4; .rm|.rp: sm_20";
constexpr std::string_view extremum_needs = ".ftz: ptx 1.4; .NaN: ptx 7.0 sm_80; .xorsign: ptx 7.2 sm_86";

// clang-format off
constexpr Page pages[] = {
    {.name = "add",
     .help = "`a + b`, rounded to nearest unless a direction is given. `.ftz` flushes subnormals to zero, and `.sat` "
             "clamps to [0, 1]. Without a rounding modifier it may fuse with a `mul`.",
     .example = "add.rn.f32 %f3, %f1, %f2;",
     .forms = {
         {"add{.rnd}{.ftz}{.sat}.f32 d, a, b", "", sum_needs, Unit::f32, select<Add>},
         {"add{.rnd}.f64 d, a, b", "", "", Unit::f64, select<Add>},
     }},
    {.name = "sub",
     .help = "`a - b`, with the modifiers of `add`.",
     .example = "sub.rn.f32 %f3, %f1, %f2;",
     .forms = {
         {"sub{.rnd}{.ftz}{.sat}.f32 d, a, b", "", sum_needs, Unit::f32, select<Subtract>},
         {"sub{.rnd}.f64 d, a, b", "", "", Unit::f64, select<Subtract>},
     }},
    {.name = "mul",
     .help = "`a * b`, with the modifiers of `add`. Without a rounding modifier it may fuse with an `add` or `sub`.",
     .example = "mul.rn.f32 %f2, %f1, 0.5;",
     .forms = {
         {"mul{.rnd}{.ftz}{.sat}.f32 d, a, b", "", sum_needs, Unit::f32, select<Multiply>},
         {"mul{.rnd}.f64 d, a, b", "", "", Unit::f64, select<Multiply>},
     }},
    {.name = "fma",
     .help = "`a * b + c`, rounded once.",
     .example = "fma.rn.f32 %f4, %f1, %f2, %f3;",
     .forms = {
         {"fma.rnd{.ftz}{.sat}.f32 d, a, b, c", "", "ptx 2.0 sm_20", Unit::f32, select<MultiplyAdd>},
         {"fma.rnd.f64 d, a, b, c", "", "ptx 1.4", Unit::f64, select<MultiplyAdd>},
     }},
    {.name = "mad",
     .help = "The same as `fma`. Old modules may leave the rounding out, which means `.rn`.",
     .example = "mad.rn.f32 %f4, %f1, %f2, %f3;",
     .forms = {
         {"mad.rnd{.ftz}{.sat}.f32 d, a, b, c", "", "sm_20; .ftz: ptx 1.4", Unit::f32, select<MultiplyAdd>},
         {"mad.rnd.f64 d, a, b, c", "", "", Unit::f64, select<MultiplyAdd>},
         {"mad{.ftz}{.sat}.f32 d, a, b, c", "", ".ftz: ptx 1.4; until ptx 3.2 sm_20", Unit::f32, select<MultiplyAdd>},
         {"mad.f64 d, a, b, c", "", "until ptx 1.4", Unit::f64, select<MultiplyAdd>},
     }},
    {.name = "div",
     .help = "`a / b`, correctly rounded.",
     .example = "div.rn.f32 %f3, %f1, %f2;",
     .forms = {
         {"div.rnd{.ftz}.f32 d, a, b", "", "sm_20; .ftz: ptx 1.4", Unit::f32, select<Divide>},
         {"div.rnd.f64 d, a, b", "", ".rz|.rm|.rp: sm_20", Unit::f64, select<Divide>},
         {"div.f64 d, a, b", "", "until ptx 1.4", Unit::f64, select<Divide>},
     }},
    {.name = "rcp",
     .help = "`1 / a`, correctly rounded.",
     .example = "rcp.rn.f32 %f2, %f1;",
     .forms = {
         {"rcp.rnd{.ftz}.f32 d, a", "", "sm_20; .ftz: ptx 1.4", Unit::f32, select<Reciprocal>},
         {"rcp.rnd{.ftz}.f64 d, a", "", ".rz|.rm|.rp: sm_20; .ftz: ptx 2.1 sm_20", Unit::f64, select<Reciprocal>},
     }},
    {.name = "sqrt",
     .help = "The square root, correctly rounded.",
     .example = "sqrt.rn.f64 %fd2, %fd1;",
     .forms = {
         {"sqrt.rnd{.ftz}.f32 d, a", "", "sm_20; .ftz: ptx 1.4", Unit::f32, select<SquareRoot>},
         {"sqrt.rnd.f64 d, a", "", ".rz|.rm|.rp: sm_20", Unit::f64, select<SquareRoot>},
         {"sqrt.f64 d, a", "", "until ptx 1.4", Unit::f64, select<SquareRoot>},
     }},
    {.name = "abs",
     .help = "`|a|`. A NaN comes out as from any other arithmetic.",
     .example = "abs.f32 %f2, %f1;",
     .forms = {
         {"abs{.ftz}.f32 d, a", "", ".ftz: ptx 1.4", Unit::f32, select_sign<lane::fabs<float>>},
         {"abs.f64 d, a", "", "", Unit::f64, simply<lane::fabs<double>>},
     }},
    {.name = "neg",
     .help = "`-a`. A NaN comes out as from any other arithmetic.",
     .example = "neg.f32 %f2, %f1;",
     .forms = {
         {"neg{.ftz}.f32 d, a", "", ".ftz: ptx 1.4", Unit::f32, select_sign<lane::fneg<float>>},
         {"neg.f64 d, a", "", "", Unit::f64, simply<lane::fneg<double>>},
     }},
    {.name = "copysign",
     .help = "`b` with the sign of `a`: the order is the reverse of C's.",
     .example = "copysign.f32 %f3, %f1, %f2;",
     .needs = "ptx 2.0 sm_20",
     .forms = {
         {"copysign.f32 d, a, b", "", "", Unit::f32, simply<lane::with_sign_of<float>>},
         {"copysign.f64 d, a, b", "", "", Unit::f64, simply<lane::with_sign_of<double>>},
     }},
    {.name = "min",
     .help = "The lesser of `a` and `b`, with -0 below +0. A number wins over a NaN, unless `.NaN` is given. "
             "`.xorsign.abs` compares magnitudes, and gives the result the sign of `a * b`.",
     .example = "min.f32 %f3, %f1, %f2;",
     .forms = {
         {"min{.ftz}{.NaN}{.xorsign.abs}.f32 d, a, b", "", extremum_needs, Unit::f32, select_extremum},
         {"min.f64 d, a, b", "", "", Unit::f64, simply<lane::fmin<double>>},
     }},
    {.name = "max",
     .help = "The greater of `a` and `b`, with the modifiers of `min`.",
     .example = "max.f32 %f2, %f1, 0.0;",
     .forms = {
         {"max{.ftz}{.NaN}{.xorsign.abs}.f32 d, a, b", "", extremum_needs, Unit::f32, select_extremum},
         {"max.f64 d, a, b", "", "", Unit::f64, simply<lane::fmax<double>>},
     }},
};
// clang-format on

}  // namespace

constinit const Family floating = {"Arithmetic on f32 and f64", pages};

}  // namespace warpemu::isa::families
