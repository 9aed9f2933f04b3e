// Two accesses that nothing orders, and their report.
#pragma once

#include <cstdint>

#include "emulator/observers/sanitizer/races/notes.hpp"
#include "emulator/observers/sanitizer/races/shadow.hpp"

namespace warpemu::emulator::races {

struct Race {
  /// Of the later access. Null for a transfer.
  const WarpEvent* where;
  unsigned lane;
  const Actor& actor;
  Stamp later;
  const Actor& other;
  Stamp earlier;
  const Shadow& shadow;
  /// From the shadow's start.
  std::uint64_t offset;
  /// Both are atomic, but not with each other.
  bool lacks_scope;
};

void report(Registry& registry, const GlobalMemory& memory, const Race& race);
[[nodiscard]] bool is_reported(Registry& registry, const Race& race);

}  // namespace warpemu::emulator::races
