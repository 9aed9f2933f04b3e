// `wgmma`. Each warp of a group computes its own 16 rows, and does so at once. Waiting for a product therefore means
// waiting for the other three warps: programs let one thread say that the whole group is done with a buffer.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"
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
using isa::numerics::Strip;
using isa::numerics::tile_side;

constexpr unsigned warps_per_group = 4;
constexpr unsigned groups_per_tile = tile_side / lines_per_group;

struct Options {
  isa::numerics::Product product;
  std::uint8_t column_groups;
  bool has_a_in_registers;
};

/// A or B.
struct Factor {
  Descriptor descriptor;
  bool is_transposed = false;
};

/// Hands out the sources in the order in which they are written.
class Sources {
 public:
  explicit Sources(const Invocation& call) : next_(&call.source(0)), lane_(first_lane(call.lanes())) {}

  const Row* take(unsigned count) { return std::exchange(next_, next_ + count); }
  /// For an operand that is the same in every lane.
  std::uint64_t take_value() { return (*take(1))[lane_]; }

 private:
  const Row* next_;
  unsigned lane_;
};

std::uint32_t sign_bits(Type type) {
  return isa::bits_of(type) == 8 ? 0x80808080 : type == Type::tf32 ? 0x80000000 : 0x80008000;
}

/// Reads one group of lines from shared memory.
void read_group(const Invocation& call, const Factor& factor, unsigned group, std::span<Strip> words) {
  constexpr unsigned bytes = Descriptor::chunk_bytes;
  const unsigned first_line = group % groups_per_tile * lines_per_group;
  const auto chunks = static_cast<unsigned>(words.size() * lines_per_group * sizeof(std::uint32_t) / bytes);
  const unsigned lane = first_lane(call.lanes());
  Row addresses{};
  for (unsigned i = 0; i < chunks; ++i) {
    addresses[i] =
        call.context().block->facts.shared_origin +
        (factor.is_transposed ? factor.descriptor.across_lines(group, i)
                              : factor.descriptor.along_line(group, i % lines_per_group, i / lines_per_group));
  }
  call.announce({AccessKind::load, isa::Space::shared, addresses, bytes}, isa::all_lanes >> (warp_size - chunks));
  const auto chunk = [&]<class T>(unsigned i, T elements) {
    std::memcpy(elements.data(), call.access({AccessKind::load, isa::Space::shared, addresses[i], bytes, bytes, lane}),
                bytes);
    return elements;
  };
  if (factor.is_transposed) {
    using Halves = std::array<std::uint16_t, lines_per_group>;
    for (unsigned word = 0; word < words.size(); ++word) {
      const Halves low = chunk(2 * word, Halves{});
      const Halves high = chunk(2 * word + 1, Halves{});
      for (unsigned line = 0; line < lines_per_group; ++line) {
        words[word][first_line + line] = low[line] | std::uint32_t{high[line]} << 16;
      }
    }
    return;
  }
  for (unsigned i = 0; i < chunks; ++i) {
    const auto four = chunk(i, std::array<std::uint32_t, 4>{});
    for (unsigned j = 0; j < four.size(); ++j)
      words[i / lines_per_group * 4 + j][first_line + i % lines_per_group] = four[j];
  }
}

void multiply(Invocation& call) {
  Context& context = call.context();
  const auto [product, column_groups, has_a_in_registers] = call.detail<Options>();
  const isa::matrix::Blocks a_blocks{groups_per_tile, product.words / lanes_per_quad};
  const isa::matrix::Blocks sum_blocks{groups_per_tile, column_groups};
  const unsigned sum_step = isa::matrix::registers_per_sum_block(product.d);
  isa::numerics::Tile tile{};

  Sources sources(call);
  const Row* addends = sources.take(call.result_count());
  const Row* a_registers = has_a_in_registers ? sources.take(a_blocks.groups * a_blocks.per_group) : nullptr;
  Factor a{Descriptor(has_a_in_registers ? 0 : sources.take_value())};
  Factor b{Descriptor(sources.take_value())};
  if (product.is_sparse) {
    const Row* metadata = sources.take(1);
    isa::matrix::read_positions(*metadata, product, sources.take_value() & 1, tile);
  }
  const bool keeps_addends = (sources.take_value() & 1) != 0;
  // Negating either factor negates the product, and a sum has only one zero.
  const bool negates =
      isa::is_float(product.a) && static_cast<std::uint32_t>(sources.take_value() ^ sources.take_value()) != 0;
  if (isa::bits_of(product.a) == 16) {
    a.is_transposed = !has_a_in_registers && (sources.take_value() & 1) != 0;
    b.is_transposed = (sources.take_value() & 1) != 0;
  }

  for (unsigned group = 0; group < groups_per_tile; ++group) {
    if (!has_a_in_registers)
      read_group(call, a, context.warp->index % warps_per_group * groups_per_tile + group, tile.a);
    for (unsigned block = 0; has_a_in_registers && block < a_blocks.per_group; ++block) {
      isa::matrix::read_block(a_registers[a_blocks.index(group, block)], &tile.a[block * lanes_per_quad],
                              group * lines_per_group);
    }
  }
  for (Strip& strip : std::span(tile.a).first(negates ? product.words : 0)) {
    for (std::uint32_t& word : strip) word ^= sign_bits(product.a);
  }

  for (unsigned first = 0; first < column_groups; first += groups_per_tile) {
    const unsigned last = std::min<unsigned>(first + groups_per_tile, column_groups);
    const auto for_each_sum_block = [&](auto visit) {
      for (unsigned block = first; block < last; ++block) {
        for (unsigned group = 0; group < groups_per_tile; ++group) {
          visit(sum_blocks.index(group, block) * sum_step, &tile.sums[(block - first) * lines_per_group],
                group * lines_per_group);
        }
      }
    };
    for (unsigned group = first; group < last; ++group) {
      read_group(call, b, group, std::span(tile.b).first(product.words * (product.is_sparse ? 2 : 1)));
    }
    if (keeps_addends) {
      for_each_sum_block([&](unsigned index, Strip* sums, unsigned line) {
        isa::matrix::read_sums(addends + index, product.d, sums, line);
      });
    } else {
      tile.sums = {};
    }
    isa::numerics::multiply(product, tile, (last - first) * lines_per_group, context.executable().cpu_level);
    for_each_sum_block([&](unsigned index, Strip* sums, unsigned line) {
      isa::matrix::write_sums(sums, line, product.d, &call.result(index));
    });
  }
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
    return;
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
