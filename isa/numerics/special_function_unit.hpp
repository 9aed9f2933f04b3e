// What the special-function unit of a Hopper GPU computes: how each function brings its argument into the range of
// its table, and what becomes of the sum. Everything here was measured, and is free of branches.
// The unit reads a subnormal as zero and flushes subnormal results, except in `tanh`.
#pragma once

#include <cstdint>
#include <limits>

#include "isa/lane/floating.hpp"
#include "isa/numerics/interpolator.hpp"
#include "isa/numerics/interpolator_tables.hpp"

namespace warpemu::isa::numerics::sfu {

using lane::choose;
using lane::from_bits;
using lane::magnitude;
using lane::to_bits;

inline constexpr std::uint32_t fraction_mask = 0x7fffff;
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float nan = lane::default_nan<float>;

[[gnu::always_inline]] constexpr std::uint32_t fraction_of(float a) { return to_bits(a) & fraction_mask; }

/// -127 for zeros and subnormals, 128 for infinities and NaNs.
[[gnu::always_inline]] constexpr std::int32_t exponent_of(float a) {
  return static_cast<std::int32_t>(to_bits(a) >> 23 & 0xff) - 127;
}

[[gnu::always_inline]] constexpr bool reads_as_zero(float a) { return magnitude(a) < lane::least_normal<float>; }

/// Flips the sign of `result` if `a` has its sign set.
[[gnu::always_inline]] constexpr float times_sign(float result, float a) {
  return from_bits<float>(to_bits(result) ^ (to_bits(a) & lane::sign_bit<float>));
}

/// A positive `a` times 2^exponent, or zero if that is subnormal.
[[gnu::always_inline]] constexpr float scale(float a, std::int32_t exponent) {
  const std::uint32_t bits = to_bits(a) + (static_cast<std::uint32_t>(exponent) << 23);
  return choose(static_cast<std::int32_t>(bits) >= 1 << 23, from_bits<float>(bits), 0.0F);
}

[[gnu::always_inline]] constexpr float rcp(float a) {
  const float result = scale(truncate(interpolate(rcp_table, fraction_of(a) << 1)), -exponent_of(a));
  return choose(lane::is_nan(a), nan, times_sign(choose(reads_as_zero(a), infinity, result), a));
}

/// The tables of the roots reach from 1 to 4: an odd exponent selects the second half.
[[gnu::always_inline]] constexpr std::uint32_t root_position(float a) { return (to_bits(a) ^ 0x800000) & 0xffffff; }

[[gnu::always_inline]] constexpr float sqrt(float a) {
  const float result = scale(truncate(interpolate(sqrt_table, root_position(a))), exponent_of(a) >> 1);
  return choose(reads_as_zero(a), times_sign(0, a), choose(a > 0, choose(a == infinity, a, result), nan));
}

[[gnu::always_inline]] constexpr float rsqrt(float a) {
  const float root = choose(root_position(a) == 0, 1.0F, truncate(interpolate(rsqrt_table, root_position(a))));
  const float result = choose(a == infinity, 0.0F, scale(root, -(exponent_of(a) >> 1)));
  return choose(reads_as_zero(a), times_sign(infinity, a), choose(a > 0, result, nan));
}

[[gnu::always_inline]] constexpr float lg2(float a) {
  // The exponent is joined to 36 bits of the sum, and a negative total is negated by inverting its bits.
  const Fixed sum = (Fixed{exponent_of(a)} << fixed_bits) + interpolate(lg2_table, fraction_of(a));
  const float size = truncate((sum ^ Fixed{exponent_of(a) >> 31}) & ~Fixed{0xf});
  const float result = choose(a == 1, 0.0F, choose(a == infinity, a, choose(a < 1, -size, size)));
  return choose(reads_as_zero(a), -infinity, choose(a > 0, result, nan));
}

[[gnu::always_inline]] constexpr float ex2(float a) {
  // The argument is cut to 23 bits after the point. Unless it is then whole, it is negated by inverting its bits.
  const auto size = static_cast<std::int32_t>(choose(magnitude(a) < 128, magnitude(a), 128.0F) * 0x1p23F);
  const std::int32_t negated = ~size + static_cast<std::int32_t>((size & fraction_mask) == 0);
  const std::int32_t power = lane::blend<std::int32_t>(static_cast<std::int32_t>(to_bits(a)) >> 31, negated, size);
  return choose(lane::is_nan(a), nan, scale(truncate(interpolate(ex2_table, power & fraction_mask)), power >> 23));
}

/// An angle in units of 2^-25 turns: two bits of quadrant, then a position in the table. Higher bits do not count.
using Angle = std::uint32_t;
inline constexpr Angle quarter_turn = 1U << 23;

/// The magnitude of `turns`, truncated.
[[gnu::always_inline]] constexpr Angle angle_of(float turns) {
  const std::uint32_t significand = fraction_of(turns) | 1U << 23;
  const std::int32_t shift = exponent_of(turns) + 2;
  return lane::shl(significand, shift) | lane::shr(significand, -shift);
}

[[gnu::always_inline]] constexpr float sine(Angle angle) {
  const std::uint32_t mirrored = angle ^ lane::spread_bit(angle, 23);
  return times_sign(truncate(interpolate(sin_table, mirrored & fraction_mask)), from_bits<float>(angle << 7));
}

[[gnu::always_inline]] constexpr float sin(float turns) {
  return choose(magnitude(turns) < infinity, times_sign(sine(angle_of(turns)), turns), nan);
}

[[gnu::always_inline]] constexpr float cos(float turns) {
  return choose(magnitude(turns) < infinity, sine(angle_of(turns) + quarter_turn), nan);
}

/// The rows of `tanh_table` that serve one exponent: 2^row_bits of them.
struct TanhRows {
  std::uint32_t first;
  std::uint32_t row_bits;
};
/// For the exponents from -8 to 2. The padding lets any exponent be looked up.
inline constexpr TanhRows tanh_rows[16] = {{0, 0},  {1, 0},  {2, 0},  {3, 1},  {5, 1}, {7, 2},
                                           {11, 2}, {15, 2}, {19, 3}, {27, 4}, {43, 3}};

[[gnu::always_inline]] constexpr float tanh(float a) {
  const std::int32_t part = (exponent_of(a) + 8) & 15;
  const std::uint32_t within = fraction_of(a) >> (23 - offset_bits - tanh_rows[part].row_bits);
  const float size = truncate(interpolate(tanh_table, (tanh_rows[part].first << offset_bits) + within));
  const float result = choose(magnitude(a) < 0x1p-8F, a, times_sign(choose(magnitude(a) < 8, size, 1.0F), a));
  return choose(lane::is_nan(a), nan, result);
}

[[gnu::always_inline]] constexpr double high_word(double a) { return from_bits<double>(to_bits(a) >> 32 << 32); }

/// `rcp` or `rsqrt` from the high word of an f64 to a high word. The value halves whenever the exponent grows by
/// 2^StepBits, so whole steps are taken out to bring the argument into the range of f32.
template <float Function(float), int StepBits>
[[gnu::always_inline]] constexpr double on_high_word(double a) {
  const auto exponent = static_cast<std::int32_t>(to_bits(a) >> 52 & 0x7ff) - 1023;
  const std::int32_t is_normal = (exponent != -1023) & (exponent != 1024);
  const auto steps = static_cast<std::uint64_t>(exponent >> StepBits & -is_normal);
  const auto reduced = static_cast<float>(from_bits<double>(to_bits(high_word(a)) - (steps << (52 + StepBits))));
  const double result = high_word(Function(reduced)) * from_bits<double>((1023 - steps) << 52);
  const auto zero = from_bits<double>(to_bits(a) & lane::sign_bit<double>);
  const auto wide_nan = from_bits<double>(std::uint64_t{to_bits(nan)} << 32);
  return choose(lane::is_nan(result), wide_nan, choose(magnitude(result) < lane::least_normal<double>, zero, result));
}

}  // namespace warpemu::isa::numerics::sfu
