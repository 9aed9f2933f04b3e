// What the profiler works out about a function's instructions from its lowered code.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/interpreter/executable.hpp"
#include "emulator/observers/profiler/caches.hpp"
#include "emulator/observers/profiler/pricing.hpp"

namespace warpemu::emulator::profiler {

/// What is known of an instruction before it runs.
struct InstructionPlan {
  enum class Access : std::uint8_t {
    /// Also constants, parameters, mbarriers, and what system calls and tensor cores touch.
    none,
    requests,
    /// A bulk copy's runs of global memory.
    ranges,
  };

  /// Of the stretch that starts here; 0 where none does.
  std::uint32_t stretch_length = 0;
  bool is_issued = false;
  Access access = Access::none;
  Route load_route = Route::l2;
  /// Effects give their own kind and size.
  Terms terms{};
  std::uint32_t spill_load_bytes = 0;
  std::uint32_t spill_store_bytes = 0;
};

/// One for each instruction of the routine's source.
[[nodiscard]] std::vector<InstructionPlan> plan_instructions(const Routine& routine, const isa::DeviceProfile& device,
                                                             isa::CpuLevel cpu);

}  // namespace warpemu::emulator::profiler
