// Pools for stream-ordered allocation. They keep only accounts: memory is never used twice, so a stale pointer faults.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

#include "runtime/cuda/api/memory.hpp"

namespace warpemu::cuda {

struct Pool {
  struct Usage {
    std::uint64_t used = 0;
    std::uint64_t most_used = 0;
    std::uint64_t reserved = 0;
    std::uint64_t most_reserved = 0;
  };

  [[nodiscard]] bool has_room_for(std::size_t bytes);
  void take(std::size_t bytes);
  void give_back(std::size_t bytes);
  void trim_to(std::uint64_t bytes);
  /// A pool shrinks to its threshold whenever the host synchronises. This first catches up with that.
  [[nodiscard]] Usage& usage();

  PoolHandle handle{};
  PoolProperties properties{};
  bool is_default = false;
  std::array<int, 3> reuse_policies{1, 1, 1};
  std::uint64_t release_threshold = 0;
  /// By device, for those that have been set.
  std::map<int, int> access;
  Usage last_usage;
  std::uint64_t synchronizations = 0;
};

/// The pools that a location has for one type of allocation.
struct PoolChoice {
  std::shared_ptr<Pool> standard;
  PoolHandle chosen{};

  [[nodiscard]] std::shared_ptr<Pool> current() const;
};

[[nodiscard]] PoolChoice& pools_at(Location location, AllocationType type = AllocationType::pinned);

/// Where the allocations of a device's graphs are counted.
[[nodiscard]] const std::shared_ptr<Pool>& graph_pool(int device);

}  // namespace warpemu::cuda
