// Which bits of memory are defined: a byte of marks for each byte, set where it is.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "emulator/interpreter/context.hpp"
#include "emulator/observers/sanitizer/values/taint.hpp"

namespace warpemu::emulator {

/// Where the undefined bits that were stored to a word came from, by the word's offset. Global memory has none, so
/// that its marks are all that it costs.
using StoredOrigins = std::map<std::uint64_t, Origin>;

struct MemoryShadow {
  std::vector<std::uint8_t> marks;
  StoredOrigins origins;

  /// Keeps the marks below `kept`, where any that it lacks are defined, and leaves the rest of `bytes` undefined.
  void reset(std::size_t kept, std::size_t bytes);
};

struct WarpShadow {
  /// By frame.
  std::vector<FrameTaints> frames{1};
  /// By lane, once there is local memory.
  std::vector<MemoryShadow> stacks;
};

struct BlockShadow {
  MemoryShadow shared;
  std::vector<WarpShadow> warps;

  [[nodiscard]] static BlockShadow& of(const Block& block) { return *block.notes.find<BlockShadow>(NotePage::values); }
};

/// From now on, all of it is undefined until it is written. Other allocations are always defined.
void shadow_allocation(const Allocation& allocation);
void shadow_copy(const CopyEvent& copy);

/// The marks of addresses that lie side by side.
struct ShadowWindow {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  /// Null where all is always defined.
  std::uint8_t* marks = nullptr;
  StoredOrigins* origins = nullptr;
  isa::Space space = isa::Space::global;

  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return address - start < size && bytes <= size - (address - start);
  }
  /// These two for up to 8 bytes. `site` is the origin of bits that have none yet.
  [[nodiscard]] Taint read(std::uint64_t address, unsigned bytes, const Site& site) const;
  void write(std::uint64_t address, unsigned bytes, const Taint& taint) const;
};

[[nodiscard]] ShadowWindow find_window(const WarpEvent& where, const AccessEvent& access, unsigned lane);

/// The lanes whose access has some undefined bit.
[[nodiscard]] LaneMask find_undefined(const WarpEvent& where, const AccessEvent& access);
void define_memory(const WarpEvent& where, const AccessEvent& access, LaneMask lanes);

}  // namespace warpemu::emulator
