// One step of a tensor core: several products and an addend become one sum. Measured on an H100.
//
// Each term has an exponent: a product's is the sum of its factors', and a subnormal counts with the least normal
// one. All terms are cut off a fixed number of bits below the largest exponent, and then added exactly.
//
// `Terms` has `a(k, row)`, `b(k, row)` and `exponent(k, row)`, for each `k` from `first` to before `last`: an even
// number of products.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "isa/numerics/formats.hpp"
#include "isa/numerics/tensor_core.hpp"

namespace warpemu::isa::numerics {

using FloatStrip = std::array<float, tile_side>;

// Exponents are floats, since every CPU level has a vector maximum for those. A product with a zero has no say in the
// largest exponent, while one with an infinity or a NaN has the last word.
inline constexpr float exponent_of_zero = -2000;
inline constexpr float exponent_of_special = 10000;

[[gnu::always_inline]] constexpr float larger(float a, float b) { return a > b ? a : b; }

[[gnu::always_inline]] constexpr float exponent_of(float value, int least) {
  const auto biased = static_cast<std::int32_t>(lane::to_bits(value) >> 23 & 0xff);
  const float exponent = larger(static_cast<float>(biased - 127), static_cast<float>(least));
  return lane::choose(value == 0, exponent_of_zero, lane::choose(biased == 0xff, exponent_of_special, exponent));
}

/// What a step adds to, and what it gives.
struct Accumulator {
  bool is_half = false;
  /// How far below the largest exponent the terms are cut off.
  int kept_bits = 25;

  [[nodiscard, gnu::always_inline]] constexpr int least_exponent() const { return is_half ? -14 : -126; }
  /// The largest exponent never counts as less than this.
  [[nodiscard, gnu::always_inline]] constexpr float least_top() const { return is_half ? -21 : -133; }
  /// An f32 sum has no more fraction bits than a term has.
  [[nodiscard, gnu::always_inline]] constexpr std::uint32_t kept_mask() const {
    return ~0U << std::max(23 - kept_bits, 0);
  }
};

[[gnu::always_inline]] constexpr float round_to_half(float a) { return decode(f16, encode(f16, a)); }

/// The definition of a step, for any values.
template <class Terms>
[[gnu::noinline]] float step_by_definition(Accumulator accumulator, float addend, Terms terms, unsigned row) {
  const auto product = [&](unsigned k) { return static_cast<double>(terms.a(k, row)) * terms.b(k, row); };
  float top = larger(exponent_of(addend, accumulator.least_exponent()), accumulator.least_top());
  double plain_sum = addend;
  for (unsigned k = terms.first; k < terms.last; ++k) {
    top = larger(top, terms.exponent(k, row));
    plain_sum += product(k);
  }
  if (!std::isfinite(plain_sum)) return lane::settle_nan(static_cast<float>(plain_sum));

  const double unit = std::ldexp(1.0, static_cast<int>(top) - accumulator.kept_bits);
  auto units = static_cast<std::int64_t>(addend / unit);
  for (unsigned k = terms.first; k < terms.last; ++k) units += static_cast<std::int64_t>(product(k) / unit);
  const double sum = static_cast<double>(units) * unit;
  if (accumulator.is_half) return round_to_half(to_odd_single(sum));
  const float truncated = to_single(sum, std::abs(sum) < 0x1p128 ? Rounding::rz : Rounding::rn);
  return lane::from_bits<float>(lane::to_bits(truncated) & accumulator.kept_mask());
}

/// A step for all the rows of one column, in loops that vectorise.
template <class Terms>
void step(Accumulator accumulator, FloatStrip& sums, Terms terms) {
  FloatStrip tops;
  for (unsigned row = 0; row < tile_side; ++row) tops[row] = exponent_of(sums[row], accumulator.least_exponent());
  for (std::size_t k = terms.first; k < terms.last; k += 2) {
#pragma GCC unroll 4
    for (unsigned row = 0; row < tile_side; ++row) {
      tops[row] = larger(tops[row], larger(terms.exponent(k, row), terms.exponent(k + 1, row)));
    }
  }

  // Within these bounds, floats hold every term that survives the cut, and the sum, exactly and as normal numbers.
  constexpr float lowest = -100;
  constexpr float highest = 120;
  std::uint32_t is_unusual = 0;
  for (const float top : tops) {
    is_unusual |= lane::mask_of(top > highest) | (lane::mask_of(top < lowest) & lane::mask_of(top > -1000));
  }
  if (is_unusual != 0) [[unlikely]] {
    for (unsigned row = 0; row < tile_side; ++row) {
      sums[row] = step_by_definition(accumulator, sums[row], terms, row);
    }
    return;
  }

  // Counted in units of the last bit kept, all the terms together could overflow, but half of them cannot.
  FloatStrip per_unit;
  std::array<std::int32_t, tile_side> even;
  std::array<std::int32_t, tile_side> odd{};
  const float least_top = larger(lowest, accumulator.least_top());
  for (unsigned row = 0; row < tile_side; ++row) {
    const auto top = static_cast<std::int32_t>(larger(tops[row], least_top));
    per_unit[row] = lane::from_bits<float>(static_cast<std::uint32_t>(127 + accumulator.kept_bits - top) << 23);
    even[row] = static_cast<std::int32_t>(sums[row] * per_unit[row]);
  }
  for (std::size_t k = terms.first; k < terms.last; k += 2) {
#pragma GCC unroll 4
    for (unsigned row = 0; row < tile_side; ++row) {
      even[row] += static_cast<std::int32_t>(terms.a(k, row) * terms.b(k, row) * per_unit[row]);
      odd[row] += static_cast<std::int32_t>(terms.a(k + 1, row) * terms.b(k + 1, row) * per_unit[row]);
    }
  }

  const std::uint32_t sticky_bit = accumulator.is_half ? 1 : 0;
  const std::uint32_t kept_mask = accumulator.is_half ? ~0U : accumulator.kept_mask();
  for (unsigned row = 0; row < tile_side; ++row) {
    const float high = static_cast<float>((even[row] >> 8) + (odd[row] >> 8)) * 256;
    const auto low = static_cast<float>((even[row] & 255) + (odd[row] & 255));
    const float nearest = high + low;
    const float error = low - (nearest - high);
    const std::uint32_t truncated = lane::to_bits(nearest) + lane::mask_of(error * nearest < 0);
    const std::uint32_t bits = (truncated | (lane::mask_of(error != 0) & sticky_bit)) & kept_mask;
    const auto unit = lane::from_bits<float>((254U << 23) - lane::to_bits(per_unit[row]));
    sums[row] = lane::from_bits<float>(bits) * unit;
  }
  if (accumulator.is_half) {
    for (float& sum : sums) sum = round_to_half(sum);
  }
}

}  // namespace warpemu::isa::numerics
