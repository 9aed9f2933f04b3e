// The floating-point formats narrower than f32, and exact conversions between them and `float`.
// The conversions are free of branches, so that a loop over one format vectorises.
#pragma once

#include <cstdint>

#include "isa/lane/floating.hpp"
#include "isa/lane/integer.hpp"
#include "isa/numerics/rounding.hpp"

namespace warpemu::isa::numerics {

struct Format {
  std::uint8_t exponent_bits;
  std::uint8_t fraction_bits;
  /// Without infinities, the top exponent holds numbers too, and only the last pattern is a NaN.
  bool has_infinity = true;

  [[gnu::always_inline]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[gnu::always_inline]] constexpr std::uint32_t sign() const { return 1U << (exponent_bits + fraction_bits); }
  [[gnu::always_inline]] constexpr std::uint32_t least_normal() const { return 1U << fraction_bits; }
  [[gnu::always_inline]] constexpr std::uint32_t largest() const { return nan() - (has_infinity ? least_normal() : 1); }
  /// The canonical NaN.
  [[gnu::always_inline]] constexpr std::uint32_t nan() const { return sign() - 1; }
};

inline constexpr Format f16{5, 10};
inline constexpr Format bf16{8, 7};
/// Its 19 bits; a register holds them at the top.
inline constexpr Format tf32{8, 10};
inline constexpr Format e5m2{5, 2};
inline constexpr Format e4m3{4, 3, false};

/// A 16-bit float as a type of its own, for overloads and templates.
template <Format F>
struct Float16 {
  static constexpr Format format = F;
  std::uint16_t bits;
};
using Half = Float16<f16>;
using BFloat = Float16<bf16>;

/// The value of `bits`, of which those above the format are ignored. A NaN keeps its sign and payload.
[[gnu::always_inline]] constexpr float decode(Format format, std::uint32_t bits) {
  const std::uint32_t sign = (bits & format.sign()) << (31 - format.exponent_bits - format.fraction_bits);
  const std::uint32_t magnitude = bits & format.nan();
  const std::uint32_t aligned = magnitude << (23 - format.fraction_bits);
  if (format.exponent_bits == 8) return lane::from_bits<float>(sign | aligned);
  const std::uint32_t special = magnitude > format.largest() ? 0x7f800000 : 0;
  const auto normal = lane::from_bits<float>((aligned + ((127 - format.bias()) << 23)) | special);
  const auto unit = lane::from_bits<float>((128 - format.bias() - format.fraction_bits) << 23);
  const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * unit;
  return lane::from_bits<float>(sign |
                                lane::to_bits(lane::choose(magnitude < format.least_normal(), subnormal, normal)));
}

/// `.ftz` on a source: a subnormal becomes a zero of its sign.
[[gnu::always_inline]] constexpr std::uint32_t flush(Format format, std::uint32_t bits) {
  return (bits & format.nan()) < format.least_normal() ? bits & format.sign() : bits;
}

/// Rounds `a` to the format. Any NaN becomes the canonical one, and so does an overflow where there is no infinity.
/// Under `ftz`, a result is flushed when it is subnormal after rounding with an unbounded exponent.
[[gnu::always_inline]] constexpr std::uint32_t encode(Format format, float a, Rounding rounding = Rounding::rn,
                                                      bool ftz = false) {
  const bool negative = lane::to_bits(a) >> 31;
  const auto magnitude = static_cast<std::int32_t>(lane::to_bits(lane::magnitude(a)));
  const std::int32_t exponent = lane::max(magnitude >> 23, 1);
  const std::int32_t significand = magnitude - ((exponent - 1) << 23);
  const std::int32_t above_least = exponent - (128 - format.bias());
  const std::int32_t denormalised = ftz || format.exponent_bits == 8 ? 0 : lane::max(-above_least, 0);
  const std::int32_t dropped = lane::min(23 - format.fraction_bits + denormalised, 25);
  const std::int32_t rounded =
      round_off(significand, dropped, rounding, negative) + ((above_least + denormalised) << format.fraction_bits);

  const bool may_overflow = is_to_nearest(rounding) | rounds_away(rounding, negative) | (magnitude == 0x7f800000);
  const auto limit = static_cast<std::int32_t>(format.largest() + may_overflow);
  const bool flushed = ftz & (rounded < static_cast<std::int32_t>(format.least_normal()));
  const std::uint32_t number = (flushed ? 0 : lane::min(rounded, limit)) | (negative ? format.sign() : 0);
  return magnitude > 0x7f800000 ? format.nan() : number;
}

}  // namespace warpemu::isa::numerics
