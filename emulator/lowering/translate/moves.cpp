// `mov`, `cvta` and the special registers.
#include <cstddef>

#include "emulator/effects/catalogue.hpp"
#include "emulator/facts.hpp"
#include "emulator/lowering/translate/translate.hpp"
#include "emulator/memory/address_map.hpp"
#include "isa/special.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;
using ir::Value;
using ir::Width;
using isa::Type;
using Kind = isa::Operand::Kind;

/// How much of the reserved part of shared memory is in use, as Hopper reports it.
constexpr std::uint32_t reserved_bytes_in_use = 288;

/// A mask of the lanes below this one, shifted up by `extra`.
Value lanes_below(Builder& builder, std::uint32_t extra) {
  const Value lane = builder.compute(Code::lane_index, Type::u32, {});
  return builder.add_constant(builder.compute(Code::shl, Type::u32, {builder.word(1U << extra), lane}), ~0U);
}

/// Joins `parts` of `bits` each, the first lowest, into words.
Values pack_words(Builder& builder, const Values& parts, unsigned bits) {
  Values words;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const unsigned shift = i * bits % 32;
    if (bits >= 32) {
      builder.append_words(parts[i], words);
      continue;
    }
    const Value part = builder.resize(parts[i], integer_type(bits, false), Width::word);
    if (shift == 0) {
      words.push_back(part);
    } else {
      const Value shifted = builder.compute(Code::shl, Type::u32, {part, builder.word(shift)});
      words.back() = builder.compute(Code::bit_or, Type::u32, {words.back(), shifted});
    }
  }
  return words;
}

/// Cuts the bits of `parts` anew, into `count` values of `to_bits` each.
Values regroup(Builder& builder, const Values& parts, unsigned from_bits, unsigned to_bits, std::size_t count) {
  const Values words = pack_words(builder, parts, from_bits);
  Values values;
  for (std::size_t bit = 0; values.size() < count; bit += to_bits) {
    const Value* first = &words[bit / 32];
    values.push_back(to_bits < 32 ? builder.compute(Code::shr, Type::u32, {*first, builder.word(bit % 32)})
                                  : builder.join_words(to_bits == 32 ? Width::word : Width::doubleword, first));
  }
  return values;
}

/// The bits in each value that an operand is read or written as.
unsigned bits_per_value(const isa::Operand& operand) {
  return std::min(64U, isa::bits_of(operand.elements.empty() ? operand.type : operand.elements[0].type));
}

}  // namespace

Value read_special(Builder& builder, const isa::Operand& operand) {
  const isa::DeviceProfile& device = *builder.program().options().device;
  const auto special = static_cast<isa::Special>(operand.index);
  const std::uint64_t component = operand.value;
  const bool is_w = isa::facts_of(special).is_vector && component == 3;
  const auto of_launch = [&](std::size_t offset) {
    return builder.compute(Code::launch_fact, Type::u32, {}, offset + component * sizeof(std::uint32_t));
  };
  const auto of_block = [&](std::size_t offset) {
    return builder.compute(Code::block_fact, Type::u32, {}, offset + component * sizeof(std::uint32_t));
  };
  const auto invert = [&](Value mask) { return builder.compute(Code::bit_not, Type::u32, {mask}); };
  if (is_w) return builder.word(0);

  using enum isa::Special;
  switch (special) {
    case tid: return builder.compute(Code::thread_index, Type::u32, {}, component);
    case ntid: return of_launch(offsetof(LaunchFacts, block));
    case ctaid: return of_block(offsetof(BlockFacts, index));
    case nctaid: return of_launch(offsetof(LaunchFacts, grid));
    case laneid: return builder.compute(Code::lane_index, Type::u32, {});
    case warpid: return builder.compute(Code::warp_index, Type::u32, {});
    case nwarpid: return builder.word(device.max_warps_per_multiprocessor);
    case smid: return of_block(offsetof(BlockFacts, multiprocessor));
    case nsmid: return builder.word(device.multiprocessors);
    case gridid: return builder.compute(Code::launch_fact, Type::u64, {}, offsetof(LaunchFacts, grid_id));
    case warp_size: return builder.word(isa::warp_size);
    case lanemask_eq: return builder.add_constant(lanes_below(builder, 0), 1);
    case lanemask_lt: return lanes_below(builder, 0);
    case lanemask_le: return lanes_below(builder, 1);
    case lanemask_ge: return invert(lanes_below(builder, 0));
    case lanemask_gt: return invert(lanes_below(builder, 1));
    case is_explicit_cluster: {
      const Value flag = of_launch(offsetof(LaunchFacts, has_explicit_cluster));
      return builder.join_words(Width::predicate, &flag);
    }
    case clusterid: return of_block(offsetof(BlockFacts, cluster_index));
    case nclusterid: return of_launch(offsetof(LaunchFacts, clusters));
    case cluster_ctaid: return of_block(offsetof(BlockFacts, index_in_cluster));
    case cluster_nctaid: return of_launch(offsetof(LaunchFacts, cluster));
    case cluster_ctarank: return of_block(offsetof(BlockFacts, rank));
    case cluster_nctarank: return of_launch(offsetof(LaunchFacts, blocks_per_cluster));
    case dynamic_smem_size: return of_launch(offsetof(LaunchFacts, dynamic_shared_bytes));
    case total_smem_size: return of_launch(offsetof(LaunchFacts, total_shared_bytes));
    case aggr_smem_size:
      return builder.add_constant(of_launch(offsetof(LaunchFacts, dynamic_shared_bytes)),
                                  builder.program().program().shared.dynamic_begin);
    case envreg:
      return component < LaunchFacts{}.environment.size() ? of_launch(offsetof(LaunchFacts, environment))
                                                          : builder.word(0);
    case reserved_smem_offset_end: return builder.word(reserved_bytes_in_use);
    case reserved_smem_offset_cap: return builder.word(device.reserved_shared_bytes_per_block);
    case reserved_smem_offset:
    case reserved_smem_offset_begin:
    case pm:
    case pm_64:
    case current_graph_exec: return builder.word(0);
    case clock:
    case clock_hi:
    case clock64:
    case globaltimer:
    case globaltimer_lo:
    case globaltimer_hi: break;
  }
  return builder.compute(Width::doubleword, {.code = Code::effect, .immediate = operand.index, .effect = read_clock});
}

void translate_mov(Builder& builder, const isa::Instruction& instruction) {
  const isa::Operand& result = instruction.operands[0];
  const isa::Operand& source = instruction.operands[1];
  Values values;
  builder.read_all(source, values);
  const unsigned from_bits = bits_per_value(source);
  const unsigned to_bits = bits_per_value(result);
  if ((result.kind == Kind::vector) != (source.kind == Kind::vector) && from_bits != to_bits) {
    values = regroup(builder, values, from_bits, to_bits, values.size() * from_bits / to_bits);
  } else if (values.size() > 1) {
    // Results may be sources too, as in a swap.
    for (Value& value : values) value = builder.compute(Code::move, ir::plain_type(value.width), {value});
  }
  builder.write_all(result, values.data());
}

Value generic_origin(Builder& builder, isa::Space space) {
  if (space == isa::Space::global) return builder.constant(Width::doubleword, 0);
  if (space == isa::Space::constant) {
    return builder.constant(Width::doubleword, builder.program().image().constant_bank());
  }
  const Window window = space == isa::Space::local   ? Window::local
                        : space == isa::Space::param ? Window::param
                                                     : Window::shared;
  const std::size_t fact = offsetof(LaunchFacts, windows) + static_cast<std::size_t>(window) * sizeof(std::uint64_t);
  return builder.compute(Code::launch_fact, Type::u64, {}, fact);
}

void translate_cvta(Builder& builder, const isa::Instruction& instruction) {
  const isa::Space space = instruction.modifiers.space;
  Value address = builder.read(instruction.operands[1]);
  if (space != isa::Space::global) {
    const Value origin = builder.resize(generic_origin(builder, space), Type::u64, address.width);
    address = builder.compute(instruction.modifiers.has("to") ? Code::sub : Code::add, ir::plain_type(address.width),
                              {address, origin});
  }
  builder.write(instruction.operands[0], address);
}

}  // namespace warpemu::emulator
