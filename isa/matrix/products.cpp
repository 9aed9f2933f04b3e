#include "isa/matrix/products.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "isa/cpu_level.hpp"
#include "isa/families/per_lane.hpp"
#include "isa/lane/floating.hpp"
#include "isa/matrix/layout.hpp"
#include "isa/numerics/directed_double.hpp"
#include "isa/numerics/rounding.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::isa::matrix {
namespace {

using families::from_row;
using families::options_of;
using families::to_row;
using families::with_options;
using numerics::Product;
using numerics::Summation;

Summation summation_of(const Instruction& instruction, Type factor) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  const Modifiers& modifiers = instruction.modifiers;
  if (factor == Type::b1) return modifiers.has("and") ? Summation::and_popc : Summation::xor_popc;
  if (!is_float(factor)) return modifiers.has("satfinite") ? Summation::saturating : Summation::wrapping;
  if (bits_of(factor) == 8) return mnemonic == "wgmma" ? Summation::short_step : Summation::widened;
  return mnemonic == "wmma" && factor == Type::tf32 ? Summation::two_steps : Summation::one_step;
}

/// With all the bytes of `Computation::detail`, it is copied in one piece.
struct alignas(8) TensorOptions {
  Product product;
  /// The groups of rows and of columns.
  std::uint8_t row_groups : 3;
  std::uint8_t column_groups : 2;
  /// `m8n32k16` is `m32n8k16` with the roles of A and B exchanged.
  bool is_transposed : 1;
  /// An f16 `wmma` fragment of A or B has eight registers, whether it needs them or not.
  bool is_padded : 1;
};

void on_tensor_cores(const WarpValues& values) {
  const auto options = options_of<TensorOptions>(values);
  const Product& product = options.product;
  const Blocks a_blocks{options.row_groups, product.words / lanes_per_quad};
  const Blocks b_blocks{options.column_groups, a_blocks.per_group * (product.is_sparse ? 2 : 1), false};
  const Blocks sum_blocks{options.row_groups, options.column_groups};
  const unsigned a_registers = options.is_padded ? 8 : a_blocks.groups * a_blocks.per_group;
  const unsigned b_registers = options.is_padded ? 8 : b_blocks.groups * b_blocks.per_group;
  const Row* a = values.sources + (options.is_transposed ? b_registers : 0);
  const Row* b = values.sources + (options.is_transposed ? 0 : a_registers);
  const Row* c = values.sources + a_registers + b_registers;
  const unsigned c_step = registers_per_sum_block(product.c);
  const unsigned d_step = registers_per_sum_block(product.d);

  numerics::Tile tile;
  tile.columns = options.column_groups * lines_per_group;
  if (product.is_sparse) {
    const Row* metadata = c + sum_blocks.groups * sum_blocks.per_group * c_step;
    read_positions(metadata[0], product, from_row<unsigned>(metadata[1][0]), tile);
  }
  for (unsigned block = 0; block < b_blocks.per_group; ++block) {
    for (unsigned group = 0; group < b_blocks.groups; ++group)
      read_b_block(b[b_blocks.index(group, block)], group, block, tile);
  }
  for (unsigned group = 0; group < options.row_groups; group += 2) {
    for (unsigned block = 0; block < a_blocks.per_group; ++block)
      read_a_block(a_blocks.pair(a, group, block), block, tile);
    for (unsigned block = 0; block < sum_blocks.per_group; ++block)
      read_sums(sum_blocks.pair(c, group, block, c_step), product.c, &tile.sums[block * lines_per_group]);
    numerics::multiply(product, tile, values.cpu);
    for (unsigned block = 0; block < sum_blocks.per_group; ++block)
      write_sums(&tile.sums[block * lines_per_group], product.d, sum_blocks.pair(values.results, group, block, d_step));
  }
}

struct DoubleOptions {
  std::uint8_t row_groups;
  /// A block has four elements of each line.
  std::uint8_t blocks;
};

/// An fma chain that starts from C.
void chain_doubles(const WarpValues& values) {
  const auto options = options_of<DoubleOptions>(values);
  const Blocks a_blocks{options.row_groups, options.blocks};
  const Row* b = values.sources + a_blocks.groups * a_blocks.per_group;
  const Row* c = b + a_blocks.per_group;
  const Rounding rounding = values.modifiers->rounding;
  for (unsigned result = 0; result < 2 * a_blocks.groups; ++result) {
    Row sums = c[result];
    for (unsigned k = 0; k < a_blocks.per_group * lanes_per_quad; ++k) {
      const Row& of_a = values.sources[a_blocks.index(result / 2, k / lanes_per_quad)];
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const unsigned column = lane % lanes_per_quad * 2 + result % 2;
        const auto x = from_row<double>(of_a[lane - lane % lanes_per_quad + k % lanes_per_quad]);
        const auto y = from_row<double>(b[k / lanes_per_quad][column * lanes_per_quad + k % lanes_per_quad]);
        const auto sum = from_row<double>(sums[lane]);
        const double next = numerics::is_to_nearest(rounding) ? __builtin_fma(x, y, sum)
                                                              : numerics::fused_multiply_add(x, y, sum, rounding);
        // The order in which an H100 prefers NaNs.
        sums[lane] = to_row(lane::is_nan(next) ? lane::settle_nan(next, y, sum, x) : next);
      }
    }
    values.results[result] = sums;
  }
}

template <WarpFunction Function>
void at_cpu_level(const WarpValues& values) {
  call_at<Function>(values.cpu, values);
}

}  // namespace

Product product_of(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  Product product{.a = element_type(modifiers, 'a'),
                  .b = element_type(modifiers, 'b'),
                  .c = element_type(modifiers, instruction.form->mnemonic == "wgmma" ? 'd' : 'c'),
                  .d = element_type(modifiers, 'd'),
                  .is_sparse = is_sparse(modifiers)};
  product.summation = summation_of(instruction, product.a);
  product.words = shape_of(modifiers).k * bits_of(product.a) / (product.is_sparse ? 64 : 32);
  // That is all that the H100's compiler makes of a floating-point `.satfinite`.
  product.narrows_to_zero = modifiers.has("satfinite") && product.c == Type::f32;
  return product;
}

Computation multiply(const Instruction& instruction) {
  const auto [m, n, k] = shape_of(instruction.modifiers);
  if (instruction.modifiers.type() == Type::f64) {
    return with_options(at_cpu_level<chain_doubles>, DoubleOptions{static_cast<std::uint8_t>(m / lines_per_group),
                                                                   static_cast<std::uint8_t>(k / lanes_per_quad)});
  }
  TensorOptions options{.product = product_of(instruction)};
  options.row_groups = std::max(m, n) / lines_per_group;
  options.column_groups = std::min(m, n) / lines_per_group;
  options.is_transposed = n > m;
  options.is_padded = instruction.form->mnemonic == "wmma" && options.product.a == Type::f16;
  return with_options(at_cpu_level<on_tensor_cores>, options);
}

Row transposed(const Row& block) {
  const auto element = [&](unsigned row, unsigned column) {
    return block[row * lanes_per_quad + column / 2] >> column % 2 * 16 & 0xffff;
  };
  Row result;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const unsigned row = lane / lanes_per_quad;
    const unsigned column = lane % lanes_per_quad * 2;
    result[lane] = element(column, row) | element(column + 1, row) << 16;
  }
  return result;
}

Computation transpose(const Instruction& /*instruction*/) {
  return {[](const WarpValues& values) { values.results[0] = transposed(values.sources[0]); }};
}

}  // namespace warpemu::isa::matrix
