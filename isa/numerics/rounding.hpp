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

/// What a rounding does to the magnitude of an inexact value. Each member is all ones or all zeros.
template <class U>
struct Direction {
  U up;
  U down;
  U ties_up;  ///< When it goes neither up nor down, but to the nearest: ties go up, and not to even.
};

template <class F>
[[gnu::always_inline]] constexpr Direction<lane::BitsOf<F>> direction_of(Rounding rounding, F a) {
  using U = lane::BitsOf<F>;
  const U negative = 0 - (lane::to_bits(a) >> (8 * sizeof(F) - 1));
  const U up =
      lane::blend(negative, lane::mask_of<U>(rounding == Rounding::rm), lane::mask_of<U>(rounding == Rounding::rp));
  return {up, ~up & lane::mask_of<U>(!is_to_nearest(rounding)), lane::mask_of<U>(rounding == Rounding::rna)};
}

/// Drops the last `count` bits, at least one, of a magnitude that leaves room for a carry.
template <class T, class U>
[[gnu::always_inline]] constexpr T round_off(T magnitude, int count, Direction<U> direction) {
  const U lost = (U{1} << count) - 1;
  const U nearest = lost / 2 + ((direction.ties_up | static_cast<U>(magnitude) >> count) & 1);
  return static_cast<T>((static_cast<U>(magnitude) + (lane::blend(direction.up, lost, nearest) & ~direction.down)) >>
                        count);
}

/// A whole number near `size`, which is not negative. Ties go to even.
template <class F, class U>
[[gnu::always_inline]] constexpr F round_magnitude(F size, Direction<U> direction) {
  // From here on every value is whole, so adding it rounds the fraction away.
  constexpr auto all_whole = static_cast<F>(2 * lane::quiet_bit<F>);
  const F nearest = lane::choose(size < all_whole, size + all_whole - all_whole, size);
  const U grow = direction.up & lane::mask_of<U>(nearest < size) & lane::to_bits(F{1});
  const U shrink = direction.down & lane::mask_of<U>(nearest > size) & lane::to_bits(F{1});
  return nearest + lane::from_bits<F>(grow) - lane::from_bits<F>(shrink);
}

/// `.rni` and its kin.
template <class F>
[[gnu::always_inline]] constexpr F to_integral(F a, Rounding rounding) {
  return lane::with_sign_of(a, round_magnitude(lane::magnitude(a), direction_of(rounding, a)));
}

/// 1 when the magnitude of `a` is the lesser. It avoids comparing doubles into integers, which SSE2 cannot vectorise.
[[gnu::always_inline]] constexpr std::uint64_t is_smaller(double a, double b) {
  return (lane::to_bits(lane::magnitude(a)) - lane::to_bits(lane::magnitude(b))) >> 63;
}

/// A NaN keeps its sign and leading payload. Ties go to even.
[[gnu::always_inline]] constexpr float to_single(double a, Rounding rounding) {
  const auto nearest = static_cast<float>(a);
  const Direction direction = direction_of(rounding, nearest);
  const std::uint32_t step = (direction.up & static_cast<std::uint32_t>(is_smaller(nearest, a))) -
                             (direction.down & static_cast<std::uint32_t>(is_smaller(a, nearest)));
  return lane::from_bits<float>(lane::to_bits(nearest) + (step & ~lane::mask_of(lane::is_nan(nearest))));
}

/// The same, and under `ftz` a result is flushed when it is subnormal after rounding with an unbounded exponent.
[[gnu::always_inline]] constexpr float to_single(double a, Rounding rounding, bool ftz) {
  const float result = to_single(a, rounding);
  return lane::choose(ftz, lane::flush_result(result, to_single(2 * a, rounding)), result);
}

/// Also of a NaN's payload, only the last bit shows what was lost.
[[gnu::always_inline]] constexpr float to_odd_single(double a) {
  const float truncated = to_single(a, Rounding::rz);
  return lane::from_bits<float>(lane::to_bits(truncated) | static_cast<std::uint32_t>(is_smaller(truncated, a)));
}

/// `a + b` rounded to odd, for terms far from overflow. `rounding` only decides the sign of a sum that cancels.
[[gnu::always_inline]] constexpr double odd_sum(double a, double b, Rounding rounding) {
  const double sum = a + b;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);  // Knuth's two-sum; a NaN when a term is not finite.
  const std::uint64_t inexact = is_smaller(0, error) & is_smaller(error, __builtin_inf());
  const std::uint64_t too_large = inexact & (lane::to_bits(sum) ^ lane::to_bits(error)) >> 63;
  // Rounding down, a sum is negative unless its opposite is: that differs only for terms that cancel.
  const std::uint64_t negative =
      ~lane::to_bits(-a - b) & lane::sign_bit<double> & lane::mask_of<std::uint64_t>(rounding == Rounding::rm);
  return lane::from_bits<double>((lane::to_bits(sum) - too_large) | inexact | negative);
}

/// `a * b + c` rounded to odd. The product of two floats is exact as a double.
[[gnu::always_inline]] constexpr double odd_fma(float a, float b, float c, Rounding rounding) {
  return odd_sum(static_cast<double>(a) * b, c, rounding);
}

}  // namespace warpemu::isa::numerics
