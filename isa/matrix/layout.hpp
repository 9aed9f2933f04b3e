// Where a warp keeps the elements of a matrix.
//
// A register of the whole warp is an 8 × 4 grid: the four lanes of quad `g` hold parts of *line* `g`, which is a row of
// A, C or D, or a column of B. A matrix is cut into groups of eight lines, and each group along its lines into blocks.
// A block of A or B is one register. A block of C or D has eight columns, two a lane, and so takes two registers
// unless it is f16. `wmma` promises no layout, but this is the H100's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/computation.hpp"
#include "isa/numerics/tensor_core.hpp"

namespace warpemu::isa::matrix {

inline constexpr unsigned lines_per_group = 8;
inline constexpr unsigned lanes_per_quad = 4;

/// The registers that hold the same block of a tile's two groups. A matrix of only one group gives it twice.
template <class R>
struct Pair {
  R* upper;
  R* lower;

  [[nodiscard]] Pair next() const { return {upper + 1, lower + 1}; }
};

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

  /// Of the tile that starts with `group`, in a fragment whose blocks take `step` registers each.
  template <class R>
  [[nodiscard]] constexpr Pair<R> pair(R* fragment, unsigned group, unsigned block, unsigned step = 1) const {
    return {fragment + index(group, block) * step, fragment + index(groups == 1 ? 0 : group + 1, block) * step};
  }
};

/// A pair's words, by line and then by the lane of the quad. Through these, every loop here vectorises in full width.
struct alignas(64) Quads : std::array<std::uint32_t, 2 * warp_size> {
  [[nodiscard]] std::uint32_t& at(std::size_t line, std::size_t i) { return (*this)[line * lanes_per_quad + i]; }

  void read(Pair<const Row> from) {
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
      (*this)[lane] = static_cast<std::uint32_t>((*from.upper)[lane]);
      (*this)[warp_size + lane] = static_cast<std::uint32_t>((*from.lower)[lane]);
    }
  }

  void write(Pair<Row> to) const {
    for (std::size_t lane = 0; lane < warp_size; ++lane) (*to.upper)[lane] = (*this)[lane];
    for (std::size_t lane = 0; lane < warp_size; ++lane) (*to.lower)[lane] = (*this)[warp_size + lane];
  }
};

/// Calls `visit(line, i)` for each lane `i` of each line's quad.
template <class Visitor>
void for_each_in_quads(Visitor visit) {
  for (std::size_t line = 0; line < numerics::tile_side; ++line) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lanes_per_quad; ++i) visit(line, i);
  }
}

inline void read_a_block(Pair<const Row> from, unsigned block, numerics::Tile& tile) {
  std::uint32_t* to = &tile.a[numerics::Tile::place_in_a(block * lanes_per_quad, 0)];
  Quads words;
  words.read(from);
  for_each_in_quads([&](auto line, auto i) { to[numerics::Tile::place_in_a(i, line)] = words.at(line, i); });
}

inline void read_b_block(const Row& from, unsigned group, unsigned block, numerics::Tile& tile) {
  std::uint32_t* to = &tile.b[tile.place_in_b(block * lanes_per_quad, group * lines_per_group)];
  for (std::size_t lane = 0; lane < warp_size; ++lane) to[lane] = static_cast<std::uint32_t>(from[lane]);
}

[[nodiscard]] constexpr unsigned registers_per_sum_block(Type type) { return type == Type::f16 ? 1 : 2; }

/// Spreads one block of C over eight strips.
inline void read_sums(Pair<const Row> from, Type type, numerics::Strip* to) {
  Quads words;
  words.read(from);
  for_each_in_quads([&](auto line, auto i) { to[2 * i][line] = words.at(line, i); });
  if (type == Type::f16) {
    for_each_in_quads([&](auto line, auto i) { to[2 * i + 1][line] = to[2 * i][line] >> 16; });
    return;
  }
  words.read(from.next());
  for_each_in_quads([&](auto line, auto i) { to[2 * i + 1][line] = words.at(line, i); });
}

inline void write_sums(const numerics::Strip* from, Type type, Pair<Row> to) {
  Quads words;
  if (type == Type::f16) {
    for_each_in_quads([&](auto line, auto i) { words.at(line, i) = from[2 * i][line] | from[2 * i + 1][line] << 16; });
    return words.write(to);
  }
  for_each_in_quads([&](auto line, auto i) { words.at(line, i) = from[2 * i][line]; });
  words.write(to);
  for_each_in_quads([&](auto line, auto i) { words.at(line, i) = from[2 * i + 1][line]; });
  words.write(to.next());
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
