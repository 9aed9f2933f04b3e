#pragma once

#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

Status reset_device();

[[nodiscard]] int device_attribute(int attribute, int device);

/// Fills in a `cudaDeviceProp` of this library's version.
Status get_properties(std::byte* properties, int device);

/// Only the fields that CUDA 11 had, whose structure was shorter.
Status get_early_properties(std::byte* properties, int device);

}  // namespace warpemu::cudart
