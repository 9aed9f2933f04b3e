// Matrix products with the sums of an H100's tensor cores, which are neither fma chains nor correctly rounded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/computation.hpp"
#include "isa/types.hpp"

namespace warpemu::isa::numerics {

/// How the products of a row and a column are added to C. `docs/fidelity.md` says what a *step* does.
enum class Summation : std::uint8_t {
  one_step,
  /// The first half of the products, and then the second.
  two_steps,
  /// For 8-bit floats: they are widened to f16 and take two steps from zero, first those in the low half of each
  /// word. An ordinary addition of C follows.
  widened,
  /// For 8-bit floats: one step that keeps fewer bits.
  short_step,
  wrapping,
  saturating,
  and_popc,
  xor_popc,
};

struct Product {
  Type a = Type::none;
  Type b = Type::none;
  Type c = Type::none;
  Type d = Type::none;
  Summation summation = Summation::one_step;
  /// The 32-bit words that a row of A takes: 4 or 8. A column of B takes as many, or twice that if A is sparse.
  std::uint8_t words : 4 = 0;
  bool is_sparse : 1 = false;
  /// An f32 sum becomes an f16 result by truncation, and not by rounding to nearest.
  bool narrows_to_zero : 1 = false;
};

inline constexpr unsigned tile_side = 16;
inline constexpr unsigned most_words = 8;

/// One word from each row of a tile.
using Strip = std::array<std::uint32_t, tile_side>;

/// The operands of a product with 16 rows and 8 or 16 columns. Elements are packed into words, the first lowest.
struct alignas(64) Tile {
  std::array<std::uint32_t, most_words * tile_side> a;
  std::array<std::uint32_t, 2 * most_words * tile_side> b;
  /// By column: C before the product and D after it. An f16 is in the low half of a word.
  std::array<Strip, tile_side> sums;
  /// By row of a sparse A, which is cut into units of 16 bits, or of 8 for types narrower than that. Each pair of
  /// units stands for four of B's, and two bits a unit say which one it meets.
  std::array<std::uint64_t, tile_side> positions;
  unsigned columns;

  [[nodiscard]] static constexpr std::size_t place_in_a(std::size_t word, std::size_t row) {
    return word * tile_side + row;
  }
  /// B comes four words of a column at a time, which is how both registers and shared memory hold it.
  [[nodiscard]] constexpr std::size_t place_in_b(std::size_t word, std::size_t column) const {
    return (word / 4 * columns + column) * 4 + word % 4;
  }
};

void multiply(const Product& product, Tile& tile, CpuLevel cpu);

}  // namespace warpemu::isa::numerics
