// `cp.async.bulk.tensor` and `cp.reduce.async.bulk.tensor`.
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "emulator/effects/asynchronous/tensor_box.hpp"
#include "emulator/effects/asynchronous/thread.hpp"
#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/transfers/landing.hpp"
#include "isa/numerics/formats.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;
using isa::TensorMap;
using isa::Type;

constexpr std::uint32_t box_alignment = 128;
/// Every 16 bits of an element outside the tensor, whatever its type, when the map asks for NaNs.
constexpr std::uint16_t nan_fill = 0x7ff7;

struct Options {
  std::uint8_t rank;
  bool is_im2col;
  bool multicasts;
  bool reduces;
};

TensorMap read_map(const AsyncThread& thread, std::uint64_t address) {
  const Space home = resolve_generic(*thread.context().launch, address).space;
  if (home != Space::global && home != Space::param) {
    throw Trap(FaultKind::illegal_address, thread.lane(),
               fmt::format("a tensor map must be in global or constant memory or a __grid_constant__ parameter, not in "
                           "{} memory",
                           isa::name_of(home)));
  }
  TensorMap map;
  std::memcpy(&map, thread.access(AccessKind::load, Space::generic, address, sizeof map, TensorMap::alignment),
              sizeof map);

  const auto options = thread.call().detail<Options>();
  if (map.get(TensorMap::rank) != options.rank) {
    thread.refuse(
        fmt::format("the copy has rank {}, but its tensor map has rank {}", options.rank, map.get(TensorMap::rank)));
  }
  if ((map.get(TensorMap::is_im2col) != 0) != options.is_im2col) {
    thread.refuse(options.is_im2col ? "an im2col copy cannot use a tiled tensor map"
                                    : "a tiled copy cannot use an im2col tensor map");
  }
  return map;
}

TensorBox::Point read_start(const AsyncThread& thread, std::size_t first_row) {
  TensorBox::Point start{};
  for (unsigned dimension = 0; dimension < thread.call().detail<Options>().rank; ++dimension) {
    start[dimension] = static_cast<std::int32_t>(thread.word(first_row + dimension));
  }
  return start;
}

template <class T, class Change>
void change_each(std::byte* data, std::size_t bytes, Change change) {
  for (std::size_t at = 0; at < bytes; at += sizeof(T)) {
    T element;
    std::memcpy(&element, data + at, sizeof element);
    element = change(element);
    std::memcpy(data + at, &element, sizeof element);
  }
}

std::uint32_t round_to_tf32(std::uint32_t bits) {
  using isa::numerics::tf32;
  return isa::numerics::encode(tf32, std::bit_cast<float>(bits)) << (31 - tf32.exponent_bits - tf32.fraction_bits);
}

std::vector<std::byte> read_box(const AsyncThread& thread, const TensorMap& map, const TensorBox& box,
                                std::size_t bytes) {
  std::vector<std::byte> data(bytes);
  if (map.get(TensorMap::fills_with_nan) != 0) {
    change_each<std::uint16_t>(data.data(), bytes, [](std::uint16_t /*zero*/) { return nan_fill; });
  }
  const bool rounds = map.get(TensorMap::rounds_to_tf32) != 0 && map.type() == Type::f32;
  for (const BulkStore::Run& run : box.runs()) {
    std::memcpy(&data[run.start], thread.access(AccessKind::load, Space::global, run.address, run.bytes, 1), run.bytes);
    if (rounds) change_each<std::uint32_t>(&data[run.start], run.bytes, round_to_tf32);
  }
  return data;
}

/// The sources are `[to], [map, at], [mbar], offsets, ctamask`.
void load(const AsyncThread& thread) {
  const auto options = thread.call().detail<Options>();
  const TensorMap map = read_map(thread, thread.source(1));
  const std::size_t barrier_row = 2 + std::size_t{options.rank};
  std::size_t row = barrier_row + 1;
  std::uint32_t offsets = 0;
  for (unsigned spatial = 0; options.is_im2col && spatial + 2 < options.rank; ++spatial) {
    offsets |= (thread.word(row++) & 0xffff) << (spatial * TensorMap::corner_bits(options.rank));
  }
  const TensorBox box(map, read_start(thread, 2), offsets);
  if (const std::string objection = box.objection(false); !objection.empty()) thread.refuse(objection);

  const Owner owner =
      thread.call().instruction().modifiers.space == Space::shared ? Owner::own_block : Owner::any_block;
  const SharedPlace target =
      thread.shared(AccessKind::store, thread.source(0), box.shared_bytes(), box_alignment, owner);
  const SharedRows rows = box.rows_at(target.offset);
  thread.deliver({.target = rows, .data = read_box(thread, map, box, rows.bytes())}, target, thread.source(barrier_row),
                 options.multicasts ? std::optional<std::uint16_t>(thread.word(row)) : std::nullopt);
}

bool can_reduce(const isa::Modifiers& modifiers, Type type) {
  if (modifiers.has("inc") || modifiers.has("dec")) return type == Type::u32;
  if (type == Type::u32 || type == Type::s32 || type == Type::u64) return true;
  if (modifiers.has("add")) return isa::is_float(type);
  return (modifiers.has("min") || modifiers.has("max")) &&
         (type == Type::s64 || type == Type::f16 || type == Type::bf16);
}

Reduction reduction_in(const AsyncThread& thread, const TensorMap& map) {
  if (!thread.call().detail<Options>().reduces) return {};
  const isa::Modifiers& modifiers = thread.call().instruction().modifiers;
  if (!can_reduce(modifiers, map.type())) {
    thread.refuse(fmt::format("this reduction does not apply to a tensor of {}", isa::name_of(map.type())));
  }
  return reduction_of(modifiers, map.type(), Space::global, map.flushes());
}

/// The sources are `[map, at], [from]`.
void store(const AsyncThread& thread) {
  const TensorMap map = read_map(thread, thread.source(0));
  const TensorBox box(map, read_start(thread, 1), 0);
  if (const std::string objection = box.objection(true); !objection.empty()) thread.refuse(objection);

  const std::uint64_t from = thread.source(1 + std::size_t{thread.call().detail<Options>().rank});
  const SharedPlace source = thread.shared(AccessKind::load, from, box.shared_bytes(), box_alignment, Owner::own_block);
  BulkStore bulk{.issuer = thread.issuer(),
                 .source = box.rows_at(source.offset),
                 .runs = box.runs(),
                 .reduction = reduction_in(thread, map)};
  for (BulkStore::Run& run : bulk.runs) {
    thread.check(AccessKind::store, Space::global, run.address, run.bytes, 1);
    // Hopper writes whole chunks, past the end of a row that stops inside one. Beyond the allocation nothing shows
    // that.
    const auto widened = static_cast<std::uint32_t>(align_up(run.bytes, TensorBox::chunk_bytes));
    if (widened != run.bytes && thread.context().memory->host_address(run.address, widened) != nullptr)
      run.bytes = widened;
  }
  start_store(thread.context(), std::move(bulk));
}

}  // namespace

std::optional<EffectChoice> find_tensor_copy_effect(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (instruction.form->mnemonic != "cp" || !modifiers.has("tensor")) return std::nullopt;
  if (modifiers.has("prefetch")) return EffectChoice{};
  Options options{.rank = 1,
                  .is_im2col = modifiers.has("im2col") || modifiers.has("im2col_no_offs"),
                  .multicasts = modifiers.has("multicast::cluster"),
                  .reduces = modifiers.has("reduce")};
  while (!modifiers.has(fmt::format("{}d", options.rank))) ++options.rank;
  return EffectChoice{modifiers.has("bulk_group") ? for_each_thread<store> : for_each_thread<load>, as_detail(options)};
}

}  // namespace warpemu::emulator
