// Running all the warps of a block together, for as long as nothing subtle happens.
//
// One warp's steps depend on each other, so the host spends most of each waiting for the one before. Giving a step to
// every warp at once hides that wait, decodes the step once, and makes a barrier free. Lanes go in the same order as
// in a warp of their own, lowest pc first. Calls, polls and effects are left to the warps.
#pragma once

#include <cstdint>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

struct LockstepEnd {
  /// Summed over the warps.
  std::int64_t steps = 0;
  /// All of the block's threads are at one place, and could go on so: none needs a slice of its own.
  bool is_together = false;
};

/// Runs those warps of `context.block` that are ready and in no call. When it throws, the warps' groups say where.
[[nodiscard]] LockstepEnd run_in_lockstep(Context& context, std::int64_t most_steps);

}  // namespace warpemu::emulator
