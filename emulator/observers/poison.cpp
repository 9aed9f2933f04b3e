#include "emulator/observers/poison.hpp"

#include <algorithm>
#include <array>

#include "emulator/interpreter/state.hpp"

namespace warpemu::emulator {
namespace {

/// As floats they are a NaN, a huge number, a tiny one and a negative one.
constexpr std::array poisons{std::byte{0xff}, std::byte{0x7f}, std::byte{0x01}, std::byte{0xc5}};
constexpr std::uint64_t most_bytes = std::uint64_t{256} << 20;

}  // namespace

Poison::Poison(std::uint64_t seed) : byte_(poisons[seed % poisons.size()]) {}

void Poison::fill(const Allocation& allocation) const {
  std::fill_n(allocation.host, std::min(allocation.size, most_bytes), byte_);
}

void Poison::on_allocate(const Allocation& allocation) {
  if (allocation.kind == Allocation::Kind::heap) fill(allocation);
}

void Poison::on_block_start(const Launch& launch, const Block& block) {
  const ir::SharedLayout& layout = launch.executable->program.shared;
  std::fill_n(const_cast<std::byte*>(block.shared.data()) + layout.static_begin,
              layout.dynamic_begin - layout.static_begin + launch.facts.dynamic_shared_bytes, byte_);
}

}  // namespace warpemu::emulator
