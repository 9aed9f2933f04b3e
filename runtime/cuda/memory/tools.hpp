// What the driver tells tools about memory.
#pragma once

#include <string>

#include "runtime/cuda/memory/regions.hpp"

namespace warpemu::cuda {

/// Before the program has its address.
void show_to_tools(const Region& fresh);

/// For a copy or fill with a bad pointer or size, which is also a finding of the sanitizer.
[[noreturn]] void refuse_copy(DeviceAddress address, const std::string& why);

}  // namespace warpemu::cuda
