// `wgmma`. Each warp of a group computes its own 16 rows, and does so at once. Waiting for a product therefore means
// waiting for the other three warps: programs let one thread say that the whole group is done with a buffer.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"
#include "isa/cpu_level.hpp"
#include "isa/matrix/descriptor.hpp"
#include "isa/matrix/layout.hpp"
#include "isa/matrix/products.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::emulator {
namespace {

using isa::Row;
using isa::Type;
using isa::matrix::Descriptor;
using isa::matrix::lanes_per_quad;
using isa::matrix::lines_per_group;
using isa::numerics::Tile;
using isa::numerics::tile_side;

constexpr unsigned warps_per_group = 4;
constexpr unsigned groups_per_tile = tile_side / lines_per_group;
constexpr unsigned words_per_chunk = Descriptor::chunk_bytes / sizeof(std::uint32_t);
/// In every shape, a row of A has as many words as a tile can take.
constexpr isa::matrix::Blocks a_blocks{groups_per_tile, isa::numerics::most_words / lanes_per_quad};

struct Options {
  isa::numerics::Product product;
  std::uint8_t column_groups;
  bool has_a_in_registers;
};

/// A or B.
struct Factor {
  Descriptor descriptor{0};
  bool is_transposed = false;
};

/// Pointers are null for what the instruction does without.
struct Operands {
  Factor a;
  Factor b;
  const Row* a_registers = nullptr;
  const Row* addends = nullptr;
  const Row* metadata = nullptr;
  unsigned selector = 0;
  bool negates = false;
};

/// Hands out the sources in the order in which they are written.
class Sources {
 public:
  explicit Sources(const Invocation& call) : next_(&call.source(0)), lane_(first_lane(call.lanes())) {}

  const Row* take(unsigned count) { return std::exchange(next_, next_ + count); }
  /// For an operand that is the same in every lane.
  std::uint64_t take_value() { return (*take(1))[lane_]; }
  bool take_flag() { return (take_value() & 1) != 0; }

 private:
  const Row* next_;
  unsigned lane_;
};

std::uint32_t sign_bits(Type type) {
  return isa::bits_of(type) == 8 ? 0x80808080 : type == Type::tf32 ? 0x80000000 : 0x80008000;
}

/// Reads `words` of each line in one group from shared memory, and calls `store(word, line, value)` with them.
template <class Store>
void read_group(const Invocation& call, const Factor& factor, unsigned group, unsigned words, Store store) {
  constexpr unsigned bytes = Descriptor::chunk_bytes;
  const unsigned chunks = words * lines_per_group / words_per_chunk;
  const unsigned lane = first_lane(call.lanes());
  const std::uint32_t origin = call.context().block->facts.shared_origin;
  const Descriptor descriptor = factor.descriptor;
  Row addresses;
  if (factor.is_transposed) {
    for (unsigned i = 0; i < warp_size; ++i) addresses[i] = origin + descriptor.across_lines(group, i);
  } else {
    for (unsigned i = 0; i < warp_size; ++i) {
      addresses[i] = origin + descriptor.along_line(group, i % lines_per_group, i / lines_per_group);
    }
  }
  call.announce({AccessKind::load, isa::Space::shared, addresses, bytes}, isa::all_lanes >> (warp_size - chunks));
  const auto chunk = [&]<class T>(unsigned i, T elements) {
    std::memcpy(elements.data(), call.access({AccessKind::load, isa::Space::shared, addresses[i], bytes, bytes, lane}),
                bytes);
    return elements;
  };
  if (factor.is_transposed) {
    using Halves = std::array<std::uint16_t, lines_per_group>;
    for (unsigned word = 0; word < words; ++word) {
      const Halves low = chunk(2 * word, Halves{});
      const Halves high = chunk(2 * word + 1, Halves{});
      for (std::size_t line = 0; line < lines_per_group; ++line)
        store(word, line, low[line] | std::uint32_t{high[line]} << 16);
    }
    return;
  }
  for (unsigned i = 0; i < chunks; ++i) {
    const auto values = chunk(i, std::array<std::uint32_t, words_per_chunk>{});
#pragma GCC unroll 4
    for (std::size_t j = 0; j < words_per_chunk; ++j) {
      store(std::size_t{i} / lines_per_group * words_per_chunk + j, i % lines_per_group, values[j]);
    }
  }
}

Operands operands_of(const Invocation& call, const Options& options) {
  const isa::numerics::Product& product = options.product;
  Sources sources(call);
  Operands operands;
  const Row* addends = sources.take(call.result_count());
  if (options.has_a_in_registers) {
    operands.a_registers = sources.take(a_blocks.groups * a_blocks.per_group);
  } else {
    operands.a.descriptor = Descriptor(sources.take_value());
  }
  operands.b.descriptor = Descriptor(sources.take_value());
  if (product.is_sparse) {
    operands.metadata = sources.take(1);
    operands.selector = sources.take_flag() ? 1 : 0;
  }
  if (sources.take_flag()) operands.addends = addends;
  if (isa::is_float(product.a)) {
    const auto a_sign = static_cast<std::int32_t>(sources.take_value());
    operands.negates = a_sign != static_cast<std::int32_t>(sources.take_value());
  }
  if (isa::bits_of(product.a) == 16) {
    operands.a.is_transposed = !options.has_a_in_registers && sources.take_flag();
    operands.b.is_transposed = sources.take_flag();
  }
  return operands;
}

void read_a(const Invocation& call, const isa::numerics::Product& product, const Operands& operands, Tile& tile) {
  const unsigned first_group = call.context().warp->index % warps_per_group * groups_per_tile;
  if (operands.a_registers != nullptr) {
    for (unsigned block = 0; block < a_blocks.per_group; ++block)
      isa::matrix::read_a_block(a_blocks.pair(operands.a_registers, 0, block), block, tile);
  } else {
    for (unsigned group = 0; group < groups_per_tile; ++group) {
      read_group(call, operands.a, first_group + group, product.words,
                 [&](std::size_t word, std::size_t line, std::uint32_t value) {
                   tile.a[Tile::place_in_a(word, group * lines_per_group + line)] = value;
                 });
    }
  }
  if (product.is_sparse) isa::matrix::read_positions(*operands.metadata, product, operands.selector, tile);
  // It makes no difference which factor is negated, since a sum has only one zero.
  if (!operands.negates) return;
  const std::uint32_t signs = sign_bits(product.a);
  for (std::uint32_t& word : tile.a) word ^= signs;
}

void multiply_tiles(Invocation& call) {
  const auto options = call.detail<Options>();
  const isa::numerics::Product& product = options.product;
  const Operands operands = operands_of(call, options);
  const isa::matrix::Blocks sum_blocks{groups_per_tile, options.column_groups};
  const unsigned sum_step = isa::matrix::registers_per_sum_block(product.d);
  Tile tile;
  read_a(call, product, operands, tile);

  for (unsigned first = 0; first < options.column_groups; first += groups_per_tile) {
    const unsigned groups = std::min(groups_per_tile, options.column_groups - first);
    tile.columns = groups * lines_per_group;
    for (unsigned group = 0; group < groups; ++group) {
      read_group(call, operands.b, first + group, product.words * (product.is_sparse ? 2 : 1),
                 [&](std::size_t word, std::size_t line, std::uint32_t value) {
                   tile.b[tile.place_in_b(word, group * lines_per_group + line)] = value;
                 });
    }
    if (operands.addends == nullptr) tile.sums = {};
    for (unsigned block = 0; operands.addends != nullptr && block < groups; ++block) {
      isa::matrix::read_sums(sum_blocks.pair(operands.addends, 0, first + block, sum_step), product.d,
                             &tile.sums[block * lines_per_group]);
    }
    isa::numerics::multiply(product, tile, call.context().executable().cpu_level);
    for (unsigned block = 0; block < groups; ++block) {
      isa::matrix::write_sums(&tile.sums[block * lines_per_group], product.d,
                              sum_blocks.pair(&call.result(0), 0, first + block, sum_step));
    }
  }
}

void multiply(Invocation& call) {
  Context& context = call.context();
  isa::call_at<multiply_tiles>(context.executable().cpu_level, call);
  ++context.warp->group_products;
  context.note_release(false);
}

void wait_for_group(Invocation& call) {
  Context& context = call.context();
  const std::span<const Warp> from_group =
      std::span(context.block->warps).subspan(context.warp->index / warps_per_group * warps_per_group);
  const auto is_behind = [&](const Warp& warp) {
    return warp.live != 0 && warp.group_products < context.warp->group_products;
  };
  if (std::ranges::none_of(from_group.first(std::min<std::size_t>(warps_per_group, from_group.size())), is_behind))
    return call.announce(SyncEvent{SyncEvent::Kind::warp_group_wait}, call.lanes());
  context.contacts.waited = true;
  call.retry(call.lanes());
}

}  // namespace

std::optional<EffectChoice> find_warp_group_effect(const isa::Instruction& instruction) {
  if (instruction.form->mnemonic != "wgmma") return std::nullopt;
  if (instruction.modifiers.has("wait_group")) return EffectChoice{wait_for_group};
  if (!instruction.modifiers.has("mma_async")) return EffectChoice{};
  const Options options{isa::matrix::product_of(instruction),
                        static_cast<std::uint8_t>(isa::shape_of(instruction.modifiers).n / lines_per_group),
                        instruction.operands[1].kind == isa::Operand::Kind::vector};
  return EffectChoice{
      .effect = multiply, .detail = as_detail(options), .needs_whole_warp = true, .reads_results = true};
}

}  // namespace warpemu::emulator
