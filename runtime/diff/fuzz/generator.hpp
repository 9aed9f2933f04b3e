// Random kernels whose results PTX defines to the last bit.
#pragma once

#include <cstdint>

#include "isa/device.hpp"
#include "runtime/diff/fuzz/program.hpp"

namespace warpemu::diff {

/// About `size` statements of what the device has, and then the stores of what they leave in the registers.
[[nodiscard]] Program generate(std::uint64_t seed, unsigned size, const isa::DeviceProfile& device);

}  // namespace warpemu::diff
