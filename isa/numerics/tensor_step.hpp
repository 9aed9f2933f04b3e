// One step of a tensor core: several products and an addend become one sum. Measured on an H100.
//
// Each term has an exponent: a product's is the sum of its factors', and a subnormal counts with the least normal
// one. All terms are cut off a fixed number of bits below the largest exponent, and then added exactly.
//
// `Terms` has `a`, `b` and `exponent`, all of `(k, column, row)`, for each `k` from `first` to before `last`. Both
// are multiples of four.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "isa/numerics/formats.hpp"
#include "isa/numerics/tensor_core.hpp"

namespace warpemu::isa::numerics {

/// By column, and then by row.
template <class T>
struct alignas(64) Grid : std::array<std::array<T, tile_side>, tile_side> {};

/// Calls `visit(column, row)` in a loop that vectorises.
template <class Visitor>
void for_each_sum(std::size_t columns, Visitor visit) {
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < tile_side; ++row) visit(column, row);
  }
}

// Exponents are floats, since every CPU level has a vector maximum for those. A product with a zero has no say in the
// largest exponent, while one with an infinity or a NaN has the last word.
inline constexpr int exponent_of_zero = -2000;

[[gnu::always_inline]] constexpr float larger(float a, float b) { return a > b ? a : b; }

[[gnu::always_inline]] constexpr float exponent_of(float value, int least) {
  const std::uint32_t power = lane::to_bits(value) & 0x7f800000;
  const int exponent = lane::max(static_cast<int>(power >> 23), least + 127) + (value == 0 ? exponent_of_zero : -127);
  // Infinite for an infinity or a NaN, and otherwise far below any exponent.
  const float if_special = lane::from_bits<float>(power) - std::numeric_limits<float>::max();
  return larger(static_cast<float>(exponent), if_special);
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
    return is_half ? ~0U : ~0U << std::max(23 - kept_bits, 0);
  }
};

/// Finishes an f16 sum, in half the operations of `encode`. A step has no -0.
[[gnu::always_inline]] constexpr std::uint32_t to_half_sum(float odd) {
  constexpr int dropped = 23 - f16.fraction_bits;
  constexpr auto least_normal = std::bit_cast<std::int32_t>(0x1p-14F);
  constexpr auto overflow = std::bit_cast<std::int32_t>(0x1p16F);
  const std::int32_t magnitude = lane::min(std::bit_cast<std::int32_t>(lane::magnitude(odd)), overflow);
  const std::int32_t power = lane::max(magnitude & 0x7f800000, least_normal);
  // The last bit of this is that of the result, so adding it rounds.
  const std::int32_t rounder = power + (dropped << 23);
  const std::uint32_t significand =
      lane::to_bits(std::bit_cast<float>(magnitude) + std::bit_cast<float>(rounder)) - rounder;
  const std::uint32_t bits = significand + ((power - least_normal) >> dropped);
  const std::uint32_t sign = lane::to_bits(odd) >> 16 & f16.sign() & lane::mask_of(bits != 0);
  return lane::blend(lane::mask_of(lane::is_nan(odd)), f16.nan(), bits | sign);
}

/// The definition of a step, for any values. An f16 sum is left rounded to odd, for `to_half_sum`.
template <class Terms>
[[gnu::noinline]] float step_by_definition(Accumulator accumulator, float addend, Terms terms, unsigned column,
                                           unsigned row) {
  const auto product = [&](unsigned k) { return double{terms.a(k, column, row)} * terms.b(k, column, row); };
  float top = larger(exponent_of(addend, accumulator.least_exponent()), accumulator.least_top());
  double plain_sum = addend;
  for (unsigned k = terms.first; k < terms.last; ++k) {
    top = larger(top, terms.exponent(k, column, row));
    plain_sum += product(k);
  }
  if (!std::isfinite(plain_sum)) return lane::settle_nan(static_cast<float>(plain_sum));

  const double unit = std::ldexp(1.0, static_cast<int>(top) - accumulator.kept_bits);
  auto units = static_cast<std::int64_t>(addend / unit);
  for (unsigned k = terms.first; k < terms.last; ++k) units += static_cast<std::int64_t>(product(k) / unit);
  const double sum = static_cast<double>(units) * unit;
  if (accumulator.is_half) return to_odd_single(sum);
  const float truncated = to_single(sum, std::abs(sum) < 0x1p128 ? Rounding::rz : Rounding::rn);
  // Adding zero turns -0 into +0.
  return lane::from_bits<float>(lane::to_bits(truncated) & accumulator.kept_mask()) + 0.0F;
}

/// The same for a tile, in loops that vectorise. Each pass covers all the columns, which keeps its chains of dependent
/// operations short.
template <class Terms>
class Step {
 public:
  Step(Accumulator accumulator, Terms terms, unsigned columns)
      : accumulator_(accumulator), terms_(terms), columns_(columns) {}

  void add_to(Grid<float>& sums) {
    find_tops(sums);
    if (are_tops_usual()) [[likely]] {
      count_units(sums);
      total(sums);
    } else {
      each([&](auto column, auto row) {
        sums[column][row] = step_by_definition(accumulator_, sums[column][row], terms_, column, row);
      });
    }
  }

 private:
  // Within these bounds, floats hold every term that survives the cut, and the sum, exactly and as normal numbers.
  static constexpr float lowest_top = -100;
  static constexpr float highest_top = 120;

  template <class Visitor>
  void each(Visitor visit) const {
    for_each_sum(columns_, visit);
  }

  [[nodiscard]] float top_of(std::size_t column, std::size_t row) const {
    return lane::from_bits<float>(tops_[column][row]);
  }

  void find_tops(const Grid<float>& addends) {
    const int least = accumulator_.least_exponent();
    each([&](auto column, auto row) { tops_[column][row] = lane::to_bits(exponent_of(addends[column][row], least)); });
    for (std::size_t four = terms_.first / 4; four < terms_.last / 4; ++four) {
      each([&](auto column, auto row) {
        const auto of = [&](std::size_t i) { return terms_.exponent(4 * four + i, column, row); };
        tops_[column][row] =
            lane::to_bits(larger(top_of(column, row), larger(larger(of(0), of(1)), larger(of(2), of(3)))));
      });
    }
  }

  [[nodiscard]] bool are_tops_usual() const {
    Strip unusual{};
    each([&](auto column, auto row) {
      const float top = top_of(column, row);
      const std::uint32_t has_terms = lane::mask_of(top > exponent_of_zero / 2.0F);
      unusual[row] |= lane::mask_of(top > highest_top) | (lane::mask_of(top < lowest_top) & has_terms);
    });
    std::uint32_t any = 0;
    for (const std::uint32_t in_row : unusual) any |= in_row;
    return any == 0;
  }

  void count_units(const Grid<float>& addends) {
    const auto least_top = static_cast<std::int32_t>(larger(lowest_top, accumulator_.least_top()));
    const std::int32_t biased_bits = 127 + accumulator_.kept_bits;
    each([&](auto column, auto row) {
      const std::int32_t top = lane::max(static_cast<std::int32_t>(top_of(column, row)), least_top);
      const auto per_unit = lane::from_bits<float>(static_cast<std::uint32_t>(biased_bits - top) << 23);
      per_unit_[column][row] = per_unit;
      units_[0][column][row] = static_cast<std::int32_t>(addends[column][row] * per_unit);
      units_[1][column][row] = 0;
    });
    for (std::size_t four = terms_.first / 4; four < terms_.last / 4; ++four) {
      each([&](auto column, auto row) {
        const auto of = [&](std::size_t i) {
          const float product = terms_.a(4 * four + i, column, row) * terms_.b(4 * four + i, column, row);
          return static_cast<std::int32_t>(product * per_unit_[column][row]);
        };
        units_[0][column][row] += of(0) + of(1);
        units_[1][column][row] += of(2) + of(3);
      });
    }
  }

  /// Truncates an f32 sum, and rounds an f16 sum to odd.
  void total(Grid<float>& sums) const {
    const std::uint32_t sticky_bit = accumulator_.is_half ? 1 : 0;
    const std::uint32_t kept_mask = accumulator_.kept_mask();
    each([&](auto column, auto row) {
      const std::int32_t one = units_[0][column][row];
      const std::int32_t other = units_[1][column][row];
      const float high = static_cast<float>((one >> 8) + (other >> 8)) * 256;
      const auto low = static_cast<float>((one & 255) + (other & 255));
      const float nearest = high + low;
      const float error = low - (nearest - high);
      const std::uint32_t truncated = lane::to_bits(nearest) + lane::mask_of(error * nearest < 0);
      const std::uint32_t bits = (truncated | (lane::mask_of(error != 0) & sticky_bit)) & kept_mask;
      const auto unit = lane::from_bits<float>((254U << 23) - lane::to_bits(per_unit_[column][row]));
      sums[column][row] = lane::from_bits<float>(bits) * unit;
    });
  }

  Accumulator accumulator_;
  Terms terms_;
  std::size_t columns_;
  /// As bits: a store of a float might change the terms, for all that the compiler knows, and it would load them again.
  Grid<std::uint32_t> tops_;
  /// A unit is the last bit that is kept. All the terms together could overflow a count, but half of them cannot.
  Grid<float> per_unit_;
  std::array<Grid<std::int32_t>, 2> units_;
};

}  // namespace warpemu::isa::numerics
