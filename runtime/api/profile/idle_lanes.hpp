// Which branch is to blame for the lanes that stand idle.
#pragma once

#include <map>

#include "emulator/observers/profiler/counts.hpp"

namespace warpemu::internal::profile {

/// For each branch that has split a warp, the warp instructions that whole warps would have done without.
[[nodiscard]] std::map<const isa::Instruction*, double> blame_idle_lanes(const emulator::KernelCounts& kernel);

}  // namespace warpemu::internal::profile
