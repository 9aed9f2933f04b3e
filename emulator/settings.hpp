// How a machine is set up.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/computation.hpp"
#include "isa/device.hpp"

namespace warpemu::emulator {

using isa::best_cpu_level;
using isa::CpuLevel;

struct Settings {
  const isa::DeviceProfile* device = &isa::default_device();
  /// 0 for as many as the affinity mask allows.
  unsigned threads = 0;
  CpuLevel cpu = best_cpu_level();
  /// 0 for the device's limit.
  unsigned max_registers = 0;
  /// In seconds; 0 for none.
  double timeout = 0;
  /// Lets global accesses run on to the end of a GPU's allocation granule.
  bool granule_bounds = false;
  std::optional<std::uint64_t> schedule_seed;
};

}  // namespace warpemu::emulator
