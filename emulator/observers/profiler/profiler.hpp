// Counts what kernels do, by instruction. They keep their optimised code, and their warps stay in lockstep.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "emulator/observers/observer.hpp"
#include "emulator/observers/profiler/counts.hpp"

namespace warpemu::emulator {

class Profiler : public Observer {
 public:
  /// Hears of each grid that has ended, under the scheduler's lock.
  using Listener = std::function<void(const WorkEvent& grid, std::uint64_t warp_instructions)>;

  [[nodiscard]] static std::unique_ptr<Profiler> make(Listener listener = {});

  /// Every kernel that has started, the one with the most warp instructions first. Kernels may be running; a stretch
  /// counts from when lanes enter it, and `Traffic` from when a launch ends.
  [[nodiscard]] virtual std::vector<KernelCounts> snapshot() const = 0;
};

}  // namespace warpemu::emulator
