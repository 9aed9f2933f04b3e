// Where a warp keeps the elements of a matrix.
//
// A register of the whole warp is an 8 × 4 grid: the four lanes of quad `g` hold parts of *line* `g`, which is a row of
// A, C or D, or a column of B. A matrix is cut into groups of eight lines, and each group along its lines into blocks.
// A block of A or B is one register. A block of C or D has eight columns, two a lane, and so takes two registers
// unless it is f16. `wmma` promises no layout, but this is the H100's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/computation.hpp"
#include "isa/numerics/tensor_core.hpp"

namespace warpemu::isa::matrix {

inline constexpr unsigned lines_per_group = 8;
inline constexpr unsigned lanes_per_quad = 4;

/// The order of a fragment's blocks.
struct Blocks {
  unsigned groups = 1;
  unsigned per_group = 1;
  /// Whether the blocks of two groups take turns, as they do for the 16 rows that a tensor core takes at once.
  bool is_interleaved = true;

  [[nodiscard]] constexpr unsigned index(unsigned group, unsigned block) const {
    if (!is_interleaved || groups == 1) return group * per_group + block;
    return (group / 2 * per_group + block) * 2 + group % 2;
  }
};

/// `group` counts within the tile.
inline void read_a_block(const Row& from, unsigned group, unsigned block, numerics::Tile& tile) {
  std::uint32_t* to = &tile.a[numerics::Tile::place_in_a(block * lanes_per_quad, group * lines_per_group)];
  for (std::size_t line = 0; line < lines_per_group; ++line) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lanes_per_quad; ++i) {
      to[numerics::Tile::place_in_a(i, line)] = static_cast<std::uint32_t>(from[line * lanes_per_quad + i]);
    }
  }
}

inline void read_b_block(const Row& from, unsigned group, unsigned block, numerics::Tile& tile) {
  std::uint32_t* to = &tile.b[tile.place_in_b(block * lanes_per_quad, group * lines_per_group)];
  for (std::size_t lane = 0; lane < warp_size; ++lane) to[lane] = static_cast<std::uint32_t>(from[lane]);
}

[[nodiscard]] constexpr unsigned registers_per_sum_block(Type type) { return type == Type::f16 ? 1 : 2; }

/// Spreads one block of C over eight strips.
inline void read_sums(const Row* from, Type type, numerics::Strip* to, unsigned first_line) {
  const Row& odd_columns = from[registers_per_sum_block(type) - 1];
  const unsigned odd_shift = type == Type::f16 ? 16 : 0;
  for (unsigned line = 0; line < lines_per_group; ++line) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < lanes_per_quad; ++i) {
      const unsigned lane = line * lanes_per_quad + i;
      to[2 * i][first_line + line] = static_cast<std::uint32_t>(from[0][lane]);
      to[2 * i + 1][first_line + line] = static_cast<std::uint32_t>(odd_columns[lane]) >> odd_shift;
    }
  }
}

inline void write_sums(const numerics::Strip* from, unsigned first_line, Type type, Row* to) {
  for (unsigned line = 0; line < lines_per_group; ++line) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < lanes_per_quad; ++i) {
      const unsigned lane = line * lanes_per_quad + i;
      const std::uint32_t even = from[2 * i][first_line + line];
      const std::uint32_t odd = from[2 * i + 1][first_line + line];
      to[0][lane] = type == Type::f16 ? even | odd << 16 : even;
      if (type != Type::f16) to[1][lane] = odd;
    }
  }
}

/// Gathers where the elements of a sparse A belong. One, two or four lanes of a quad hold that for the rows `g` and
/// `g + 8`, and `selector` says which.
inline void read_positions(const Row& from, const numerics::Product& product, unsigned selector, numerics::Tile& tile) {
  const unsigned piece_bits = bits_of(product.a) < 16 ? 32 : 16;
  const unsigned pieces = product.words / 4;
  tile.positions.fill(0);
  for (unsigned row = 0; row < numerics::tile_side; ++row) {
    for (unsigned piece = 0; piece < pieces; ++piece) {
      const unsigned bit = ((selector * pieces + piece) * 2 + row / lines_per_group) * piece_bits;
      const auto word = static_cast<std::uint32_t>(from[row % lines_per_group * lanes_per_quad + bit / 32]);
      tile.positions[row] |= std::uint64_t{word >> bit % 32 & ~0U >> (32 - piece_bits)} << piece * piece_bits;
    }
  }
}

}  // namespace warpemu::isa::matrix
