// Questions about addresses, and hints to caches that are not there.
#include <algorithm>
#include <array>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

constexpr std::uint64_t rank_bits = std::uint64_t{0xff} << shared_rank_shift;

bool points_into(const Context& context, std::uint64_t generic, Space space) {
  const SpaceAddress resolved = resolve_generic(*context.launch, generic);
  const ModuleImage& image = *context.executable().image;
  const bool is_constant = generic - image.constant_bank() < image.constant_bytes();
  switch (space) {
    case Space::constant: return is_constant;
    // A kernel's parameters are a window within the global one.
    case Space::global: return (resolved.space == Space::global && !is_constant) || resolved.space == Space::param;
    case Space::shared_cluster: return resolved.space == Space::shared;
    case Space::shared:
      return resolved.space == Space::shared && block_of_shared_address(context, resolved.address) == context.block;
    default: return resolved.space == space;
  }
}

void isspacep(Invocation& call) {
  const Space space = call.instruction().modifiers.space;
  for (const unsigned lane : call.each_lane()) {
    call.result(0)[lane] = points_into(call.context(), call.source(0)[lane], space) ? 1 : 0;
  }
}

/// A window starts at a multiple of 2³², so a generic address has its rank in the same bits as a shared one.
void mapa(Invocation& call) {
  for (const unsigned lane : call.each_lane()) {
    call.result(0)[lane] =
        (call.source(0)[lane] & ~rank_bits) | (call.source(1)[lane] << shared_rank_shift & rank_bits);
  }
}

void getctarank(Invocation& call) {
  for (const unsigned lane : call.each_lane()) {
    call.result(0)[lane] = (call.source(0)[lane] & rank_bits) >> shared_rank_shift;
  }
}

/// A policy is opaque, and nothing here reads one.
void createpolicy(Invocation& call) { call.result(0).fill(0); }

}  // namespace

std::optional<EffectChoice> find_address_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic == "isspacep") return EffectChoice{isspacep};
  if (mnemonic == "mapa") return EffectChoice{mapa};
  if (mnemonic == "getctarank") return EffectChoice{getctarank};
  if (mnemonic == "createpolicy") return EffectChoice{createpolicy};
  constexpr auto hints = std::to_array<std::string_view>({"prefetch", "prefetchu", "applypriority", "discard"});
  if (std::ranges::find(hints, mnemonic) != hints.end()) return EffectChoice{};
  return std::nullopt;
}

}  // namespace warpemu::emulator
