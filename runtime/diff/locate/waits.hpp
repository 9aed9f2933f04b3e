// The loops in which a thread waits for others, and so goes round a number of times that means nothing.
#pragma once

#include <vector>

#include "isa/module.hpp"

namespace warpemu::diff {

/// For each instruction, whether it lies in a loop that polls and leaves no other trace.
[[nodiscard]] std::vector<bool> find_waits(const isa::Function& function);

}  // namespace warpemu::diff
