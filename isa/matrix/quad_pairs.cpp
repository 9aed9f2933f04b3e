// `mma.m8n8k4` on f16: four separate products, each on a quad of the lower half of the warp and the same quad of the
// upper half. An H100's tensor cores cannot do it, so its compiler uses ordinary f32 arithmetic.
#include <algorithm>
#include <array>
#include <cstdint>

#include "isa/families/per_lane.hpp"
#include "isa/lane/floating.hpp"
#include "isa/matrix/products.hpp"
#include "isa/numerics/formats.hpp"

namespace warpemu::isa::matrix {
namespace {

constexpr unsigned side = 8;
constexpr unsigned depth = 4;

struct Options {
  /// Whether a lane holds one row of A, or one column of B, rather than a slice across four.
  bool a_by_line;
  bool b_by_line;
  bool c_is_half;
  bool d_is_half;
};

/// Element `index` of those that the pair's lane `member` holds.
struct Place {
  unsigned member;
  unsigned index;
};

Place factor_place(bool by_line, unsigned line, unsigned k) {
  return by_line ? Place{line, k} : Place{line / 4 * 4 + k, line % 4};
}

Place sum_place(bool is_half, unsigned row, unsigned column) {
  if (is_half) return {row, column};
  return {(row & 5) | (column & 2), (column & 5) | (row & 2)};
}

unsigned lane_of(unsigned pair, Place place) { return 4 * pair + place.member % 4 + place.member / 4 * 16; }

float read(const Row* registers, bool is_half, unsigned pair, Place place) {
  const unsigned lane = lane_of(pair, place);
  if (!is_half) return families::from_row<float>(registers[place.index][lane]);
  return numerics::decode(numerics::f16,
                          static_cast<std::uint32_t>(registers[place.index / 2][lane]) >> place.index % 2 * 16);
}

void in_quad_pairs(const WarpValues& values) {
  const auto options = families::options_of<Options>(values);
  std::fill_n(values.results, options.d_is_half ? side / 2 : side, Row{});
  for (unsigned pair = 0; pair < warp_size / side; ++pair) {
    for (unsigned element = 0; element < side * side; ++element) {
      const unsigned row = element / side;
      const unsigned column = element % side;
      // Products of f16 values are exact in f32, so adding one is the same as an fma.
      std::array<float, depth> terms;
      for (unsigned k = 0; k < depth; ++k) {
        terms[k] = read(values.sources, true, pair, factor_place(options.a_by_line, row, k)) *
                   read(values.sources + 2, true, pair, factor_place(options.b_by_line, column, k));
      }
      const float c = read(values.sources + 4, options.c_is_half, pair, sum_place(options.c_is_half, row, column));
      const Place d = sum_place(options.d_is_half, row, column);
      if (options.d_is_half) {
        const float sum = c + (terms[0] + terms[1]) + (terms[2] + terms[3]);
        values.results[d.index / 2][lane_of(pair, d)] |= numerics::encode(numerics::f16, sum) << d.index % 2 * 16;
      } else {
        const float sum = 0.0F + terms[0] + terms[1] + terms[2] + terms[3];
        values.results[d.index][lane_of(pair, d)] = families::to_row(lane::fadd(sum, c));
      }
    }
  }
}

}  // namespace

Computation multiply_in_quad_pairs(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const auto is_layout = [](std::string_view word) { return word == "row" || word == "col"; };
  const Options options{
      .a_by_line = *std::ranges::find_if(modifiers.words, is_layout) == "row",
      .b_by_line = *std::find_if(modifiers.words.rbegin(), modifiers.words.rend(), is_layout) == "col",
      .c_is_half = modifiers.types[3] == Type::f16,
      .d_is_half = modifiers.types[0] == Type::f16};
  return families::with_options(in_quad_pairs, options);
}

}  // namespace warpemu::isa::matrix
