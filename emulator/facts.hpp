// What special registers and address conversions read. Lowered code names a fact by its offset.
#pragma once

#include <array>
#include <cstdint>

#include "isa/module.hpp"

namespace warpemu::emulator {

/// The same for every thread of a launch.
struct LaunchFacts {
  isa::Extent grid{1, 1, 1};
  isa::Extent block{1, 1, 1};
  /// In blocks.
  isa::Extent cluster{1, 1, 1};
  isa::Extent clusters{1, 1, 1};
  std::uint32_t blocks_per_cluster = 1;
  std::uint32_t has_explicit_cluster = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t total_shared_bytes = 0;
  std::uint64_t grid_id = 0;
  /// By `Window`.
  std::array<std::uint64_t, 3> windows{};
  /// `%envreg0` to `%envreg2`; the others are zero. A cooperative launch has its workspace's address in the last two.
  std::array<std::uint32_t, 3> environment{};
};

/// The same for every thread of a block.
struct BlockFacts {
  isa::Extent index{};
  isa::Extent cluster_index{};
  isa::Extent index_in_cluster{};
  std::uint32_t rank = 0;
  /// The shared address of the first byte of the block's window.
  std::uint32_t shared_origin = 0;
  std::uint32_t multiprocessor = 0;
};

[[nodiscard]] constexpr std::uint64_t volume(const isa::Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

/// The `index`th point of `extent`, with x varying fastest.
[[nodiscard]] constexpr isa::Extent point_at(std::uint64_t index, const isa::Extent& extent) {
  if (index < extent[0]) return {static_cast<std::uint32_t>(index), 0, 0};
  const std::uint64_t row = index / extent[0];
  return {static_cast<std::uint32_t>(index % extent[0]), static_cast<std::uint32_t>(row % extent[1]),
          static_cast<std::uint32_t>(row / extent[1])};
}

}  // namespace warpemu::emulator
