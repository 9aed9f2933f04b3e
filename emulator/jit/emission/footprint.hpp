// What a row of lanes touches when its addresses are affine.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/jit/analysis/shape.hpp"

namespace warpemu::emulator::jit {

struct Footprint {
  /// From a row's base to the lowest address, and from there to the highest.
  std::int64_t lowest = 0;
  std::uint64_t reach = 0;
  /// Where addresses rise evenly or not at all.
  std::optional<std::uint64_t> stride;
  /// For each lane of a row, how many accesses above the lowest its own lies.
  std::vector<std::uint64_t> slots;
  /// Too wide for one move, and so gathered or scattered.
  bool is_sparse = false;
};

/// Empty unless such a host does the access well by one wide move and a shuffle, a gather or a scatter.
[[nodiscard]] std::optional<Footprint> footprint_of(const ir::Op& op, const Shape& address, const Geometry& geometry,
                                                    isa::CpuLevel cpu);

}  // namespace warpemu::emulator::jit
