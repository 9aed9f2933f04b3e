// What a device says of itself, by the numbers that CUDA's Driver API and Runtime API share.
#pragma once

#include <optional>

#include "isa/device.hpp"

namespace warpemu::isa {

/// Empty for a number that is no attribute's.
[[nodiscard]] std::optional<int> device_attribute(const DeviceProfile& device, int attribute, int ordinal = 0);

}  // namespace warpemu::isa
