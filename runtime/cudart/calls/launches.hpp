#pragma once

#include "runtime/cuda/api/launches.hpp"
#include "runtime/cudart/status.hpp"

namespace warpemu::cudart {

/// `cudaLaunchConfig_t`.
struct LaunchShape {
  /// CUDA drops the upper half of the shared bytes too.
  [[nodiscard]] LaunchConfig for_driver() const {
    return {grid, block, static_cast<unsigned>(shared_bytes), stream, attributes, attribute_count};
  }

  Dimensions grid;
  Dimensions block;
  std::size_t shared_bytes;
  StreamHandle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

}  // namespace warpemu::cudart
