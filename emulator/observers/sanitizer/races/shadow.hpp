// The accesses that are remembered of each word of memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emulator/observers/observer.hpp"
#include "emulator/observers/sanitizer/races/clocks.hpp"

namespace warpemu::emulator::races {

/// Each word has three stamps: its last plain write, and two of the accesses since that need no order among
/// themselves, such as loads and atomics. They lie in three planes, so that one which is not used takes no memory.
inline constexpr std::size_t planes = 3;

/// The stamps of some words.
struct Shadow {
  /// A multiple of a word.
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::array<Stamp*, planes> stamps{};
  /// The memory itself, from `start`.
  const std::byte* host = nullptr;
  /// Older stamps are ordered before the access that this was found for.
  Stamp floor;
  /// One of these is null.
  const Allocation* allocation = nullptr;
  const Block* block = nullptr;
};

/// Their size is 0 where there is nothing to watch: in a thread's own memory, in constants, and out of bounds.
[[nodiscard]] Shadow global_shadow(const GlobalMemory& memory, std::uint64_t address, const Clocks& clocks);
[[nodiscard]] Shadow find_shadow(const WarpEvent& where, isa::Space space, std::uint64_t address, const Clocks& clocks);

}  // namespace warpemu::emulator::races
