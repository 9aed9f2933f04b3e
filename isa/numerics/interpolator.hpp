// The core of the special-function unit: a quadratic in fixed point, with its coefficients from a table.
// Oberman and Siu describe the design in "A high-performance area-efficient multifunction interpolator" (2005).
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/lane/float_bits.hpp"

namespace warpemu::isa::numerics::sfu {

/// A number with `fixed_bits` bits after the point.
using Fixed = std::int64_t;
inline constexpr int fixed_bits = 40;

/// A position in a table is a row number followed by an offset of this many bits.
inline constexpr int offset_bits = 17;

struct Coefficients {
  /// In units of 2^-26. The other two multiply the offset and its truncated square, and give a `Fixed`.
  std::int32_t constant;
  std::int32_t linear;
  std::int32_t quadratic;
};

template <std::size_t Rows>
struct Table {
  /// Added to every sum, which makes up for some of the truncation.
  Fixed bias;
  Coefficients rows[Rows];
};

/// About `offset * offset / 2^19`. The squarer has no adders for the partial products below that weight, so their
/// carries are lost too.
[[gnu::always_inline]] constexpr std::uint32_t truncated_square(std::uint32_t offset) {
  // Products among the top eight bits all count, bar the lowest. Each of the top seven also meets some of the rest.
  const std::uint32_t high = offset >> 9;
  const std::uint32_t low = offset & 0x1ff;
  std::uint32_t square = high * high >> 1;
#pragma GCC unroll 7
  for (unsigned bit = 10; bit < offset_bits; ++bit) square += lane::spread_bit(offset, bit) & low >> (18 - bit);
  return square;
}

template <std::size_t Rows>
[[gnu::always_inline]] constexpr Fixed interpolate(const Table<Rows>& table, std::uint32_t position) {
  const auto row = static_cast<std::int32_t>(position >> offset_bits);
  const auto offset = static_cast<std::int32_t>(position & ((1U << offset_bits) - 1));
  const auto square = static_cast<std::int32_t>(truncated_square(offset));
  return (Fixed{table.rows[row].constant} << (fixed_bits - 26)) + table.bias + Fixed{table.rows[row].linear} * offset +
         Fixed{table.rows[row].quadratic} * square;
}

/// The leading 24 bits.
[[gnu::always_inline]] constexpr float truncate(double value) {
  return static_cast<float>(lane::from_bits<double>(lane::to_bits(value) >> 29 << 29));
}

/// The leading 24 bits of a value from 0 to below 2^12.
[[gnu::always_inline]] constexpr float truncate(Fixed value) {
  // The last bit of this double weighs 2^-40. Unlike a conversion from 64 bits, the detour vectorises on every CPU.
  constexpr double anchor = 0x1p12;
  return truncate(lane::from_bits<double>(lane::to_bits(anchor) | value) - anchor);
}

}  // namespace warpemu::isa::numerics::sfu
