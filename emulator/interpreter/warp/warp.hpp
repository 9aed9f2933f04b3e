// Running one warp for a while.
#pragma once

#include <cstdint>
#include <limits>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

struct Slice {
  /// About how many steps loops and calls may take.
  std::int64_t steps = 0;
  /// Ends the slice when a group has moved this far forwards, so that a seed can part any two instructions.
  std::uint32_t reach = std::numeric_limits<std::uint32_t>::max();
};

enum class SliceEnd : std::uint8_t {
  exited,
  /// Until a barrier completes, or for ever: see `Warp::is_blocked`.
  blocked,
  /// Every group that could run seems to wait for another thread.
  polling,
  busy,
};

/// Runs `context.warp`, which is not blocked. What is left of the slice stays in `context.budget`.
/// When it throws, the warp's groups say where.
[[nodiscard]] SliceEnd run_warp(Context& context, const Slice& slice);

}  // namespace warpemu::emulator
