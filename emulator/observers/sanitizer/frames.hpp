// Which activation some lanes are in.
#pragma once

#include "emulator/interpreter/state.hpp"

namespace warpemu::emulator {

/// Into `Warp::frames`, for lanes that are at one place. Warps in lockstep have no groups, and are in the kernel's.
[[nodiscard]] inline std::uint32_t frame_of(const Warp& warp, LaneMask lanes) {
  for (const Group& group : warp.groups) {
    if ((group.lanes & lanes) != 0) return group.frame;
  }
  return 0;
}

}  // namespace warpemu::emulator
