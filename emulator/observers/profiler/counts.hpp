// What the profiler finds out about a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "emulator/model/occupancy.hpp"
#include "isa/module.hpp"

namespace warpemu::emulator {

/// docs/profiling.md defines them. A request is one warp's access to one state space.
enum class Counter : std::uint8_t {
  warp_instructions,
  thread_instructions,
  enabled_threads,
  branches,
  divergent_branches,
  global_load_requests,
  global_load_sectors,
  global_store_requests,
  global_store_sectors,
  global_atomic_requests,
  global_atomic_sectors,
  excess_sectors,
  shared_requests,
  shared_passes,
  bank_conflicts,
  local_requests,
  local_sectors,
  atomic_operations,
  atomic_collisions,
  spill_load_bytes,
  spill_store_bytes,
  child_launches,
};

/// By `Counter`.
inline constexpr auto counter_names = std::to_array<std::string_view>({
    "warp_instructions",    "thread_instructions",    "enabled_threads",       "branches",
    "divergent_branches",   "global_load_requests",   "global_load_sectors",   "global_store_requests",
    "global_store_sectors", "global_atomic_requests", "global_atomic_sectors", "excess_sectors",
    "shared_requests",      "shared_passes",          "bank_conflicts",        "local_requests",
    "local_sectors",        "atomic_operations",      "atomic_collisions",     "spill_load_bytes",
    "spill_store_bytes",    "child_launches",
});
static_assert(counter_names.size() == static_cast<std::size_t>(Counter::child_launches) + 1);

struct Counts {
  [[nodiscard]] std::uint64_t& operator[](Counter counter) { return values[static_cast<std::size_t>(counter)]; }
  [[nodiscard]] std::uint64_t operator[](Counter counter) const { return values[static_cast<std::size_t>(counter)]; }

  Counts& operator+=(const Counts& other) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
    return *this;
  }

  [[nodiscard]] std::uint64_t global_requests() const {
    using enum Counter;
    return (*this)[global_load_requests] + (*this)[global_store_requests] + (*this)[global_atomic_requests];
  }
  [[nodiscard]] std::uint64_t global_sectors() const {
    using enum Counter;
    return (*this)[global_load_sectors] + (*this)[global_store_sectors] + (*this)[global_atomic_sectors];
  }
  [[nodiscard]] std::uint64_t spill_bytes() const {
    return (*this)[Counter::spill_load_bytes] + (*this)[Counter::spill_store_bytes];
  }

  std::array<std::uint64_t, counter_names.size()> values{};
};

/// In sectors.
struct CacheReads {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;

  CacheReads& operator+=(const CacheReads& other) {
    hits += other.hits;
    misses += other.misses;
    return *this;
  }
};

/// What the model in `caches.hpp` makes of the accesses to global memory.
struct Traffic {
  CacheReads l1;
  CacheReads read_only;
  CacheReads l2;
  std::uint64_t l2_written_sectors = 0;
  /// Those that each launch reads and those that it writes, once each: what memory must move at the least.
  std::uint64_t memory_sectors = 0;
  std::uint64_t atomics = 0;
  /// Those of each launch's busiest address.
  std::uint64_t atomics_in_series = 0;

  Traffic& operator+=(const Traffic& other) {
    l1 += other.l1;
    read_only += other.read_only;
    l2 += other.l2;
    l2_written_sectors += other.l2_written_sectors;
    memory_sectors += other.memory_sectors;
    atomics += other.atomics;
    atomics_in_series += other.atomics_in_series;
    return *this;
  }
};

struct FunctionCounts {
  const isa::Function* source = nullptr;
  /// This and the next go by `source->body`.
  std::vector<Counts> instructions;
  /// False for what a compiler does without: moves, launch constants, fused products and dead code.
  std::vector<bool> is_issued;
};

struct LaunchSize {
  isa::Extent grid{};
  isa::Extent block{};
  BlockNeeds needs{};
};

/// All launches of one kernel together.
struct KernelCounts {
  /// Keeps the functions alive.
  std::shared_ptr<const isa::Module> module;
  const isa::Function* kernel = nullptr;
  std::uint64_t launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t warps = 0;
  std::uint64_t threads = 0;
  /// Like `blocks`, but each launch counts for at least one a multiprocessor.
  std::uint64_t block_places = 0;
  /// The one with the most threads.
  LaunchSize largest_launch;
  /// In 32-bit units a thread, for the function that needs most.
  std::uint32_t registers = 0;
  std::uint32_t spill_slots = 0;
  Traffic traffic;
  Counts total;
  /// The kernel first, and then all that it may call.
  std::vector<FunctionCounts> functions;
};

}  // namespace warpemu::emulator
