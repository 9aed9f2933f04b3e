#include "isa/numerics/tensor_core.hpp"

#include <bit>
#include <cstddef>
#include <span>
#include <utility>

#include "isa/cpu_level.hpp"
#include "isa/numerics/tensor_step.hpp"

namespace warpemu::isa::numerics {
namespace {

/// The most elements in a row of A: eight words of 4-bit integers.
constexpr unsigned most_elements = 8 * most_words;

using Words = std::span<const std::uint32_t>;

/// The elements of A or B: the first of every word, then the second of every word, and so on. They can therefore be
/// found as if each were a word of a longer line.
struct alignas(64) Elements {
  std::array<float, 2 * most_elements * tile_side> values;
  /// x86 holds a load back behind a store that lies a multiple of 4 KiB from it.
  std::array<std::byte, 1024> spacing;
  std::array<float, 2 * most_elements * tile_side> exponents;
  std::size_t count = 0;

  /// Calls `unpack_one(place, word)` for one more element of each word, in a loop that vectorises.
  template <class Unpack>
  void append(Words words, Unpack unpack_one) {
    const std::size_t start = std::exchange(count, count + words.size());
    const auto unpack_strip = [&](std::size_t first, const std::uint32_t* __restrict strip) {
      for (std::size_t i = 0; i < tile_side; ++i) unpack_one(start + first + i, strip[i]);
    };
    for (std::size_t first = 0; first < words.size(); first += tile_side) unpack_strip(first, &words[first]);
  }
};

/// `Bits` is the room that an element takes. It sits at the top of that, as a tf32 does in its word.
template <Format F, unsigned Bits>
void unpack_floats(Words words, int least_exponent, Elements& elements) {
#pragma GCC unroll 4
  for (unsigned shift = Bits - 1 - F.exponent_bits - F.fraction_bits; shift < 32; shift += Bits) {
    elements.append(words, [&](std::size_t place, std::uint32_t word) {
      const float value = decode(F, word >> shift);
      elements.values[place] = value;
      elements.exponents[place] = exponent_of(value, least_exponent);
    });
  }
}

/// Floats hold these integers exactly, and also any sum of their products that a tile can have.
void unpack_integers(Type type, Words words, Elements& elements) {
  const unsigned bits = bits_of(type);
  const std::int32_t mask = is_signed(type) ? -1 : (1 << bits) - 1;
  for (unsigned end = bits; end <= 32; end += bits) {
    elements.append(words, [&](std::size_t place, std::uint32_t word) {
      elements.values[place] = static_cast<float>(static_cast<std::int32_t>(word << (32 - end)) >> (32 - bits) & mask);
    });
  }
}

void unpack(Type type, Summation summation, Words words, Elements& elements) {
  const auto least = [&](Format format) { return 1 - (summation == Summation::widened ? f16 : format).bias(); };
  switch (type) {
    case Type::f16: return unpack_floats<f16, 16>(words, least(f16), elements);
    case Type::bf16: return unpack_floats<bf16, 16>(words, least(bf16), elements);
    case Type::tf32: return unpack_floats<tf32, 32>(words, least(tf32), elements);
    case Type::e4m3: return unpack_floats<e4m3, 8>(words, least(e4m3), elements);
    case Type::e5m2: return unpack_floats<e5m2, 8>(words, least(e5m2), elements);
    default: return unpack_integers(type, words, elements);
  }
}

/// For each element of a sparse A, the place of the element that it meets in the first column of B.
using Partners = std::array<std::array<std::uint16_t, tile_side>, most_elements>;

void find_partners(const Product& product, const Tile& tile, Partners& partners) {
  const unsigned bits = bits_of(product.a);
  const unsigned unit_bits = bits < 16 ? 8 : 16;
  for (unsigned k = 0; k < product.words * 32 / bits; ++k) {
    const unsigned offset = k % product.words * 32 + k / product.words * bits;
    const unsigned unit = offset / unit_bits;
    for (unsigned row = 0; row < tile_side; ++row) {
      const unsigned position = tile.positions[row] >> 2 * unit & 3;
      const unsigned met = (unit / 2 * 4 + position) * unit_bits + offset % unit_bits;
      partners[k][row] = static_cast<std::uint16_t>(tile.place_in_b(met % 32 / bits * 2 * product.words + met / 32, 0));
    }
  }
}

template <bool IsSparse>
struct TileTerms {
  const Tile* tile;
  const Elements* of_a;
  const Elements* of_b;
  const Partners* partners;
  unsigned first;
  unsigned last;

  using Index = std::size_t;

  [[nodiscard]] Index partner(Index k, Index column, Index row) const {
    return IsSparse ? (*partners)[k][row] + tile->place_in_b(0, column) : tile->place_in_b(k, column);
  }
  [[nodiscard]] float a(Index k, Index /*column*/, Index row) const { return of_a->values[Tile::place_in_a(k, row)]; }
  [[nodiscard]] float b(Index k, Index column, Index row) const { return of_b->values[partner(k, column, row)]; }
  [[nodiscard]] float exponent(Index k, Index column, Index row) const {
    return of_a->exponents[Tile::place_in_a(k, row)] + of_b->exponents[partner(k, column, row)];
  }
};

template <class Terms>
void add_integers(const Product& product, Tile& tile, Terms terms) {
  const unsigned columns = tile.columns;
  Grid<float> totals{};
  for (std::size_t four = terms.first / 4; four < terms.last / 4; ++four) {
    for_each_sum(columns, [&](auto column, auto row) {
      const auto of = [&](std::size_t i) {
        return terms.a(4 * four + i, column, row) * terms.b(4 * four + i, column, row);
      };
      totals[column][row] += (of(0) + of(1)) + (of(2) + of(3));
    });
  }
  const std::uint32_t saturates = lane::mask_of(product.summation == Summation::saturating);
  for_each_sum(columns, [&](auto column, auto row) {
    const auto total = static_cast<std::uint32_t>(static_cast<std::int32_t>(totals[column][row]));
    const std::uint32_t addend = tile.sums[column][row];
    const std::uint32_t sum = addend + total;
    const std::uint32_t overflows = lane::spread_bit((sum ^ total) & (sum ^ addend), 31);
    tile.sums[column][row] = lane::blend(saturates & overflows, 0x7fffffff + (total >> 31), sum);
  });
}

template <class Terms>
void add_floats(const Product product, Tile& tile, Terms terms) {
  const unsigned columns = tile.columns;
  const auto with_addends = [&](auto visit) {
    const auto& c = tile.sums;
    if (product.c == Type::f16) {
      for_each_sum(columns, [&](auto column, auto row) { visit(column, row, decode(f16, c[column][row])); });
    } else {
      for_each_sum(columns, [&](auto column, auto row) { visit(column, row, lane::from_bits<float>(c[column][row])); });
    }
  };
  const bool adds_last = product.summation == Summation::widened;
  Grid<float> sums;
  with_addends([&](auto column, auto row, float c) { sums[column][row] = lane::choose(adds_last, 0.0F, c); });

  const Accumulator accumulator{.is_half = product.c == Type::f16 && product.d == Type::f16,
                                .kept_bits = product.summation == Summation::short_step ? 13 : 25};
  const unsigned count = terms.last;
  const unsigned per_step = adds_last || product.summation == Summation::two_steps ? count / 2 : count;
  const auto finish = [&](auto convert) {
    for_each_sum(columns, [&](auto column, auto row) { tile.sums[column][row] = convert(sums[column][row]); });
  };
  for (; terms.first < count; terms.first += per_step) {
    terms.last = terms.first + per_step;
    Step(accumulator, terms, columns).add_to(sums);
    if (!accumulator.is_half) continue;
    if (!adds_last) return finish([](float sum) { return to_half_sum(sum); });
    for_each_sum(columns,
                 [&](auto column, auto row) { sums[column][row] = decode(f16, to_half_sum(sums[column][row])); });
  }
  if (adds_last) {
    // Rounding a sum of two f16 values first to f32 does not change what it rounds to.
    with_addends([&](auto column, auto row, float c) { sums[column][row] = lane::fadd(sums[column][row], c); });
  }
  if (product.d == Type::f32) return finish([](float sum) { return lane::to_bits(sum); });
  const Rounding rounding = product.narrows_to_zero ? Rounding::rz : Rounding::rn;
  finish([=](float sum) { return encode(f16, sum, rounding); });
}

void count_bits(const Product& product, Tile& tile) {
  for (unsigned column = 0; column < tile.columns; ++column) {
    for (unsigned word = 0; word < product.words; ++word) {
      const std::uint32_t b = tile.b[tile.place_in_b(word, column)];
      for (unsigned row = 0; row < tile_side; ++row) {
        const std::uint32_t a = tile.a[Tile::place_in_a(word, row)];
        tile.sums[column][row] += std::popcount(product.summation == Summation::and_popc ? a & b : a ^ b);
      }
    }
  }
}

template <bool IsSparse>
void multiply_tile(const Product& product, Tile& tile) {
  if (product.a == Type::b1) return count_bits(product, tile);
  Elements a;
  Elements b;
  unpack(product.a, product.summation, std::span(tile.a).first(product.words * tile_side), a);
  unpack(product.b, product.summation, std::span(tile.b).first(product.words * (IsSparse ? 2 : 1) * tile.columns), b);
  Partners partners;
  if (IsSparse) find_partners(product, tile, partners);
  const TileTerms<IsSparse> terms{&tile, &a, &b, &partners, 0, static_cast<unsigned>(a.count / tile_side)};
  if (product.d == Type::s32) return add_integers(product, tile, terms);
  add_floats(product, tile, terms);
}

}  // namespace

void multiply(const Product& product, Tile& tile, CpuLevel cpu) {
  if (product.is_sparse) return multiply_tile<true>(product, tile);
  call_at<multiply_tile<false>>(cpu, product, tile);
}

}  // namespace warpemu::isa::numerics
