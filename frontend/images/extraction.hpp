// Finds the PTX in every kind of container, or says how to get some.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "frontend/images/image.hpp"

namespace warpemu::frontend {

/// As `Image::ptx`. A file of no known format is taken for PTX.
[[nodiscard]] std::vector<PtxUnit> extract_ptx(std::span<const std::string_view> files,
                                               const isa::DeviceProfile& device, std::string_view name);

}  // namespace warpemu::frontend
