// Order through memory: what strong writes release, and strong reads acquire.
//
// A word keeps all that has been released there. Every strong read acquires, with or without a fence after it, since
// the usual locks and last-block reductions have none.
#pragma once

#include "emulator/observers/sanitizer/races/notes.hpp"

namespace warpemu::emulator::races {

[[nodiscard]] inline Threads threads_of(const WarpEvent& where, LaneMask lanes) {
  return {where.warp.index, lanes, (where.warp.live & ~lanes) == 0};
}

/// Before the write.
void release_at(Registry& registry, const WarpEvent& where, const AccessEvent& access, const Ordering& ordering);
/// After the read.
void acquire_from(const WarpEvent& where, const AccessEvent& access);

void release_to_device(const Allocation& allocation, std::uint64_t address, const Activity& activity,
                       const Knowledge& knowledge);

}  // namespace warpemu::emulator::races
