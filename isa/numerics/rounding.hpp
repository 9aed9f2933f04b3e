// Rounding in any direction without changing the host's rounding mode, and without branches.
//
// Several functions here round *to odd*: they truncate, and set the last bit if anything was lost. Such a value can
// be rounded again, in any direction, to a format at least two bits narrower, as if it were exact.
#pragma once

#include <cstdint>

#include "isa/lane/floating.hpp"
#include "isa/modifiers.hpp"

namespace warpemu::isa::numerics {

/// An instruction that names no direction rounds to nearest.
[[gnu::always_inline]] constexpr bool is_to_nearest(Rounding rounding) {
  return (rounding == Rounding::none) | (rounding == Rounding::rn) | (rounding == Rounding::rna);
}

/// Whether a directed rounding makes an inexact value of this sign larger in magnitude.
[[gnu::always_inline]] constexpr bool rounds_away(Rounding rounding, bool negative) {
  return ((rounding == Rounding::rm) & negative) | ((rounding == Rounding::rp) & !negative);
}

/// Drops the last `count` bits, at least one, of a magnitude that leaves room for a carry.
template <class T>
[[gnu::always_inline]] constexpr T round_off(T magnitude, int count, Rounding rounding, bool negative) {
  const T lost = (T{1} << count) - 1;
  const T ties_up = (rounding == Rounding::rna) | (magnitude >> count & 1);
  const T nearest = is_to_nearest(rounding) ? (lost >> 1) + ties_up : 0;
  const T directed = rounds_away(rounding, negative) ? lost : 0;
  return (magnitude + nearest + directed) >> count;
}

/// A NaN keeps its sign and leading payload. `.rna` is not among the directions.
[[gnu::always_inline]] constexpr float to_single(double a, Rounding rounding) {
  const auto nearest = static_cast<float>(a);
  const double got = lane::magnitude(static_cast<double>(nearest));
  const bool away = rounds_away(rounding, a < 0);
  const bool grow = away & (got < lane::magnitude(a));
  const bool shrink = !away & !is_to_nearest(rounding) & (got > lane::magnitude(a));
  return lane::from_bits<float>(lane::to_bits(nearest) + grow - shrink);
}

/// The same, and under `ftz` a result is flushed when it is subnormal after rounding with an unbounded exponent.
[[gnu::always_inline]] constexpr float to_single(double a, Rounding rounding, bool ftz) {
  const float result = to_single(a, rounding);
  return ftz ? lane::flush_result(result, to_single(2 * a, rounding)) : result;
}

[[gnu::always_inline]] constexpr float to_odd_single(double a) {
  const float truncated = to_single(a, Rounding::rz);
  const bool inexact = lane::magnitude(static_cast<double>(truncated)) < lane::magnitude(a);
  return lane::from_bits<float>(lane::to_bits(truncated) | inexact);
}

/// `a + b` rounded to odd, for terms far from overflow. `rounding` only decides the sign of a sum that cancels.
[[gnu::always_inline]] constexpr double odd_sum(double a, double b, Rounding rounding) {
  // Knuth's two-sum. Its error is a NaN, and so counts as none, when a term is not finite.
  const double sum = a + b;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  const std::uint64_t inexact = lane::magnitude(error) > 0;
  const std::uint64_t too_large = inexact & (lane::to_bits(sum) ^ lane::to_bits(error)) >> 63;
  const auto odd = lane::from_bits<double>((lane::to_bits(sum) - too_large) | inexact);
  const auto cancelled = lane::from_bits<double>((lane::to_bits(a) | lane::to_bits(b)) & lane::sign_bit<double>);
  return lane::choose((sum == 0) & (rounding == Rounding::rm), cancelled, odd);
}

/// `a * b + c` rounded to odd. The product of two floats is exact as a double.
[[gnu::always_inline]] constexpr double odd_fma(float a, float b, float c, Rounding rounding) {
  return odd_sum(static_cast<double>(a) * b, c, rounding);
}

/// The nearest whole number in a direction, with the sign of `a`. `.rna` is not among the directions.
template <class F>
[[gnu::always_inline]] constexpr F to_integral(F a, Rounding rounding) {
  // From here on every value is whole, so adding it rounds the fraction away.
  constexpr auto all_whole = static_cast<F>(2 * lane::quiet_bit<F>);
  const F size = lane::magnitude(a);
  const F nearest = lane::choose(size < all_whole, size + all_whole - all_whole, size);
  const bool away = rounds_away(rounding, a < 0);
  const F grow = lane::choose(away & (nearest < size), F{1}, F{0});
  const F shrink = lane::choose(!away & !is_to_nearest(rounding) & (nearest > size), F{1}, F{0});
  return lane::from_bits<F>(lane::to_bits(nearest + grow - shrink) | (lane::to_bits(a) & lane::sign_bit<F>));
}

}  // namespace warpemu::isa::numerics
