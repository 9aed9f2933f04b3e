// What one lane computes for the approximate instructions: the special-function unit, and the steps that the GPU's
// compiler puts around it. Engines inline these, so they are free of branches.
#pragma once

#include "isa/lane/floating.hpp"
#include "isa/numerics/formats.hpp"
#include "isa/numerics/special_function_unit.hpp"

namespace warpemu::isa::lane {

namespace sfu = numerics::sfu;

// Under .ftz the unit's result is the instruction's. tanh has no such form, and needs no help with subnormals.
[[gnu::always_inline]] constexpr float rcp_approx_ftz(float a) { return sfu::rcp(a); }
[[gnu::always_inline]] constexpr float sqrt_approx_ftz(float a) { return sfu::sqrt(a); }
[[gnu::always_inline]] constexpr float rsqrt_approx_ftz(float a) { return sfu::rsqrt(a); }
[[gnu::always_inline]] constexpr float lg2_approx_ftz(float a) { return sfu::lg2(a); }
[[gnu::always_inline]] constexpr float ex2_approx_ftz(float a) { return sfu::ex2(a); }
[[gnu::always_inline]] constexpr float tanh_approx(float a) { return sfu::tanh(a); }

/// `factor` if the unit would take `a` for zero, and otherwise 1.
[[gnu::always_inline]] constexpr float if_subnormal(float a, float factor) {
  return choose(sfu::reads_as_zero(a), factor, 1.0F);
}

/// A quarter if the reciprocal of `a` would be subnormal, and otherwise 1.
[[gnu::always_inline]] constexpr float quarter_if_huge(float a) { return choose(magnitude(a) > 0x1p126F, 0.25F, 1.0F); }

/// Of the multiplication that an instruction ends in.
struct Factors {
  float first;
  float second;
};

[[gnu::always_inline]] constexpr Factors rcp_factors(float a) {
  const float factor = if_subnormal(a, 0x1p24F) * quarter_if_huge(a);
  return {sfu::rcp(a * factor), factor};
}

[[gnu::always_inline]] constexpr float rcp_approx(float a) {
  const Factors factors = rcp_factors(a);
  return fmul(factors.first, factors.second);
}

[[gnu::always_inline]] constexpr float sqrt_approx(float a) {
  return fmul(sfu::sqrt(a * if_subnormal(a, 0x1p24F)), if_subnormal(a, 0x1p-12F));
}

[[gnu::always_inline]] constexpr float rsqrt_approx(float a) {
  return fmul(sfu::rsqrt(a * if_subnormal(a, 0x1p24F)), if_subnormal(a, 0x1p12F));
}

[[gnu::always_inline]] constexpr float lg2_approx(float a) {
  return fsub(sfu::lg2(a * if_subnormal(a, 0x1p24F)), choose(sfu::reads_as_zero(a), 24.0F, 0.0F));
}

/// A subnormal result is the square of a normal one.
[[gnu::always_inline]] constexpr float ex2_approx(float a) {
  const float power = sfu::ex2(a * choose(a < -126, 0.5F, 1.0F));
  return fmul(power, choose(a < -126, power, 1.0F));
}

/// Radians to turns, rounded toward zero. A subnormal product is far below the least angle that the unit sees, so
/// neither its rounding nor .ftz matters.
[[gnu::always_inline]] constexpr float to_turns(float radians) {
  constexpr float inverse_two_pi = 0x1.45f306p-3F;
  return sfu::truncate(static_cast<double>(radians) * inverse_two_pi);
}

[[gnu::always_inline]] constexpr float sin_approx(float a) { return sfu::sin(to_turns(a)); }
[[gnu::always_inline]] constexpr float cos_approx(float a) { return sfu::cos(to_turns(a)); }

/// The GPU's compiler works out the reciprocal of a constant divisor itself, and rounds it correctly.
[[gnu::always_inline]] constexpr float rcp_of_constant(float a) { return fdiv_ftz(1, a); }

/// Scales both operands so that the unit can take the divisor.
template <bool Full, bool Ftz, float Reciprocal(float)>
[[gnu::always_inline]] constexpr Factors div_factors(float a, float b) {
  if constexpr (Full) {
    a = Ftz ? fmul_ftz(a, quarter_if_huge(b)) : a * quarter_if_huge(b);
    b *= quarter_if_huge(b);
  }
  const float factor = Ftz ? 1 : if_subnormal(b, 0x1p24F);
  return {a * factor, Reciprocal(b * factor)};
}

template <bool Full, bool Ftz, float Reciprocal(float) = rcp_approx_ftz>
[[gnu::always_inline]] constexpr float div_by_factors(float a, float b) {
  const Factors factors = div_factors<Full, Ftz, Reciprocal>(a, b);
  return Ftz ? fmul_ftz(factors.first, factors.second) : fmul(factors.first, factors.second);
}

[[gnu::always_inline]] constexpr double rcp_approx_ftz_f64(double a) { return sfu::on_high_word<sfu::rcp, 0>(a); }
[[gnu::always_inline]] constexpr double rsqrt_approx_ftz_f64(double a) { return sfu::on_high_word<sfu::rsqrt, 1>(a); }

/// The unit's estimate, refined by one step of third order.
[[gnu::always_inline]] inline double rsqrt_approx_f64(double a) {
  const bool subnormal = magnitude(a) < least_normal<double>;
  const double scaled = a * choose(subnormal, 0x1p54, 1.0);
  const double estimate = rsqrt_approx_ftz_f64(scaled);
  const double error = __builtin_fma(scaled, -(estimate * estimate), 1);
  const double refined = __builtin_fma(__builtin_fma(error, 0.375, 0.5), estimate * error, estimate);
  const bool exact = (a == 0) | (a == sfu::infinity);
  return settle_nan(choose(exact, estimate, refined * choose(subnormal, 0x1p27, 1.0)), a);
}

/// The 16-bit forms truncate the unit's f32 result, except that one too large for the format becomes infinity.
template <float Function(float), numerics::Format F>
[[gnu::always_inline]] constexpr numerics::Float16<F> approx_16(numerics::Float16<F> a) {
  const float result = Function(numerics::decode(F, a.bits));
  const float bounded = choose(sfu::exponent_of(result) > F.bias(), result * sfu::infinity, result);
  return {static_cast<std::uint16_t>(numerics::encode(F, bounded, Rounding::rz))};
}

}  // namespace warpemu::isa::lane
