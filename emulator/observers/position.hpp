// Where the lanes of an event are: at what sort of operation, and in which activation.
#pragma once

#include "emulator/interpreter/state.hpp"
#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// Whether the access is a load, a store or an atomic, and not part of an effect.
[[nodiscard]] inline bool is_plain_operation(const WarpEvent& where) {
  return where.op != nullptr && ir::is_access(where.op->code);
}

/// Into `Warp::frames`, for lanes that are at one place. Warps in lockstep have no groups, and are in the kernel's.
[[nodiscard]] inline std::uint32_t frame_of(const Warp& warp, LaneMask lanes) {
  for (const Group& group : warp.groups) {
    if ((group.lanes & lanes) != 0) return group.frame;
  }
  return 0;
}

}  // namespace warpemu::emulator
