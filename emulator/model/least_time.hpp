// The least time that each part of a device would need for a kernel's counted work, if it never had to wait.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "emulator/observers/profiler/counts.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

enum class Limit : std::uint8_t {
  issue,
  integer,
  f32,
  f64,
  special_function,
  load_store,
  tensor,
  shared_memory,
  atomics,
  l2,
  memory,
};

/// By `Limit`.
inline constexpr auto limit_names =
    std::to_array<std::string_view>({"issue", "integer", "f32", "f64", "special_function", "load_store", "tensor",
                                     "shared_memory", "atomics", "l2", "memory"});
static_assert(limit_names.size() == static_cast<std::size_t>(Limit::memory) + 1);

struct LeastTime {
  [[nodiscard]] double seconds_for(Limit limit) const { return seconds_by_limit[static_cast<std::size_t>(limit)]; }

  std::array<double, limit_names.size()> seconds_by_limit{};
  Limit binding = Limit::issue;
  double seconds = 0;
  /// Floating-point operations, a fused multiply-add being two.
  double flops = 0;
  double integer_operations = 0;
};

/// On average: launches count as running one after another, each on no more than it has blocks.
[[nodiscard]] double busy_multiprocessors(const KernelCounts& kernel, const isa::DeviceProfile& device);

[[nodiscard]] LeastTime least_time(const KernelCounts& kernel, const isa::DeviceProfile& device);

/// In a second, for `integer`, `f32`, `f64` or `tensor`.
[[nodiscard]] double peak_operations(Limit unit, const isa::DeviceProfile& device);

}  // namespace warpemu::emulator
