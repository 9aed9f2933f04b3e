// Tensor maps that kernels make: `tensormap.replace` and `tensormap.cp_fenceproxy`.
#include <cstring>

#include "emulator/effects/asynchronous/thread.hpp"
#include "emulator/effects/catalogue.hpp"
#include "isa/tensor_map.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;
using isa::TensorMap;

void change(TensorMap& map, const isa::Modifiers& modifiers, unsigned dimension, std::uint64_t value) {
  if (modifiers.has("global_address")) map.set_address(value);
  if (modifiers.has("rank")) map.set(TensorMap::rank, value + 1);
  if (modifiers.has("box_dim")) map.set(TensorMap::box(dimension), value);
  if (modifiers.has("global_dim")) map.set(TensorMap::size(dimension), value);
  if (modifiers.has("global_stride")) map.set_stride(dimension, value);
  if (modifiers.has("element_stride")) map.set(TensorMap::step(dimension), value);
  if (modifiers.has("elemtype")) map.set_element(static_cast<TensorMap::Element>(value));
  if (modifiers.has("interleave_layout")) map.set(TensorMap::interleave, value);
  if (modifiers.has("fill_mode")) map.set(TensorMap::fills_with_nan, value);
  if (modifiers.has("swizzle_mode")) {
    map.set(TensorMap::swizzle, value);
    map.set(TensorMap::swizzle_variant, 0);
  }
}

void replace(const AsyncThread& thread) {
  const isa::Instruction& instruction = thread.call().instruction();
  const Space space = instruction.modifiers.space;
  const std::uint64_t address = space == Space::shared ? thread.word(0) : thread.source(0);
  std::byte* memory = thread.access(AccessKind::store, space, address, sizeof(TensorMap), sizeof(std::uint64_t));
  const bool has_dimension = instruction.operands.size() == 3;
  TensorMap map;
  std::memcpy(&map, memory, sizeof map);
  change(map, instruction.modifiers, has_dimension ? thread.word(1) : 0, thread.source(has_dimension ? 2 : 1));
  std::memcpy(memory, &map, sizeof map);
}

/// The warp makes one copy between its lanes.
void publish(Invocation& call) {
  const AsyncThread thread(call, first_lane(call.lanes()));
  constexpr std::uint32_t bytes = sizeof(TensorMap);
  const std::byte* from = thread.access(AccessKind::load, Space::shared, thread.word(1), bytes, sizeof(std::uint32_t));
  std::memcpy(thread.access(AccessKind::store, Space::global, thread.source(0), bytes, TensorMap::alignment), from,
              bytes);
}

}  // namespace

std::optional<EffectChoice> find_tensor_map_effect(const isa::Instruction& instruction) {
  if (instruction.form->mnemonic != "tensormap") return std::nullopt;
  return EffectChoice{instruction.modifiers.has("replace") ? for_each_thread<replace> : publish};
}

}  // namespace warpemu::emulator
