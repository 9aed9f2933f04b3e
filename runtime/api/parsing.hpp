// From PTX texts to one checked module, for those who have no machine.
#pragma once

#include "runtime/api/core.hpp"

namespace warpemu::internal {

/// Parses and links. Throws `PtxError`.
[[nodiscard]] ParsedPtx parse_ptx(const std::vector<PtxText>& texts, const isa::DeviceProfile& device);

}  // namespace warpemu::internal
