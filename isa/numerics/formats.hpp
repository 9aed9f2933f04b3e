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
  const std::uint32_t rebias = (127 - format.bias()) << 23;
  const std::uint32_t least_normal = rebias + (1U << 23);
  // Of the two readings, the wrong one is the larger.
  const auto normal = lane::from_bits<float>(aligned + rebias);
  const float subnormal = lane::from_bits<float>(aligned + least_normal) - lane::from_bits<float>(least_normal);
  return lane::from_bits<float>(sign | special | lane::to_bits(subnormal < normal ? subnormal : normal));
}

/// `.ftz` on a source: a subnormal becomes a zero of its sign.
[[gnu::always_inline]] constexpr std::uint32_t flush(Format format, std::uint32_t bits) {
  return (bits & format.nan()) < format.least_normal() ? bits & format.sign() : bits;
}

/// Rounds `a` to the format. Any NaN becomes the canonical one, and so does an overflow where there is no infinity.
/// Under `ftz`, a result is flushed when it is subnormal after rounding with an unbounded exponent.
[[gnu::always_inline]] constexpr std::uint32_t encode(Format format, float a, Rounding rounding = Rounding::rn,
                                                      bool ftz = false) {
  const Direction direction = direction_of(rounding, a);
  const auto magnitude = static_cast<std::int32_t>(lane::to_bits(lane::magnitude(a)));
  const auto least_normal = static_cast<std::int32_t>(format.least_normal());
  const std::int32_t rebiased = round_off(lane::min(magnitude, 0x7f800000), 23 - format.fraction_bits, direction) -
                                (127 - format.bias()) * least_normal;
  std::int32_t rounded = rebiased;
  if (format.exponent_bits < 8) {
    const auto per_unit = lane::from_bits<float>((126 + format.bias() + format.fraction_bits) << 23);
    const float units = lane::magnitude(lane::choose(rebiased < least_normal, a, 0.0F)) * per_unit;
    rounded = rebiased < least_normal ? 0 : rebiased;
    rounded |= static_cast<std::int32_t>(round_magnitude(units, direction));
  }
  const std::uint32_t may_overflow = (~direction.down | lane::mask_of(magnitude == 0x7f800000)) & 1;
  rounded = lane::min(rounded, static_cast<std::int32_t>(format.largest() + may_overflow));
  const std::uint32_t flushed = lane::mask_of(ftz) & lane::mask_of(rebiased < least_normal);
  const std::uint32_t number =
      (static_cast<std::uint32_t>(rounded) & ~flushed) | (lane::spread_bit(lane::to_bits(a), 31) & format.sign());
  return lane::blend(lane::mask_of(lane::is_nan(a)), format.nan(), number);
}

}  // namespace warpemu::isa::numerics
