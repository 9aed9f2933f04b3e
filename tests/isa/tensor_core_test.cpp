// Tensor-core sums: cases worked by hand from the rules in docs/fidelity.md, and random tiles against those rules
// carried out in integers.
#include "isa/numerics/tensor_core.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <vector>

#include <doctest/doctest.h>

namespace warpemu::isa::numerics {
namespace {

constexpr Product halves{Type::f16, Type::f16, Type::f32, Type::f32, Summation::one_step, 8};
constexpr Product all_halves{Type::f16, Type::f16, Type::f16, Type::f16, Summation::one_step, 8};
constexpr Product bfloats{Type::bf16, Type::bf16, Type::f32, Type::f32, Summation::one_step, 8};

std::vector<CpuLevel> host_levels() {
  std::vector levels{CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512};
  std::erase_if(levels, [](CpuLevel level) { return level > best_cpu_level(); });
  return levels;
}

using Words = std::vector<std::uint32_t>;

/// The first row times the first column, which must be the same at every CPU level.
std::uint32_t dot(const Product& product, const Words& a, const Words& b, std::uint32_t c,
                  std::uint64_t positions = 0) {
  std::vector<std::uint32_t> results;
  for (const CpuLevel level : host_levels()) {
    Tile tile{.columns = 8};
    for (std::size_t word = 0; word < a.size(); ++word) tile.a[Tile::place_in_a(word, 0)] = a[word];
    for (std::size_t word = 0; word < b.size(); ++word) tile.b[tile.place_in_b(word, 0)] = b[word];
    tile.sums[0][0] = c;
    tile.positions[0] = positions;
    multiply(product, tile, level);
    results.push_back(tile.sums[0][0]);
    CHECK(results.back() == results.front());
  }
  return results.front();
}

constexpr std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST_CASE("terms are cut 25 bits below the largest, and an f32 sum is truncated") {
  // Of 16 products, 2^-25 each survives and 2^-26 each does not.
  CHECK(dot(halves, Words(8, 0x0c000c00), Words(8, 0x08000800), bits(1)) == bits(1 + 0x1p-21F));
  CHECK(dot(halves, Words(8, 0x08000800), Words(8, 0x08000800), bits(1)) == bits(1));
  // 1 + 1.5 × 2^-24 would round up, and so would 1 - 2^-25.
  CHECK(dot(halves, {0x0e00}, {0x0c00}, bits(1)) == bits(1));
  CHECK(dot(halves, {0x8c00}, {0x0800}, bits(1)) == bits(1 - 0x1p-24F));
}

TEST_CASE("an f16 sum is rounded to nearest even, once") {
  CHECK(dot(all_halves, {0x1000}, {0x3c00}, 0x3c00) == 0x3c00);
  CHECK(dot(all_halves, {0x0c001000}, {0x08003c00}, 0x3c00) == 0x3c01);  // 2^-25 breaks the tie.
  CHECK(dot(all_halves, {0x7bff}, {0x4000}, 0) == 0x7c00);
}

TEST_CASE("the largest terms do not overflow the adder") {
  // 16 × (2 - 2^-10)^2 + 1.5 is 65.4375 + 2^-16.
  CHECK(dot(halves, Words(8, 0x3fff3fff), Words(8, 0x3fff3fff), bits(1.5F)) == bits(65.4375F + 0x1p-16F));
}

TEST_CASE("zeros, infinities and NaNs") {
  CHECK(dot(halves, Words(8, 0x80008000), Words(8, 0x3c003c00), bits(-0.0F)) == 0);
  CHECK(dot(bfloats, {0x9a00}, {0x1980}, 0) == 0);  // -2^-151
  CHECK(dot(halves, {0x7c00}, {0xbc00}, bits(1)) == 0xff800000);
  CHECK(dot(halves, {0x7c00}, {0}, bits(1)) == 0x7fffffff);
  CHECK(dot(halves, {0x7c00}, {0xbc00}, 0x7f800000) == 0x7fffffff);
  CHECK(dot(bfloats, {0x7f00}, {0x4000}, 0) == 0x7f800000);
  CHECK(dot(bfloats, {0xff007f00}, {0x7f007f00}, 0) == 0);  // 2^254 - 2^254
}

TEST_CASE("a sparse row meets only the elements that its positions name") {
  Product sparse = halves;
  sparse.is_sparse = true;
  // 2 and 3 meet the 5 and the 7 of (NaN, 5, infinity, 7).
  CHECK(dot(sparse, {0x42004000}, {0x45007e00, 0x47007c00}, 0, 0b1101) == bits(31));
}

TEST_CASE("integer sums wrap, or clamp once at the end") {
  Product bytes{Type::s8, Type::u8, Type::s32, Type::s32, Summation::wrapping, 4};
  CHECK(dot(bytes, {0x7f}, {0xff}, 0x7fffffff) == 0x80000000 + 127 * 255 - 1);
  bytes.summation = Summation::saturating;
  CHECK(dot(bytes, {0x7f}, {0xff}, 0x7fffffff) == 0x7fffffff);
  CHECK(dot(bytes, {0x807f}, {0xffff}, 0x7fffffff) == 0x7fffffff - 255);
  CHECK(dot(bytes, {0x80}, {0x01}, 0x80000001) == 0x80000000);
}

/// A finite number: `significand` × 2^(`exponent` - `fraction_bits`).
struct Exact {
  std::int64_t significand;
  int exponent;
  int fraction_bits;
};

Exact exact(std::uint32_t value, int exponent_bits, int fraction_bits) {
  const int field = static_cast<int>(value >> fraction_bits) & ((1 << exponent_bits) - 1);
  const std::int64_t size = (value & ((1U << fraction_bits) - 1)) + (field != 0 ? 1U << fraction_bits : 0);
  const bool is_negative = (value >> (exponent_bits + fraction_bits) & 1) != 0;
  return {is_negative ? -size : size, std::max(field, 1) - (1 << (exponent_bits - 1)) + 1, fraction_bits};
}

/// Towards zero.
std::int64_t scaled(std::int64_t value, int power) {
  return power >= 0 ? value * (std::int64_t{1} << power) : value / (std::int64_t{1} << std::min(-power, 62));
}

std::uint32_t model(std::vector<Exact> terms) {
  std::erase_if(terms, [](const Exact& term) { return term.significand == 0; });
  int top = -133;
  for (const Exact& term : terms) top = std::max(top, term.exponent);
  std::int64_t sum = 0;
  for (const Exact& term : terms) sum += scaled(term.significand, term.exponent - term.fraction_bits - top + 25);
  const int leading_bit = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::abs(sum)))) - 1;
  const int exponent = std::max(leading_bit + top - 25, -126);
  const std::int64_t significand = scaled(std::abs(sum), top - 25 - exponent + 23);
  if (significand == 0) return 0;
  const std::int64_t size = exponent > 127 ? 0x7f800000 : significand + (std::int64_t{exponent + 126} << 23);
  return static_cast<std::uint32_t>(size) | (sum < 0 ? 0x80000000 : 0);
}

TEST_CASE("random tiles follow the rules at every scale and CPU level") {
  std::mt19937 random(1);
  const auto draw = [&](int exponent, int exponent_bits, int fraction_bits) -> std::uint32_t {
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const auto field =
        static_cast<unsigned>(std::clamp(exponent + bias + static_cast<int>(random() % 13) - 6, 0, 2 * bias));
    if (random() % 8 == 0) return 0;
    return (random() % 2 << exponent_bits | field) << fraction_bits | random() % (1U << fraction_bits);
  };
  for (int scale = -80; scale <= 66; ++scale) {
    for (const Product& product : {halves, bfloats}) {
      const int exponent_bits = product.a == Type::f16 ? 5 : 8;
      const int fraction_bits = 15 - exponent_bits;
      const int exponent = product.a == Type::f16 ? scale / 4 : scale;
      Tile tile{.columns = tile_side};
      const auto half = [&] { return draw(exponent, exponent_bits, fraction_bits); };
      const auto pair = [&] { return half() | half() << 16; };
      std::ranges::generate(tile.a, pair);
      std::ranges::generate(tile.b, pair);
      for (Strip& column : tile.sums) std::ranges::generate(column, [&] { return draw(2 * exponent, 8, 23); });

      auto expected = tile.sums;
      for (unsigned i = 0; i < tile_side * tile_side; ++i) {
        std::uint32_t& sum = expected[i / tile_side][i % tile_side];
        std::vector terms{exact(sum, 8, 23)};
        for (unsigned k = 0; k < 16; ++k) {
          const Exact a =
              exact(tile.a[Tile::place_in_a(k / 2, i % tile_side)] >> k % 2 * 16, exponent_bits, fraction_bits);
          const Exact b =
              exact(tile.b[tile.place_in_b(k / 2, i / tile_side)] >> k % 2 * 16, exponent_bits, fraction_bits);
          terms.push_back({a.significand * b.significand, a.exponent + b.exponent, 2 * fraction_bits});
        }
        sum = model(terms);
      }
      for (const CpuLevel level : host_levels()) {
        Tile result = tile;
        multiply(product, result, level);
        CAPTURE(scale);
        CHECK(result.sums == expected);
      }
    }
  }
}

}  // namespace
}  // namespace warpemu::isa::numerics
